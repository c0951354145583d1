package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
)

// The steps of the sweep after which tenants are called, and the control plane is restarted.
const (
	calledAt  = 1000
	restartAt = 5000
)

// step is the state of things with a number of idle tenants.
type step struct {
	Tenants int `json:"tenants"`
	// Added tenants were created at once, which took CreateSeconds. All were Ready and routed LagSeconds later.
	Added         int     `json:"added"`
	CreateSeconds float64 `json:"createSeconds"`
	LagSeconds    float64 `json:"lagSeconds"`
	footprint
	LabelToReady samples `json:"labelToReady,omitempty"`
	RouteChange  samples `json:"routeChange"`
}

func (b *bench) idleTenant(i int) string { return fmt.Sprintf("%s-%d", b.run, i) }

// sweepTenants adds idle tenants step by step, each with a version of its function.
func (b *bench) sweepTenants(ctx context.Context) error {
	present := 0
	for _, tenants := range b.sweep {
		s := step{Tenants: tenants, Added: tenants - present}
		began := time.Now()
		if err := each(ctx, s.Added, func(i int) error { return b.createTenant(ctx, b.idleTenant(present+i), 0, versioned) }); err != nil {
			return err
		}
		created := time.Now()
		if err := b.awaitTenants(ctx, present, tenants); err != nil {
			return err
		}
		s.CreateSeconds, s.LagSeconds = created.Sub(began).Seconds(), time.Since(created).Seconds()
		present = tenants

		var errs [3]error
		s.footprint, errs[0] = b.footprint(ctx)
		s.LabelToReady, errs[1] = b.labelToReady(ctx)
		s.RouteChange, errs[2] = b.routeChange(ctx, b.idleTenant(0))
		b.results.Sweep = append(b.results.Sweep, s)
		log.Printf("%d tenants: created in %.1f s, ready %.1f s later; %+v; label to Ready %.1f ms; route change %.1f ms",
			tenants, s.CreateSeconds, s.LagSeconds, s.footprint, s.LabelToReady.median(), s.RouteChange.median())
		if err := errors.Join(errors.Join(errs[:]...), b.save()); err != nil {
			return err
		}
		if err := errors.Join(b.exercise(ctx, tenants), b.save()); err != nil {
			return err
		}
	}
	return nil
}

func versioned(fn *fissionv1.Function) { fn.Spec.Versioning = &fissionv1.Versioning{} }

// exercise runs the loads that need this many tenants.
func (b *bench) exercise(ctx context.Context, tenants int) error {
	switch {
	case tenants == calledAt:
		if err := b.mixedLoad(ctx, tenants); err != nil {
			return err
		}
		return b.dormantLoad(ctx, tenants)
	case tenants == min(restartAt, slices.Max(b.sweep)):
		return b.restartControlPlane(ctx, b.idleTenant(tenants-1))
	}
	return nil
}

// awaitTenants waits until tenants are routed and, where the installation has that kind, their Tenants are Ready.
func (b *bench) awaitTenants(ctx context.Context, from, to int) error {
	if err := poll(ctx, 50*time.Millisecond, func() (bool, error) {
		// Watching for the last one is cheap. The list that proves the rest is not.
		var last lodgev1.Tenant
		err := b.api.Get(ctx, client.ObjectKey{Namespace: b.idleTenant(to - 1), Name: b.idleTenant(to - 1)}, &last)
		if meta.IsNoMatchError(err) {
			return true, nil
		} else if err != nil || status.Ready(&last).Status != metav1.ConditionTrue {
			return false, client.IgnoreNotFound(err)
		}
		var tenants lodgev1.TenantList
		err = b.api.List(ctx, &tenants)
		ready := map[string]bool{}
		for _, tenant := range tenants.Items {
			ready[tenant.Name] = status.Ready(&tenant).Status == metav1.ConditionTrue
		}
		for i := from; i < to; i++ {
			if !ready[b.idleTenant(i)] {
				return false, err
			}
		}
		return true, err
	}); err != nil {
		return err
	}
	return each(ctx, to-from, func(i int) error { return b.awaitRouted(ctx, pathOf(b.idleTenant(from+i), "hello")) })
}

