package router

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/model/routing/catalog"
	"lodge.dev/lodge/internal/protocol/apikey"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/protocol/mesh"
)

// newAcceptingRig is a rig whose storage takes every call.
func newAcceptingRig(t *testing.T) (*rig, chan delivery.Submission) {
	stored := make(chan delivery.Submission, 10)
	r, _ := newStorageRig(t, Config{}, func(w http.ResponseWriter, req *http.Request) {
		var s delivery.Submission
		err := json.NewDecoder(req.Body).Decode(&s)
		if err != nil || req.URL.Path != "/v1/namespaces/acme/submissions" || req.Header.Get(delivery.HeaderTenantUID) != "acme" {
			t.Errorf("storage got %s with %v: %v", req.URL, req.Header, err)
		}
		stored <- s
		writeJSON(w, delivery.Receipt{ID: "call-1"})
	})
	return r, stored
}

func wantAccepted(t *testing.T, got answer) {
	t.Helper()
	if got.status != http.StatusAccepted || got.header.Get(headers.InvocationID) != "call-1" || got.body != `{"invocationId":"call-1"}`+"\n" {
		t.Fatalf("got %+v", got)
	}
}

func TestStoredCallArrivesAsASynchronousOneWould(t *testing.T) {
	r, stored := newAcceptingRig(t)
	peer := newRig(t, Config{})
	peer.serve(echo)
	r.passTo(peer)
	r.table.SetTrigger(trigger("keyed", fissionv1.HTTPTriggerSpec{
		RelativeURL: "/orders/{id}", APIKeys: []fissionv1.APIKey{{Name: "shop", SHA256: apikey.Hash("secret")}},
		CORS: &fissionv1.CORS{AllowOrigins: []string{"https://shop.test"}},
	}))
	meshTLS, _ := mesh.Key{}.TLS()
	sender := delivery.NewSender([]string{r.mesh.Listener.Addr().String()}, meshTLS)

	for path, key := range map[string]string{"/orders/a%20b?x=1&y=%2F": "secret", "/fn/sub/a%2Fb/?q": "the app's own"} {
		header := []string{
			"Host", "acme.fn.test", headers.APIKey, key, "X-Request-Id", "r1", "X-Mine", "1", "Content-Type", "text/csv",
			"Cookie", "c", "Authorization", "Basic a", "Origin", "https://shop.test", headers.KeyName, "forged", headers.InvocationDepth, "2",
		}
		want := decode[seen](t, do(t, r.public, "POST "+path, "\xff\x00", header...))
		got := do(t, r.public, "POST "+path, "\xff\x00", append(header, headers.InvokeMode, "Async", headers.Delay, "1.5", headers.DedupKey, "k", headers.Once, "true")...)
		wantAccepted(t, got)
		if key == "secret" && got.header.Get("Access-Control-Allow-Origin") != "https://shop.test" {
			t.Errorf("the 202 has %v", got.header)
		}
		s := <-stored
		if s.Function != "fn" || s.RequestID != "r1" || s.Delay != 1500*time.Millisecond || s.DedupKey != "k" || s.Once || s.Depth != 0 {
			t.Errorf("stored %+v", s)
		}
		result, err := sender.Send(t.Context(), delivery.Target{Namespace: "acme", TenantUID: "acme", Function: "fn"}, s.Request, 1<<20)
		if err != nil {
			t.Fatal(err)
		}
		delivered := decode[seen](t, answer{body: string(result.Body)})
		for _, dropped := range []string{"Cookie", "Authorization", "Origin", "Accept-Encoding"} {
			delete(want.Header, dropped)
		}
		delete(want.Header, "User-Agent")
		delete(delivered.Header, "User-Agent")
		if diff := cmp.Diff(want, delivered); diff != "" {
			t.Errorf("%s (-synchronous +stored):\n%s", path, diff)
		}
	}

	_, err := sender.Send(t.Context(), delivery.Target{Namespace: "acme", TenantUID: "earlier", Function: "fn"}, delivery.Request{Method: "GET", Path: "/"}, 0)
	if p := problem.As(err); p == nil || p.Reason != lodgev1.ReasonTenantNotReady || !p.Transient() {
		t.Errorf("a namesake's call ended with %v", err)
	}
}

