package queue

import (
	"context"
	"maps"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/headers"
)

// coldAllowance is added to the plan's timeout for the wait for a pod. Routers enforce both; this is for one that has gone silent.
const coldAllowance = 15 * time.Minute

// flight is a claimed call.
type flight struct {
	*call
	owner   membership.Tenant
	hangUp  context.CancelCauseFunc
	outcome outcome
	// failures counts the transactions that could not store the outcome.
	failures int
}

func (q *Queue) deliver(ctx context.Context, f *flight) outcome {
	now := time.Now()
	if end, ok := unfit(f.call, now); ok {
		return end
	}
	q.metrics.wait.Observe(now.Sub(f.due).Seconds())
	ctx, cancel := context.WithTimeoutCause(ctx, f.owner.Plan.Timeout+coldAllowance, errOverdue)
	defer cancel()

	send := func(function string) (delivery.Result, error) {
		to := delivery.Target{Namespace: f.owner.Name, TenantUID: string(f.tenant), Function: function}
		return q.config.Sender.Send(ctx, to, f.request(), delivery.MaxResultBytes)
	}
	result, err := send(f.target())
	if versionGone(f.call, err, time.Now()) {
		result, err = send(f.function)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	o := judge(f.call, result, err, time.Now(), rand.Float64()) //nolint:gosec // jitter
	q.metrics.delivered(o, f.call)
	return o
}

func (c *call) target() string {
	switch {
	case c.HandOver != nil:
		return c.HandOver.To
	case c.version != "":
		return c.function + ":" + c.version
	default:
		return c.function
	}
}

// request is what a router is sent.
func (c *call) request() delivery.Request {
	r := c.Request
	r.Body, r.Header = c.body, http.Header{}
	maps.Copy(r.Header, c.Request.Header)
	r.Header.Set(headers.InvocationDepth, strconv.Itoa(c.Depth))
	if c.requestID != "" {
		r.Header.Set(problem.HeaderRequestID, c.requestID)
	}
	if c.function == handOvers {
		// By the hand-over's own id, since a call that is redriven ends twice.
		r.Header.Set(headers.InvokeMode, "async")
		r.Header.Set(headers.DedupKey, "destination/"+c.id)
		r.Header.Set(headers.Once, "true")
		return r
	}
	r.Header.Del(headers.InvokeMode)
	r.Header.Set(headers.InvocationID, c.id)
	r.Header.Set(headers.InvocationAttempt, strconv.Itoa(c.attempts+1))
	return r
}
