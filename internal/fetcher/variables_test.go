package fetcher_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

func native(t *testing.T, shape string) *pod {
	p := newPod(t, fetcherapi.KindPool)
	p.startFetcher()
	p.startRuntime(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set(fetcherapi.HeaderShape, shape) })
	return p
}

func TestVariablesReachTheRuntimeAndNotTheWire(t *testing.T) {
	p := native(t, "handler")
	wire := make(chan []byte, 2)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: p.Fetcher})
	p.Fetcher = strings.TrimPrefix(serve(t, func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		wire <- body
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}), "http://")

	o := order("code")
	o.Variables, o.Facts, o.Command = fetcherapi.Variables{"PASSWORD": "hunter2"}, map[string]string{"LODGE_TENANT": "acme"}, "npm start"
	p.mustLoad(o)
	got := <-p.loads
	for _, want := range []string{`"variables":{"LODGE_TENANT":"acme","PASSWORD":"hunter2"}`, `"command":"npm start"`} {
		if !strings.Contains(got, want) {
			t.Errorf("the runtime got %s, want %s in it", got, want)
		}
	}
	sent := string(<-wire) + string(<-wire)
	if strings.Contains(sent, "hunter2") || strings.Contains(sent, base64.StdEncoding.EncodeToString([]byte(`{"PASSWORD":`))) {
		t.Errorf("the order can be read: %s", sent)
	}
}

func TestVariablesForAnotherKeyAreRefused(t *testing.T) {
	p, o := native(t, "handler"), order("code")
	o.Variables = fetcherapi.Variables{"A": "b"}
	other := fetcherapi.Status{Key: must(fetcherapi.NewKey()).Public()}
	if _, err := p.client.Deliver(t.Context(), p.Pod, other, o, p.key); err == nil || p.state() != fetcherapi.Empty {
		t.Fatalf("got %v and state %s, want an error and a pod that is still empty", err, p.state())
	}
	p.mustLoad(o)
}

func TestAFetcherWithoutAKeyGetsOnlyPlainOrders(t *testing.T) {
	p := native(t, "handler")
	for _, edit := range []func(*fetcherapi.Order){
		func(o *fetcherapi.Order) { o.Variables = fetcherapi.Variables{"A": "b"} },
		func(o *fetcherapi.Order) { o.Command = "run" },
		func(o *fetcherapi.Order) { o.SecretFolders = []string{"db"} },
	} {
		o := order("code")
		edit(&o)
		if _, err := p.client.Deliver(t.Context(), p.Pod, fetcherapi.Status{}, o, p.key); !errors.Is(err, fetcherapi.ErrOutdated) {
			t.Errorf("%+v: got %v, want ErrOutdated", o, err)
		}
	}
	if status := must(p.client.Deliver(t.Context(), p.Pod, fetcherapi.Status{}, order("code"), p.key)); status.State != fetcherapi.Loaded {
		t.Errorf("got %+v, want a plain order loaded", status)
	}
}

func TestARuntimeThatIgnoresVariablesFailsTheLoad(t *testing.T) {
	o := order("code")
	o.Facts = map[string]string{"LODGE_TENANT": "acme"}
	running(t, fetcherapi.KindPool).mustLoad(o)

	o.Variables = fetcherapi.Variables{"A": "b"}
	status := running(t, fetcherapi.KindPool).load(o)
	if status.State != fetcherapi.Failed || !strings.Contains(status.Failure.Detail, "ignored the function's variables") {
		t.Errorf("got %+v", status)
	}
}

func TestAnAppGetsItsSlots(t *testing.T) {
	for _, tt := range []struct {
		shape         string
		offered, want int
	}{{"app", 100, 100}, {"app", 0, 1}, {"handler", 100, 1}} {
		p, o := native(t, tt.shape), order("code")
		o.Assignment.Slots, o.AppSlots = 1, tt.offered
		first := p.load(o)
		// What the next leader is told.
		later := must(p.client.Status(t.Context(), p.Pod))
		if first.Assignment.Slots != tt.want || later.Assignment.Slots != tt.want {
			t.Errorf("%+v: got %d slots, and then %d", tt, first.Assignment.Slots, later.Assignment.Slots)
		}
	}
}

func TestMountPath(t *testing.T) {
	p, o := running(t, fetcherapi.KindPool), order("code")
	p.objects["/api/v1/namespaces/acme/secrets/db"] = `{"data":{"user":"c2hvcA=="}}`
	p.objects["/api/v1/namespaces/acme/configmaps/page"] = `{"data":{"title":"Shop"}}`
	o.Secrets, o.SecretFolders = []string{"db", "db"}, []string{"db", "acme/db"}
	o.ConfigMaps, o.ConfigMapFolders = []string{"page"}, []string{"a/b/c"}
	p.mustLoad(o)
	p.wantFile("/secrets/db/user", "shop")
	p.wantFile("/secrets/acme/db/user", "shop")
	p.wantFile("/configs/a/b/c/title", "Shop")
}
