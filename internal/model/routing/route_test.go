package routing

import (
	"net/http"
	"strings"
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

func TestRouteSyntax(t *testing.T) {
	for path, want := range map[string]string{
		"/users/:id": "{id}", "/users/<name>": "{name}", "/users/<int:n>/x": "{n}", "/users/*": "{id}",
		"/users/{id}": "", "/users/{rest:.*}": "", "/v1/jobs:cancel": "", "/v1/{job}:cancel": "",
	} {
		w := newWorld(t, "a")
		w.apply("a/route", "/", func(trigger *fissionv1.HTTPTrigger) { trigger.Spec.RelativeURL = path })
		verdict := w.verdict("a/route")
		if verdict.Problem != nil || !strings.Contains(verdict.Hint, want) || (verdict.Hint == "") != (want == "") {
			t.Errorf("%s: %+v, want a hint at %q", path, verdict, want)
		}
		if want == "" {
			continue
		}
		_, literal := w.Match(Request{Method: http.MethodGet, Path: Path{decoded: path}})
		if _, other := w.match("/users/7"); literal != nil || other == nil {
			t.Errorf("%s is not taken literally: %v, %v", path, literal, other)
		}
	}
}

func TestPreflightTakesNoOptionsAway(t *testing.T) {
	allowing := func(trigger *fissionv1.HTTPTrigger) { trigger.Spec.CORS = &fissionv1.CORS{AllowOrigins: []string{"*"}} }
	for name, tt := range map[string]struct {
		rival, spec string
		older, want bool
	}{
		"OPTIONS on the same path":   {"a/rival", "OPTIONS /api/x", false, false},
		"OPTIONS on a wider path":    {"a/rival", "OPTIONS /api*", true, true},
		"an older tenant's OPTIONS":  {"b/rival", "OPTIONS /api*", true, false},
		"a younger tenant's OPTIONS": {"b/rival", "OPTIONS /api/x", false, true},
		"another method":             {"a/rival", "GET /api/x", true, true},
	} {
		w := newWorld(t, "a", "b")
		if tt.older {
			w.apply(tt.rival, tt.spec)
		}
		w.apply("a/post", "POST /api/x", allowing)
		if !tt.older {
			w.apply(tt.rival, tt.spec)
		}
		if got := w.Preflight(Request{Method: http.MethodPost, Path: pathOf(t, "/api/x")}) != nil; got != tt.want {
			t.Errorf("%s: the router answers: %v, want %v", name, got, tt.want)
		}
		if target, _ := w.match(strings.Fields(tt.spec)[0] + " /api/x"); target.Trigger == nil || target.Trigger.Name != "rival" {
			t.Errorf("%s: the rival has lost its own requests", name)
		}
	}
}

func TestBadCORSIsAConditionAndOpensNothing(t *testing.T) {
	for want, config := range map[string]fissionv1.CORS{
		"final slash":      {AllowOrigins: []string{"https://a.test/"}},
		`"a.test"`:         {AllowOrigins: []string{"a.test"}},
		"exact":            {AllowOrigins: []string{"https://*.a.test"}},
		"xn--":             {AllowOrigins: []string{"https://café.test"}},
		"allowCredentials": {AllowOrigins: []string{"*"}, AllowCredentials: true},
		"maxAge":           {MaxAge: "600"},
		"one method":       {AllowHeaders: []string{"A, B"}},
	} {
		w := newWorld(t, "a")
		w.apply("a/wide", "/api*")
		w.apply("a/bad", "/api/x", func(trigger *fissionv1.HTTPTrigger) { trigger.Spec.CORS = &config })
		p := w.verdict("a/bad").Problem
		if _, got := w.match("/api/x"); reasonOf(p) != "InvalidCorsConfig" || !strings.Contains(p.Detail, want) || got != p {
			t.Errorf("%+v: the verdict is %v, and a call gets %v", config, p, got)
		}
	}
}
