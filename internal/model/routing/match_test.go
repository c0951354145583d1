package routing

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/headers"
)

func TestTemplates(t *testing.T) {
	// Want is the forwarded path and the variables, or empty for no match.
	for _, tt := range []struct{ template, path, want string }{
		{"/", "/", "/"},
		{"/", "/a", ""},
		{"/a/b", "/a/b", "/"},
		{"/a/b", "/a/b/", ""},
		{"/a/b/", "/a/b", ""},
		{"/a/b", "/a%2Fb", ""},
		{"/a/b", "/%61/b", "/"},
		{"/café", "/caf%C3%A9", "/"},
		{"/a/*/c", "/a/b/c", ""},
		{"/a/{userId}", "/a/7", "/ Userid=7"},
		{"/a/{id}", "/a/", ""},
		{"/a/{id}", "/a/7/8", ""},
		{"/k/{key}", "/k/a%2Fb", "/ Key=a/b"},
		{"/k/{key}", "/k/a%2fb|c", "/ Key=a/b|c"},
		{"/k/{key}", "/k/a%252Fb", "/ Key=a%2Fb"},
		{"/k/{key}", "/k/a%0D%0AX:%20y", "/ Key=a%0D%0AX: y"},
		{"/k/{key:[^/]+}", "/k/a%2Fb", "/ Key=a/b"},
		{"/a/{id:[0-9]+}", "/a/12", "/ Id=12"},
		{"/a/{id:[0-9]+}", "/a/12x", ""},
		{"/a/{id:^[0-9]{2}$}/z", "/a/12/z", "/ Id=12"},
		{"/a/{rest:.*}", "/a/b/c", "/ Rest=b/c"},
		{"/a/{rest:.*}", "/a/", "/ Rest="},
		{"/a/{rest:.*}", "/a", ""},
		{"/{a}/{b:(x|y)(z)}/{c}.{d}", "/1/yz/2.3", "/ A=1 B=yz C=2 D=3"},
		{"/a/{b:x|y}", "/a/xq", ""},
		{"/a/{b:(?i)x}/c", "/a/X/C", ""},
		{`/a/{b:\Qx.}/c`, "/a/x./c", "/ B=x."},
		{"/a*", "/a", "/"},
		{"/a*", "/a/b/", "/b/"},
		{"/a*", "/ab", ""},
		{"/a*", "/%61/b%2Fc%20d", "/b%2Fc%20d"},
		{"/a/*", "/a", ""},
		{"/a/*", "/a/", "/"},
		{"/a/*", "/a/b", "/b"},
		{"/*", "/a/b", "/a/b"},
		{"/u/{id}*", "/u/7/x", "/x Id=7"},
		{"/u/{id:[0-9]+}*", "/u/7/x", "/x Id=7"},
		{"/u/{id:[0-9]+}*", "/u/7x", ""},
	} {
		w := newWorld(t, "a")
		w.apply("a/t", tt.template)
		var got string
		if target, p := w.match("a.fn.test" + tt.path); p == nil {
			got = target.Path.Escaped()
			for _, param := range target.Params {
				got += " " + strings.TrimPrefix(param.Header, headers.ParamsPrefix) + "=" + param.Value
			}
		}
		if got != tt.want {
			t.Errorf("%s on %s gives %q, want %q", tt.path, tt.template, got, tt.want)
		}
	}
}

func TestKeepPrefix(t *testing.T) {
	w := newWorld(t, "a")
	w.apply("a/t", "/api*", func(tr *fissionv1.HTTPTrigger) { tr.Spec.KeepPrefix = true })
	if target, _ := w.match("/api/x%2Fy"); target.Path.Escaped() != "/api/x%2Fy" {
		t.Errorf("the function gets %s", target.Path.Escaped())
	}
}

func TestMostSpecificWinsWithinATenant(t *testing.T) {
	// From the least specific, which is also the oldest.
	templates := []string{"/*", "/{x}/7", "/a*", "/a/*", "/a/{rest:.*}", "/a/{id}", "/a/{id:[0-9]+}", "/a/7*", "/a/7", "h.test/a*"}
	w := newWorld(t, "a")
	for i, template := range templates {
		key := fmt.Sprint("a/t", i)
		w.apply(key, template)
		if i >= 2 {
			w.expect(map[string]string{"h.test/a/7": key})
		}
	}
	w.expect(map[string]string{"/a/7": "a/t8", "a.fn.test/b/7": "a/t1", "a.fn.test/b": "a/t0"})
}

