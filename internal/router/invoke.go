package router

import (
	"errors"
	"net/http"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/router/holder"
	"lodge.dev/lodge/internal/router/proxy"
	"lodge.dev/lodge/internal/router/stats"
)

// statusCallerGone is nginx's code for a caller who hung up. It is counted, never sent.
const statusCallerGone = 499

// invoke takes a call from its match to its end.
func (h *handler) invoke(w http.ResponseWriter, r *http.Request, who standing, target *routing.Target) {
	c := h.begin(who)
	defer h.end(c)
	fn := target.Function
	c.function = lease.Function{Namespace: fn.Namespace, Name: fn.Name, UID: fn.UID}
	c.tenantUID, c.uri = target.Tenant.UID, withQuery(target.Path.Escaped(), r)
	c.timeout = min(fn.Spec.Timeout(), target.Tenant.Plan.Timeout)

	method := stats.MethodOf(r.Method)
	c.entry = h.book.For(target)
	c.entry.Begin(method)
	defer h.count(c, method)
	if h.tracer != nil {
		defer h.trace(r, c, target)()
	}

	if p := h.admit(w, r, c, target); p != nil {
		h.fail(w, r, c, p)
		return
	}
	h.setHeaders(r, c, target)
	h.deliver(w, r, c, true)
	if target.Trigger != nil && c.status != statusCallerGone {
		c.entry.Judge(c.status >= http.StatusBadRequest)
	}
}

// admit holds the call to its tenant's plan.
func (h *handler) admit(w http.ResponseWriter, r *http.Request, c *call, target *routing.Target) (p *problem.Problem) {
	if p = limitBody(r, target.Tenant.Plan.RequestBytes); p != nil {
		return p
	}
	if c.account, p = h.limiter.Admit(r.Context(), target.Tenant); p != nil {
		return p
	}
	return readSmallBody(w, r, c.timeout)
}

// deliver gets a slot and forwards the call. It tries again only while nothing has been sent.
func (h *handler) deliver(w http.ResponseWriter, r *http.Request, c *call, mayPass bool) {
	ctx := r.Context()
	var err error
	c.slot, err = h.holder.Acquire(ctx, c.function, holder.Options{MayPass: mayPass, MaxWait: c.timeout})
	for err == nil {
		if sent := h.forward(w, r, c); sent {
			return
		}
		c.slot, err = h.holder.Retry(ctx, &c.slot)
	}
	p := problem.As(err)
	if p == nil {
		c.abandon(w, r, unavailable("the call ended while it waited for a pod"))
		return
	}
	// The executor or the router that passed it tries such a call again, and its tenant is charged once.
	if again := c.who == executor && p.Transient() || p.Reason == lodgev1.ReasonRouterUnavailable; !again {
		c.entry.Usage.Call(0, true, 0, 0)
	}
	h.fail(w, r, c, p)
}

// forward sends the call to its slot and answers the caller, unless it returns false.
func (h *handler) forward(w http.ResponseWriter, r *http.Request, c *call) (sent bool) {
	if c.slot.Waited > 0 {
		c.waited, c.cold = c.slot.Waited, c.cold || c.slot.Cold
		h.metrics.waited.Observe(c.slot.Waited.Seconds())
	}
	out := &c.request
	out.Pod, out.Peer, out.Reachable, out.Header = c.slot.Pod, c.slot.Peer, c.slot.Reachable, c.fields
	if out.Pod != nil {
		out.URI, out.Host, out.Timeout = c.uri, out.Pod.Runtime, c.timeout
	} else {
		// The peer waits for a pod, and then for the function.
		out.URI, out.Host, out.Timeout = passPrefix+c.uri, out.Peer, 2*c.timeout+passMargin
		out.Header = append(out.Header, proxy.Field{Name: headerPass, Value: c.passTerms()})
	}

	start := time.Now()
	result, err := h.upstream.Forward(w, r, out)
	if errors.Is(err, proxy.ErrNotSent) {
		return false
	}
	c.status = result.Status
	if out.Pod != nil {
		failed := err != nil && !errors.Is(err, proxy.ErrCallerGone) || result.Status >= http.StatusBadRequest
		c.entry.Usage.Call(time.Since(start), failed, result.BytesIn, result.BytesOut)
	} else {
		h.metrics.passed.Inc()
	}

	switch {
	case err == nil:
	case errors.Is(err, proxy.ErrCallerGone):
		c.abandon(w, r, c.problemOf(err)) // with no Retry-After, since the call may have run
	case result.Status != 0:
		h.report(r, c.problemOf(err), ops.RequestID(r), c.about(), "answered", result.Status, "error", err)
	default:
		h.fail(w, r, c, c.problemOf(err), "error", err)
	}
	return true
}

func (c *call) problemOf(err error) *problem.Problem {
	switch {
	case errors.Is(err, proxy.ErrTimeout):
		return problem.New(http.StatusGatewayTimeout, lodgev1.ReasonFunctionTimeout, "function %q did not finish within %s", c.function.Name, c.timeout)
	case errors.Is(err, proxy.ErrRequest):
		return badBody(err)
	case errors.Is(err, proxy.ErrSilent):
		return problem.New(http.StatusBadGateway, lodgev1.ReasonNoAnswer, "the pod of function %q went silent during the call; its node may be lost", c.function.Name)
	default:
		return problem.New(http.StatusBadGateway, lodgev1.ReasonNoAnswer, "function %q gave no valid answer; its process may have exited", c.function.Name)
	}
}

// abandon ends a call whose caller has gone. One who has only closed its sending side, or
// whom the drain timeout cut off, is still there, and must not get net/http's default 200.
func (c *call) abandon(w http.ResponseWriter, r *http.Request, p *problem.Problem) {
	if c.status == 0 {
		c.status = statusCallerGone
		w.Header().Set("Connection", "close")
		w.Header().Set(problem.HeaderRequestID, ops.RequestID(r))
		p.Public().Write(w)
	}
}

func (h *handler) count(c *call, method stats.Method) {
	elapsed := time.Since(c.start)
	if c.untilHeader == 0 {
		c.untilHeader = elapsed
	}
	c.entry.End(method, c.status, c.untilHeader, elapsed)
	h.metrics.duration.Observe(c.untilHeader.Seconds())
}
