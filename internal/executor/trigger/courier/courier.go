// Package courier calls functions on behalf of timers and watches, through the
// routers, so that their calls are limited and counted like any other.
//
// A call is tried again only if it cannot have reached the function.
package courier

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
)

const (
	// Patience is how long a call waits to be sent.
	Patience = 10 * time.Minute

	firstRetry = 100 * time.Millisecond
	lastRetry  = 5 * time.Second
)

// Config is what a Courier needs.
type Config struct {
	// Routers returns the mesh addresses of those that take calls.
	Routers func() []string
	TLS     *tls.Config
	// Active is [membership.Directory.Active].
	Active  func(namespace string) (membership.Tenant, *problem.Problem)
	Metrics prometheus.Registerer
}

// Courier is safe for concurrent use.
type Courier struct {
	config    Config
	transport http.RoundTripper
	lanes     lanes
	pacer     pacer
	results   *prometheus.CounterVec
}

// New returns a Courier.
func New(config Config) *Courier {
	c := &Courier{
		config: config,
		transport: &http.Transport{
			TLSClientConfig:     config.TLS,
			DialContext:         (&net.Dialer{Timeout: 2 * time.Second}).DialContext,
			TLSHandshakeTimeout: 10 * time.Second,
			DisableCompression:  true,
			MaxIdleConnsPerHost: pacerWidth,
			// Short, because a call that meets a dead connection cannot be sent again.
			IdleConnTimeout: 2 * time.Second,
		},
		results: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "lodge_trigger_calls_total", Help: "Calls by timers and watches, by how they ended.",
		}, []string{"kind", "reason"}),
	}
	config.Metrics.MustRegister(c.results)
	return c
}

// Call is one request to a function.
type Call struct {
	// Kind labels the metric: "timer" or "watch".
	Kind string
	// Function may have an alias or a version after a colon.
	Namespace, Function string
	Method              string
	// Subpath is escaped, has no dot segments, and may end in a query.
	Subpath string
	Header  http.Header
	Body    []byte
}

// Send returns once the function has answered, or the call is given up. The
// result has no time. Ending ctx withdraws a call that waits, not one that runs.
func (c *Courier) Send(ctx context.Context, call Call) fissionv1.Delivery {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	result := notDelivered("the call was withdrawn, or waited %v for its turn under the plan's limits", Patience)
	defer func() { c.results.WithLabelValues(call.Kind, result.Reason).Inc() }()

	for pause := firstRetry; ctx.Err() == nil; pause = min(2*pause, lastRetry) {
		tenant, p := c.config.Active(call.Namespace)
		if p != nil {
			result = refused(p)
			break
		}
		leave, err := c.await(ctx, tenant)
		if err != nil {
			break
		}
		var retryAfter time.Duration
		result, retryAfter = c.attempt(context.WithoutCancel(ctx), call, tenant.Plan)
		leave()
		if retryAfter == 0 {
			break
		}
		wait := min(max(pause, retryAfter), lastRetry)
		select {
		case <-ctx.Done():
		case <-time.After(wait + rand.N(wait)):
		}
	}
	return result
}

// await waits for room under the tenant's plan, and then for the tenant's turn.
func (c *Courier) await(ctx context.Context, tenant membership.Tenant) (leave func(), err error) {
	leaveLane, err := c.lanes.enter(ctx, tenant)
	if err != nil {
		return nil, err
	}
	leaveGate := c.pacer.enter(tenant.Name)
	leave = func() { leaveGate(); leaveLane() }
	if err := ctx.Err(); err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

// attempt returns a retryAfter of 0 unless the call is safe and worth trying again.
func (c *Courier) attempt(ctx context.Context, call Call, plan membership.Plan) (result fissionv1.Delivery, retryAfter time.Duration) {
	routers := c.config.Routers()
	if len(routers) == 0 {
		return notDelivered("no router is running"), firstRetry
	}
	// A router allows the timeout once for getting a pod, and once for the call.
	ctx, cancel := context.WithTimeout(ctx, 2*plan.Timeout+time.Minute)
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	req, err := call.request(ctx, routers[rand.N(len(routers))])
	if err != nil {
		return notDelivered("%v", err), 0
	}

	// Not through a client: a function's redirect must not be followed with Lodge's identity.
	resp, err := c.transport.RoundTrip(req)
	if err != nil && !connected.Load() {
		return notDelivered("no router can be reached"), firstRetry
	} else if err != nil {
		return fissionv1.Delivery{Reason: lodgev1.ReasonAnswerLost, Message: "the connection to the router broke"}, 0
	}
	defer resp.Body.Close()
	if p := problem.FromResponse(resp); p != nil {
		return refused(p), retryAfterOf(p)
	}

	result = fissionv1.Delivery{Reason: lodgev1.ReasonSucceeded, StatusCode: resp.StatusCode}
	if _, err := io.Copy(io.Discard, resp.Body); err != nil {
		result.Reason, result.Message = lodgev1.ReasonAnswerLost, "the answer broke off"
	} else if resp.StatusCode >= http.StatusBadRequest {
		result.Reason = lodgev1.ReasonFunctionFailed
	} else if id := call.receiptOf(resp); id != "" {
		result.Reason, result.CallID = lodgev1.ReasonCallStored, id
	}
	return result, 0
}

// retryAfterOf is 0 unless a router has turned the call away unsent, for a reason that is transient.
func retryAfterOf(p *problem.Problem) time.Duration {
	switch {
	case p.Status == http.StatusTooManyRequests, p.Status == http.StatusServiceUnavailable:
		return time.Duration(p.RetryAfter) * time.Second
	case p.Reason == lodgev1.ReasonNotATenant, p.Reason == lodgev1.ReasonSuspended, p.Reason == lodgev1.ReasonFunctionNotFound,
		p.Reason == lodgev1.ReasonAliasNotFound, p.Reason == lodgev1.ReasonVersionNotFound:
		// The router's cache is behind the executor's, or ahead of it and the call is about to be withdrawn.
		return firstRetry
	default:
		return 0
	}
}

func (call Call) request(ctx context.Context, router string) (*http.Request, error) {
	address := fmt.Sprintf("https://%s/%s/%s/%s%s", router, routing.SegmentFunctions, call.Namespace, call.Function, call.Subpath)
	req, err := http.NewRequestWithContext(ctx, cmp.Or(call.Method, http.MethodPost), address, bytes.NewReader(call.Body))
	if err != nil {
		return nil, err
	}
	maps.Copy(req.Header, call.Header)
	switch req.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		// net/http sends these again when a connection breaks, unless it cannot rewind their body.
		req.Body, req.GetBody = io.NopCloser(bytes.NewReader(call.Body)), nil
	}
	return req, nil
}

func notDelivered(format string, args ...any) fissionv1.Delivery {
	return fissionv1.Delivery{Reason: lodgev1.ReasonNotDelivered, Message: fmt.Sprintf(format, args...)}
}

func refused(p *problem.Problem) fissionv1.Delivery {
	return fissionv1.Delivery{Reason: p.Reason, StatusCode: p.Status, Message: p.Detail}
}
