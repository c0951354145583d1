package router

import (
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

func TestHeaders(t *testing.T) {
	const request = "GET /k/a%2Fb?q=1 HTTP/1.1\r\nHost: shop.test\r\nAuthorization: mine\r\nX-Request-Id: mine\r\nX_Request_Id: forged\r\nX-Lodge-Path: /forged\r\nConnection: X-Fission-Function-Name\r\n" +
		"X-Fission-Params-User: root\r\nx_fission_params_key: forged\r\nX-Fission-Timer-Name: t\r\nX-Lodge-Pass: {}\r\nX-Kubernetes-Event-Type: ADDED\r\n" +
		"X-Forwarded-For: 192.0.2.1\r\nX_Forwarded_For: 192.0.2.2\r\nX-Real-IP: 192.0.2.1\r\nX-Forwarded-Proto: https\r\nX-Forwarded-Host: outer.test\r\n\r\n"
	always := http.Header{
		"Authorization":                      {"mine"},
		"X-Fission-Function-Name":            {"fn"},
		"X-Fission-Function-Namespace":       {"acme"},
		"X-Fission-Function-Uid":             {"acme-fn"},
		"X-Fission-Function-Resourceversion": {"7"},
		"X-Fission-Full-Url":                 {"/k/a%2Fb?q=1"},
		"X-Lodge-Path":                       {"/k/a%2Fb"},
		"X-Request-Id":                       {"mine"},
		"X-Fission-Request-Id":               {"mine"},
		"X-Fission-Params-Key":               {"a/b"},
	}
	untrusted := http.Header{
		"X-Forwarded-For": {"127.0.0.1"}, "X-Forwarded-Proto": {"http"}, "X-Forwarded-Host": {"shop.test"}, "Forwarded": {"host=shop.test;"},
	}
	tests := map[string]struct {
		proxies string
		passed  bool
		want    http.Header
	}{
		"from a stranger": {proxies: "192.0.2.0/24", want: untrusted},
		"through a peer":  {proxies: "192.0.2.0/24", passed: true, want: untrusted},
		"from a trusted proxy": {proxies: "127.0.0.0/8", want: http.Header{
			"X-Forwarded-For": {"192.0.2.1, 127.0.0.1"}, "X-Real-Ip": {"192.0.2.1"}, "X-Forwarded-Proto": {"https"}, "X-Forwarded-Host": {"outer.test"},
		}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, Config{TrustedProxies: []netip.Prefix{netip.MustParsePrefix(tt.proxies)}})
			if tt.passed {
				peer := newRig(t, Config{})
				peer.serve(echo)
				r.passTo(peer)
			} else {
				r.serve(echo)
			}
			want := seen{URI: "/?q=1", Host: "shop.test", Header: always.Clone()}
			for name, values := range tt.want {
				want.Header[name] = values
			}
			if diff := cmp.Diff(want, decode[seen](t, r.receive(r.send(request)))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestHostCannotExtendForwarded(t *testing.T) {
	r := newRig(t, Config{})
	r.serve(echo)
	got := decode[seen](t, r.receive(r.send("GET /fn HTTP/1.1\r\nHost: a;for=192.0.2.1\r\n\r\n")))
	if forwarded := got.Header.Get("Forwarded"); forwarded != `host="a;for=192.0.2.1";` {
		t.Errorf("Forwarded: %s", forwarded)
	}
}

func TestEventsKeepTheirHeadersAndTheirFunction(t *testing.T) {
	r := newRig(t, Config{})
	r.serve(echo)
	got := decode[seen](t, do(t, r.mesh, "POST /fission-function/acme/fn/../../other/fn?a=b", "body", "X-Fission-Timer-Name", "tick", "X-Kubernetes-Event-Type", "ADDED"))
	if got.URI != "/other/fn?a=b" || got.Body != "body" || got.Header.Get("X-Fission-Timer-Name") != "tick" || got.Header.Get("X-Kubernetes-Event-Type") != "ADDED" {
		t.Errorf("the function got %+v", got)
	}
}

func TestOwnHost(t *testing.T) {
	bothWays(t, func(t *testing.T, entry, holder *rig) {
		holder.serve(echo)
		check := func(name string, a answer, want string) {
			t.Helper()
			got := decode[seen](t, a)
			if url := got.Header.Get("X-Forwarded-Proto") + "://" + got.Host + got.Header.Get("X-Lodge-Path"); url != want || got.Header.Get("X-Forwarded-Host") != got.Host {
				t.Errorf("%s: the function got %+v, want %s", name, got, want)
			}
		}
		check("route", do(t, entry.public, "GET /fn/caf%C3%A9/a%2Fb?q", "", "Host", "acme.fn.test:8888"), "http://acme.fn.test:8888/fn/caf%C3%A9/a%2Fb")
		check("by name", do(t, entry.internal, "GET /fission-function/acme/fn/a/", "", "Host", "inner"), "http://inner/a/")
		check("by name alone", do(t, entry.internal, "GET /fission-function/acme/fn", "", "Host", "localhost"), "http://localhost/")
		entry.trustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}
		check("ingress", do(t, entry.public, "GET /fn", "", "Host", "shop.test", "X-Forwarded-Proto", "https"), "https://shop.test/fn")
		check("RFC 7239", do(t, entry.public, "GET /fn", "", "Host", "shop.test", "Forwarded", "for=192.0.2.1; proto=https, proto=http"), "https://shop.test/fn")
	})
}

func TestParameters(t *testing.T) {
	bothWays(t, func(t *testing.T, entry, holder *rig) {
		holder.serve(echo)
		entry.table.SetTrigger(trigger("user", fissionv1.HTTPTriggerSpec{RelativeURL: "/p/{user_id}"}))
		if got := decode[seen](t, do(t, entry.public, "GET /p/caf%C3%A9", "")); got.Header.Get("X-Fission-Params-User_id") != "café" {
			t.Errorf("the function got %v", got.Header)
		}
	})
}

func TestRequestID(t *testing.T) {
	bothWays(t, func(t *testing.T, entry, holder *rig) {
		holder.serve(echo)
		idOf := func(header ...string) string {
			a := do(t, entry.public, "GET /fn", "", header...)
			id := a.header.Get("X-Request-Id")
			for _, h := range []http.Header{a.header, decode[seen](t, a).Header} {
				if id == "" || !cmp.Equal(h["X-Request-Id"], []string{id}) || !cmp.Equal(h["X-Fission-Request-Id"], []string{id}) {
					t.Errorf("id %q, but a header is %v", id, h)
				}
			}
			return id
		}
		made := map[string]bool{}
		for range idsAtATime + 1 {
			made[idOf()] = true
		}
		if len(made) != idsAtATime+1 {
			t.Errorf("ids repeat: %v", made)
		}
		for _, name := range []string{"X-Request-Id", "X-Fission-Request-ID"} {
			if id := idOf(name, "mine"); id != "mine" {
				t.Errorf("%s: mine became %q", name, id)
			}
			for _, unfit := range []string{"two words", "café", strings.Repeat("x", 129)} {
				if idOf(name, unfit) == unfit {
					t.Errorf("%s: %q was taken", name, unfit)
				}
			}
			if got := do(t, entry.public, "GET /nowhere", "", name, "mine").header; got.Get("X-Request-Id") != "mine" || got.Get("X-Fission-Request-ID") != "mine" {
				t.Errorf("an error has %v", got)
			}
		}
	})
}
