package connector

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/broker"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/inpod"
)

const (
	password      = "right-Passw0rd"
	wrongPassword = "wrong-Passw0rd"
	deadline      = 3 * time.Minute
)

// TestMain lets the test binary be a connector, for the tests that signal one.
func TestMain(m *testing.M) {
	if os.Getenv(broker.EnvToken) != "" {
		os.Exit(Main(nil))
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	sure(err)
	return value
}

func sure(err error) {
	if err != nil {
		panic(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(deadline); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// sideBySide runs several subtests at once however few the cores are, since they mostly wait.
// All at once, they would starve each other into the connector's timeouts.
func sideBySide[T any](t *testing.T, tests map[string]T, run func(*testing.T, T)) {
	var running sync.WaitGroup
	turns := make(chan struct{}, 5)
	for name, test := range tests {
		turns <- struct{}{}
		running.Go(func() {
			defer func() { <-turns }()
			t.Run(name, func(t *testing.T) { run(t, test) })
		})
	}
	running.Wait()
}

func freePort() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

// call is one that reached the function.
type call struct {
	header http.Header
	body   string
}

// world is what surrounds a connector: a router with one function, an API server with one Secret, and a broker.
type world struct {
	*rig
	t           *testing.T
	trigger     broker.Trigger
	outlets     []broker.Outlet
	others      []broker.Trigger
	config      config
	address     string
	secretReads atomic.Int64

	mu       sync.Mutex
	function func(w http.ResponseWriter, r *http.Request, body string, nth int)
	calls    []call
	secret   inpod.Secret
	outbox   []delivery.Outgoing
	settled  map[string]string
	said     bytes.Buffer
}

func newWorld(t *testing.T, r *rig) *world {
	w := &world{rig: r, t: t, settled: map[string]string{}}
	w.trigger = broker.Trigger{
		Name: "orders", UID: "uid-1", Generation: 1, Function: "work:live", Topic: r.in, ContentType: "text/plain",
		Connection: broker.Connection{Type: r.kind, Settings: r.settings, Secret: "broker"},
	}
	w.setPassword(password)
	w.answer(func(rw http.ResponseWriter, _ *http.Request, body string, _ int) { fmt.Fprint(rw, "re: "+body) })

	router := httptest.NewServer(w.router())
	t.Cleanup(router.Close)
	api := httptest.NewUnstartedServer(http.HandlerFunc(w.serveSecret))
	api.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	api.StartTLS()
	t.Cleanup(api.Close)
	root := t.TempDir()
	account := filepath.Join(root, fetcherapi.DirAccount)
	sure(os.MkdirAll(account, 0o700))
	sure(os.WriteFile(filepath.Join(account, "token"), []byte("pod-token\n"), 0o600))
	sure(os.WriteFile(filepath.Join(account, "ca.crt"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: api.Certificate().Raw}), 0o600))
	w.config = config{
		namespace: "acme", token: "executor", router: router.URL, apiServer: api.URL, root: root, log: slog.New(slog.NewTextHandler(w, nil)),
		pace: pace{firstPause: 20 * time.Millisecond, longestPause: 500 * time.Millisecond, ping: 300 * time.Millisecond, reread: time.Hour, patience: time.Hour, grace: deadline},
	}
	t.Cleanup(func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if said := w.said.String(); strings.Contains(said, password) || strings.Contains(said, wrongPassword) {
			t.Error("the connector has told a password")
		}
		if t.Failed() {
			t.Logf("after %d calls, the connector had said:\n%s", len(w.calls), &w.said)
		}
	})
	return w
}

func (w *world) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.said.Write(p)
}

func (w *world) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

func (w *world) setPassword(value string) {
	w.locked(func() { w.secret = inpod.Secret{Data: map[string][]byte{w.passwordKey: []byte(value + "\n")}} })
}

func (w *world) answer(function func(http.ResponseWriter, *http.Request, string, int)) {
	w.locked(func() { w.function = function })
}

func (w *world) serveSecret(rw http.ResponseWriter, r *http.Request) {
	switch {
	case r.Header.Get("Authorization") != "Bearer pod-token":
		rw.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path != "/api/v1/namespaces/acme/secrets/broker":
		rw.WriteHeader(http.StatusNotFound)
	default:
		w.secretReads.Add(1)
		w.locked(func() { _ = json.NewEncoder(rw).Encode(w.secret) })
	}
}

func (w *world) router() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /fission-function/acme/work:live", func(rw http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.mu.Lock()
		w.calls = append(w.calls, call{r.Header, string(body)})
		function, nth := w.function, len(w.calls)
		w.mu.Unlock()
		function(rw, r, string(body), nth)
	})
	outbox := path.Join(delivery.TenantPath("acme"), delivery.OutboxPath)
	mux.HandleFunc("POST "+outbox, func(rw http.ResponseWriter, _ *http.Request) {
		w.locked(func() {
			_ = json.NewEncoder(rw).Encode(w.outbox)
			w.outbox = nil
		})
	})
	mux.HandleFunc("POST "+outbox+"/settle", func(_ http.ResponseWriter, r *http.Request) {
		var settlements []delivery.Settlement
		_ = json.NewDecoder(r.Body).Decode(&settlements)
		w.locked(func() {
			for _, s := range settlements {
				w.settled[s.ID] = s.Error
			}
		})
	})
	return mux
}

