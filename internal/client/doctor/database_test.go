package doctor

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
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
