package ops

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"
)

func get(handler http.Handler, path string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
	return w
}

func TestReadinessShowsInProbeAndMetric(t *testing.T) {
	var ready Readiness
	registry := NewRegistry()
	registry.MustRegister(Identity("router", ready.Check))
	handler := Handler(registry, ready.Check)
	for _, tt := range []struct {
		cause  error
		status int
		value  string
	}{{errors.New("missing right"), http.StatusServiceUnavailable, "0"}, {nil, http.StatusOK, "1"}} {
		ready.Set(tt.cause)
		if got := get(handler, "/readyz").Code; got != tt.status {
			t.Errorf("with cause %v, /readyz answers %d", tt.cause, got)
		}
		want := regexp.MustCompile(`lodge_server_ready\{server="router",version=".+"\} ` + tt.value)
		if !want.MatchString(get(handler, "/metrics").Body.String()) {
			t.Errorf("with cause %v, no metric matches %s", tt.cause, want)
		}
	}
}

func TestProfilesAreNotOnTheMetricsPort(t *testing.T) {
	const heap = "/debug/pprof/heap"
	if w := get(Profiler(), heap); w.Code != http.StatusOK || w.Body.Len() == 0 {
		t.Errorf("the profiler answers %d with %d bytes", w.Code, w.Body.Len())
	}
	if w := get(Handler(NewRegistry(), func() error { return nil }), heap); w.Code != http.StatusNotFound {
		t.Errorf("the metrics port answers %d", w.Code)
	}
}
