package canary

import (
	"net/http"
	"slices"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
)

// minRound bounds the writes that a rollout causes.
const minRound = time.Second

// describeEnd gives a condition to a rollout that Fission, or a user, has ended.
func describeEnd(c *fissionv1.CanaryConfig) {
	c.Status.Round = nil
	switch reason, succeeded := status.Ready(c).Reason, c.Status.Status == fissionv1.CanarySucceeded; {
	case succeeded && reason != lodgev1.ReasonRolledOut:
		status.SetReady(c, lodgev1.ReasonRolledOut, "the rollout has succeeded")
	case !succeeded && reason != lodgev1.ReasonRolledBack:
		status.SetProblem(c, problem.New(http.StatusConflict, lodgev1.ReasonRolledBack, "the rollout has ended as %q", c.Status.Status))
	}
}

// roundOf returns the round that is under way for the present spec, or nil.
func roundOf(c *fissionv1.CanaryConfig) *fissionv1.CanaryRound {
	if c.Status.ObservedGeneration != c.Generation {
		return nil
	}
	return c.Status.Round
}

// check returns a rollout's scale and the length of its rounds, or why it cannot go on.
func (r *reconciler) check(c *fissionv1.CanaryConfig) (scale, time.Duration, *problem.Problem) {
	tenant, why := r.Directory.Active(c.Namespace)
	if why != nil {
		return scale{}, 0, why
	}
	running := slices.DeleteFunc(r.canaries.In(c.Namespace), (*fissionv1.CanaryConfig).Ended)
	if !membership.WithinLimit(c, running, tenant.Plan.Canaries) {
		return scale{}, 0, membership.OverLimit("canaries", int64(tenant.Plan.Canaries))
	}
	length, err := time.ParseDuration(c.Spec.Duration)
	if err != nil || length < minRound {
		return scale{}, 0, invalid("duration must be %v or more, written like 2m, not %q", minRound, c.Spec.Duration)
	}
	if c.Spec.WeightIncrement < 1 {
		return scale{}, 0, invalid("weightincrement must be 1 or more")
	}
	route, exists := r.triggers.Get(c.Namespace, c.Spec.Trigger)
	if !exists {
		return scale{}, 0, problem.New(http.StatusNotFound, lodgev1.ReasonTriggerNotFound, "HTTPTrigger %q does not exist", c.Spec.Trigger)
	}
	held, why := r.scaleOf(route, c.Spec)
	if why != nil {
		return scale{}, 0, why
	}
	for _, other := range running {
		if r.rivals(c, other) && membership.ByAge(other, c) < 0 {
			return scale{}, 0, problem.New(http.StatusConflict, lodgev1.ReasonCanaryConflict, "an older CanaryConfig of %s %q has not ended", held.kind, held.object.GetName())
		}
	}
	return held, length, nil
}

func invalid(format string, args ...any) *problem.Problem {
	return problem.New(http.StatusUnprocessableEntity, lodgev1.ReasonInvalidCanary, format, args...)
}
