package tenant

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/membership"
)

// Terms are what [Client.Add] changes. What is empty stays as it is.
type Terms struct {
	Plan                string
	Hosts, DroppedHosts []string
}

// Add makes a namespace a tenant on these terms, and creates it if need be.
func (c Client) Add(ctx context.Context, terms Terms) (member membership.Member, err error) {
	if why := c.Rules.Reserved(c.Name); why != nil {
		return member, why
	}
	granted, dropped, err := terms.hosts()
	if err != nil {
		return member, err
	}
	if err := c.CheckPlan(ctx, terms.Plan); err != nil {
		return member, err
	}
	if err := c.checkFree(ctx, granted); err != nil {
		return member, err
	}
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.Name}}
	_, err = controllerutil.CreateOrPatch(ctx, c.Cluster, ns, func() error {
		if ns.DeletionTimestamp != nil {
			return conflict("namespace %q is being deleted", c.Name)
		}
		metav1.SetMetaDataLabel(&ns.ObjectMeta, fissionv1.LabelNamespaceManaged, "true")
		if terms.Plan != "" {
			metav1.SetMetaDataAnnotation(&ns.ObjectMeta, lodgev1.AnnotationPlan, terms.Plan)
		}
		hosts := membership.HostsOf(ns)
		for _, host := range granted {
			hosts.Grant(host)
		}
		for _, item := range dropped {
			hosts.Drop(item)
		}
		hosts.Write(ns)
		return nil
	})
	member, _ = c.Rules.Of(ns)
	return member, err
}

// CheckPlan catches a mistyped plan, which would quietly give the default one. That one needs no TenantPlan.
func (c Client) CheckPlan(ctx context.Context, plan string) error {
	var plans lodgev1.TenantPlanList
	switch err := c.Cluster.List(ctx, &plans); {
	case meta.IsNoMatchError(err):
		return cluster.ErrNotInstalled
	case plan == "", plan == c.Rules.DefaultPlan, apierrors.IsForbidden(err):
		return nil
	case err != nil:
		return err
	}
	var names []string
	for _, item := range plans.Items {
		if item.Name == plan {
			return nil
		}
		names = append(names, item.Name)
	}
	return invalid("there is no TenantPlan %.253q; there are: [%s]", plan, strings.Join(names, ", "))
}
