package api

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/tenant"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/usage"
)

// The values of [manage.ListTenants]'s Show.
const (
	showBroken    = "broken"
	showBusy      = "busy"
	showNearLimit = "near-limit"
	showSuspended = "suspended"
)

func (s *Server) listTenants(ctx context.Context, _ *call, in *manage.ListTenants) (manage.Page[manage.Tenant], error) {
	recent, err := s.recent.get(ctx)
	if err != nil && in.Show == showBusy {
		return manage.Page[manage.Tenant]{}, unavailable("the calls of the last hour cannot be read now, so who is busy is not known")
	}
	return pageOfFleet(s.fleet(recent, err == nil), in)
}

// fleet describes every tenant, from caches alone.
func (s *Server) fleet(recent map[types.UID]usage.Counts, recentKnown bool) []manage.Tenant {
	members := s.Directory.All()
	fleet := make([]manage.Tenant, len(members))
	for i, member := range members {
		counts := recent[member.UID]
		fleet[i] = s.viewTenant(member, true)
		fleet[i].RecentCalls, fleet[i].RecentErrors, fleet[i].RecentUnknown = counts.Calls, counts.Errors, !recentKnown
	}
	return fleet
}

func pageOfFleet(fleet []manage.Tenant, in *manage.ListTenants) (manage.Page[manage.Tenant], error) {
	type row struct {
		key    string
		tenant *manage.Tenant
	}
	search := strings.ToLower(strings.TrimSpace(in.Search))
	found := func(text string) bool { return strings.Contains(text, search) }
	var rows []row
	for i := range fleet {
		t := &fleet[i]
		named, onPlan := found(t.Name) || slices.ContainsFunc(t.Hosts, found), in.Plan == "" || t.Plan == in.Plan
		switch {
		case !named || !onPlan || !shows(in.Show, t):
		case in.Show == showBusy:
			rows = append(rows, row{fmt.Sprintf("%019d %s", math.MaxInt64-t.RecentCalls, t.Name), t})
		default:
			rows = append(rows, row{t.Name, t})
		}
	}
	page, err := paged(rows, in.Paging, func(r row) string { return r.key })
	items := make([]manage.Tenant, len(page.Items))
	for i, r := range page.Items {
		items[i] = *r.tenant
	}
	return manage.Page[manage.Tenant]{Items: items, Next: page.Next}, err
}

func shows(show string, t *manage.Tenant) bool {
	switch show {
	case showBroken:
		return t.State.Health == manage.Broken || t.BrokenFunctions > 0
	case showBusy:
		return t.RecentCalls > 0
	case showNearLimit:
		return len(t.NearLimits) > 0
	case showSuspended:
		return t.State.Health == manage.Suspended
	default:
		return true
	}
}

func countFleet(fleet []manage.Tenant) manage.Fleet {
	count := func(show string) (n int) {
		for i := range fleet {
			if shows(show, &fleet[i]) {
				n++
			}
		}
		return n
	}
	return manage.Fleet{
		Tenants: len(fleet), Broken: count(showBroken), Busy: count(showBusy), NearLimit: count(showNearLimit), Suspended: count(showSuspended),
	}
}

// viewTenant describes a tenant, but for its recent calls.
func (s *Server) viewTenant(member membership.Tenant, forOperator bool) manage.Tenant {
	report, ok := s.Tenants.Get(member.Name, member.Name)
	if !ok {
		report = &lodgev1.Tenant{}
	}
	summary := report.Status.Summary
	view := manage.Tenant{
		Name: member.Name, Plan: s.planName(member), URL: report.Status.URL, Hosts: report.Status.Hosts, CreatedAt: member.Created.UTC(),
		State:     tenantState(member, report, s.planName(member), forOperator),
		Functions: int(summary.Functions), BrokenFunctions: int(summary.BrokenFunctions),
		NearLimits: nearLimits(member.Plan, summary, domainsUsed(member, report)),
	}
	if summary.FirstBroken != "" {
		view.FirstBroken = &manage.Fault{Function: summary.FirstBroken, Reason: summary.FirstBrokenReason}
	}
	return view
}

// planName returns that of the plan in effect. The built-in limits go by the default plan's name.
func (s *Server) planName(member membership.Tenant) string {
	return cmp.Or(member.Plan.Name, s.Directory.Rules.DefaultPlan)
}

func domainsUsed(member membership.Tenant, report *lodgev1.Tenant) int {
	return len(member.Named()) - len(member.Expired(report.Status.Hosts, time.Now()))
}

func nearLimits(plan membership.Plan, summary lodgev1.TenantSummary, domains int) (near []string) {
	for _, limit := range [...]struct {
		name          string
		used, allowed int
	}{
		{tenant.Functions, int(summary.Functions), plan.Functions},
		{tenant.Routes, int(summary.Routes), plan.Routes},
		{tenant.Timers, int(summary.Timers), plan.Timers},
		{tenant.Domains, domains, plan.Domains},
		{tenant.QueueTriggers, int(summary.QueueTriggers), plan.QueueTriggers},
		{tenant.Watches, int(summary.Watches), plan.Watches},
	} {
		if limit.used > 0 && 5*limit.used >= 4*limit.allowed {
			near = append(near, limit.name)
		}
	}
	return near
}