// start runs a connector in this process.
func (w *world) start() (stop func()) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	w.address = listener.Addr().String()
	ctx, cancel := context.WithCancel(w.t.Context())
	done, config := make(chan error), w.config
	go func() { done <- serve(ctx, listener, config) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			w.t.Error(err)
		}
	})
	w.t.Cleanup(stop)
	return stop
}

// spawn runs a connector as lodge-dev's node does. It tries again if another has taken its port.
func (w *world) spawn() (process *os.Process, wait func() error) {
	host, apiPort, _ := net.SplitHostPort(strings.TrimPrefix(w.config.apiServer, "https://"))
	for range 5 {
		port := freePort()
		cmd := exec.Command(must(os.Executable()))
		cmd.Env = []string{
			broker.EnvNamespace + "=acme", broker.EnvToken + "=executor", broker.EnvRouterURL + "=" + w.config.router,
			inpod.EnvRoot + "=" + w.config.root, fmt.Sprintf("%s=%d=%s", inpod.EnvPorts, broker.Port, port),
			"KUBERNETES_SERVICE_HOST=" + host, "KUBERNETES_SERVICE_PORT=" + apiPort,
		}
		cmd.Stderr = w
		sure(cmd.Start())
		exited, wait := make(chan struct{}), sync.OnceValue(cmd.Wait)
		go func() { _ = wait(); close(exited) }()
		w.t.Cleanup(func() { _ = cmd.Process.Kill(); <-exited })
		w.address = "127.0.0.1:" + port
		listens := false
		eventually(w.t, "the connector to listen", func() bool {
			listens = strings.Contains(w.log(), "address="+w.address+"\n")
			return listens || isClosed(exited)
		})
		if listens {
			return cmd.Process, wait
		}
	}
	w.t.Fatal("the connector does not start")
	return nil, nil
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (w *world) log() (text string) {
	w.locked(func() { text = w.said.String() })
	return text
}

func (w *world) put(token, query string, body []byte) (int, broker.Report) {
	req := must(http.NewRequest(http.MethodPut, "http://"+w.address+broker.AssignmentPath+query, bytes.NewReader(body)))
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		w.t.Fatal(err)
	}
	defer resp.Body.Close()
	var report broker.Report
	sure(json.NewDecoder(resp.Body).Decode(&report))
	return resp.StatusCode, report
}

func (w *world) assignment() []byte {
	return must(json.Marshal(broker.Assignment{Triggers: append([]broker.Trigger{w.trigger}, w.others...), Outlets: w.outlets}))
}

func (w *world) report() broker.Report {
	_, report := w.put("executor", "", w.assignment())
	return report
}

func (w *world) await(reason string) (state broker.State) {
	w.t.Helper()
	eventually(w.t, reason, func() bool {
		state = w.report().Triggers[w.trigger.UID]
		return state.Reason == reason
	})
	return state
}

// consume starts a connector, and waits until it would miss no message.
func (w *world) consume() (stop func()) {
	w.t.Helper()
	stop = w.start()
	w.await(lodgev1.ReasonConsuming)
	return stop
}

func (w *world) seen() (calls []call) {
	w.locked(func() { calls = slices.Clone(w.calls) })
	return calls
}

func (w *world) awaitCalls(n int) []call {
	w.t.Helper()
	eventually(w.t, fmt.Sprint(n, " calls"), func() bool { return len(w.seen()) >= n })
	return w.seen()
}

func (w *world) awaitSettled() {
	w.t.Helper()
	eventually(w.t, "the broker to have no message left", func() bool { return w.left() == 0 })
}

func (w *world) wantCalls(n int) {
	w.t.Helper()
	if got := len(w.seen()); got != n {
		w.t.Errorf("the function was called %d times, want %d", got, n)
	}
}

func (w *world) awaitMessage(topic string) (body string) {
	w.t.Helper()
	eventually(w.t, "a message in "+topic, func() bool {
		body = w.first(topic)
		return body != ""
	})
	return body
}

// wire stands between a connector and its broker, so that the broker can go away and keep its address.
type wire struct {
	net.Listener
	mu              sync.Mutex
	network, target string
	conns           []net.Conn
}

func newWire(t *testing.T) *wire {
	w := &wire{Listener: must(net.Listen("tcp", "127.0.0.1:0"))}
	t.Cleanup(func() { w.Close(); w.lead("", "") })
	go func() {
		for {
			near, err := w.Accept()
			if err != nil {
				return
			}
			w.join(near)
		}
	}()
	return w
}

func (w *wire) join(near net.Conn) {
	w.mu.Lock()
	defer w.mu.Unlock()
	far, err := net.Dial(w.network, w.target)
	if err != nil {
		near.Close()
		return
	}
	w.conns = append(w.conns, near, far)
	go func() { _, _ = io.Copy(near, far); near.Close() }()
	go func() { _, _ = io.Copy(far, near); far.Close() }()
}

// lead cuts all connections, and leads new ones to target, or nowhere if it is empty.
func (w *wire) lead(network, target string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, conn := range w.conns {
		conn.Close()
	}
	w.network, w.target, w.conns = network, target, nil
}
