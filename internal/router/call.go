package router

import (
	"net/http"

	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/router/invoke"
	"lodge.dev/lodge/internal/router/proxy"
	"lodge.dev/lodge/internal/router/stats"
)

// carrier moves a call that came in through net/http. It is pooled, so a warm call allocates none of it.
type carrier struct {
	handler *handler
	call    *invoke.Call

	w http.ResponseWriter
	r *http.Request
	// vouched says that the request's header comes from Lodge itself.
	vouched bool

	ids requestIDs
	// forwarded is the header Forwarded for forwardedHost. The next call is likely to have the same.
	forwarded, forwardedHost string
}

func (h *handler) newCarrier() any {
	c := &carrier{handler: h}
	c.call = invoke.NewCall(c)
	return c
}

func (h *handler) carry(w http.ResponseWriter, r *http.Request, vouched bool) *carrier {
	c, _ := h.carriers.Get().(*carrier)
	c.w, c.r, c.vouched = w, r, vouched
	return c
}

func (c *carrier) release() {
	c.w, c.r = nil, nil
	c.handler.carriers.Put(c)
}

func (c *carrier) Prepare(limits invoke.Limits) error {
	if !c.vouched {
		c.screenHeader()
	}
	return prepareBody(c.w, c.r, limits)
}

func (c *carrier) Send(out *proxy.Call) (proxy.Result, error) {
	return c.handler.upstream.Forward(c.w, c.r, out)
}

// serveCall serves a request that has been matched to a function. KeyName is that of the API key that it bore, if it needed one.
func (h *handler) serveCall(w http.ResponseWriter, r *http.Request, who invoke.Standing, target *routing.Target, keyName string) {
	c := h.carry(w, r, who == invoke.Executor)
	defer c.release()
	var result invoke.Result
	if h.tracer != nil {
		span := h.startSpan(r, target)
		defer endSpan(span, &result)
	}
	result = h.invoker.Invoke(r.Context(), c.call, target, invoke.Request{
		Caller: who, Method: stats.MethodOf(r.Method), BodyBytes: r.ContentLength,
		URI: withQuery(target.Path.Escaped(), r), FullURL: fullURL(r), ID: c.ids.assign(r), KeyName: keyName,
	})
	h.conclude(w, r, &result)
}

func (h *handler) servePassed(w http.ResponseWriter, r *http.Request) {
	note := r.Header.Get(headers.Pass)
	delete(r.Header, headers.Pass)
	c := h.carry(w, r, true)
	defer c.release()
	result := h.invoker.InvokePassed(r.Context(), c.call, r.RequestURI, note)
	h.conclude(w, r, &result)
}

// conclude tells the caller and the log why a call failed, if it did.
func (h *handler) conclude(w http.ResponseWriter, r *http.Request, result *invoke.Result) {
	p, s := result.Problem, subject{tenant: result.Function.Namespace, function: result.Function.Name}
	switch {
	case p == nil, result.Gone && result.Relayed:
	case result.Gone:
		// One who has only closed its sending side, or whom the drain timeout
		// cut off, is still there, and must not get net/http's default 200.
		w.Header().Set("Connection", "close")
		identify(w, r)
		p.Public().Write(w)
	case result.Relayed:
		h.report(r, p, ops.RequestID(r), s, "answered", result.Status, "error", result.Cause)
	case result.Cause != nil:
		h.refuseAbout(w, r, result.Caller, p, s, "error", result.Cause)
	default:
		h.refuseAbout(w, r, result.Caller, p, s)
	}
}
