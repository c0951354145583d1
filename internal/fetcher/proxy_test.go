package fetcher

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

func TestDownloadUsesTheProxy(t *testing.T) {
	const inChild, archiveURL = "LODGE_TEST_PROXY", "http://archives.invalid/code.zip"
	// net/http reads the environment once, so the download needs a process of its own.
	if os.Getenv(inChild) == "" {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "proxied ", r.RequestURI) }))
		defer proxy.Close()
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = []string{inChild + "=1", "HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL, "NO_PROXY=.direct.invalid"}
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return
	}

	// Nothing is dialled until it is known to lead to the test's own proxy.
	for code, want := range map[*fetcherapi.Code]bool{
		{URL: archiveURL}:                       true,
		{URL: "https://archives.invalid/a"}:     true,
		{URL: "https://git.direct.invalid/a"}:   false,
		{URL: archiveURL, Ticket: "of storage"}: false,
	} {
		got := false
		if choose := transportFor(*code).Proxy; choose != nil {
			proxy, err := choose(httptest.NewRequest(http.MethodGet, code.URL, nil))
			got = err == nil && proxy != nil
		}
		if got != want {
			t.Fatalf("%+v uses the proxy: %t, want %t", *code, got, want)
		}
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "code"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := download(t.Context(), fetcherapi.Code{URL: archiveURL}, file, 1<<10); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(file.Name()); err != nil || string(got) != "proxied "+archiveURL {
		t.Errorf("downloaded %q, %v", got, err)
	}
}