func TestAsynchronousCallsThatAreRefused(t *testing.T) {
	r, stored := newAcceptingRig(t)
	r.table.SetTrigger(trigger("sync", fissionv1.HTTPTriggerSpec{Prefix: "/sync", InvocationMode: fissionv1.InvokeSync}))
	r.table.SetTrigger(trigger("async", fissionv1.HTTPTriggerSpec{Prefix: "/async", InvocationMode: fissionv1.InvokeAsync}))
	r.table.SetTrigger(trigger("keyed", fissionv1.HTTPTriggerSpec{
		Prefix: "/keyed", InvocationMode: fissionv1.InvokeAsync, APIKeys: []fissionv1.APIKey{{Name: "a", SHA256: apikey.Hash("a")}},
	}))
	for _, test := range []struct {
		path, body string
		header     []string
		status     int
		says       string
	}{
		{"/sync", "", []string{headers.InvokeMode, "async"}, 403, lodgev1.ReasonAsyncNotAllowed},
		{"/fn", "", []string{headers.InvokeMode, "later"}, 400, "must be async or sync"},
		{"/fn", "", []string{headers.Delay, "5"}, 400, "X-Lodge-Delay is only for"},
		{"/async", "", []string{headers.Delay, "soon"}, 400, "must be seconds or a duration"},
		{"/async", "", []string{headers.Delay, ""}, 400, "must be seconds or a duration"},
		{"/async", "", []string{headers.Delay, "-1s"}, 400, "from 0 to 168h"},
		{"/async", "", []string{headers.Delay, "169h"}, 400, "from 0 to 168h"},
		{"/async", "", []string{headers.DedupKey, strings.Repeat("k", 257)}, 400, "has 257 bytes"},
		{"/async", "", []string{"Upgrade", "websocket", "Connection", "Upgrade"}, 400, "upgrades"},
		{"/async", "", []string{"X-Name", "\xe9"}, 400, "X-Name is not UTF-8"},
		{"/async", strings.Repeat("x", delivery.MaxBodyBytes+1), nil, 413, "262144 bytes"},
		{"/async/" + strings.Repeat("p", routing.MaxPathBytes-len("/async/")), "", nil, 414, "with the names of its tenant"},
		{"/keyed", "", nil, 401, lodgev1.ReasonKeyMissing},
	} {
		if got := do(t, r.public, "POST "+test.path, test.body, test.header...); got.status != test.status || !strings.Contains(got.body, test.says) {
			t.Errorf("%.40s with %.40q: got %d %s", test.path, test.header, got.status, got.body)
		}
	}
	r.setTenant("acme", func(plan *membership.Plan) { plan.RequestBytes = 3 })
	if got := r.receive(r.send("POST /async HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nfour\r\n0\r\n\r\n")); !strings.Contains(got.body, "requestBytes") {
		t.Errorf("over the plan's size: %+v", got)
	}
	r.setTenant("acme", func(plan *membership.Plan) { plan.CallsPerSecond = 0 })
	if got := do(t, r.public, "POST /async", ""); got.status != http.StatusTooManyRequests {
		t.Errorf("over the plan's rate: %+v", got)
	}
	if len(stored) > 0 {
		t.Errorf("stored %+v", <-stored)
	}
}

func TestRouteDecidesThatACallIsStored(t *testing.T) {
	r, stored := newAcceptingRig(t)
	r.table.SetTrigger(trigger("async", fissionv1.HTTPTriggerSpec{Prefix: "/async", InvocationMode: fissionv1.InvokeAsync}))
	wantAccepted(t, do(t, r.public, "POST /async", strings.Repeat("x", delivery.MaxBodyBytes), headers.InvokeMode, "sync"))
	if s := <-stored; len(s.Request.Body) != delivery.MaxBodyBytes {
		t.Errorf("stored %d bytes", len(s.Request.Body))
	}
}

func TestLodgesOwnSubmissionHasItsVersionsPolicy(t *testing.T) {
	r, stored := newAcceptingRig(t)
	version := &fissionv1.FunctionVersion{ObjectMeta: meta("acme", "fn-v1"), Spec: fissionv1.FunctionVersionSpec{
		FunctionName: "fn", FunctionUID: "acme-fn", Snapshot: fissionv1.FunctionSpec{Invocation: &fissionv1.Invocation{MaxAge: "1h"}},
	}}
	catalog.Trim(version)
	r.table.SetVersion(version)
	wantAccepted(t, do(t, r.mesh, "POST /fission-function/acme/fn:fn-v1/tick", "", headers.InvokeMode, "async", headers.DedupKey, "slot",
		headers.Once, "true", headers.InvocationDepth, "2", headers.TimerName, "nightly", delivery.HeaderTenantUID, "acme"))
	s := <-stored
	if s.Version != "fn-v1" || s.Policy == nil || s.Policy.MaxAge != "1h" || !s.Once || s.Depth != 2 || s.Request.Path != "/tick" {
		t.Errorf("stored %+v", s)
	}
	if h := s.Request.Header; h.Get(headers.TimerName) != "nightly" || h.Get(headers.InvokeMode) != "" || h.Get(delivery.HeaderTenantUID) != "" {
		t.Errorf("stored the header %v", h)
	}
}

func TestNoAcceptanceWithoutAReceipt(t *testing.T) {
	r, storage := newStorageRig(t, Config{}, func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get(problem.HeaderRequestID) == "full" {
			problem.New(http.StatusInsufficientStorage, lodgev1.ReasonStorageFull, "full").Write(w)
		}
	})
	want := func(r *rig, id string, status int) {
		t.Helper()
		if got := do(t, r.public, "POST /fn", "", headers.InvokeMode, "async", problem.HeaderRequestID, id); got.status != status {
			t.Errorf("%s: got %+v", id, got)
		}
	}
	want(r, "full", http.StatusInsufficientStorage)
	want(r, "empty", http.StatusServiceUnavailable)
	storage.Close()
	want(r, "away", http.StatusServiceUnavailable)
	want(newRig(t, Config{}), "off", http.StatusNotImplemented)
}

func TestHangingStorageKeepsNoSynchronousCallOut(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	r, _ := newStorageRig(t, Config{}, func(http.ResponseWriter, *http.Request) { close(arrived); <-release })
	r.setTenant("acme", func(plan *membership.Plan) { plan.CallsInFlight = 1 })
	r.serve(echo)
	var waiting sync.WaitGroup
	waiting.Go(func() { do(t, r.public, "POST /fn", "", headers.InvokeMode, "async") })
	<-arrived
	if got := do(t, r.public, "GET /fn", ""); got.status != http.StatusOK {
		t.Errorf("got %+v", got)
	}
	close(release)
	waiting.Wait()
}

func TestOnlyATenantsOwnCallersNameATopic(t *testing.T) {
	r := newRig(t, Config{})
	r.serve(echo)
	const name = "X-Fission-MQTrigger-Topic"
	own := decode[seen](t, do(t, r.fromPodOf("acme"), "POST /fission-function/acme/fn", "", name, "orders"))
	stranger := decode[seen](t, do(t, r.internal, "POST /fn", "", name, "orders"))
	if got := fmt.Sprint(own.Header.Values(name), stranger.Header.Values(name)); got != "[orders] []" {
		t.Errorf("got %s", got)
	}
}
