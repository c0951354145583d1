package invoke

import (
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/membership"
)

// Limits are what a call is held to.
type Limits struct {
	// Wait is for a pod, and Timeout then for the function.
	Wait, Timeout time.Duration
	// Silence is the longest that a streaming function may send nothing. It is zero for any other.
	Silence time.Duration
	// EndsUpgrade holds a WebSocket to Timeout too.
	EndsUpgrade bool
	// BodyBytes must be enforced by the carrier on a body of unknown length.
	BodyBytes int64
}

func limitsOf(spec *fissionv1.FunctionSpec, plan *membership.Plan) Limits {
	limits := Limits{Wait: min(spec.Timeout(), plan.Timeout), Timeout: spec.CallLimit(plan.Timeout), BodyBytes: plan.RequestBytes}
	if spec.Streaming != nil {
		limits.Silence, limits.EndsUpgrade = spec.Streaming.Silence(), spec.Streaming.MaxDurationSeconds > 0
	}
	return limits
}

// Overall is the longest that a call can take, with a margin that lets the timeout itself come first.
func (l Limits) Overall() time.Duration { return l.Wait + l.Timeout + 5*time.Second }

func (l Limits) streams() bool { return l.Silence > 0 }
