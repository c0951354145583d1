package tenant

import (
	"cmp"
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
)

// children are the kinds that onboarding writes.
type children struct {
	tenant  child[*lodgev1.Tenant]
	binding child[*rbacv1.RoleBinding]
	account child[*corev1.ServiceAccount]
	policy  child[*networkingv1.NetworkPolicy]
	quota   child[*corev1.ResourceQuota]
	limits  child[*corev1.LimitRange]
}

type object interface {
	client.Object
	comparable
}

// child is one such kind.
type child[T object] struct {
	resource schema.GroupResource
	// mend copies what Lodge decides from want to have, and leaves the rest to others.
	mend func(have, want T)
	// replace reports a difference that Kubernetes does not let a patch mend.
	replace func(have, want T) bool
	// grant is true for the kind that the proof depends on.
	grant bool

	empty T
	view  kube.View[T]
}

func watchChildren(ctx context.Context, informers cache.Informers) (children, error) {
	c := children{
		tenant: child[*lodgev1.Tenant]{resource: schema.GroupResource{Group: lodgev1.Group, Resource: "tenants"}},
		binding: child[*rbacv1.RoleBinding]{
			resource: rbacv1.Resource("rolebindings"),
			mend:     func(have, want *rbacv1.RoleBinding) { have.Subjects = want.Subjects },
			replace:  func(have, want *rbacv1.RoleBinding) bool { return have.RoleRef != want.RoleRef },
			grant:    true,
		},
		account: child[*corev1.ServiceAccount]{resource: corev1.Resource("serviceaccounts")},
		policy: child[*networkingv1.NetworkPolicy]{
			resource: networkingv1.Resource("networkpolicies"),
			mend:     func(have, want *networkingv1.NetworkPolicy) { have.Spec = want.Spec },
		},
		quota: child[*corev1.ResourceQuota]{
			resource: corev1.Resource("resourcequotas"),
			mend:     func(have, want *corev1.ResourceQuota) { have.Spec = want.Spec },
			replace: func(have, _ *corev1.ResourceQuota) bool {
				return len(have.Spec.Scopes) > 0 || passedOver(have, time.Now())
			},
		},
		limits: child[*corev1.LimitRange]{
			resource: corev1.Resource("limitranges"),
			mend:     func(have, want *corev1.LimitRange) { have.Spec = want.Spec },
		},
	}
	err := errors.Join(
		c.tenant.watch(ctx, informers, &lodgev1.Tenant{}),
		c.binding.watch(ctx, informers, &rbacv1.RoleBinding{}),
		c.account.watch(ctx, informers, &corev1.ServiceAccount{}),
		c.policy.watch(ctx, informers, &networkingv1.NetworkPolicy{}),
		c.quota.watch(ctx, informers, &corev1.ResourceQuota{}),
		c.limits.watch(ctx, informers, &corev1.LimitRange{}),
	)
	return c, err
}

type notifier interface {
	onChange(changed func(namespace string)) error
}

func (c *children) all() []notifier {
	return []notifier{&c.tenant, &c.binding, &c.account, &c.policy, &c.quota, &c.limits}
}

func (c *child[T]) watch(ctx context.Context, informers cache.Informers, empty T) (err error) {
	c.empty = empty
	c.view, err = kube.NewView(ctx, informers, empty)
	return err
}

func (c *child[T]) onChange(changed func(namespace string)) error {
	_, err := c.view.OnChange(func(before, after T) {
		changed(cmp.Or(after, before).GetNamespace())
	})
	return err
}

// ensure makes want exist and returns what is stored. It makes no request when the cache shows it in order.
func (c *child[T]) ensure(ctx context.Context, p *reconciliation, want T) (T, error) {
	have, ok := c.view.Get(want.GetNamespace(), want.GetName())
	if !ok {
		created, err := c.create(ctx, p, want)
		if !apierrors.IsAlreadyExists(err) {
			return created, err
		}
		// It has lost its label, or was there before Lodge.
		have = clone(c.empty)
		if err := p.api.Get(ctx, client.ObjectKeyFromObject(want), have); err != nil {
			return have, c.fault("get", want, err)
		}
	}
	if c.replace != nil && c.replace(have, want) {
		if err := c.delete(ctx, p, have); err != nil {
			return have, err
		}
		return c.create(ctx, p, want)
	}
	next := clone(have)
	next.SetLabels(labels.Merge(have.GetLabels(), want.GetLabels()))
	if c.mend != nil {
		c.mend(next, want)
	}
	if equality.Semantic.DeepEqual(have, next) {
		return have, nil
	}
	if err := p.client.Patch(ctx, next, client.MergeFrom(have)); err != nil {
		return have, c.fault("patch", want, err)
	}
	c.wrote(p, "patch", next)
	return next, nil
}

// apply is ensure as a step of a reconcile.
func (c *child[T]) apply(p *reconciliation, want T) step {
	return func(ctx context.Context) error {
		_, err := c.ensure(ctx, p, want)
		return err
	}
}

// remove is the step that deletes Lodge's object of that name, if there is one.
func (c *child[T]) remove(p *reconciliation, name string) step {
	return func(ctx context.Context) error {
		have, ok := c.view.Get(p.namespace, name)
		if !ok || p.isCharts(have) {
			return nil
		}
		if err := c.delete(ctx, p, have); err != nil {
			return err
		}
		p.wrote(func() bool {
			cached, ok := c.view.Get(p.namespace, name)
			return !ok || cached.GetUID() != have.GetUID()
		})
		return nil
	}
}

func (c *child[T]) create(ctx context.Context, p *reconciliation, want T) (T, error) {
	created := clone(want)
	if err := p.client.Create(ctx, created); err != nil {
		return created, c.fault("create", want, err)
	}
	c.wrote(p, "create", created)
	return created, nil
}

func (c *child[T]) delete(ctx context.Context, p *reconciliation, have T) error {
	err := p.client.Delete(ctx, clone(have), client.Preconditions(metav1.Preconditions{UID: new(have.GetUID())}))
	if client.IgnoreNotFound(err) != nil {
		return c.fault("delete", have, err)
	}
	p.metrics.writes.WithLabelValues(c.resource.Resource, "delete").Inc()
	return nil
}

func (c *child[T]) wrote(p *reconciliation, verb string, obj T) {
	p.metrics.writes.WithLabelValues(c.resource.Resource, verb).Inc()
	if c.grant {
		p.regrant()
	}
	name, version := obj.GetName(), obj.GetResourceVersion()
	p.wrote(func() bool {
		cached, ok := c.view.Get(p.namespace, name)
		if !ok {
			return false
		}
		order, err := resourceversion.CompareResourceVersion(cached.GetResourceVersion(), version)
		return err != nil || order >= 0
	})
}

func (c *child[T]) fault(verb string, obj T, err error) error {
	return refusal(verb, c.resource, obj, err)
}

func clone[T client.Object](obj T) T {
	copied, _ := obj.DeepCopyObject().(T)
	return copied
}