func TestMethods(t *testing.T) {
	w := newWorld(t, "a", "b")
	w.apply("a/t", "POST /x", func(tr *fissionv1.HTTPTrigger) { tr.Spec.Method = http.MethodGet })
	w.apply("b/t", "PUT /x")
	w.expect(map[string]string{"/x": "a/t", "POST /x": "a/t", "PUT /x": "b/t", "HEAD /x": "MethodNotAllowed", "HEAD /y": "RouteNotFound"})
	target, _ := w.match("PUT a.fn.test/x")
	if diff := cmp.Diff([]string{"GET", "POST"}, target.Allow); diff != "" {
		t.Error(diff)
	}
}

func TestWeights(t *testing.T) {
	w := newWorld(t, "a")
	w.apply("a/t", "/x", func(tr *fissionv1.HTTPTrigger) {
		tr.Spec.FunctionReference = fissionv1.FunctionReference{
			Type: fissionv1.FunctionReferenceWeights, FunctionWeights: map[string]int{"fn": 3, "idle": 0, "new": 1},
		}
	})
	w.SetFunction(function("a", "new"))
	w.expect(map[string]string{"/x": "FunctionNotFound"})

	w.SetFunction(function("a", "idle"))
	got := map[string]int{}
	for random := range uint64(100) {
		target, _ := w.Match(Request{Method: http.MethodGet, Path: pathOf(t, "/x"), Random: random})
		got[target.Function.Name]++
	}
	if diff := cmp.Diff(map[string]int{"fn": 75, "new": 25}, got); diff != "" {
		t.Error(diff)
	}
}

func TestHosts(t *testing.T) {
	w := newWorld(t, "a")
	w.tenant("b", func(b *membership.Tenant) {
		b.Created, b.CustomHosts = time.Unix(2, 0), []string{"a.fn.test", "alias.fn.test", "both.test", "shop.test"}
	})
	w.tenant("c", func(c *membership.Tenant) { c.Created, c.CustomHosts = time.Unix(1, 0), []string{"both.test"} })
	for _, key := range []string{"a/t", "b/t", "c/t"} {
		w.apply(key, "/x")
	}
	w.apply("a/only", "/only")
	w.apply("a/thief", "shop.test/y")
	w.expect(map[string]string{
		"any.test/x": "a/t", "[::1]:80/x": "a/t", "fn.test/x": "a/t",
		"a.fn.test/x": "a/t", "B.Fn.Test.:8888/x": "b/t", "shop.test/x": "b/t", "alias.fn.test/x": "b/t", "both.test/x": "c/t",
		"b.fn.test/only": "RouteNotFound", "shop.test/only": "RouteNotFound", "shop.test/y": "RouteNotFound",
		"nobody.fn.test/x": "RouteNotFound", "www.b.fn.test/x": "RouteNotFound",
	})
	w.RemoveTenant("c")
	w.expect(map[string]string{"both.test/x": "b/t", "c.fn.test/x": "RouteNotFound"})
}

