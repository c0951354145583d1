package router

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/lease"
)

// bothWays runs a test against a router that holds fn's slot, and against one that passes calls to the holder.
func bothWays(t *testing.T, test func(t *testing.T, entry, holder *rig)) {
	var all sync.WaitGroup
	for path, config := range map[string]Config{"fast": {}, "standard": {NoFastPath: true}} {
		all.Go(func() {
			t.Run(path+", direct", func(t *testing.T) {
				r := newRig(t, config)
				test(t, r, r)
			})
			t.Run(path+", passed", func(t *testing.T) {
				holder, entry := newRig(t, config), newRig(t, config)
				entry.passTo(holder)
				test(t, entry, holder)
			})
		})
	}
	all.Wait()
}

func TestFunctionCannotForgeAnError(t *testing.T) {
	bothWays(t, func(t *testing.T, entry, holder *rig) {
		holder.serve(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set(problem.HeaderReason, "Suspended")
			w.WriteHeader(http.StatusForbidden)
		})
		if got := do(t, entry.public, "GET /fn", ""); got.status != http.StatusForbidden || got.reason() != "" {
			t.Errorf("answer = %+v", got)
		}
	})
}

func TestTimeoutIsCappedByThePlan(t *testing.T) {
	bothWays(t, func(t *testing.T, entry, holder *rig) {
		entry.setTenant("acme", func(plan *membership.Plan) { plan.Timeout = 50 * time.Millisecond })
		endless := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
		holder.serve(endless)

		public := decode[problem.Problem](t, do(t, entry.public, "GET /fn", "", "X-Request-Id", "mine"))
		if public.Status != http.StatusGatewayTimeout || public.Reason != "FunctionTimeout" || public.Detail != "" || public.RequestID != "mine" {
			t.Errorf("a stranger is told %+v", public)
		}
		holder.serve(endless) // the first pod is now avoided
		own := decode[problem.Problem](t, do(t, entry.internal, "GET /fission-function/acme/fn", "", "X-Request-Id", "not plain"))
		if !strings.Contains(own.Detail, "50ms") || own.RequestID == "" || own.RequestID == "not plain" {
			t.Errorf("the owner is told %+v", own)
		}
	})
}

func TestSentCallIsNotSentAgain(t *testing.T) {
	bothWays(t, func(t *testing.T, entry, holder *rig) {
		var calls atomic.Int32
		crash := func(http.ResponseWriter, *http.Request) {
			calls.Add(1)
			panic(http.ErrAbortHandler)
		}
		holder.holder.Apply(lease.Grant{Function: leaseOf("acme", "fn"), Leases: []lease.Lease{holder.pod(crash), holder.pod(crash)}})
		if got := do(t, entry.public, "GET /fn", ""); got.status != http.StatusBadGateway || got.reason() != "NoAnswer" || calls.Load() != 1 {
			t.Errorf("answer = %+v after %d calls", got, calls.Load())
		}
	})
}

func TestUnsentCallGoesElsewhere(t *testing.T) {
	for _, size := range []int{0, 10, 4 * smallBodyBytes} {
		bothWays(t, func(t *testing.T, entry, holder *rig) {
			dead := holder.pod(func(http.ResponseWriter, *http.Request) { t.Error("a call reached a pod that was not confirmed") })
			dead.Pod.Token = staleToken
			holder.holder.Apply(lease.Grant{Function: leaseOf("acme", "fn"), Leases: []lease.Lease{dead, holder.pod(echo)}})
			body := strings.Repeat("x", size)
			if got := decode[seen](t, do(t, entry.public, "POST /fn", body)); got.URI != "/" || got.Body != body {
				t.Errorf("%d of %d bytes arrived", len(got.Body), size)
			}
		})
	}
}

func TestCallPassedToAStoppedRouterComesBack(t *testing.T) {
	entry, stopped := newRig(t, Config{}), newRig(t, Config{})
	entry.passTo(stopped)
	stopped.holder.Surrender()
	conn := entry.send("POST /fn HTTP/1.1\r\nHost: x\r\nContent-Length: 3\r\n\r\nabc")
	entry.awaitSeries("lodge_router_waiting_calls 1")
	entry.serve(echo)
	if got := decode[seen](t, entry.receive(conn)); got.Body != "abc" {
		t.Errorf("the function got %+v", got)
	}
	if series := stopped.scrape(); strings.Contains(series, `lodge_usage_calls_total{function="fn",tenant="acme"} 1`) {
		t.Errorf("the stopped router charged for the call:\n%s", series)
	}
}

