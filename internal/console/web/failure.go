package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/protocol/manage"
)

// failure is an error as a page tells of it.
type failure struct {
	Status                        int
	Cause, Advice, Log, RequestID string
}

func errNoPage() error {
	return manage.Errorf(http.StatusNotFound, manage.ReasonNotFound, "the console has no page at this address")
}

func invalid(format string, args ...any) error {
	return manage.Errorf(http.StatusUnprocessableEntity, manage.ReasonInvalid, format, args...)
}

func conflict(format string, args ...any) error {
	return manage.Errorf(http.StatusConflict, manage.ReasonConflict, format, args...)
}

func hasStatus(err error, status int) bool {
	p := problem.As(err)
	return p != nil && p.Status == status
}

// explain words an error. One that is not a refusal goes to the log, since it may name the platform's insides.
func (v *visit) explain(err error) *failure {
	p := problem.As(err)
	if p == nil {
		if v.r.Context().Err() == nil {
			v.server.Log.Error("a page failed", "path", v.r.URL.Path, "error", err)
		}
		return &failure{Status: http.StatusServiceUnavailable, Cause: "a part of the platform does not answer; try again in a moment"}
	}
	f := &failure{Status: p.Status, Cause: cmp.Or(p.Detail, p.Reason), RequestID: p.RequestID}
	if refusal, ok := errors.AsType[*manage.Error](err); ok {
		f.Advice, f.Log = wordAdvice(advice.Action(refusal.Advice)), refusal.Log
	}
	return f
}

func wordAdvice(action advice.Action) string {
	switch action {
	case advice.GiveName, advice.ChangeName, advice.ChangeNameOrSkipRoute:
		return "Choose another name."
	case advice.ChooseRuntime, advice.GiveRuntime, advice.GiveKnownRuntime:
		return "Upload the code with its language in the field Runtime, under Options."
	case advice.GiveEntrypoint:
		return "Upload the code with its handler in the field Entry point, under Options."
	case advice.ReadLogs:
		return "The function's logs may tell more."
	case advice.AskDoctor:
		return "The overview shows what is broken, and how to mend it."
	case advice.SetSecret:
		return "Store the value under Secrets."
	default:
		return ""
	}
}

// stop answers in place of a page that cannot be shown.
func (v *visit) stop(err error) {
	v.discardBody()
	if hasStatus(err, http.StatusUnauthorized) {
		if v.r.Method == http.MethodPost {
			v.leave(notice{Warnings: []string{"Your session has ended, so nothing was changed. Sign in, and try again."}})
		}
		v.redirect("/login?" + url.Values{"next": {v.r.URL.RequestURI()}}.Encode())
		return
	}
	f := v.explain(err)
	title := "This page cannot be shown"
	if f.Status == http.StatusNotFound {
		title = "Not found"
	}
	v.render(f.Status, page{"stopped", title, fields{"Failure": f}})
}