func TestSharedHost(t *testing.T) {
	tests := map[string]struct {
		steps func(w *world)
		want  map[string]string
	}{
		"the first wins within one second, whatever its name": {
			func(w *world) { w.apply("b/t", "/x"); w.apply("a/t", "/x") },
			map[string]string{"/x": "b/t", "a.fn.test/x": "a/t"},
		},
		"a narrower route does not steal": {
			func(w *world) {
				w.apply("b/t", "/api*")
				w.apply("a/t", "/api/login")
				w.apply("a/u", "h.test/api/{x:.*}")
			},
			map[string]string{"/api/login": "b/t", "h.test/api/login": "b/t"},
		},
		"a wider route does not steal": {
			func(w *world) { w.apply("b/t", "/api/{x:log.*}"); w.apply("a/t", "/api*") },
			map[string]string{"/api/login": "b/t", "/api/else": "a/t"},
		},
		"the winning tenant's most specific route serves": {
			func(w *world) { w.apply("b/t", "/api*"); w.apply("a/t", "/api/login"); w.apply("b/u", "/api/login") },
			map[string]string{"/api/login": "b/u"},
		},
		"editing an old trigger's path does not steal": {
			func(w *world) {
				w.apply("a/t", "/old")
				w.record("a/t")
				w.apply("b/t", "/x")
				w.apply("a/t", "/x")
				w.record("a/t")
				w.record("b/t")
			},
			map[string]string{"/x": "b/t"},
		},
		"nor does adding a method, which keeps the old ones": {
			func(w *world) {
				w.apply("a/t", "/x")
				w.record("a/t")
				w.apply("b/t", "GET,POST /x")
				w.apply("a/t", "GET,POST /x")
			},
			map[string]string{"/x": "a/t", "POST /x": "b/t"},
		},
		"nor does dropping the host": {
			func(w *world) {
				w.apply("a/t", "h.test/x")
				w.record("a/t")
				w.apply("b/t", "/x")
				w.apply("a/t", "/x")
			},
			map[string]string{"/x": "b/t"},
		},
		"renaming a variable keeps the route": {
			func(w *world) {
				w.apply("b/t", "/x/{a}")
				w.record("b/t")
				w.apply("a/t", "/x/{a}")
				w.apply("b/t", "/x/{b}")
			},
			map[string]string{"/x/1": "b/t"},
		},
		"a trigger that waited out of service does not steal": {
			func(w *world) {
				w.apply("a/t", "/x", func(tr *fissionv1.HTTPTrigger) { tr.Status.ObservedGeneration = 1 })
				w.apply("b/t", "/x")
				w.record("a/t")
				w.record("b/t")
			},
			map[string]string{"/x": "b/t"},
		},
		"a missing function keeps the route": {
			func(w *world) { w.apply("b/t", "/x"); w.apply("a/t", "/x"); w.RemoveFunction("b", "fn") },
			map[string]string{"/x": "FunctionNotFound"},
		},
		"so does suspension": {
			func(w *world) {
				w.apply("b/t", "/x")
				w.apply("a/t", "/x")
				w.tenant("b", func(b *membership.Tenant) { b.Suspended = true })
			},
			map[string]string{"/x": "Suspended", "b.fn.test/else": "Suspended", "a.fn.test/x": "a/t"},
		},
		"the next in line follows a tenant that leaves": {
			func(w *world) { w.apply("b/t", "/x"); w.apply("a/t", "/x"); w.RemoveTenant("b") },
			map[string]string{"/x": "a/t"},
		},
		"wildcards are for installed namespaces": {
			func(w *world) {
				w.apply("a/t", "/*")
				w.apply("a/u", "/x{y}")
				w.apply("b/t", "/{x}")
				w.tenant("b", func(b *membership.Tenant) { b.Installed = true })
			},
			map[string]string{"/xx": "b/t", "/x/y": "RouteNotFound", "/router-healthz": "RouteNotFound", "a.fn.test/x/y": "a/t"},
		},
		"the router's own paths are not to be had": {
			func(w *world) { w.apply("a/t", "/fission-function*"); w.apply("a/u", "/_version") },
			map[string]string{"/fission-function/b/fn": "RouteNotFound", "/_version": "RouteNotFound", "a.fn.test/_version": "a/u"},
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "a", "b")
			tt.steps(w)
			w.expect(tt.want)
		})
	}
}

func TestPlanLimits(t *testing.T) {
	w := newWorld(t)
	w.tenant("a", func(a *membership.Tenant) { a.Plan.Routes, a.Plan.Functions = 2, 1 })
	for _, name := range []string{"1", "2", "3"} {
		w.apply("a/"+name, "/"+name)
	}
	w.expect(map[string]string{"/1": "a/1", "/2": "a/2", "/3": "RouteNotFound"})
	w.RemoveTrigger("a", "1")
	w.expect(map[string]string{"/1": "RouteNotFound", "/3": "a/3"})

	w.SetFunction(function("a", "later"))
	if _, p := w.Resolve("a", "later", Path{}); p == nil || p.Limit != "functions" {
		t.Errorf("the second function gives %v", p)
	}
	w.tenant("a", func(a *membership.Tenant) { a.Plan.Routes = 0 })
	w.expect(map[string]string{"/2": "RouteNotFound"})
	if _, p := w.Resolve("a", "later", Path{}); p != nil {
		t.Errorf("under a larger limit, the second function gives %v", p)
	}
}

func TestACostlyExpressionRunsOnceWhileTheTableChanges(t *testing.T) {
	w := newWorld(t, "a")
	w.apply("a/t", "POST,PUT,PATCH /api/{x:.*.{200}}")
	path := "/api/" + strings.Repeat("a", 7000)
	var changes sync.WaitGroup
	changes.Go(func() {
		for i := range 100 {
			w.tenant(fmt.Sprint("other", i), nil)
		}
	})
	defer changes.Wait()
	// The budget would not pay for a second run.
	w.expect(map[string]string{"POST " + path: "a/t", path: "MethodNotAllowed"})
}

func TestCostlyExpressionsHarmNoOlderRoute(t *testing.T) {
	w := newWorld(t, "a", "b")
	w.apply("a/t", "/api/{x:a+}")
	for i := range 20 {
		w.apply(fmt.Sprint("b/", i), fmt.Sprintf("/api/{x:.*.{200}%d}", i))
	}
	w.expect(map[string]string{"/api/" + strings.Repeat("a", 8000): "a/t", "/api/" + strings.Repeat("b", 8000): "InvalidPath"})
}
