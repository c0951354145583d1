package router

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/version"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/model/routing/cors"
	"lodge.dev/lodge/internal/router/invoke"
)

// servePublic serves triggers to anyone.
func (h *handler) servePublic(w http.ResponseWriter, r *http.Request) {
	if path, ok := h.cleanPath(w, r); ok {
		h.serveTrigger(w, r, path)
	}
}

// cleanPath returns the request's path, or answers the request if its host or path is not fit to be matched.
func (h *handler) cleanPath(w http.ResponseWriter, r *http.Request) (routing.Path, bool) {
	path, p := routing.ParsePath(r.URL)
	// Every listener that a browser can reach comes through here.
	if h.rules.IsConsoleHost(r.Host) {
		p = problem.New(http.StatusNotFound, lodgev1.ReasonRouteNotFound, "this host is the console's, and serves no function")
	}
	if p != nil {
		h.refuse(w, r, invoke.Stranger, p)
		return path, false
	}
	path, changed := path.Clean()
	if changed {
		limitUnreadBody(w, r)
		w.Header().Set("Location", withQuery(path.Escaped(), r))
		w.WriteHeader(http.StatusMovedPermanently)
	}
	return path, !changed
}

func (h *handler) serveTrigger(w http.ResponseWriter, r *http.Request, path routing.Path) {
	// No trigger may shadow the login, or its tenant would be sent the password.
	if h.login.Serves(r) {
		limitUnreadBody(w, r)
		if p := h.login.Issue(w, r); p != nil {
			h.refuse(w, r, invoke.Stranger, p)
		}
		return
	}

	if h.servePreflight(w, r, path) {
		return
	}

	target, p := h.table.Match(routing.Request{Method: r.Method, Host: r.Host, Path: path, Random: rand.Uint64()})
	if target.Trigger == nil && h.serveOwn(w, r, path) {
		return
	}
	if target.CORS != nil {
		target.CORS.Mark(w.Header(), r.Header) // now, so that Lodge's own errors have it too
	}
	keyName, denied := h.authenticate(r.Header, &target)
	if p = cmp.Or(denied, p); p == nil {
		h.serveCall(w, r, invoke.Stranger, &target, keyName)
		return
	}
	if target.Allow != nil {
		w.Header().Set("Allow", strings.Join(target.Allow, ", "))
	}
	h.refuseAbout(w, r, invoke.Stranger, p, about(&target))
}

// servePreflight answers for a route that has a corsConfig, and reports whether it did.
// It asks for no credentials, since a browser sends none with a preflight.
func (h *handler) servePreflight(w http.ResponseWriter, r *http.Request, path routing.Path) bool {
	method := cors.PreflightFor(r)
	if method == "" {
		return false
	}
	policy := h.table.Preflight(routing.Request{Method: method, Host: r.Host, Path: path})
	switch {
	case policy == nil:
		return false
	case policy.Preflight(w.Header(), r.Header):
		limitUnreadBody(w, r)
		identify(w, r)
		w.WriteHeader(http.StatusNoContent)
	default:
		h.refuse(w, r, invoke.Stranger, problem.New(http.StatusForbidden, lodgev1.ReasonOriginNotAllowed,
			"corsConfig does not allow the origin %q", clip(r.Header.Get("Origin"))))
	}
	return true
}

// authenticate checks the login's token and then the route's key, and leaves neither in header.
func (h *handler) authenticate(header http.Header, target *routing.Target) (keyName string, denied *problem.Problem) {
	if target.Tenant == nil {
		return "", nil
	}
	if denied := h.login.Check(header); denied != nil {
		return "", denied
	}
	h.login.Strip(header)
	if target.Trigger == nil || len(target.Trigger.Spec.APIKeys) == 0 {
		return "", nil
	}
	return takeKey(header, target.Trigger.Spec.APIKeys)
}

// serveOwn serves Fission's built-in routes, and reports whether the request was for one.
func (h *handler) serveOwn(w http.ResponseWriter, r *http.Request, path routing.Path) bool {
	health, version := path.Is("/"+routing.SegmentHealth), path.Is("/"+routing.SegmentVersion)
	root := path.Is("/") && !h.table.Owned(r.Host)
	own, reads := health || version || root, r.Method == http.MethodGet || r.Method == http.MethodHead
	if !own || !reads {
		return false
	}
	limitUnreadBody(w, r)
	if denied := h.login.Check(r.Header); denied != nil && !health {
		h.refuse(w, r, invoke.Stranger, denied)
	} else if version {
		writeVersion(w)
	}
	return true
}

// writeVersion answers in the shape that Fission's CLI reads.
func writeVersion(w http.ResponseWriter) {
	build := version.Get()
	writeJSON(w, map[string]map[string]string{
		"Build":      {"GitCommit": build.Commit, "BuildDate": build.Date, "Version": build.Version},
		"ServerTime": {"Timezone": "UTC", "CurrentTime": time.Now().UTC().Format(time.RFC3339Nano)},
	})
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // fails only when the caller has gone
}

func withQuery(path string, r *http.Request) string {
	if r.URL.RawQuery == "" && !r.URL.ForceQuery {
		return path
	}
	return path + "?" + r.URL.RawQuery
}
