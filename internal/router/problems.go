package router

import (
	"crypto/rand"
	"log/slog"
	"net/http"
	"strings"

	"lodge.dev/lodge/internal/problem"
	"lodge.dev/lodge/internal/route"
)

const (
	// Failures beyond logRate a second are counted but not logged, so that callers cannot fill a disk.
	logRate  = 20
	logBurst = 200

	maxRequestID   = 128
	maxLoggedBytes = 256
)

// fail answers a call with one of Lodge's own errors.
func (h *handler) fail(w http.ResponseWriter, r *http.Request, c *call, p *problem.Problem, attrs ...any) {
	c.release()
	c.status, c.reason = p.Status, p.Reason
	h.refuse(w, r, c.who, p, append(c.about(), attrs...)...)
}

// refuse answers a request with one of Lodge's own errors, and logs the detail that a stranger is not told.
func (h *handler) refuse(w http.ResponseWriter, r *http.Request, who standing, p *problem.Problem, attrs ...any) {
	shown := p
	if who == stranger {
		shown = p.Public()
	}
	if p.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	h.metrics.problems.WithLabelValues(p.Reason).Inc()
	h.report(r, p, writeProblem(w, r, shown), attrs)
}

func writeProblem(w http.ResponseWriter, r *http.Request, p *problem.Problem) (id string) {
	id = requestID(r)
	limitUnreadBody(w, r)
	w.Header().Set(problem.HeaderRequestID, id)
	p.Write(w)
	return id
}

// report logs a failure. Those that any caller can cause at will are for debugging only.
func (h *handler) report(r *http.Request, p *problem.Problem, id string, attrs []any) {
	level := slog.LevelDebug
	if p.Status >= http.StatusInternalServerError {
		level = slog.LevelWarn
	}
	if !h.log.Enabled(r.Context(), level) || !h.logRate.Allow() {
		return
	}
	h.log.Log(r.Context(), level, "call failed", append([]any{
		"requestId", id, "status", p.Status, "reason", p.Reason, "detail", p.Detail,
		"method", clip(r.Method), "host", clip(r.Host), "path", clip(r.URL.Path),
	}, attrs...)...)
}

// requestID is the caller's, if it is plain, so that one id runs through an ingress's log and ours.
func requestID(r *http.Request) string {
	id := r.Header.Get(problem.HeaderRequestID)
	if id == "" || len(id) > maxRequestID || strings.ContainsFunc(id, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return rand.Text()
	}
	return id
}

func clip(text string) string { return text[:min(len(text), maxLoggedBytes)] }

func (c *call) about() []any {
	return []any{"tenant", c.function.Namespace, "function", c.function.Name}
}

func about(target *route.Target) (attrs []any) {
	if target.Tenant != nil {
		attrs = append(attrs, "tenant", target.Tenant.Name)
	}
	if target.Trigger != nil {
		attrs = append(attrs, "trigger", target.Trigger.Name)
	}
	return attrs
}
