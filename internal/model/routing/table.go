package routing

import (
	"sync"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/membership"
)

// Options are the install's settings that bear on routes.
type Options struct {
	// Domain gives each tenant the host <tenant>.<domain>.
	Domain string
	// SharedHost serves routes also on hosts that belong to no tenant.
	SharedHost bool
}

// Table holds the routes and functions of every tenant. It is safe for concurrent
// use. It keeps the objects that it is given, and nobody may change them.
type Table struct {
	suffix     string
	sharedHost bool

	mu      sync.RWMutex
	tenants map[string]*tenant
	custom  map[string][]*tenant
	shared  index
	// latest is the greatest resourceVersion of any trigger so far.
	latest int64
}

type tenant struct {
	*membership.Tenant
	routes    aged[*route]
	functions aged[*fissionv1.Function]
	shelf     shelf
	index     index
	// held are the hosts in its status, and filed those under which it is in the table's custom.
	held, filed []string
}

// NewTable returns a table without tenants.
func NewTable(opts Options) *Table {
	t := &Table{sharedHost: opts.SharedHost, tenants: map[string]*tenant{}, custom: map[string][]*tenant{}}
	if opts.Domain != "" {
		t.suffix = "." + NormalHost(opts.Domain)
	}
	return t
}

// SetTenant adds a tenant or changes its terms. It reports whether the tenant is
// new, and so has no triggers and functions yet.
func (t *Table) SetTenant(terms membership.Tenant) (added bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	tn := t.tenants[terms.Name]
	if added = tn == nil || tn.UID != terms.UID; added {
		t.removeTenant(terms.Name)
		tn = &tenant{Tenant: &terms}
		t.tenants[terms.Name] = tn
	}
	t.releaseHosts(tn)
	before := tn.Tenant
	tn.Tenant = &terms
	t.claimHosts(tn)

	if before.Plan.Routes != terms.Plan.Routes || before.Installed != terms.Installed {
		for _, r := range tn.routes.sorted {
			t.withdraw(tn, r)
			t.settle(tn, r)
		}
	}
	return added
}

// RemoveTenant removes a tenant with all that it has.
func (t *Table) RemoveTenant(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.removeTenant(name)
}

func (t *Table) removeTenant(name string) {
	tn := t.tenants[name]
	if tn == nil {
		return
	}
	for _, r := range tn.routes.sorted {
		t.shared.remove(r.shared)
	}
	t.releaseHosts(tn)
	delete(t.tenants, name)
}

// SetTrigger adds or replaces a trigger. It ignores one whose namespace is no tenant.
func (t *Table) SetTrigger(trigger *fissionv1.HTTPTrigger) {
	if _, isTenant := t.Tenant(trigger.Namespace); !isTenant || t.Trigger(trigger.Namespace, trigger.Name) == trigger {
		return
	}
	r := newRoute(trigger) // compiles expressions, so it stays outside the lock

	t.mu.Lock()
	defer t.mu.Unlock()
	tn := t.tenants[trigger.Namespace]
	if tn == nil {
		return
	}
	if version := versionOf(trigger); version != youngest {
		t.latest = max(t.latest, version)
	}
	if old := tn.routes.byName[trigger.Name]; old != nil {
		t.withdraw(tn, old)
		if membership.ByAge(old, r) != 0 {
			tn.routes.remove(old)
		}
	}
	tn.routes.put(r)
	t.settle(tn, r)
	t.settleAtLimit(tn)
}

// RemoveTrigger removes a trigger, if it is there.
func (t *Table) RemoveTrigger(namespace, name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if tn, r := t.route(namespace, name); r != nil {
		t.withdraw(tn, r)
		tn.routes.remove(r)
		t.settleAtLimit(tn)
	}
}

// SetFunction adds or replaces a function. It ignores one whose namespace is no tenant.
func (t *Table) SetFunction(fn *fissionv1.Function) {
	t.mu.Lock()
	defer t.mu.Unlock()
	tn := t.tenants[fn.Namespace]
	if tn == nil {
		return
	}
	if old := tn.functions.byName[fn.Name]; old != nil && membership.ByAge(old, fn) != 0 {
		tn.functions.remove(old)
	}
	tn.functions.put(fn)
}

// RemoveFunction removes a function, if it is there.
func (t *Table) RemoveFunction(namespace, name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if tn := t.tenants[namespace]; tn != nil && tn.functions.byName[name] != nil {
		tn.functions.remove(tn.functions.byName[name])
	}
}

// Tenant returns the terms of a tenant.
func (t *Table) Tenant(name string) (*membership.Tenant, bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if tn := t.tenants[name]; tn != nil {
		return tn.Tenant, true
	}
	return nil, false
}

// Trigger returns a tenant's trigger, or nil.
func (t *Table) Trigger(namespace, name string) *fissionv1.HTTPTrigger {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if _, r := t.route(namespace, name); r != nil {
		return r.HTTPTrigger
	}
	return nil
}

// Function returns a tenant's function, or nil.
func (t *Table) Function(namespace, name string) *fissionv1.Function {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if tn := t.tenants[namespace]; tn != nil {
		return tn.functions.byName[name]
	}
	return nil
}

func (t *Table) route(namespace, name string) (*tenant, *route) {
	tn := t.tenants[namespace]
	if tn == nil {
		return nil, nil
	}
	return tn, tn.routes.byName[name]
}

// settle puts a route into the indexes or takes it out. A route stays in while its
// function is missing or its tenant suspended, or its traffic would go to another tenant.
func (t *Table) settle(tn *tenant, r *route) {
	switch {
	case r.invalid != nil || !tn.routes.within(r, tn.Plan.Routes):
		t.withdraw(tn, r)
	case r.own == nil:
		r.own = tn.index.add(r)
		if t.sharedHost && r.unshared(tn.Installed) == "" {
			r.shared = t.shared.add(r)
		}
	}
}

// settleAtLimit settles the only two routes that one change can move across the plan's limit.
func (t *Table) settleAtLimit(tn *tenant) {
	for i := max(tn.Plan.Routes-1, 0); i <= tn.Plan.Routes && i < len(tn.routes.sorted); i++ {
		t.settle(tn, tn.routes.sorted[i])
	}
}

func (t *Table) withdraw(tn *tenant, r *route) {
	tn.index.remove(r.own)
	t.shared.remove(r.shared)
	r.own, r.shared = nil, nil
}
