package doctor

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

func TestDatabase(t *testing.T) {
	for answer, want := range map[string]Check{
		`{"kind":"sqlite"}`:                       {Verdict: OK},
		`{"problem":{"reason":"DatabaseOff"}}`:    {Verdict: Skipped, Remedy: "storage.database.secret"},
		`{"problem":{"reason":"DatabaseAway"}}`:   {Verdict: Fault, Remedy: "kubectl logs -n lodge"},
		`{"problem":{"reason":"DatabaseTooNew"}}`: {Verdict: Fault, Remedy: "helm upgrade"},
		`{"problem":{"reason":"StorageFull"}}`:    {Verdict: Fault, Remedy: "storage.volume.size"},
		`a proxy's page`:                          {Verdict: Skipped},
	} {
		routes := http.NewServeMux()
		routes.HandleFunc("/api/v1/namespaces/lodge/services/storagesvc:http/proxy/v1/database", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, answer)
		})
		api := httptest.NewServer(routes)
		e := &exam{Options: Options{LodgeNamespace: "lodge"}, discovery: discovery.NewDiscoveryClientForConfigOrDie(&rest.Config{Host: api.URL})}
		e.database(t.Context())
		api.Close()
		if got := e.last(); got.Verdict != want.Verdict || !strings.Contains(got.Remedy, want.Remedy) {
			t.Errorf("%s: got %+v, want %+v", answer, got, want)
		}
	}
}

func TestAsynchronousTriggersNeedTheDatabase(t *testing.T) {
	c, off := newChain(), &problem.Problem{Reason: lodgev1.ReasonDatabaseOff}
	if c.lacksDatabase(off); len(c.checks) != 0 {
		t.Errorf("synchronous triggers got %+v", c.checks)
	}
	c.route.Spec.InvocationMode, c.timer.Spec.InvocationMode = fissionv1.InvokeAsync, fissionv1.InvokeAsync
	if c.lacksDatabase(off); (Report{Checks: c.checks}).Count(Fault) != 2 {
		t.Errorf("got %+v, want a fault for each", c.checks)
	}
}
