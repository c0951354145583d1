package router

import (
	"net/http"
	"net/netip"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestHeaders(t *testing.T) {
	const request = "GET /k/a%2Fb?q=1 HTTP/1.1\r\nHost: shop.test\r\nAuthorization: mine\r\nConnection: X-Fission-Function-Name\r\n" +
		"X-Fission-Params-User: root\r\nx_fission_params_key: forged\r\nX-Fission-Timer-Name: t\r\nX-Lodge-Pass: {}\r\nX-Kubernetes-Event-Type: ADDED\r\n" +
		"X-Forwarded-For: 192.0.2.1\r\nX_Forwarded_For: 192.0.2.2\r\nX-Real-IP: 192.0.2.1\r\nX-Forwarded-Proto: https\r\nX-Forwarded-Host: outer.test\r\n\r\n"
	always := http.Header{
		"Authorization":                      {"mine"},
		"X-Fission-Function-Name":            {"fn"},
		"X-Fission-Function-Namespace":       {"acme"},
		"X-Fission-Function-Uid":             {"acme-fn"},
		"X-Fission-Function-Resourceversion": {"7"},
		"X-Fission-Full-Url":                 {"/k/a%2Fb?q=1"},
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
			want := seen{URI: "/?q=1", Header: always.Clone()}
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