// labelToReady is empty for an installation without Tenants.
func (b *bench) labelToReady(ctx context.Context) (result samples, err error) {
	for range b.repeats {
		name, err := b.yardstickNamespace(ctx)
		if err != nil {
			return nil, err
		}
		watcher, err := b.api.Watch(ctx, &lodgev1.TenantList{}, client.InNamespace(name), &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
		if meta.IsNoMatchError(err) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		time.Sleep(200 * time.Millisecond)
		err = timed(&result, func() error {
			if err := b.api.Patch(ctx, b.newNamespace(name, true), client.MergeFrom(b.newNamespace(name, false))); err != nil {
				return err
			}
			return awaitReady(watcher)
		})
		if watcher.Stop(); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func awaitReady(watcher watch.Interface) error {
	for event := range watcher.ResultChan() {
		if tenant, ok := event.Object.(*lodgev1.Tenant); ok && status.Ready(tenant).Status == metav1.ConditionTrue {
			return nil
		}
	}
	return errors.New("the watch ended before the Tenant was Ready")
}

// routeChange times the change of one trigger's path, from the start of the write until it is served.
func (b *bench) routeChange(ctx context.Context, tenant string) (result samples, err error) {
	trigger := route(tenant, b.unique(), "hello")
	if err := b.create(ctx, trigger); err != nil {
		return nil, err
	}
	for range b.repeats {
		time.Sleep(200 * time.Millisecond)
		before := trigger.DeepCopy()
		trigger.Spec.RelativeURL = pathOf(tenant, b.unique())
		if err := timed(&result, func() error {
			if err := b.api.Patch(ctx, trigger, client.MergeFrom(before)); err != nil {
				return err
			}
			return b.awaitRouted(ctx, trigger.Spec.RelativeURL)
		}); err != nil {
			return nil, err
		}
	}
	return result, b.api.Delete(ctx, trigger)
}

// manyRoutes times a route change with 50 routes and with many, spread over tenants of 50 each.
func (b *bench) manyRoutes(ctx context.Context) error {
	const perTenant = 50
	b.results.RouteChange = map[int]samples{}
	tenantOf := func(i int) string { return fmt.Sprintf("%s-routes-%d", b.run, i) }
	present := 0
	for _, routes := range []int{perTenant, b.routes} {
		if err := each(ctx, routes/perTenant-present, func(i int) error {
			tenant := tenantOf(present + i)
			err := b.createTenant(ctx, tenant, 0)
			for j := 1; j < perTenant && err == nil; j++ {
				err = b.create(ctx, route(tenant, fmt.Sprint("r", j), "hello"))
			}
			return err
		}); err != nil {
			return err
		}
		present = routes / perTenant
		if err := b.awaitQuiet(ctx); err != nil {
			return err
		}
		result, err := b.routeChange(ctx, tenantOf(0))
		if err != nil {
			return err
		}
		b.results.RouteChange[routes] = result
		log.Printf("route change with %d routes: p50 %.1f ms", routes, result.median())
	}
	return nil
}

// tenantKinds are those that an idle tenant has, or must not have.
func tenantKinds() []metav1.TypeMeta {
	fission := fissionv1.GroupVersion().String()
	return []metav1.TypeMeta{
		{APIVersion: fission, Kind: "Environment"}, {APIVersion: fission, Kind: "Package"},
		{APIVersion: fission, Kind: "Function"}, {APIVersion: fission, Kind: "HTTPTrigger"},
		{APIVersion: lodgev1.GroupVersion().String(), Kind: "Tenant"},
		{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "RoleBinding"}, {APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy"},
		{APIVersion: corev1.SchemeGroupVersion.String(), Kind: "ServiceAccount"}, {APIVersion: corev1.SchemeGroupVersion.String(), Kind: "Pod"},
	}
}
