package membership

import (
	"cmp"
	"context"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
)

// Tenant is a member with the plan that is in effect for it.
type Tenant struct {
	Member
	Plan Plan
}

// Directory answers who is a tenant from a cache. It holds no state of its own.
type Directory struct {
	Rules Rules

	namespaces kube.View[*corev1.Namespace]
	plans      kube.View[*lodgev1.TenantPlan]
	reports    kube.View[*lodgev1.Tenant]
}

// NewDirectory watches Namespaces, TenantPlans and Tenants through informers. Home
// is the namespace that Lodge runs in; it is an argument so that no server can leave it out.
func NewDirectory(ctx context.Context, informers cache.Informers, home string, rules Rules) (*Directory, error) {
	rules.Home = home
	namespaces, err := kube.NewView(ctx, informers, &corev1.Namespace{})
	if err != nil {
		return nil, err
	}
	plans, err := kube.NewView(ctx, informers, &lodgev1.TenantPlan{})
	if err != nil {
		return nil, err
	}
	reports, err := kube.NewView(ctx, informers, &lodgev1.Tenant{})
	if err != nil {
		return nil, err
	}
	return &Directory{Rules: rules, namespaces: namespaces, plans: plans, reports: reports}, nil
}

// Lookup returns the tenant that a namespace is, if it is one.
func (d *Directory) Lookup(namespace string) (Tenant, bool) {
	ns, _ := d.namespaces.Get("", namespace)
	member, ok := d.Rules.Of(ns)
	if !ok {
		return Tenant{}, false
	}
	return Tenant{Member: member, Plan: d.planOf(member)}, true
}

// planOf keeps a tenant on a plan that was deleted, by the copy in its Tenant. A finalizer
// would be simpler, but a plan could then not be deleted while Lodge is down or uninstalled.
func (d *Directory) planOf(member Member) Plan {
	for _, name := range [...]string{member.PlanName, d.Rules.DefaultPlan} {
		if stored, found := d.plans.Get("", name); found {
			return PlanOf(stored)
		}
		report, _ := d.reports.Get(member.Name, member.Name)
		if kept, found := Kept(report, name); found {
			return kept
		}
	}
	return PlanOf(nil)
}

// keptTerms returns a Tenant's record of its plan, if the plan itself is gone.
func (d *Directory) keptTerms(report *lodgev1.Tenant) (name string, terms *lodgev1.TenantPlanSpec) {
	if report == nil {
		return "", nil
	}
	if _, exists := d.plans.Get("", report.Status.Plan); exists {
		return "", nil
	}
	return report.Status.Plan, report.Status.Terms
}

// Ending reports whether a namespace is being deleted.
func (d *Directory) Ending(namespace string) bool {
	ns, ok := d.namespaces.Get("", namespace)
	return ok && ns.DeletionTimestamp != nil
}

// All returns every tenant, in no order.
func (d *Directory) All() []Tenant {
	var tenants []Tenant
	for _, ns := range d.namespaces.All() {
		if tenant, ok := d.Lookup(ns.Name); ok {
			tenants = append(tenants, tenant)
		}
	}
	return tenants
}

// OnChange calls changed with each namespace for which Lookup may now answer
// differently, starting with every present tenant. Calls may be concurrent.
func (d *Directory) OnChange(changed func(namespace string)) error {
	_, err := d.namespaces.OnChange(func(before, after *corev1.Namespace) {
		was, _ := d.Rules.Of(before)
		is, _ := d.Rules.Of(after)
		if !reflect.DeepEqual(was, is) {
			changed(cmp.Or(after, before).Name)
		}
	})
	if err != nil {
		return err
	}
	_, err = d.reports.OnChange(func(before, after *lodgev1.Tenant) {
		oldName, oldTerms := d.keptTerms(before)
		name, terms := d.keptTerms(after)
		if name != oldName || !equality.Semantic.DeepEqual(oldTerms, terms) {
			changed(cmp.Or(after, before).Namespace)
		}
	})
	if err != nil {
		return err
	}
	_, err = d.plans.OnChange(func(before, after *lodgev1.TenantPlan) {
		if before != nil && after != nil && before.UID == after.UID && before.Generation == after.Generation {
			return
		}
		name := cmp.Or(after, before).Name
		for _, ns := range d.namespaces.All() {
			member, ok := d.Rules.Of(ns)
			mayApply := member.PlanName == name || name == d.Rules.DefaultPlan
			if ok && mayApply {
				changed(ns.Name)
			}
		}
	})
	return err
}

// Requeue queues a namespace's objects again when its membership or plan changes,
// and an object that has moved up in the order in which a limit admits them.
func Requeue[T client.Object](d *Directory, objects kube.View[T]) source.Source {
	return kube.Source(func(enqueue kube.Enqueue) error {
		_, err := objects.OnChange(func(before, after T) {
			var none T
			if any(before) == any(none) || any(after) == any(none) {
				return
			}
			for _, obj := range Overtakers(before, after, objects.In) {
				enqueue(obj.GetNamespace(), obj.GetName())
			}
		})
		if err != nil {
			return err
		}
		return d.OnChange(func(namespace string) {
			for _, obj := range objects.In(namespace) {
				enqueue(namespace, obj.GetName())
			}
		})
	})
}
