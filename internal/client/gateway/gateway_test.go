package gateway

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/protocol/headers"
)

func TestThroughTheAPIServer(t *testing.T) {
	api := http.NewServeMux()
	api.HandleFunc("POST /api/v1/namespaces/acme/serviceaccounts/fission-fetcher/token", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"kind":"TokenRequest","apiVersion":"authentication.k8s.io/v1","status":{"token":"minted"}}`)
	})
	api.HandleFunc("/api/v1/namespaces/fission/services/router-gateway:http/proxy/v1/namespaces/acme/functions/{name}/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.PathValue("name") {
		case "echo":
			fmt.Fprint(w, r.Header.Get(headers.Token), " ", r.URL.RawQuery)
		case "moved":
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(http.StatusFound)
		case "picky":
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, `{"message":"no tea"} and more`)
		case "broken":
			problem.New(http.StatusInternalServerError, lodgev1.ReasonLoadFailed, "line 1").Write(w)
		default:
			w.WriteHeader(http.StatusServiceUnavailable)
			fmt.Fprint(w, `{"kind":"Status","apiVersion":"v1","message":"no endpoints"}`)
		}
	})
	server := httptest.NewServer(api)
	defer server.Close()
	c, err := cluster.New(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	g, err := New(c, &lodgev1.Tenant{ObjectMeta: metav1.ObjectMeta{Namespace: "acme"}}, Location{})
	if err != nil {
		t.Fatal(err)
	}
	invoke := func(function string, header http.Header) string {
		resp, err := g.Invoke(t.Context(), Call{Function: function, Method: http.MethodGet, Path: "/?q=a b", Header: header})
		if err != nil {
			return display.Explain(err)
		}
		defer resp.Body.Close()
		body, _ := io.ReadAll(resp.Body)
		return fmt.Sprintf("%d %s", resp.StatusCode, body)
	}

	for function, want := range map[string]string{
		"echo":   "200 minted q=a%20b",
		"moved":  "302 ",
		"picky":  `400 {"message":"no tea"} and more`,
		"broken": "LoadFailed: line 1",
		"away":   "reach the gateway through the API server: no endpoints; give the gateway's URL with --gateway",
	} {
		if got := invoke(function, nil); got != want {
			t.Errorf("%s: got %q, want %q", function, got, want)
		}
	}
	if got := invoke("echo", http.Header{"Authorization": {"Bearer mine"}}); !strings.Contains(got, "does not pass an Authorization header") {
		t.Errorf("with Authorization: got %q", got)
	}
}
