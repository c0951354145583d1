package router

import (
	"cmp"
	"net/http"

	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/router/invoke"
	"lodge.dev/lodge/internal/router/proxy"
	"lodge.dev/lodge/internal/router/stats"
	"lodge.dev/lodge/internal/router/submit"
)

// carrier moves a call from its request to its answer. It is pooled, so a warm call allocates none of it.
type carrier struct {
	handler *handler
	call    *invoke.Call

	w http.ResponseWriter
	r *http.Request
	// who says how much of the request's header is believed.
	who invoke.Standing

	// ahead is set if the body is streamed.
	ahead *aheadBody

	ids requestIDs
	// forwarded is the header Forwarded for forwardedHost. The next call is likely to have the same.
	forwarded, forwardedHost string
}

func (h *handler) newCarrier() any {
	c := &carrier{handler: h}
	c.call = invoke.NewCall(c)
	return c
}

func (h *handler) carry(w http.ResponseWriter, r *http.Request, who invoke.Standing) *carrier {
	c, _ := h.carriers.Get().(*carrier)
	c.w, c.r, c.who = w, r, who
	return c
}

func (c *carrier) release() {
	if c.ahead != nil {
		c.ahead.end(c.w)
	}
	c.w, c.r, c.ahead = nil, nil, nil
	c.handler.carriers.Put(c)
}

func (c *carrier) Prepare(limits invoke.Limits) error {
	if c.who != invoke.Executor {
		c.screenHeader(c.call.AddHeader)
	}
	streamed, err := prepareBody(c.w, c.r, limits)
	if streamed {
		c.ahead = readAhead(c.r, &c.handler.aheadBytes)
		c.r = c.ahead.request
	}
	return err
}

func (c *carrier) Send(out *proxy.Call) (proxy.Result, error) {
	if c.ahead != nil {
		c.ahead.halt()
	}
	return c.handler.upstream.Forward(c.w, c.r, out)
}

// serveCall serves a request that has been matched to a function. KeyName is that of the API key that it bore, if it needed one.
func (h *handler) serveCall(w http.ResponseWriter, r *http.Request, who invoke.Standing, target *routing.Target, keyName string) {
	switch async, p := submit.Wanted(r.Header, target); {
	case p != nil:
		h.refuseAbout(w, r, standingFor(who, p), p, about(target))
		return
	case async:
		h.accept(w, r, who, target, keyName)
		return
	}
	c := h.carry(w, r, who)
	defer c.release()
	var result invoke.Result
	if h.tracer != nil {
		span := h.startSpan(r, target)
		defer endSpan(span, &result)
	}
	request := invoke.Request{
		Caller: who, Method: stats.MethodOf(r.Method), BodyBytes: r.ContentLength,
		URI: withQuery(target.Path.Escaped(), r), FullURL: fullURL(r), ID: c.ids.assign(r), KeyName: keyName,
	}
	if who == invoke.Executor {
		restoreOrigin(r.Header, &request)
	}
	result = h.invoker.Invoke(r.Context(), c.call, target, request)
	h.conclude(w, r, &result)
}

// restoreOrigin makes a stored call look as it did when it was accepted. The invoker sets these fields, and each only once.
func restoreOrigin(header http.Header, request *invoke.Request) {
	request.FullURL, request.WholePath = cmp.Or(header.Get(headers.FullURL), request.FullURL), header.Get(headers.Path)
	for _, name := range [...]string{headers.FullURL, headers.Path, headers.RequestID} {
		delete(header, name)
	}
}

func (h *handler) servePassed(w http.ResponseWriter, r *http.Request) {
	note := r.Header.Get(headers.Pass)
	delete(r.Header, headers.Pass)
	c := h.carry(w, r, invoke.Executor)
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
