package invoke

import (
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/model/routing/cors"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/router/admit"
	"lodge.dev/lodge/internal/router/holder"
	"lodge.dev/lodge/internal/router/proxy"
	"lodge.dev/lodge/internal/router/stats"
)

// StatusCallerGone is nginx's code for a caller who hung up. It is counted, never sent.
const StatusCallerGone = 499

// headerBuffering keeps an nginx in front from holding a stream back.
const headerBuffering = "X-Accel-Buffering"

// Standing is how far a caller is trusted.
type Standing uint8

const (
	// Stranger is told a problem's reason only.
	Stranger Standing = iota
	// Owner is the function's tenant, or the operator, and is told the detail too.
	Owner
	// Executor may also set Lodge's and Fission's headers.
	Executor
)

// Carrier moves the bytes of one call at a time.
type Carrier interface {
	// Prepare readies an admitted call before it takes a slot. Its error is one of reading the body.
	Prepare(Limits) error
	// Send takes the call where out says and relays the answer, with the hooks
	// and errors of [proxy.Proxy.Forward]. It is called again only after [proxy.ErrNotSent].
	Send(out *proxy.Call) (proxy.Result, error)
}

// Request is what the rules need to know of a request.
type Request struct {
	Caller Standing
	Method stats.Method
	// URI is the path and query that the function gets, and FullURL those that the caller sent.
	URI, FullURL string
	// WholePath, if set, stands in for the target's.
	WholePath string
	// ID is the request's id, as a header's values so that an answer can have it for nothing.
	ID []string
	// KeyName is that of the API key that opened the route, if it has keys.
	KeyName string
	// BodyBytes is negative if the length is not known.
	BodyBytes int64
}

// Result is what came of a call.
type Result struct {
	Caller   Standing
	Function lease.Function
	// Status is the one that was counted.
	Status int
	// Problem says why the call failed, and Cause is the carrier's error behind it, if any.
	Problem *problem.Problem
	Cause   error
	// Relayed says that the caller has had the head of an answer, and so cannot be told Problem.
	Relayed bool
	// Gone says that the caller left before the end.
	Gone bool
	// Waited is the time until the call had a slot, and Cold says that the function had no pod.
	Waited time.Duration
	Cold   bool
}

// Call is the state of one call at a time. It is meant to be used again and again, with its carrier.
type Call struct {
	state
	carrier Carrier
	out     proxy.Call
	fields  []proxy.Field
}

type state struct {
	tenantUID types.UID
	uri       string
	// id is nil in a call that was passed here. The first router marks the answer.
	id []string
	// stripsCORS says that the route has a policy of its own.
	stripsCORS bool
	limits     Limits

	account *admit.Account
	entry   *stats.Entry
	slot    holder.Slot

	start time.Time
	// untilHeader is the time from start to the response's header.
	untilHeader time.Duration
	result      Result

	served served
	// tellsServed says that the router which passed the call here wants [headerServed].
	tellsServed bool
}

// NewCall returns a Call whose bytes the carrier moves.
func NewCall(carrier Carrier) *Call {
	c := &Call{carrier: carrier}
	c.out = proxy.Call{Declined: c.declined, Answered: c.answered, EditResponse: c.editResponse, Done: c.done}
	return c
}

// AddHeader adds a field for the function. A carrier may call it in Prepare.
func (c *Call) AddHeader(name, value string) {
	c.fields = append(c.fields, proxy.Field{Name: name, Value: value})
}

func (c *Call) prepare() *problem.Problem {
	if err := c.carrier.Prepare(c.limits); err != nil {
		return BadBody(err)
	}
	return nil
}

// describe adds the fields that Fission's functions expect.
func (c *Call) describe(target *routing.Target, request Request) {
	fn := target.Function
	c.AddHeader(headers.FunctionName, fn.Name)
	c.AddHeader(headers.FunctionNamespace, fn.Namespace)
	c.AddHeader(headers.FunctionUID, string(fn.UID))
	c.AddHeader(headers.FunctionVersion, fn.ResourceVersion)
	c.AddHeader(headers.FullURL, request.FullURL)
	if request.WholePath == "" {
		request.WholePath = target.WholePath.Escaped()
	}
	c.AddHeader(headers.Path, request.WholePath)
	if c.id = request.ID; c.id != nil {
		c.AddHeader(headers.RequestID, c.id[0])
	}
	if request.KeyName != "" {
		c.AddHeader(headers.KeyName, request.KeyName)
	}
	c.stripsCORS = target.CORS != nil
	for _, param := range target.Params {
		c.AddHeader(param.Header, param.Value)
	}
}

// address points the call at its slot.
func (c *Call) address() {
	out := &c.out
	out.Pod, out.Peer, out.Reachable, out.Header = c.slot.Pod, c.slot.Peer, c.slot.Reachable, c.fields
	if out.Pod != nil {
		c.served = served{pod: out.Pod.Name, version: out.Pod.Version}
		out.URI, out.Timeout = c.uri, c.limits.Timeout
		out.Silence, out.EndsUpgrade = c.limits.Silence, c.limits.EndsUpgrade
		return
	}
	out.URI, out.Timeout = PassPrefix+c.uri, c.limits.Overall()
	out.Silence, out.EndsUpgrade = 0, false // the peer sees to both
	out.Header = append(out.Header, proxy.Field{Name: headers.Pass, Value: c.passNote()})
}

// declined recognises the answer of a peer that has stopped since it was named as a holder.
func (c *Call) declined(header http.Header) bool {
	return c.out.Peer != "" && header.Get(problem.HeaderReason) == lodgev1.ReasonRouterUnavailable
}

func (c *Call) answered() {
	c.untilHeader = time.Since(c.start)
	c.slot.Answered(c.start.Add(c.untilHeader))
}

func (c *Call) editResponse(_ int, header http.Header) {
	// A peer has already taken it from the function's answer, so from there it is Lodge's own.
	if c.out.Peer == "" {
		delete(header, problem.HeaderReason)
	}
	c.shareServed(header)
	if c.stripsCORS {
		cors.Strip(header)
	}
	if c.limits.streams() && header[headerBuffering] == nil {
		header.Set(headerBuffering, "no")
	}
	if c.id == nil {
		return
	}
	header[headers.RequestID] = c.id
	if header[problem.HeaderRequestID] == nil { // an app that numbers its own requests goes on doing so
		header[problem.HeaderRequestID] = c.id
	}
}

// done runs before the caller sees the last byte, so that its next call finds the place free.
func (c *Call) done(err error) {
	c.slot.End(endingOf(err))
	if c.account != nil {
		c.account.Release()
		c.account = nil
	}
}

func (c *Call) fail(p *problem.Problem) {
	c.result.Problem = p
	if !c.result.Relayed {
		c.result.Status = p.Status
	}
}

func (c *Call) abandon(p *problem.Problem) {
	c.result.Problem, c.result.Gone = p, true
	if !c.result.Relayed {
		c.result.Status = StatusCallerGone
	}
}

func (c *Call) reset() {
	c.done(nil)
	clear(c.fields)
	c.state, c.fields = state{}, c.fields[:0]
}
