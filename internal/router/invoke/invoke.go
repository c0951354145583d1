// Package invoke has the rules for a call from its match to its end: admit it,
// get a slot, try again while nothing has been sent, and count it.
//
// It does not know where a call comes from or where its answer goes: that is
// left to a [Carrier]. A warm call allocates nothing here.
package invoke

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/router/admit"
	"lodge.dev/lodge/internal/router/holder"
	"lodge.dev/lodge/internal/router/proxy"
	"lodge.dev/lodge/internal/router/stats"
)

// Invoker runs calls. It is safe for concurrent use.
type Invoker struct {
	// Journal gets a line for each call. It may be nil, and is set before the first call.
	Journal *journal.Shipper

	limiter *admit.Limiter
	holder  *holder.Holder
	book    *stats.Book
	metrics metrics
}

// New returns an Invoker, and registers its metrics.
func New(limiter *admit.Limiter, holder *holder.Holder, book *stats.Book, registry prometheus.Registerer) *Invoker {
	return &Invoker{limiter: limiter, holder: holder, book: book, metrics: newMetrics(registry)}
}

// Invoke takes a call to target, and returns when it is over.
func (v *Invoker) Invoke(ctx context.Context, c *Call, target *routing.Target, request Request) Result {
	defer c.reset()
	fn := target.Function
	c.start, c.uri, c.tenantUID = time.Now(), request.URI, target.Tenant.UID
	c.result.Caller = request.Caller
	c.result.Function = lease.Function{Namespace: fn.Namespace, Name: fn.Name, UID: fn.UID}
	c.limits = limitsOf(target.Settings, &target.Tenant.Plan)

	c.entry = v.book.For(target)
	c.entry.Begin(request.Method)
	defer v.count(c, target, &request)

	if p := v.admit(ctx, c, target, request.BodyBytes); p != nil {
		c.fail(p)
		return c.result
	}
	c.describe(target, request)
	v.deliver(ctx, c, true)
	if target.Trigger != nil && c.result.Status != StatusCallerGone {
		c.entry.Judge(c.result.Status >= http.StatusBadRequest)
	}
	return c.result
}

// admit holds the call to its tenant's plan.
func (v *Invoker) admit(ctx context.Context, c *Call, target *routing.Target, bodyBytes int64) (p *problem.Problem) {
	if bodyBytes > c.limits.BodyBytes {
		return TooLarge(c.limits.BodyBytes)
	}
	if c.account, p = v.limiter.Admit(ctx, target.Tenant); p != nil {
		return p
	}
	return c.prepare()
}

// deliver gets a slot and sends the call. It tries again only while nothing has been sent.
func (v *Invoker) deliver(ctx context.Context, c *Call, mayPass bool) {
	var err error
	c.slot, err = v.holder.Acquire(ctx, c.result.Function, holder.Options{MayPass: mayPass, MaxWait: c.limits.Wait, Streams: c.limits.streams()})
	for err == nil {
		if sent := v.send(c); sent {
			return
		}
		c.slot, err = v.holder.Retry(ctx, &c.slot)
	}
	p := problem.As(err)
	if p == nil {
		c.abandon(Unavailable("the call ended while it waited for a pod"))
		return
	}
	// A call that is going to be made again is charged only then.
	executorRetries := c.result.Caller == Executor && p.Transient()
	peerRetries := p.Reason == lodgev1.ReasonRouterUnavailable
	if !executorRetries && !peerRetries {
		c.entry.Usage.Call(0, true, 0, 0)
	}
	c.fail(p)
}

// send has the carrier take the call to its slot. After false it can go to another.
func (v *Invoker) send(c *Call) (sent bool) {
	if c.slot.Waited > 0 {
		c.result.Waited, c.result.Cold = c.slot.Waited, c.result.Cold || c.slot.Cold
		v.metrics.waited.Observe(c.slot.Waited.Seconds())
	}
	c.address()
	start := time.Now()
	answer, err := c.carrier.Send(&c.out)
	if errors.Is(err, proxy.ErrNotSent) {
		c.served = served{}
		return false
	}
	c.result.Status, c.result.Relayed, c.result.Cause = answer.Status, answer.Status != 0, err
	gone := errors.Is(err, proxy.ErrCallerGone)
	if c.out.Pod != nil {
		broke := err != nil && !gone
		c.entry.Usage.Call(time.Since(start), broke || answer.Status >= http.StatusBadRequest, answer.BytesIn, answer.BytesOut)
	} else {
		v.metrics.passed.Inc()
	}

	switch {
	case gone:
		c.abandon(hungUp())
	case err != nil:
		c.fail(c.problemOf(err))
	}
	return true
}

func (v *Invoker) count(c *Call, target *routing.Target, request *Request) {
	elapsed := time.Since(c.start)
	if c.untilHeader == 0 {
		c.untilHeader = elapsed
	}
	c.entry.End(request.Method, c.result.Status, c.untilHeader, elapsed)
	v.metrics.duration.Observe(c.untilHeader.Seconds())
	v.note(c, target, request, elapsed)
}
