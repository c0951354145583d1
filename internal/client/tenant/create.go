package tenant

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// SignUp is a request for a new tenant.
type SignUp struct {
	Plan string
	// Mark, if set, is the same for a request and its repeats, and for no other.
	Mark string
	// Commit is called once nothing is known against the request, before anything is made. Its error stops the request.
	Commit func(context.Context) error
}

// Create makes a namespace that is a tenant. It never changes one that exists, and returns
// such a one only if an earlier request with the same mark has made it and it is still a tenant.
func (c Client) Create(ctx context.Context, request SignUp) (*corev1.Namespace, error) {
	if why := c.Rules.Reserved(c.Name); why != nil {
		return nil, invalid("%s", why.Detail)
	}
	if strings.HasPrefix(c.Name, "kube-") {
		return nil, invalid("%q cannot be a tenant: names that start with kube- are kept for Kubernetes", c.Name)
	}
	if slices.Contains(c.Rules.Installed, c.Name) {
		return nil, conflict("the name %q is taken: the chart's value namespaces has it", c.Name)
	}
	switch ns, err := c.Namespace(ctx); {
	case err == nil:
		return ns, c.checkRepeat(ns, request.Mark)
	case !apierrors.IsNotFound(err):
		return nil, err
	}
	if err := c.CheckPlan(ctx, request.Plan); err != nil {
		return nil, err
	}
	if err := request.Commit(ctx); err != nil {
		return nil, err
	}
	ns := c.newNamespace(request)
	if err := c.Cluster.Create(ctx, ns); !apierrors.IsAlreadyExists(err) {
		return ns, err
	}
	ns, err := c.Namespace(ctx)
	if err != nil {
		return nil, err
	}
	return ns, c.checkRepeat(ns, request.Mark)
}

func (c Client) newNamespace(request SignUp) *corev1.Namespace {
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.Name, Labels: map[string]string{
		fissionv1.LabelNamespaceManaged: "true", lodgev1.LabelCreatedBy: lodgev1.CreatedByConsole,
	}}}
	if request.Plan != "" {
		metav1.SetMetaDataAnnotation(&ns.ObjectMeta, lodgev1.AnnotationPlan, request.Plan)
	}
	if request.Mark != "" {
		metav1.SetMetaDataAnnotation(&ns.ObjectMeta, lodgev1.AnnotationSignUp, request.Mark)
	}
	return ns
}

// checkRepeat returns why a namespace that exists is not the answer to a request with this mark.
func (c Client) checkRepeat(ns *corev1.Namespace, mark string) error {
	ours := mark != "" && ns.Annotations[lodgev1.AnnotationSignUp] == mark && Purgeable(ns)
	switch member, isTenant := c.Rules.Of(ns); {
	case ns.DeletionTimestamp != nil:
		return conflict("the name %q is taken until what had it has been deleted, which is under way", c.Name)
	case !ours:
		return conflict("the name %q is taken; a repeat of the request that took it needs the same Idempotency-Key and the same body", c.Name)
	case !isTenant:
		return conflict("this request made tenant %q, which has been removed since", c.Name)
	case member.Suspended:
		return conflict("this request made tenant %q, which has been suspended since", c.Name)
	default:
		return nil
	}
}

// Purgeable reports whether [Client.Create] has made a namespace.
func Purgeable(ns *corev1.Namespace) bool {
	return ns.Labels[lodgev1.LabelCreatedBy] == lodgev1.CreatedByConsole
}

// Purge begins to delete a [Purgeable] namespace with all that is in it, but not a later one of the same name.
func (c Client) Purge(ctx context.Context, ns *corev1.Namespace) error {
	if ns.DeletionTimestamp != nil {
		return nil
	}
	return client.IgnoreNotFound(c.Cluster.Delete(ctx, ns, client.Preconditions{UID: &ns.UID}))
}
