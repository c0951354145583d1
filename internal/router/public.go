package router

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"lodge.dev/lodge/internal/base/version"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/router/invoke"
)

// servePublic serves triggers to anyone.
func (h *handler) servePublic(w http.ResponseWriter, r *http.Request) {
	if path, ok := h.cleanPath(w, r); ok {
		h.serveTrigger(w, r, path)
	}
}

// cleanPath returns the request's path, or answers the request if that is not fit to be matched.
func (h *handler) cleanPath(w http.ResponseWriter, r *http.Request) (routing.Path, bool) {
	path, p := routing.ParsePath(r.URL)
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

	target, p := h.table.Match(routing.Request{Method: r.Method, Host: r.Host, Path: path, Random: rand.Uint64()})
	if target.Trigger == nil && h.serveOwn(w, r, path) {
		return
	}
	if target.Tenant != nil {
		if denied := h.login.Check(r.Header); denied != nil {
			p = denied
		}
	}
	if p == nil {
		h.login.Strip(r.Header)
		h.serveCall(w, r, invoke.Stranger, &target)
		return
	}
	if target.Allow != nil {
		w.Header().Set("Allow", strings.Join(target.Allow, ", "))
	}
	h.refuseAbout(w, r, invoke.Stranger, p, about(&target))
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
