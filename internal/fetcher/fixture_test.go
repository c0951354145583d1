package fetcher_test

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"encoding/pem"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"lodge.dev/lodge/internal/fetcher"
	"lodge.dev/lodge/internal/fetcher/archive"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

const patience = time.Minute

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

func zipOf(namesAndBodies ...string) []byte {
	var buffer bytes.Buffer
	w := zip.NewWriter(&buffer)
	for i := 0; i < len(namesAndBodies); i += 2 {
		must(io.WriteString(must(w.Create(namesAndBodies[i])), namesAndBodies[i+1]))
	}
	check(w.Close())
	return buffer.Bytes()
}

func sum(data []byte) string {
	digest := sha256.Sum256(data)
	return hex.EncodeToString(digest[:])
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// pod is a fetcher with its volumes, an API server, and a runtime that the test starts and stops.
type pod struct {
	fetcherapi.Pod

	t      *testing.T
	config fetcher.Config
	key    ed25519.PrivateKey
	client *fetcherapi.Client
	// objects are the API server's, by path.
	objects map[string]string
	// loads gets the path and body of each request to the runtime.
	loads chan string
	// reserved keeps the runtime's port from other tests until the runtime starts.
	reserved net.Listener
}

func newPod(t *testing.T, kind fetcherapi.Kind) *pod {
	public, private, err := ed25519.GenerateKey(nil)
	check(err)
	p := &pod{t: t, key: private, client: fetcherapi.NewClient(), objects: map[string]string{}, loads: make(chan string, 16)}
	p.reserved = must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { p.reserved.Close() })
	t.Cleanup(p.client.Close)
	api := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch object, ok := p.objects[r.URL.Path]; {
		case r.Header.Get("Authorization") != "Bearer api-token":
			http.Error(w, `{"message":"Unauthorized"}`, http.StatusUnauthorized)
		case !ok:
			http.NotFound(w, r)
		default:
			must(io.WriteString(w, object))
		}
	}))
	t.Cleanup(api.Close)
	p.Pod = fetcherapi.Pod{UID: "pod-uid", Token: "pod-token", Runtime: p.reserved.Addr().String()}
	p.config = fetcher.Config{
		Namespace: "acme", Name: "pod", UID: p.UID, Token: p.Token, Kind: kind, PublicKey: public,
		Root: t.TempDir(), API: api.URL, RuntimePort: p.reserved.Addr().(*net.TCPAddr).Port,
		Limits: archive.Limits{Bytes: 1 << 20, Files: 100}, Log: slog.New(slog.DiscardHandler),
	}
	for _, mount := range []string{fetcherapi.DirCode, fetcherapi.DirSecrets, fetcherapi.DirConfigs, fetcherapi.DirBuild} {
		check(os.MkdirAll(p.path(mount), 0o755))
	}
	p.write(fetcherapi.DirAccount+"/token", "api-token\n")
	p.write(fetcherapi.DirAccount+"/ca.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: api.Certificate().Raw})))
	return p
}

// running returns a pod whose fetcher and runtime have both started.
func running(t *testing.T, kind fetcherapi.Kind) *pod {
	p := newPod(t, kind)
	p.startFetcher()
	p.startRuntime(nil)
	return p
}

func (p *pod) path(name string) string { return filepath.Join(p.config.Root, name) }

func (p *pod) write(name, text string) {
	check(os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	check(os.WriteFile(p.path(name), []byte(text), 0o644))
}

// wantFile also checks that a runtime of another user could read the file.
func (p *pod) wantFile(name, want string) {
	p.t.Helper()
	if got, err := os.ReadFile(p.path(name)); err != nil || string(got) != want {
		p.t.Fatalf("%s holds %q, %v; want %q", name, got, err, want)
	}
	if mode := must(os.Stat(p.path(name))).Mode(); mode&0o004 == 0 {
		p.t.Errorf("%s has mode %s", name, mode)
	}
}

func (p *pod) startFetcher() (stop func()) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	p.Fetcher = listener.Addr().String()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- fetcher.Serve(ctx, p.config, listener) }()
	stop = sync.OnceFunc(func() {
		cancel()
		check(<-done)
	})
	p.t.Cleanup(stop)
	return stop
}

// startRuntime answers with handler, or with 202 if that is nil.
func (p *pod) startRuntime(handler http.HandlerFunc) (stop func()) {
	listener := p.reserved
	if fresh, err := net.Listen("tcp", p.Runtime); err == nil {
		listener = fresh
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.loads <- r.URL.Path + " " + string(must(io.ReadAll(r.Body)))
		if handler == nil {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		handler(w, r)
	})}}
	server.Start()
	p.t.Cleanup(server.Close)
	return server.Close
}

func order(code string) fetcherapi.Order {
	return fetcherapi.Order{
		Assignment: fetcherapi.Assignment{Function: "hello", FunctionUID: "fn-uid", Revision: sum([]byte(code))},
		EnvVersion: 3, Code: fetcherapi.Code{Literal: []byte(code)}, Timeout: patience,
	}
}

func (p *pod) load(order fetcherapi.Order) fetcherapi.Status {
	return must(p.client.Load(p.t.Context(), p.Pod, order, p.key))
}

func (p *pod) mustLoad(order fetcherapi.Order) {
	p.t.Helper()
	if status := p.load(order); status.State != fetcherapi.Loaded || status.Assignment != order.Assignment {
		p.t.Fatalf("got %+v, want the order loaded", status)
	}
}

func (p *pod) state() fetcherapi.State { return must(p.client.Status(p.t.Context(), p.Pod)).State }

func (p *pod) await(state fetcherapi.State) {
	p.t.Helper()
	eventually(p.t, "the pod is "+string(state), func() bool { return p.state() == state })
}

// get calls the fetcher as the kubelet does, and returns the status code.
func (p *pod) get(path, token string) int {
	req := must(http.NewRequestWithContext(p.t.Context(), http.MethodGet, "http://"+p.Fetcher+path, nil))
	req.Header.Set(fetcherapi.HeaderToken, token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	return resp.StatusCode
}
