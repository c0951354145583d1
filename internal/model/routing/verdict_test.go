package routing

import (
	"strings"
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/membership"
)

func TestBadTemplates(t *testing.T) {
	for template, want := range map[string]string{
		"hello":                          "start with a slash",
		"/a/{id":                         "{ without a }",
		"/a/id}":                         "} without a {",
		"/a/{}":                          "the name of {}",
		"/a/{é}":                         "the name of {é}",
		"/a/{id:}":                       "no expression",
		"/a/{id:[}":                      "missing closing ]",
		"/a/{id:a)|(b}":                  "unexpected )",
		"/a/{id}/{ID}":                   "two variables",
		"/a//b":                          "two slashes",
		"/a/../b":                        "dot segment",
		"/a?b={b}":                       "query",
		"/a\n":                           "control character",
		"/a/{x:(.{30}){30}}":             "instructions",
		"/a/{x:.+}*":                     "must not match a slash",
		"/a" + strings.Repeat("/b", 100): "segments",
	} {
		w := newWorld(t, "a")
		w.apply("a/t", template)
		if p := w.verdict("a/t").Problem; reasonOf(p) != "InvalidRoute" || !strings.Contains(p.Detail, want) {
			t.Errorf("%q gives %v, want InvalidRoute with %q", template, p, want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	// The verdict is on mine/t, made after the rival's.
	tests := map[string]struct {
		options           *Options
		terms             func(*membership.Tenant)
		rival, sibling    string
		spec              string
		change            func(*fissionv1.HTTPTrigger)
		problem, unshared string
	}{
		"served":             {spec: "/x", rival: "/y"},
		"no method":          {spec: "/x", change: func(tr *fissionv1.HTTPTrigger) { tr.Spec.Methods = nil }, problem: "InvalidRoute"},
		"no function":        {spec: "/x", change: func(tr *fissionv1.HTTPTrigger) { tr.Spec.FunctionReference.Name = "no" }, problem: "FunctionNotFound"},
		"suspended":          {spec: "/x", terms: func(m *membership.Tenant) { m.Suspended = true }, problem: "Suspended"},
		"too many routes":    {spec: "/x", sibling: "/y", terms: func(m *membership.Tenant) { m.Plan.Routes = 1 }, problem: "LimitExceeded"},
		"duplicate":          {spec: "/x/{b}", sibling: "/x/{a}", problem: "DuplicateRoute"},
		"same path":          {spec: "/x", rival: "/x", unshared: "RouteConflict"},
		"same expression":    {spec: "/x/{a:[0-9]+}", rival: "/x/{b:[0-9]+}", unshared: "RouteConflict"},
		"below a prefix":     {spec: "/x/{a}/y*", rival: "/x*", unshared: "RouteConflict"},
		"below a catch-all":  {spec: "/x/y*", rival: "/x/{rest:.*}", unshared: "RouteConflict"},
		"wider than a rival": {spec: "/x*", rival: "/x/{a}"},
		"other method":       {spec: "POST /x", rival: "/x"},
		"wildcard":           {spec: "/{x}", unshared: "RouteNotShared"},
		"own host":           {spec: "mine.fn.test/x", rival: "/x", unshared: "RouteNotShared"},
		"another's host":     {spec: "rival.fn.test/x", problem: "HostNotAllowed"},
		"nobody's host":      {spec: "nobody.fn.test/x", problem: "HostNotAllowed"},
		"its only host lost": {spec: "h.test/x", rival: "/x", problem: "RouteConflict", unshared: "RouteConflict"},
		"lost, no own host":  {options: &Options{SharedHost: true}, spec: "/x", rival: "/x", problem: "RouteConflict", unshared: "RouteConflict"},
		"half lost":          {options: &Options{SharedHost: true}, spec: "GET,PUT /x", rival: "/x", unshared: "RouteConflict"},
		"no host at all":     {options: &Options{}, spec: "/x", problem: "RouteNotShared", unshared: "RouteNotShared"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			if tt.options != nil {
				w.Table = NewTable(*tt.options)
			}
			w.tenant("rival", nil)
			w.tenant("mine", tt.terms)
			if tt.rival != "" {
				w.apply("rival/t", tt.rival)
			}
			if tt.sibling != "" {
				w.apply("mine/s", tt.sibling)
			}
			w.apply("mine/t", tt.spec, func(tr *fissionv1.HTTPTrigger) {
				if tt.change != nil {
					tt.change(tr)
				}
			})
			got := w.verdict("mine/t")
			if reasonOf(got.Problem) != tt.problem || reasonOf(got.Unshared) != tt.unshared {
				t.Errorf("problem %v and unshared %v, want %q and %q", got.Problem, got.Unshared, tt.problem, tt.unshared)
			}
			if got.Unshared != nil && strings.Contains(got.Unshared.Detail, "rival") {
				t.Errorf("%q names the other tenant", got.Unshared.Detail)
			}
		})
	}
}

func TestVerdictOutsideATenant(t *testing.T) {
	w := newWorld(t)
	if verdict, _ := w.Judge(w.apply("a/t", "/x")); reasonOf(verdict.Problem) != "NotATenant" || verdict.Claim != nil {
		t.Errorf("verdict = %+v", verdict)
	}
}
