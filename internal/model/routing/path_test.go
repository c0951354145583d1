package routing

import (
	"net/url"
	"strings"
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

func TestClean(t *testing.T) {
	for path, want := range map[string]string{
		"/a/b/": "", "/.well-known/a..b": "", "/a/%2F/b": "", "/a/..%2Fb": "",
		"//evil.test": "/evil.test", "//\\evil.test": "/%5Cevil.test", "/a//b/": "/a/b/", "/a/./b": "/a/b",
		"/a/../../b": "/b", "/a/%2e%2E/b%2Fc": "/b%2Fc", "/a/..": "/",
	} {
		var got string
		if cleaned, changed := pathOf(t, path).Clean(); changed {
			got = cleaned.Escaped()
		}
		if got != want {
			t.Errorf("%s is redirected to %q, want %q", path, got, want)
		}
	}
}

func TestParsePathRefuses(t *testing.T) {
	for _, target := range []string{"*", "/a%00b", "/" + strings.Repeat("a", MaxPathBytes)} {
		u, err := url.ParseRequestURI(target)
		if err != nil {
			t.Fatal(err)
		}
		if _, p := ParsePath(u); reasonOf(p) != "InvalidPath" {
			t.Errorf("%.20s gives %v", target, p)
		}
	}
}

func TestControlPaths(t *testing.T) {
	w := newWorld(t, "a")
	w.apply("a/t", "/api*")
	w.apply("a/keep", "/v2*", func(tr *fissionv1.HTTPTrigger) { tr.Spec.KeepPrefix = true })
	for _, sub := range []string{
		"/specialize", "/v2/specialize", "/V2/SPECIALIZE", "/v2/specialize/", "/v2/specialize/x", "/v2%2Fspecialize",
		"/%76%32/speciali%7Ae", "/v2/speciali%257Ae", "/%2Fv2/specialize", "/x%2F..%2Fv2%2Fspecialize", `/v2\specialize`,
		"/v2;a=b/specialize;c", "/x/..;/specialize", "/specialize%0A", "/specialize%20", "/specialize%3Fx", "/specialize#x", "/%C5%BFpecialize",
	} {
		w.expect(map[string]string{"/api" + sub: "ReservedPath"})
		if _, p := w.Resolve("a", "fn", pathOf(t, sub)); reasonOf(p) != "ReservedPath" {
			t.Errorf("%s by name gives %v", sub, p)
		}
	}
	w.expect(map[string]string{
		"/v2/specialize": "ReservedPath", "/v2/pizza": "a/keep",
		"/api/specialized": "a/t", "/api/x/specialize": "a/t", "/api/v2/v2/specialize": "a/t",
	})

	container := function("a", "fn")
	container.Spec.InvokeStrategy.ExecutionStrategy.ExecutorType = fissionv1.ExecutorContainer
	w.SetFunction(container)
	w.expect(map[string]string{"/api/specialize": "a/t"})
}
