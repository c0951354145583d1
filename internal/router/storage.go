package router

import (
	"context"
	"errors"
	"net/http"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/router/invoke"
	"lodge.dev/lodge/internal/router/proxy"
)

const (
	// maxStorageBody is above all of storage's own limits, which are the ones that callers meet.
	maxStorageBody = 1 << 20
	storageTimeout = 30 * time.Second
	// lastingTimeout ends a stream in time, so that its caller shows its rights again.
	lastingTimeout = time.Hour
	// maxStorageRequests is for one part of storage, one tenant and one router.
	maxStorageRequests = 64
)

// storagePart is a set of storage's paths that routers forward to. The zero value is none.
type storagePart struct {
	name string
	// lasting says that an answer may stream, or wait for something to happen.
	lasting bool
}

// tenantPart finds the part that follows /v1/namespaces/{namespace}.
func tenantPart(path routing.Path) (namespace string, part storagePart) {
	var segments [4]string
	for i := range segments {
		segments[i], path = path.Cut()
	}
	if segments[0] != "v1" || segments[1] != "namespaces" {
		return "", storagePart{}
	}
	switch name := segments[3]; name {
	case "calls", "topics":
		return segments[2], storagePart{name: name}
	case "logs", "outbox":
		return segments[2], storagePart{name: name, lasting: true}
	}
	return "", storagePart{}
}

// fissionPart finds the part for one of Fission's paths, which name no tenant.
func fissionPart(path routing.Path) storagePart {
	switch {
	case path.Below(delivery.DeadLetterPrefix):
		return storagePart{name: "calls"}
	case path.Below(delivery.TopicPrefix):
		return storagePart{name: "topics"}
	}
	return storagePart{}
}

// serveStored serves storage's paths on the internal port, and reports whether the request was for one.
func (h *handler) serveStored(w http.ResponseWriter, r *http.Request, path routing.Path) bool {
	namespace, part := tenantPart(path)
	scoped := part.name == ""
	if scoped {
		part = fissionPart(path)
	}
	if part.name == "" {
		return false
	}
	switch home, p := h.callerOf(r); {
	case p != nil:
		h.refuse(w, r, invoke.Stranger, p)
	case scoped && home == "":
		h.forward(w, r, path, part, delivery.ScopeAll, proxy.Field{Name: delivery.HeaderScope, Value: delivery.ScopeAll})
	case scoped:
		h.forwardFor(w, r, path, part, home, proxy.Field{Name: delivery.HeaderScope, Value: home})
	case home != "" && home != namespace:
		h.refuse(w, r, invoke.Stranger, foreignCaller())
	default:
		h.forwardFor(w, r, path, part, namespace)
	}
	return true
}

// forwardFor forwards the request of a caller who may act for namespace. A suspended tenant may still look.
func (h *handler) forwardFor(w http.ResponseWriter, r *http.Request, path routing.Path, part storagePart, namespace string, fields ...proxy.Field) {
	tenant, ok := h.table.Tenant(namespace)
	if !ok {
		h.refuse(w, r, invoke.Owner, membership.NotATenant(namespace))
		return
	}
	h.forward(w, r, path, part, namespace, append(fields, proxy.Field{Name: delivery.HeaderTenantUID, Value: string(tenant.UID)})...)
}

// forward sends a request on to storage, with fields that say who is calling, and relays the answer as it comes.
func (h *handler) forward(w http.ResponseWriter, r *http.Request, path routing.Path, part storagePart, scope string, fields ...proxy.Field) {
	refuse := func(p *problem.Problem, attrs ...any) {
		h.refuseAbout(w, r, invoke.Owner, p, subject{tenant: scope}, attrs...)
	}
	if h.storageMesh == "" {
		refuse(noStorage())
		return
	}
	leave, p := h.atStorage.enter(scope, part.name, maxStorageRequests)
	if p != nil {
		refuse(p)
		return
	}
	defer leave()
	if _, p := readWhole(w, r, maxStorageBody); p != nil {
		refuse(p)
		return
	}
	for name := range r.Header {
		if headers.Lodges(name) || name == "Authorization" || name == "Upgrade" {
			delete(r.Header, name)
		}
	}

	out := &proxy.Call{Peer: h.storageMesh, URI: withQuery(path.Escaped(), r), Header: fields, Timeout: storageTimeout}
	ctx := r.Context()
	if part.lasting {
		var stop func()
		ctx, stop = h.untilLeaving(ctx, w)
		defer stop()
		out.Timeout = lastingTimeout
	}
	switch result, err := h.upstream.Forward(w, r.WithContext(ctx), out); {
	case result.Status != 0:
	case errors.Is(err, proxy.ErrCallerGone):
		writeProblem(w, r, invoke.Unavailable("the router is stopping")) // if it is not, nobody reads this
	case errors.Is(err, proxy.ErrRequest):
		refuse(invoke.BadBody(err))
	default:
		refuse(storageAway(), "error", err)
	}
}

// untilLeaving ends a request when the router drains, even if its caller has stopped reading.
func (h *handler) untilLeaving(ctx context.Context, w http.ResponseWriter) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	unwatch := context.AfterFunc(h.leaving, func() {
		defer close(ended)
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(stopGrace)) // fails only on a closed connection
		cancel()
	})
	return ctx, func() {
		if !unwatch() {
			<-ended // w is not to be touched after its handler has returned
		}
		cancel()
	}
}

func noStorage() *problem.Problem {
	return problem.New(http.StatusNotImplemented, lodgev1.ReasonDatabaseOff, "this router has no storage")
}

func storageAway() *problem.Problem {
	p := problem.New(http.StatusServiceUnavailable, lodgev1.ReasonStorageFailed, "storage does not answer")
	p.RetryAfter = 1
	return p
}
