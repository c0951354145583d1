package doctor

import (
	"context"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/client/calls"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/protocol/delivery"
)

// Reasons that only the doctor gives about asynchronous calls.
const (
	// ReasonDeadLetters: asynchronous calls have failed for good.
	ReasonDeadLetters = "DeadLetters"
	// ReasonDestinationNotFound: onSuccess or onFailure names a function that does not exist.
	ReasonDestinationNotFound = "DestinationNotFound"
)

const (
	linkCalls    = "calls"
	callsTimeout = 5 * time.Second
)

// judgeDestinations warns of a function that is well, but whose calls' endings would be told to nobody.
func (s *site) judgeDestinations(about subject, fn *fissionv1.Function, check Check) Check {
	policy := fn.Spec.Invocation
	if check.Verdict != OK || policy == nil {
		return check
	}
	for _, to := range []*fissionv1.Destination{policy.OnFailure, policy.OnSuccess} {
		if to != nil && to.Function != nil && s.functions.lacks(s.name, to.Function.Name) {
			return s.check(about, Warning, ReasonDestinationNotFound, "its destination %q does not exist", to.Function.Name)
		}
	}
	return check
}

// deadLetters asks storage, and so is only for a run over one tenant.
func (s *site) deadLetters(ctx context.Context) {
	if s.Namespace == "" || !s.active || s.tenant == nil || len(s.functions[s.name]) == 0 {
		return
	}
	about := s.about(linkCalls)
	summary, err := s.summary(ctx)
	switch p := problem.As(err); {
	case p != nil && p.Reason == lodgev1.ReasonDatabaseOff:
		s.lacksDatabase(p)
	case err != nil && s.customer:
		s.add(about, Warning, ReasonUnreachable, "the part of the platform that takes calls does not answer")
	case err != nil:
		s.add(about, Skipped, "", "cannot ask for dead letters: %v", err)
	case summary.Dead > 0:
		s.add(about, Warning, ReasonDeadLetters, "asynchronous calls that have failed for good: %d", summary.Dead)
	default:
		s.ok(about, "%d queued, %d running, none dead", summary.Queued, summary.Running)
	}
}

func (s *site) summary(ctx context.Context) (delivery.Summary, error) {
	ctx, cancel := context.WithTimeout(ctx, callsTimeout)
	defer cancel()
	c, err := cluster.New(s.config)
	if err != nil {
		return delivery.Summary{}, err
	}
	g, err := gateway.New(c, s.tenant, gateway.Location{URL: s.GatewayURL, LodgeNamespace: s.rules.Home})
	if err != nil {
		return delivery.Summary{}, err
	}
	return calls.Client{Gateway: g}.Summary(ctx)
}

// lacksDatabase finds the routes and timers whose every call is refused for that.
func (s *site) lacksDatabase(off *problem.Problem) {
	fault := func(kind, name string, mode fissionv1.InvocationMode) {
		if mode == fissionv1.InvokeAsync {
			s.add(s.about(linkCalls), Fault, off.Reason, "the %s %q is asynchronous, so each of its calls is refused: %s", kind, name, off.Detail)
		}
	}
	for _, route := range shelfOf[*fissionv1.HTTPTrigger](s.kinds)[s.name] {
		fault("route", route.Name, route.Spec.InvocationMode)
	}
	for _, timer := range shelfOf[*fissionv1.TimeTrigger](s.kinds)[s.name] {
		fault("timer", timer.Name, timer.Spec.InvocationMode)
	}
}
