package router

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/mesh"
	"lodge.dev/lodge/internal/router/caller"
)

// newStorageRig is a rig whose storage runs serve.
func newStorageRig(t *testing.T, config Config, serve http.HandlerFunc) (*rig, *httptest.Server) {
	meshTLS, err := mesh.Key{}.TLS()
	if err != nil {
		t.Fatal(err)
	}
	storage := httptest.NewUnstartedServer(serve)
	storage.TLS = meshTLS
	storage.StartTLS()
	t.Cleanup(storage.Close)
	config.StorageMesh = storage.Listener.Addr().String()
	return newRig(t, config), storage
}

// fromPodOf serves the internal port as it is to a pod of namespace.
func (r *rig) fromPodOf(namespace string) *port {
	return newPort(r.t, &Config{}, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		req.RemoteAddr = "10.0.0.7:1234"
		r.serveInternal(w, req.WithContext(context.WithValue(req.Context(), connectionKey{}, &connection{home: caller.Home{Namespace: namespace}})))
	}), nil)
}

func TestStorageIsToldWhoCalls(t *testing.T) {
	r, _ := newStorageRig(t, Config{}, echo)
	pod := r.fromPodOf("acme")
	for _, test := range []struct {
		from             *port
		path, uid, scope string
	}{
		{pod, "/v1/namespaces/acme/calls?state=dead", "acme", ""},
		{pod, "/v1/namespaces/acme/topics/a%2Fb", "acme", ""},
		{pod, "/v1/async/dlq/list?namespace=other", "acme", "acme"},
		{r.internal, "/v1/namespaces/acme/outbox/settle", "acme", ""},
		{r.internal, "/v1/eventing/topic/publish?namespace=acme", "", delivery.ScopeAll},
	} {
		got := decode[seen](t, do(t, test.from, "POST "+test.path, "body", delivery.HeaderScope, "other", delivery.HeaderTenantUID, "other"))
		uid, scope := strings.Join(got.Header[delivery.HeaderTenantUID], ","), strings.Join(got.Header[delivery.HeaderScope], ",")
		if got.URI != test.path || got.Body != "body" || uid != test.uid || scope != test.scope {
			t.Errorf("%s: storage got %+v", test.path, got)
		}
	}
}

func TestStorageIsKeptFromOthers(t *testing.T) {
	r, _ := newStorageRig(t, Config{}, func(_ http.ResponseWriter, req *http.Request) { t.Errorf("storage got %s", req.URL) })
	other := r.fromPodOf("other")
	for _, test := range []struct {
		from               *port
		path, body, reason string
	}{
		{other, "/v1/namespaces/acme/calls", "", lodgev1.ReasonForeignCaller},
		{other, "/v1/async/dlq/list?namespace=acme", "", lodgev1.ReasonNotATenant},
		{r.fromPodOf("acme"), "/v1/namespaces/acme/archives/id", "", lodgev1.ReasonRouteNotFound},
		{r.public, "/v1/namespaces/acme/calls", "", lodgev1.ReasonRouteNotFound},
		{r.public, "/v1/async/dlq/list", "", lodgev1.ReasonRouteNotFound},
		{r.internal, "/v1/namespaces/acme" + delivery.SubmitPath, "", lodgev1.ReasonRouteNotFound},
		{r.internal, "/v1/namespaces/acme" + delivery.SubscriptionsPath, "", lodgev1.ReasonRouteNotFound},
		{r.internal, "/v1/namespaces/acme/topics/t", strings.Repeat("x", maxStorageBody+1), lodgev1.ReasonInvalidRequest},
	} {
		if got := do(t, test.from, "POST "+test.path, test.body); got.reason() != test.reason {
			t.Errorf("%s: got %+v, want %s", test.path, got, test.reason)
		}
	}
}

func TestRoutesBesideStoragesPathsStay(t *testing.T) {
	r, _ := newStorageRig(t, Config{}, http.NotFound)
	r.table.SetTrigger(trigger("api", fissionv1.HTTPTriggerSpec{Prefix: "/v1"}))
	r.serve(echo)
	for _, path := range []string{"/v1/namespaces/acme", "/v1/namespaces/acme/callsign", "/v1/async/dlq", "/v1/async/dlqs/list", "/v1/eventing/topics/x"} {
		if got := do(t, r.internal, "GET "+path, ""); got.status != http.StatusOK {
			t.Errorf("%s: got %+v", path, got)
		}
	}
}

func TestStreamsFromStorageFlowAreBoundedAndEndWithTheRouter(t *testing.T) {
	r, _ := newStorageRig(t, Config{}, func(w http.ResponseWriter, req *http.Request) {
		if strings.HasSuffix(req.URL.Path, "/logs") {
			_, _ = io.WriteString(w, "line\n")
			_ = http.NewResponseController(w).Flush()
			<-req.Context().Done()
		}
	})
	var streams []*bufio.Reader
	for range maxStorageRequests {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, r.internal.URL+"/v1/namespaces/acme/logs", nil)
		resp, err := r.internal.Client().Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		stream := bufio.NewReader(resp.Body)
		if line, err := stream.ReadString('\n'); line != "line\n" {
			t.Fatalf("got %q, %v", line, err)
		}
		streams = append(streams, stream)
	}
	if got := do(t, r.internal, "GET /v1/namespaces/acme/logs", ""); got.status != http.StatusTooManyRequests {
		t.Errorf("one stream more got %+v", got)
	}
	if got := do(t, r.internal, "GET /v1/namespaces/acme/calls", ""); got.status != http.StatusOK {
		t.Errorf("beside the streams, a list of calls got %+v", got)
	}
	r.leave()
	for _, stream := range streams {
		if _, err := io.ReadAll(stream); err == nil {
			t.Fatal("a stream that was cut off looks complete")
		}
	}
}