func TestBodyLimit(t *testing.T) {
	bothWays(t, func(t *testing.T, entry, holder *rig) {
		entry.setTenant("acme", func(plan *membership.Plan) { plan.RequestBytes = 4 })
		holder.serve(echo)
		for name, rest := range map[string]string{
			"declared": "Content-Length: 5\r\n\r\n12345",
			"endless":  "Transfer-Encoding: chunked\r\n\r\n5\r\n12345\r\n",
		} {
			conn := entry.send("POST /fn HTTP/1.1\r\nHost: a\r\n" + rest)
			got := decode[problem.Problem](t, entry.receive(conn))
			if conn.Close(); got.Status != http.StatusRequestEntityTooLarge || got.Limit != "requestBytes" {
				t.Errorf("a %s body gives %+v", name, got)
			}
		}
		if got := decode[seen](t, do(t, entry.public, "POST /fn", "1234")); got.Body != "1234" {
			t.Errorf("a body at the limit arrives as %q", got.Body)
		}
	})
}

func TestSlowSenderHoldsNoSlot(t *testing.T) {
	r := newRig(t, Config{})
	r.serve(echo)
	slow := r.send("POST /fn HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\n1")
	r.awaitSeries(`http_requests_in_flight{method="POST",path="/fn"} 1`)
	if got := do(t, r.public, "GET /fn", ""); got.status != http.StatusOK {
		t.Errorf("answer = %+v", got)
	}
	_, _ = io.WriteString(slow, "2")
	if got := decode[seen](t, r.receive(slow)); got.Body != "12" {
		t.Errorf("the slow body arrives as %q", got.Body)
	}
}

func TestCallerWhoHangsUpLeavesTheQueue(t *testing.T) {
	bothWays(t, func(t *testing.T, entry, holder *rig) {
		conn := entry.send("POST /fn HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\n12")
		holder.awaitSeries("lodge_router_waiting_calls 1")
		_ = conn.CloseWrite()
		if got := entry.receive(conn); got.status == http.StatusOK {
			t.Error("a call that never ran was answered with 200")
		}
		holder.awaitSeries("lodge_router_waiting_calls 0")
		entry.awaitSeries(`http_requests_total{code="499",method="POST",path="/fn"} 1`)
	})
}

func TestStreamAndUpgrade(t *testing.T) {
	bothWays(t, func(t *testing.T, entry, holder *rig) {
		next := make(chan struct{})
		holder.serve(func(w http.ResponseWriter, r *http.Request) {
			control := http.NewResponseController(w)
			if r.Header.Get("Upgrade") == "" {
				_, _ = io.WriteString(w, "first\n")
				_ = control.Flush()
				<-next
				return
			}
			conn, buffered, _ := control.Hijack()
			defer conn.Close()
			_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\n")
			_, _ = io.Copy(conn, buffered)
		})
		awaitLine := func(conn net.Conn, want string) {
			for lines := bufio.NewScanner(conn); lines.Text() != want; {
				if !lines.Scan() {
					t.Fatalf("no line %q: %v", want, lines.Err())
				}
			}
		}
		awaitLine(entry.send("GET /fn HTTP/1.1\r\nHost: a\r\n\r\n"), "first")
		close(next)

		conn := entry.send("GET /fn HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\n")
		awaitLine(conn, "Upgrade: echo")
		_, _ = io.WriteString(conn, "ping\n")
		awaitLine(conn, "ping")
		conn.Close()
		entry.awaitSeries(`http_requests_total{code="101",method="GET",path="/fn"} 1`)
	})
}

func TestFailureIsLoggedWithItsRequestID(t *testing.T) {
	var log bytes.Buffer
	r := newRig(t, Config{Log: slog.New(slog.NewJSONHandler(&log, nil))})
	r.serve(func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			panic(http.ErrAbortHandler)
		}
	})
	do(t, r.public, "GET /fn", "")
	do(t, r.public, "GET /nowhere", "")
	id := do(t, r.public, "POST /fn", "").header.Get(problem.HeaderRequestID)
	r.public.Close()
	line := decode[map[string]any](t, answer{body: log.String()}) // so there is just one
	if line["requestId"] != id || line["reason"] != "NoAnswer" || line["tenant"] != "acme" || line["function"] != "fn" {
		t.Errorf("log = %s, want request id %s", &log, id)
	}
}

