package release

import (
	"cmp"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
)

type object interface {
	client.Object
	comparable
}

// onChange calls changed with each object that comes, changes or goes.
func onChange[T object](view kube.View[T], changed func(T)) error {
	_, err := view.OnChange(func(before, after T) { changed(cmp.Or(after, before)) })
	return err
}

// onSpecChange is [onChange] without the changes of status and metadata.
func onSpecChange[T object](view kube.View[T], changed func(namespace string)) error {
	_, err := view.OnChange(func(before, after T) {
		if respecified(before, after) {
			changed(cmp.Or(after, before).GetNamespace())
		}
	})
	return err
}

func respecified[T object](before, after T) bool {
	var none T
	return before == none || after == none || before.GetGeneration() != after.GetGeneration() || before.GetUID() != after.GetUID()
}

// onStanding calls changed when a tenant's plan or rights change.
func (c *controller) onStanding(changed func(namespace string)) error {
	return errors.Join(c.Directory.OnChange(changed), onChange(c.tenants, func(t *lodgev1.Tenant) { changed(t.Namespace) }))
}

// onRoom calls changed when a namespace's quota changes, or what pins its versions.
func (c *controller) onRoom(changed func(namespace string)) error {
	_, err := c.quotas.OnChange(func(before, after *corev1.ResourceQuota) {
		// A quota's status also changes with each pod, which says nothing here.
		if before == nil || after == nil || countsOf(before) != countsOf(after) {
			changed(cmp.Or(after, before).Namespace)
		}
	})
	return errors.Join(err, onSpecChange(c.versions, changed), onChange(c.aliases, func(a *fissionv1.FunctionAlias) { changed(a.Namespace) }),
		onSpecChange(c.routes, changed), onSpecChange(c.timers, changed), onSpecChange(c.watches, changed), onSpecChange(c.queues, changed))
}

func (c *controller) subscribePublisher(enqueue kube.Enqueue) error {
	enqueueIf := func(namespace string, affected func(*fissionv1.Function) bool) {
		for _, fn := range c.functions.In(namespace) {
			if fn.Spec.Versioning != nil && affected(fn) {
				enqueue(namespace, fn.Name)
			}
		}
	}
	all := func(namespace string) { enqueueIf(namespace, func(*fissionv1.Function) bool { return true }) }
	return errors.Join(
		c.onStanding(all),
		onSpecChange(c.environments, all),
		c.onRoom(func(namespace string) { enqueueIf(namespace, hindered) }),
		onChange(c.functions, func(fn *fissionv1.Function) {
			if fn.Spec.Versioning != nil || hindered(fn) {
				enqueue(fn.Namespace, fn.Name)
			}
		}),
		onChange(c.versions, func(v *fissionv1.FunctionVersion) { enqueue(v.Namespace, v.Spec.FunctionName) }),
		onChange(c.packages, func(pkg *fissionv1.Package) {
			if isCopy(pkg) {
				enqueue(pkg.Namespace, pkg.Labels[fissionv1.LabelVersionFunction])
			}
			enqueueIf(pkg.Namespace, func(fn *fissionv1.Function) bool {
				ofAVersion := strings.HasPrefix(pkg.Name, fn.Name+"-v")
				return fn.Spec.Package.PackageRef.Name == pkg.Name || ofAVersion || hindered(fn)
			})
		}),
	)
}

func hindered(fn *fissionv1.Function) bool {
	return meta.IsStatusConditionFalse(fn.Status.Conditions, lodgev1.ConditionVersioned)
}

func (c *controller) subscribePruner(enqueue kube.Enqueue) error {
	changed := func(namespace string) { enqueue(namespace, "") }
	_, functionsErr := c.functions.OnChange(func(before, after *fissionv1.Function) {
		if respecified(before, after) || before.Status.Version != after.Status.Version {
			changed(cmp.Or(after, before).Namespace)
		}
	})
	_, packagesErr := c.packages.OnChange(func(before, after *fissionv1.Package) {
		if respecified(before, after) || before.Status.BuildStatus != after.Status.BuildStatus {
			changed(cmp.Or(after, before).Namespace)
		}
	})
	return errors.Join(functionsErr, packagesErr, c.onStanding(changed), c.onRoom(changed))
}

func (c *controller) subscribeAliases(enqueue kube.Enqueue) error {
	all := func(namespace string) {
		for _, alias := range c.aliases.In(namespace) {
			enqueue(namespace, alias.Name)
		}
	}
	return errors.Join(
		c.Directory.OnChange(all),
		onSpecChange(c.environments, all),
		onSpecChange(c.functions, all),
		onChange(c.versions, func(v *fissionv1.FunctionVersion) { all(v.Namespace) }),
		onChange(c.aliases, func(alias *fissionv1.FunctionAlias) { enqueue(alias.Namespace, alias.Name) }),
	)
}
