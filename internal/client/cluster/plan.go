package cluster

import (
	"context"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
)

// Plan returns the plan that a Tenant reports to be in effect. With an error, it has the built-in limits.
func (c *Cluster) Plan(ctx context.Context, report *lodgev1.Tenant) (membership.Plan, error) {
	if report.Status.Plan == "" {
		return membership.PlanOf(nil), nil
	}
	var stored lodgev1.TenantPlan
	err := c.Get(ctx, client.ObjectKey{Name: report.Status.Plan}, &stored)
	// A customer may not read plans, but may read the copy in its Tenant.
	unread := apierrors.IsNotFound(err) || apierrors.IsForbidden(err)
	if kept, ok := membership.Kept(report, report.Status.Plan); ok && unread {
		kept.Deleted = apierrors.IsNotFound(err)
		return kept, nil
	}
	return membership.PlanOf(&stored), err
}

// Argument returns the last value that a server's Deployment gives a flag such as --domain, or "".
func Argument(server *appsv1.Deployment, flag string) (value string) {
	for _, container := range server.Spec.Template.Spec.Containers {
		for _, argument := range container.Args {
			if given, ok := strings.CutPrefix(argument, flag+"="); ok {
				value = given
			}
		}
	}
	return value
}
