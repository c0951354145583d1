package router

import (
	"net/http"
	"strings"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/protocol/tally"
	"lodge.dev/lodge/internal/router/admit"
	"lodge.dev/lodge/internal/router/invoke"
)

// meshHandler serves Lodge's other processes, which TLS has authenticated.
func (h *handler) meshHandler(identity http.Handler) http.HandlerFunc {
	mux := http.NewServeMux()
	mux.Handle(lease.IdentityPath, identity)
	mux.Handle("POST "+admit.Path, h.limiter)
	mux.HandleFunc(tally.Pattern, h.serveTally)
	// Calls go round the mux, which would redirect some of their paths.
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.RequestURI, invoke.PassPrefix+"/"):
			h.servePassed(w, r)
		case strings.HasPrefix(r.RequestURI, "/"+routing.SegmentFunctions+"/"):
			h.serveEvent(w, r)
		default:
			mux.ServeHTTP(w, r)
		}
	}
}

// serveEvent calls a function for a timer, a watch or storage. The namespace is always given, and a
// tenant's subpath is cleaned by itself, so that no ".." in it leads to another function.
func (h *handler) serveEvent(w http.ResponseWriter, r *http.Request) {
	path, p := routing.ParsePath(r.URL)
	if p != nil {
		h.refuse(w, r, invoke.Executor, p)
		return
	}
	_, path = path.Cut()
	namespace, path := path.Cut()
	name, path := path.Cut()
	path, _ = path.Clean()

	target, p := h.table.Resolve(namespace, name, path)
	uid := r.Header.Get(delivery.HeaderTenantUID)
	delete(r.Header, delivery.HeaderTenantUID)
	if uid != "" && target.Tenant != nil && string(target.Tenant.UID) != uid {
		// One of two caches is behind. A namesake must not get the call.
		p = problem.New(http.StatusServiceUnavailable, lodgev1.ReasonTenantNotReady, "the router knows another tenant by the name %q", namespace)
		p.RetryAfter = 1
	}
	if p != nil {
		h.refuseAbout(w, r, invoke.Executor, p, about(&target))
		return
	}
	h.serveCall(w, r, invoke.Executor, &target, "")
}

func (h *handler) serveTally(w http.ResponseWriter, r *http.Request) {
	trigger := h.table.Trigger(r.PathValue("namespace"), r.PathValue("trigger"))
	if trigger == nil {
		h.refuse(w, r, invoke.Executor, routing.NotFound())
		return
	}
	writeJSON(w, h.book.Tally(trigger))
}
