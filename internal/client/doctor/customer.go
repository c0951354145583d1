package doctor

import (
	"context"
	"slices"
	"strings"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/membership"
)

// ForCustomer examines one tenant's own links, for a reader who has a token and knows nothing of Kubernetes.
// The report has nothing of the install or of another tenant. What cannot be read is an error, since its cause is the platform's.
func ForCustomer(ctx context.Context, c *cluster.Cluster, tenant membership.Tenant, gatewayURL string) (Report, error) {
	e := &exam{Options: Options{Namespace: tenant.Name, GatewayURL: gatewayURL}, config: c.REST, client: c.Client, now: time.Now(), customer: true}
	inv := e.readObjects(ctx)
	if e.readOwnTenancy(ctx, inv); e.unreadable != nil {
		return Report{}, e.unreadable
	}
	s := &site{exam: e, inventory: inv, name: tenant.Name, plan: tenant.Plan, planKnown: true}
	s.tenant, _ = inv.tenants.get(s.name, s.name)
	if s.active = !tenant.Suspended; tenant.Suspended {
		note(&s.toCalls, s.add(s.about(linkSuspension), Fault, lodgev1.ReasonSuspended, "%s", membership.Suspension(s.name).Detail))
	}
	if s.onboarding() {
		s.last().Detail = "it is set up"
	} else {
		// The cause may name the platform's roles and policies.
		s.active, s.last().Detail = false, "it is not set up yet"
		s.toPods.Detail = "the tenant is not set up yet"
	}
	s.closedPlan()
	s.quota()
	s.objects(ctx)
	s.deadLetters(ctx)

	for i := range e.checks {
		check := &e.checks[i]
		check.Detail = strings.NewReplacer("the executor", "Lodge", " -n "+s.name, "").Replace(check.Detail)
		if check.Reason != "" {
			check.Remedy = AdviseOn(check.Reason, check.Detail)
		}
	}
	healthy := !slices.ContainsFunc(e.checks, func(check Check) bool { return check.Verdict == Fault })
	return Report{Healthy: healthy, Checks: e.checks}, e.unreadable
}

// Advise says what a customer can do about a reason, with the console or the command line alone.
func Advise(reason string) string {
	for _, advice := range customerRemedies() {
		if slices.Contains(advice.reasons, reason) {
			return advice.action
		}
	}
	if remedy, _ := remedyOf(reason); remedy.Well {
		return "Wait a moment."
	}
	return "This is not yours to mend. If it lasts, send this message to your provider."
}
