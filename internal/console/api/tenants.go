package api

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"

	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/tenant"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/usage"
)

const (
	// tenantTimeout bounds a change to a tenant, and stays below the idle timeouts of load balancers.
	tenantTimeout = 50 * time.Second
	// settleTimeout is how long an answer waits for the executor to act on a change that is stored.
	settleTimeout = 10 * time.Second
)

func (s *Server) serveTenants() {
	s.recent = &recentCalls{read: usage.Client{URL: s.Accounts.URL, HTTP: s.Accounts.HTTP}.Recent, log: s.Log}
	handle(s, s.listTenants)
	handle(s, s.createTenant)
	handle(s, func(_ context.Context, c *call, _ *manage.GetTenant) (manage.Tenant, error) {
		return s.viewTenant(c.Tenant, c.Who.Operator), nil
	})
	handle(s, s.getLimits)
	handle(s, s.setPlan)
	handle(s, s.suspendTenant)
	handle(s, s.resumeTenant)
	handle(s, s.removeTenant)
}

func (s *Server) tenantClient(name string) tenant.Client {
	return tenant.Client{Cluster: s.Cluster, Rules: s.Directory.Rules, Name: name}
}

func (s *Server) setPlan(ctx context.Context, c *call, in *manage.SetPlan) (manage.PlanChange, error) {
	c.Detail = "from " + s.planName(c.Tenant) + " to " + in.Body.Plan
	if in.Body.DryRun {
		c.Detail = "a dry run, " + c.Detail
		ctx, cancel := context.WithTimeout(ctx, tenantTimeout)
		defer cancel()
		effects, err := s.tenantClient(c.Tenant.Name).TryPlan(ctx, in.Body.Plan)
		return manage.PlanChange{Tenant: s.viewTenant(c.Tenant, true), Effects: effects}, err
	}
	changed, err := s.changeTenant(ctx, c,
		func(t tenant.Client, ctx context.Context) error { return t.SetPlan(ctx, in.Body.Plan) },
		func(now membership.Tenant) bool {
			return s.planName(now) == in.Body.Plan && now.PlanName == in.Body.Plan
		})
	return manage.PlanChange{Tenant: changed}, err
}

func (s *Server) suspendTenant(ctx context.Context, c *call, in *manage.SuspendTenant) (manage.Tenant, error) {
	if c.Detail = in.Body.Reason; strings.TrimSpace(in.Body.Reason) == "" {
		return manage.Tenant{}, invalid("the reason is blank")
	}
	return s.changeTenant(ctx, c,
		func(t tenant.Client, ctx context.Context) error { return t.Suspend(ctx, in.Body.Reason) },
		func(now membership.Tenant) bool { return now.Suspended && now.SuspensionReason == in.Body.Reason })
}

func (s *Server) resumeTenant(ctx context.Context, c *call, _ *manage.ResumeTenant) (manage.Tenant, error) {
	return s.changeTenant(ctx, c, tenant.Client.Resume, func(now membership.Tenant) bool { return !now.Suspended })
}

// changeTenant answers once this replica shows the change. If the executor has not acted on it by then, the state says so.
func (s *Server) changeTenant(ctx context.Context, c *call, change func(tenant.Client, context.Context) error, shown func(membership.Tenant) bool) (manage.Tenant, error) {
	ctx, cancel := context.WithTimeout(ctx, tenantTimeout)
	defer cancel()
	if err := change(s.tenantClient(c.Tenant.Name), ctx); err != nil {
		return manage.Tenant{}, err
	}
	ctx, cancel = context.WithTimeout(ctx, settleTimeout)
	defer cancel()
	var view manage.Tenant
	_ = cluster.Await(ctx, func(context.Context) error { // view tells how far the wait came
		now, ok := s.Directory.Lookup(c.Tenant.Name)
		if !ok || !shown(now) {
			return cluster.Pending("the cache is behind")
		}
		if view = s.viewTenant(now, true); view.State.Health == manage.Pending {
			return cluster.Pending("the executor is behind")
		}
		return nil
	})
	if view.Name == "" {
		return view, conflict("the change was stored, but the tenant does not show it, as when another has followed it; read the tenant")
	}
	return view, nil
}

// removeTenant is also admitted for a name that is no tenant, so that a removed one can be purged later.
func (s *Server) removeTenant(ctx context.Context, c *call, in *manage.RemoveTenant) (none manage.None, err error) {
	ctx, cancel := context.WithTimeout(ctx, tenantTimeout)
	defer cancel()
	t, isTenant := s.tenantClient(in.Tenant), c.Tenant.Name != ""
	if c.Detail = "its objects are kept"; in.Purge {
		c.Detail = "with all that it has"
	}
	if len(validation.IsDNS1123Label(in.Tenant)) > 0 {
		return none, noSuchTenant()
	}
	ns, err := t.Namespace(ctx)
	purges := err == nil && in.Purge && tenant.Purgeable(ns)
	switch {
	case err != nil && !apierrors.IsNotFound(err):
		return none, err
	case err != nil, !isTenant && !purges:
		return none, noSuchTenant()
	case slices.Contains(t.Rules.Installed, in.Tenant):
		return none, conflict("tenant %q stays one while the chart's value namespaces has it; take it out of that, or suspend it", in.Tenant)
	case in.Purge && !purges:
		return none, conflict("tenant %q was not created through this API, so it cannot be purged here; remove it without purge, and have its namespace deleted", in.Tenant)
	case in.Purge && !s.CreateTenants:
		return none, needsCreateTenants("purge")
	}

	// Tokens end first. After a failure the other way round, they would return with the tenant.
	owner := account.Owner{Tenant: ns.Name, UID: string(ns.UID)}
	if isTenant {
		if err := s.Accounts.RevokeAll(ctx, owner); err != nil {
			return none, err
		}
	}
	if in.Purge {
		err = t.Purge(ctx, ns)
	} else {
		err = t.Remove(ctx)
	}
	if err != nil || !isTenant {
		return none, err
	}
	s.afterRemoval(ctx, c, owner)
	return none, nil
}

// afterRemoval does what a repeat could not, so its failure is no failure of the request.
func (s *Server) afterRemoval(ctx context.Context, c *call, owner account.Owner) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTimeout)
	defer cancel()
	gone := cluster.Await(ctx, func(context.Context) error {
		if now, ok := s.Directory.Lookup(owner.Tenant); ok && string(now.UID) == owner.UID {
			return cluster.Pending("the cache still has the tenant")
		}
		return nil
	})
	// A token may have been made meanwhile. And the tenant's own log can no longer be read.
	revoked := s.Accounts.RevokeAll(ctx, owner)
	recorded := s.Accounts.Record(ctx, account.Owner{}, manage.AuditEntry{
		ID: c.id, Time: time.Now().UTC(), Actor: c.Who.Actor() + ":" + c.Who.Name, Operation: manage.RemoveTenant{}.Op().ID,
		Path: tenantsPath + "/" + owner.Tenant, Detail: c.Detail, Status: http.StatusNoContent,
	})
	if err := errors.Join(gone, revoked, recorded); err != nil {
		s.Log.WarnContext(ctx, "a tenant was removed, but not all that follows was done", "request", c.id, "tenant", owner.Tenant, "error", err)
	}
}

func noSuchTenant() *manage.Error {
	return notFound("there is no such tenant, or this token is not for it")
}

func needsCreateTenants(verb string) *manage.Error {
	return manage.Errorf(http.StatusForbidden, manage.ReasonForbidden,
		"this install does not let the API %s tenants; the chart's value console.createTenants turns that on", verb)
}