func TestCallsByName(t *testing.T) {
	r := newRig(t, Config{})
	r.setTenant("default", func(*membership.Plan) {})
	for _, fn := range []lease.Function{leaseOf("acme", "fn"), leaseOf("default", "acme"), leaseOf("default", "short")} {
		r.table.SetFunction(&fissionv1.Function{ObjectMeta: meta(fn.Namespace, fn.Name)})
		r.holder.Apply(lease.Grant{Function: fn, Leases: []lease.Lease{r.pod(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, fn.UID, " ", r.RequestURI)
		})}})
	}
	for path, want := range map[string]string{
		"/acme/fn": "acme-fn /", "/acme/fn/a%2Fb?c": "acme-fn /a%2Fb?c",
		"/short": "default-short /", "/short/": "default-short /", "/short/a/b": "default-short /a/b", "/default/short": "default-short /",
		"/acme/else": "default-acme /else", "/none": "FunctionNotFound", "/none/fn": "NotATenant", "": "FunctionNotFound",
		"/acme/fn/v2/specialize": "ReservedPath",
	} {
		if got := do(t, r.internal, "PATCH /fission-function"+path, ""); got.body != want && got.reason() != want {
			t.Errorf("%s gives %+v, want %s", path, got, want)
		}
	}
	if got := do(t, r.public, "GET /fission-function/acme/fn", ""); got.reason() != "RouteNotFound" {
		t.Errorf("the public port gives %+v", got)
	}
}

func TestOwnAnswers(t *testing.T) {
	r := newRig(t, Config{})
	for request, want := range map[string]int{"GET /": 200, "GET /router-healthz": 200, "POST /router-healthz": 404, "POST /auth/login": 404} {
		if got := do(t, r.public, request, ""); got.status != want {
			t.Errorf("%s gives %d, want %d", request, got.status, want)
		}
	}
	if got := do(t, r.public, "PUT /fn", ""); got.status != http.StatusMethodNotAllowed || got.header.Get("Allow") != "GET, POST" {
		t.Errorf("a wrong method gives %+v", got)
	}
	if got := do(t, r.public, "GET //a/../fn?b=c", ""); got.status != http.StatusMovedPermanently || got.header.Get("Location") != "/fn?b=c" {
		t.Errorf("an unclean path gives %+v", got)
	}
	version := decode[struct {
		Build      struct{ Version string }
		ServerTime struct{ CurrentTime time.Time }
	}](t, do(t, r.public, "GET /_version", ""))
	if version.Build.Version == "" || version.ServerTime.CurrentTime.IsZero() {
		t.Errorf("version = %+v", version)
	}
}

// BenchmarkWarmCall counts all that the router does for a call, net/http's server included.
// The caller and the pod work on raw bytes and allocate nothing.
func BenchmarkWarmCall(b *testing.B) {
	r := newRig(b, Config{})
	r.setTenant("acme", func(plan *membership.Plan) { plan.CallsPerSecond, plan.Burst = 1e9, 1e9 })
	pod, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	defer pod.Close()
	go func() {
		conn, err := pod.Accept()
		buffer, response := make([]byte, 4096), []byte("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
		for err == nil {
			if _, err = conn.Read(buffer); err == nil {
				_, err = conn.Write(response)
			}
		}
	}()
	slot := lease.Lease{Slots: 1}
	slot.Pod.UID, slot.Pod.Runtime = "pod", pod.Addr().String()
	r.holder.Apply(lease.Grant{Function: leaseOf("acme", "fn"), Leases: []lease.Lease{slot}})

	conn, request, buffer := r.send(""), []byte("GET /fn HTTP/1.1\r\nHost: router\r\n\r\n"), make([]byte, 4096)
	_ = conn.SetDeadline(time.Time{})
	b.ReportAllocs()
	for b.Loop() {
		_, sent := conn.Write(request)
		n, err := conn.Read(buffer)
		if err = errors.Join(sent, err); err != nil || !bytes.HasSuffix(buffer[:n], []byte("ok")) {
			b.Fatalf("answer %q: %v", buffer[:n], err)
		}
	}
}
