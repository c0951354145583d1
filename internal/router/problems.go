package router

import (
	"log/slog"
	"net/http"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/router/invoke"
)

const maxLoggedBytes = 256

// subject is as much as is known of where a failed request was going.
type subject struct{ tenant, function, trigger string }

func about(target *routing.Target) (s subject) {
	if target.Tenant != nil {
		s.tenant = target.Tenant.Name
	}
	if target.Trigger != nil {
		s.trigger = target.Trigger.Name
	}
	return s
}

// refuse answers a request that has reached no tenant.
func (h *handler) refuse(w http.ResponseWriter, r *http.Request, who invoke.Standing, p *problem.Problem, attrs ...any) {
	h.refuseAbout(w, r, who, p, subject{}, attrs...)
}

// refuseAbout answers a request with one of Lodge's own errors, and logs the detail that a stranger is not told.
func (h *handler) refuseAbout(w http.ResponseWriter, r *http.Request, who invoke.Standing, p *problem.Problem, s subject, attrs ...any) {
	shown := p
	if who == invoke.Stranger {
		shown = p.Public()
	}
	if p.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	h.metrics.problems.WithLabelValues(p.Reason).Inc()
	h.report(r, p, writeProblem(w, r, shown), s, attrs...)
}

func writeProblem(w http.ResponseWriter, r *http.Request, p *problem.Problem) (id string) {
	id = identify(w, r)
	limitUnreadBody(w, r)
	p.Write(w)
	return id
}

// report logs a failure. Those that any caller can cause at will are for debugging only.
func (h *handler) report(r *http.Request, p *problem.Problem, id string, s subject, attrs ...any) {
	level := slog.LevelDebug
	if p.Status >= http.StatusInternalServerError {
		level = slog.LevelWarn
	}
	if !h.log.Enabled(r.Context(), level) {
		return
	}
	if !h.logLimit.allow(s.tenant, time.Now()) {
		h.metrics.unlogged.Inc()
		return
	}
	h.log.Log(r.Context(), level, "call failed", append([]any{
		"requestId", id, "status", p.Status, "reason", p.Reason, "detail", p.Detail,
		"tenant", s.tenant, "function", s.function, "trigger", s.trigger,
		"method", clip(r.Method), "host", clip(r.Host), "path", clip(r.URL.Path),
	}, attrs...)...)
}

func clip(text string) string { return text[:min(len(text), maxLoggedBytes)] }
