// Package catalog keeps a [routing.Table] in step with a cache, in routers and the executor alike.
package catalog

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
)

// Catalog copies tenants, triggers, functions, versions and aliases from a cache into a table.
type Catalog struct {
	// Triggers are those of every namespace, tenant or not.
	Triggers kube.View[*fissionv1.HTTPTrigger]

	table     *routing.Table
	directory *membership.Directory
	reports   kube.View[*lodgev1.Tenant]
	functions kube.View[*fissionv1.Function]
	versions  kube.View[*fissionv1.FunctionVersion]
	aliases   kube.View[*fissionv1.FunctionAlias]
	// mu makes a read of the cache and the write to the table one step. An event only
	// says what to read, so the table cannot go back to an older state.
	mu       sync.Mutex
	complete atomic.Bool
}

// Change names what has changed in the table: a trigger, a function that came, went or
// changed places or whose versions or aliases did, or else the tenant.
type Change struct {
	Namespace, Trigger, Function string
}

// New watches those kinds through informers.
func New(ctx context.Context, informers cache.Informers, directory *membership.Directory, table *routing.Table) (*Catalog, error) {
	triggers, err := kube.NewView(ctx, informers, &fissionv1.HTTPTrigger{})
	if err != nil {
		return nil, err
	}
	functions, err := kube.NewView(ctx, informers, &fissionv1.Function{})
	if err != nil {
		return nil, err
	}
	versions, err := kube.NewView(ctx, informers, &fissionv1.FunctionVersion{})
	if err != nil {
		return nil, err
	}
	aliases, err := kube.NewView(ctx, informers, &fissionv1.FunctionAlias{})
	if err != nil {
		return nil, err
	}
	reports, err := kube.NewView(ctx, informers, &lodgev1.Tenant{})
	if err != nil {
		return nil, err
	}
	return &Catalog{Triggers: triggers, table: table, directory: directory, reports: reports, functions: functions, versions: versions, aliases: aliases}, nil
}

// Follow fills the table from the cache, which must have synced, and returns once
// it is complete. From then on it keeps the table current and calls changed, perhaps
// concurrently, after each change and for each object that was already there.
func (c *Catalog) Follow(changed func(Change)) error {
	// Handlers come first, so that they hear of whatever is deleted after it was read.
	if _, err := c.functions.OnChange(func(before, after *fissionv1.Function) {
		fn := cmp.Or(after, before)
		copyOne(c, c.functions, fn, c.table.SetFunction, c.table.RemoveFunction)
		if before == nil || after == nil || membership.ByAge(before, after) != 0 {
			changed(Change{Namespace: fn.Namespace, Function: fn.Name})
		}
	}); err != nil {
		return err
	}
	if err := c.followReleases(changed); err != nil {
		return err
	}
	if _, err := c.Triggers.OnChange(func(before, after *fissionv1.HTTPTrigger) {
		trigger := cmp.Or(after, before)
		copyOne(c, c.Triggers, trigger, c.table.SetTrigger, c.table.RemoveTrigger)
		changed(Change{Namespace: trigger.Namespace, Trigger: trigger.Name})
	}); err != nil {
		return err
	}
	if err := c.followTenants(changed); err != nil {
		return err
	}
	for _, tenant := range c.directory.All() {
		c.syncTenant(tenant.Name)
	}
	c.complete.Store(true)
	for _, trigger := range c.Triggers.All() {
		changed(Change{Namespace: trigger.Namespace, Trigger: trigger.Name})
	}
	return nil
}

func (c *Catalog) followTenants(changed func(Change)) error {
	copyTenant := func(namespace string) {
		c.syncTenant(namespace)
		changed(Change{Namespace: namespace})
	}
	if _, err := c.reports.OnChange(func(before, after *lodgev1.Tenant) {
		namespace := cmp.Or(after, before).Namespace
		if tenant, _ := c.directory.Lookup(namespace); len(tenant.Named()) > 0 && !slices.Equal(before.HeldHosts(), after.HeldHosts()) {
			copyTenant(namespace)
		}
	}); err != nil {
		return err
	}
	return c.directory.OnChange(copyTenant)
}

func (c *Catalog) followReleases(changed func(Change)) error {
	if _, err := c.versions.OnChange(func(before, after *fissionv1.FunctionVersion) {
		v := cmp.Or(after, before)
		copyOne(c, c.versions, v, c.table.SetVersion, c.table.RemoveVersion)
		if before == nil || after == nil || before.UID != after.UID {
			changed(Change{Namespace: v.Namespace, Function: v.Spec.FunctionName})
		}
	}); err != nil {
		return err
	}
	_, err := c.aliases.OnChange(func(before, after *fissionv1.FunctionAlias) {
		alias := cmp.Or(after, before)
		copyOne(c, c.aliases, alias, c.table.SetAlias, c.table.RemoveAlias)
		changed(Change{Namespace: alias.Namespace, Function: alias.Spec.FunctionName})
	})
	return err
}

// Judge returns the verdict on a cached trigger, or false while a change that bears on it is on its way.
func (c *Catalog) Judge(trigger *fissionv1.HTTPTrigger) (routing.Verdict, bool) {
	// A tenant that is half loaded would get wrong verdicts.
	c.mu.Lock()
	defer c.mu.Unlock()
	_, inCache := c.directory.Lookup(trigger.Namespace)
	if _, inTable := c.table.Tenant(trigger.Namespace); inCache != inTable || !c.complete.Load() {
		return routing.Verdict{}, false
	}
	if why := c.directory.Rules.Reserved(trigger.Namespace); why != nil {
		return routing.Verdict{Problem: why}, true
	}
	return c.table.Judge(trigger)
}

func (c *Catalog) syncTenant(namespace string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	tenant, ok := c.directory.Lookup(namespace)
	if !ok {
		c.table.RemoveTenant(namespace)
		return
	}
	added := c.table.SetTenant(tenant)
	report, _ := c.reports.Get(namespace, namespace)
	if c.table.SetHeld(namespace, report.HeldHosts()); !added {
		return
	}
	for _, v := range c.versions.In(namespace) {
		c.table.SetVersion(v)
	}
	for _, alias := range c.aliases.In(namespace) {
		c.table.SetAlias(alias)
	}
	// Oldest first, so that nothing is served for a moment and then found to be over a limit.
	for _, fn := range slices.SortedFunc(slices.Values(c.functions.In(namespace)), membership.ByAge) {
		c.table.SetFunction(fn)
	}
	for _, trigger := range slices.SortedFunc(slices.Values(c.Triggers.In(namespace)), membership.ByAge) {
		c.table.SetTrigger(trigger)
	}
}

// copyOne gives the table what the cache now has under an object's name.
func copyOne[T client.Object](c *Catalog, view kube.View[T], named T, set func(T), remove func(namespace, name string)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if obj, ok := view.Get(named.GetNamespace(), named.GetName()); ok {
		set(obj)
	} else {
		remove(named.GetNamespace(), named.GetName())
	}
}
