package routing

import (
	"net/http"
	"strings"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
)

// Verdict is what becomes of a trigger. It names no other tenant.
type Verdict struct {
	// Problem is why no request reaches the trigger's function, on any host.
	Problem *problem.Problem
	// Unshared is why the shared host does not serve the trigger, or not with all its methods.
	Unshared *problem.Problem
	// Hint points out a likely mistake in a trigger that is valid.
	Hint string
	// Claim belongs in the trigger's status, where it keeps the route's age.
	Claim *fissionv1.RouteClaim
}

// Judge returns the verdict on a trigger. It returns false if the namespace is a
// tenant and the table holds another version of the trigger, or none.
func (t *Table) Judge(trigger *fissionv1.HTTPTrigger) (Verdict, bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	tn, r := t.route(trigger.Namespace, trigger.Name)
	switch {
	case tn == nil:
		return Verdict{Problem: membership.NotATenant(trigger.Namespace)}, true
	case r == nil || r.HTTPTrigger != trigger:
		return Verdict{}, false
	case r.invalid != nil:
		// The claim is lost, or a tenant could hide it until another had come to rely on the path.
		return Verdict{Problem: r.invalid}, true
	case r.own == nil:
		return Verdict{Problem: membership.OverLimit("routes", int64(tn.Plan.Routes))}, true
	}

	verdict := Verdict{Claim: r.record(t.latest), Hint: r.hint()}
	if verdict.Problem = tn.serves(r); verdict.Problem != nil {
		return verdict, true
	}
	if verdict.Problem = duplicate(r); verdict.Problem != nil {
		return verdict, true
	}
	switch owner, reserved := t.ownerOf(r.Spec.Host); {
	case owner == tn:
		verdict.Unshared = refusal(lodgev1.ReasonRouteNotShared, "the trigger names a host of the tenant's own")
	case reserved:
		verdict.Problem = refusal(lodgev1.ReasonHostNotAllowed, "host %q is not one that this tenant may use", r.Spec.Host)
	default:
		var wholly bool
		verdict.Unshared, wholly = t.unshared(tn, r)
		needsSharedHost := r.Spec.Host != "" || !t.hasOwnHost(tn)
		if wholly && needsSharedHost {
			verdict.Problem = verdict.Unshared
		}
	}
	return verdict, true
}

func refusal(reason, format string, args ...any) *problem.Problem {
	return problem.New(http.StatusNotFound, reason, format, args...)
}

func duplicate(r *route) *problem.Problem {
	for _, c := range r.own {
		if c.oldest() == c {
			return nil
		}
	}
	return refusal(lodgev1.ReasonDuplicateRoute, "the older trigger %q takes the same requests", r.own[0].oldest().route.Name)
}

// unshared returns what keeps a route off the shared host, and whether it does so for every method.
func (t *Table) unshared(tn *tenant, r *route) (p *problem.Problem, wholly bool) {
	switch {
	case !t.sharedHost:
		return refusal(lodgev1.ReasonRouteNotShared, "routes are served only on their tenant's own hosts"), true
	case r.shared == nil:
		return refusal(lodgev1.ReasonRouteNotShared, "%s", r.unshared(tn.Installed)), true
	}
	var lost []string
	e := &effort{}
	for _, c := range r.shared {
		oldest := c.oldest()
		if covering, _ := t.shared.find(e, c.method, r.Spec.Host, r.template.probe, byAge); covering != nil && byAge(covering, oldest) < 0 {
			oldest = covering
		}
		if oldest.route.Namespace != tn.Name {
			lost = append(lost, c.method)
		}
	}
	if lost == nil {
		return nil, false
	}
	return refusal(lodgev1.ReasonRouteConflict, "on the shared host, an older route of another tenant takes %s requests for this path",
		strings.Join(lost, ", ")), len(lost) == len(r.shared)
}
