package proxy

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/mesh"
)

const testTimeout = time.Minute

type outcome struct {
	Result
	err  error
	done int
}

// rig is a server that forwards every request to one pod.
type rig struct {
	*Proxy
	t        *testing.T
	front    *httptest.Server
	pod      fetcherapi.Pod
	confirms atomic.Int32
	outcomes chan outcome
}

func newRig(t *testing.T, address string, edit func(*http.Request, *Call)) *rig {
	g := &rig{t: t, pod: fetcherapi.Pod{UID: "pod", Runtime: address}, outcomes: make(chan outcome, 100)}
	g.Proxy = New(Config{Fast: true, Confirm: func(context.Context, fetcherapi.Pod) error { g.confirms.Add(1); return nil }})
	g.pools.idleLimit, g.pools.firstTrust = time.Hour, time.Hour
	g.front = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var o outcome
		call := &Call{Pod: &g.pod, URI: r.RequestURI, Timeout: testTimeout, Done: func(error) { o.done++ }}
		if edit != nil {
			edit(r, call)
		}
		if o.Result, o.err = g.Forward(w, r, call); o.Status == 0 {
			w.WriteHeader(http.StatusBadGateway)
		}
		g.outcomes <- o
	}))
	t.Cleanup(g.Close)
	t.Cleanup(g.front.Close)
	return g
}

func withTimeout(d time.Duration) func(*http.Request, *Call) {
	return func(_ *http.Request, c *Call) { c.Timeout = d }
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// script serves each connection by hand, once a request's header has arrived.
func script(t *testing.T, play func(net.Conn, *bufio.Reader)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				reader := bufio.NewReader(conn)
				if _, err := http.ReadRequest(reader); err == nil {
					play(conn, reader)
				}
			}()
		}
	}()
	return listener.Addr().String()
}

func say(w io.Writer, text string) { _, _ = io.WriteString(w, text) }

func untilClosed(r io.Reader) { _, _ = io.Copy(io.Discard, r) }

// dial sends raw text to a server.
func dial(t *testing.T, server *httptest.Server, text string) (net.Conn, *bufio.Reader) {
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(testTimeout))
	say(conn, text)
	return conn, bufio.NewReader(conn)
}

// answer is a response whose body needs no closing, because its connection is closed.
type answer struct{ *http.Response }

func read(t *testing.T, reader *bufio.Reader) answer {
	t.Helper()
	resp, err := http.ReadResponse(reader, nil) //nolint:bodyclose // see answer
	if err != nil {
		t.Fatal(err)
	}
	return answer{resp}
}

func expectText(t *testing.T, r io.Reader, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(r, got); err != nil || string(got) != want {
		t.Fatalf("read %q, %v; want %q", got, err, want)
	}
}

func receive[T any](t *testing.T, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(testTimeout):
		t.Fatal("timed out")
		panic("unreachable")
	}
}

// expect checks the next call's outcome.
func (g *rig) expect(status int, err error) Result {
	g.t.Helper()
	o := receive(g.t, g.outcomes)
	if o.Status != status || !errors.Is(o.err, err) || o.done != 1 {
		g.t.Fatalf("status %d, error %v, Done called %d times; want %d, %v", o.Status, o.err, o.done, status, err)
	}
	return o.Result
}

const get = "GET / HTTP/1.1\r\nHost: h\r\n\r\n"

func TestConnectionIsConfirmedOnceAndReused(t *testing.T) {
	g := newRig(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	}), nil)
	for _, size := range []int{0, 10, smallBody, smallBody + 1, 1 << 20, 0} {
		_, reader := dial(t, g.front, fmt.Sprintf("POST / HTTP/1.1\r\nHost: h\r\nContent-Length: %d\r\n\r\n%s", size, strings.Repeat("x", size)))
		untilClosed(read(t, reader).Body)
		if got := g.expect(http.StatusOK, nil); got.BytesIn != int64(size) || got.BytesOut != int64(size) {
			t.Errorf("%d bytes each way were counted as %+v", size, got)
		}
	}
	if n := g.confirms.Load(); n != 1 {
		t.Errorf("%d connections", n)
	}
}

func TestSpoiledIdleConnectionIsNotUsed(t *testing.T) {
	for name, spoil := range map[string]func(net.Conn){
		"closed":     func(c net.Conn) { c.Close() },
		"written to": func(c net.Conn) { say(c, "HTTP/1.1 408 Request Timeout\r\n\r\n") },
	} {
		t.Run(name, func(t *testing.T) {
			conns := make(chan net.Conn, 2)
			g := newRig(t, script(t, func(c net.Conn, r *bufio.Reader) {
				conns <- c
				say(c, "HTTP/1.1 204 No Content\r\n\r\n")
				untilClosed(r)
			}), nil)
			for range 2 {
				dial(t, g.front, get)
				g.expect(http.StatusNoContent, nil)
				spoil(receive(t, conns))
			}
		})
	}
}

func TestIdleConnectionsAreClosed(t *testing.T) {
	for name, tt := range map[string]struct {
		idleLimit time.Duration
		then      func(*rig)
	}{
		"when the lease ends": {time.Hour, func(g *rig) { g.ClosePod("pod") }},
		"at shutdown":         {time.Hour, func(g *rig) { g.Close() }},
		"after a while":       {time.Millisecond, func(*rig) {}},
	} {
		t.Run(name, func(t *testing.T) {
			closed := make(chan struct{})
			g := newRig(t, script(t, func(c net.Conn, r *bufio.Reader) {
				say(c, "HTTP/1.1 204 No Content\r\n\r\n")
				untilClosed(r)
				close(closed)
			}), nil)
			g.pools.idleLimit = tt.idleLimit
			dial(t, g.front, get)
			g.expect(http.StatusNoContent, nil)
			tt.then(g)
			receive(t, closed)
			g.pools.mu.RLock()
			defer g.pools.mu.RUnlock()
			if n := len(g.pools.byTarget); n > 0 {
				t.Errorf("%d pools are left", n)
			}
		})
	}
}

func TestUnsentCallCanGoElsewhere(t *testing.T) {
	var strangerCalls atomic.Int32
	stranger := serve(t, func(http.ResponseWriter, *http.Request) { strangerCalls.Add(1) })
	good := serve(t, func(w http.ResponseWriter, r *http.Request) {
		n, _ := io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, n)
	})
	dead := httptest.NewServer(nil)
	dead.Close()
	p := New(Config{Confirm: func(_ context.Context, pod fetcherapi.Pod) error {
		if pod.UID != "good" {
			return fetcherapi.ErrWrongPod
		}
		return nil
	}})
	defer p.Close()

	for _, size := range []int{0, 100, 1 << 20} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(make([]byte, size)))
		for _, address := range []string{dead.Listener.Addr().String(), stranger} {
			call := &Call{Pod: &fetcherapi.Pod{UID: "gone", Runtime: address}, Done: func(error) { t.Error("Done was called") }}
			if _, err := p.Forward(w, r, call); !errors.Is(err, ErrNotSent) || len(w.Header()) > 0 {
				t.Fatalf("Forward() = %v, and wrote %v", err, w.Header())
			}
		}
		if _, err := p.Forward(w, r, &Call{Pod: &fetcherapi.Pod{UID: "good", Runtime: good}}); err != nil || w.Body.String() != fmt.Sprint(size) {
			t.Errorf("of %d bytes %s arrived: %v", size, w.Body, err)
		}
	}
	if strangerCalls.Load() > 0 {
		t.Error("a pod that was not confirmed got a call")
	}
}

func TestBadAnswers(t *testing.T) {
	for name, text := range map[string]string{
		"none":                "",
		"not HTTP":            "SSH-2.0\r\n\r\n",
		"status 0":            "HTTP/1.1 000 What\r\n\r\n",
		"two lengths":         "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab",
		"no body after all":   "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n",
		"huge header":         "HTTP/1.1 200 OK\r\nX: " + strings.Repeat("x", maxHeaderBytes) + "\r\n\r\n",
		"endless 100":         strings.Repeat("HTTP/1.1 100 Continue\r\n\r\n", maxHeaderBytes/20) + "HTTP/1.1 204 No Content\r\n\r\n",
		"upgrade not offered": "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t, script(t, func(c net.Conn, _ *bufio.Reader) { say(c, text) }), nil)
			_, reader := dial(t, g.front, "GET / HTTP/1.1\r\nHost: h\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n")
			g.expect(0, ErrUpstream)
			if got := read(t, reader).StatusCode; got != http.StatusBadGateway {
				t.Errorf("status %d", got)
			}
		})
	}
}

func TestAbortedResponseIsAborted(t *testing.T) {
	for name, text := range map[string]string{
		"length":  "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\npart",
		"chunked": "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\npart\r\n",
	} {
		for _, cause := range []error{ErrUpstream, ErrTimeout} {
			t.Run(name+"/"+cause.Error(), func(t *testing.T) {
				t.Parallel()
				g := newRig(t, script(t, func(c net.Conn, r *bufio.Reader) {
					say(c, text)
					if errors.Is(cause, ErrTimeout) {
						untilClosed(r)
					}
				}), withTimeout(3*time.Second))
				_, reader := dial(t, g.front, get)
				if body, err := io.ReadAll(read(t, reader).Body); string(body) != "part" || !errors.Is(err, io.ErrUnexpectedEOF) {
					t.Errorf("read %q, %v", body, err)
				}
				g.expect(http.StatusOK, cause)
			})
		}
	}
}

func TestTimeout(t *testing.T) {
	for name, request := range map[string]string{
		"no answer":          get,
		"small body stalls":  "POST / HTTP/1.1\r\nHost: h\r\nContent-Length: 10\r\n\r\nabc",
		"stream body stalls": "POST / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n",
	} {
		for _, timeout := range []time.Duration{time.Nanosecond, quickCall / 2, 2 * quickCall} {
			t.Run(fmt.Sprint(name, "/", timeout), func(t *testing.T) {
				g := newRig(t, script(t, func(_ net.Conn, r *bufio.Reader) { untilClosed(r) }), withTimeout(timeout))
				_, reader := dial(t, g.front, request)
				g.expect(0, ErrTimeout)
				if got := read(t, reader); got.StatusCode != http.StatusBadGateway || got.Close != (request != get) {
					t.Errorf("status %d, closing %t", got.StatusCode, got.Close)
				}
			})
		}
	}
}

func TestCallerWhoDoesNotReadTimesOut(t *testing.T) {
	t.Parallel()
	g := newRig(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for range 1 << 14 {
			if _, err := w.Write(make([]byte, 1<<16)); err != nil {
				return
			}
		}
	}), withTimeout(3*time.Second))
	dial(t, g.front, get)
	g.expect(http.StatusOK, ErrTimeout)
}

func TestHangingUpCancelsTheCall(t *testing.T) {
	for name, request := range map[string]string{
		"waiting":   get,
		"uploading": "POST / HTTP/1.1\r\nHost: h\r\nContent-Length: 1000000\r\n\r\nabc",
	} {
		t.Run(name, func(t *testing.T) {
			events := make(chan struct{}, 2)
			g := newRig(t, script(t, func(_ net.Conn, r *bufio.Reader) {
				events <- struct{}{}
				untilClosed(r)
				events <- struct{}{}
			}), withTimeout(0))
			conn, _ := dial(t, g.front, request)
			receive(t, events)
			conn.Close()
			receive(t, events)
			g.expect(0, ErrCallerGone)
		})
	}
}

func TestBodyOverItsLimit(t *testing.T) {
	complete := make(chan bool, 1)
	g := newRig(t, serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, err := io.ReadAll(r.Body)
		complete <- err == nil
	}), func(r *http.Request, _ *Call) { r.Body = http.MaxBytesReader(nil, r.Body, 3) })
	dial(t, g.front, "POST / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n0\r\n\r\n")
	o := receive(t, g.outcomes)
	if _, large := errors.AsType[*http.MaxBytesError](o.err); !large || !errors.Is(o.err, ErrRequest) || receive(t, complete) {
		t.Errorf("Forward() = %v, or the pod took the body for complete", o.err)
	}
}

func TestStreamsBothWays(t *testing.T) {
	g := newRig(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		_ = control.EnableFullDuplex()
		_ = control.Flush()
		for lines := bufio.NewScanner(r.Body); lines.Scan(); _ = control.Flush() {
			say(w, lines.Text())
		}
	}), nil)
	conn, reader := dial(t, g.front, "POST / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n")
	body := read(t, reader).Body
	for _, word := range []string{"one", "two"} {
		say(conn, "4\r\n"+word+"\n\r\n")
		expectText(t, body, word)
	}
	say(conn, "0\r\n\r\n")
	if rest, err := io.ReadAll(body); len(rest) > 0 || err != nil {
		t.Errorf("then read %q, %v", rest, err)
	}
	g.expect(http.StatusOK, nil)
}

func TestEarlyResponse(t *testing.T) {
	for name, sent := range map[string]int{"the caller stalls": 100, "the caller floods": 32 << 20} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t, script(t, func(c net.Conn, _ *bufio.Reader) {
				say(c, "HTTP/1.1 413 Too Large\r\nContent-Length: 2\r\n\r\nno")
				<-t.Context().Done()
			}), nil)
			conn, reader := dial(t, g.front, "POST / HTTP/1.1\r\nHost: h\r\nContent-Length: 1000000000\r\n\r\n")
			go say(conn, strings.Repeat(get, sent/len(get)))
			resp := read(t, reader)
			expectText(t, resp.Body, "no")
			g.expect(http.StatusRequestEntityTooLarge, nil)
			if rest, _ := io.ReadAll(reader); !resp.Close || len(rest) > 0 {
				t.Errorf("closing %t, then %q: the rest of the body was taken for requests", resp.Close, rest)
			}
		})
	}
}

func TestExpectContinue(t *testing.T) {
	const request = "POST / HTTP/1.1\r\nHost: h\r\nExpect: 100-continue\r\nContent-Length: 5\r\n\r\n"
	for name, interim := range map[string]string{"accepted": "HTTP/1.1 100 Continue\r\n\r\n", "ignored": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newRig(t, script(t, func(c net.Conn, r *bufio.Reader) {
				say(c, interim)
				body, _ := r.Peek(5)
				say(c, "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n"+string(body))
			}), nil)
			conn, reader := dial(t, g.front, request)
			if got := read(t, reader).StatusCode; got != http.StatusContinue {
				t.Fatalf("status %d", got)
			}
			say(conn, "hello")
			expectText(t, read(t, reader).Body, "hello")
			g.expect(http.StatusOK, nil)
		})
	}
	t.Run("refused", func(t *testing.T) {
		g := newRig(t, serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }), nil)
		_, reader := dial(t, g.front, request)
		if got := read(t, reader).StatusCode; got != http.StatusForbidden {
			t.Errorf("status %d", got)
		}
		g.expect(http.StatusForbidden, nil)
	})
}

func TestUpgradeOutlivesTheTimeout(t *testing.T) {
	t.Parallel()
	const timeout = 3 * time.Second
	g := newRig(t, script(t, func(c net.Conn, r *bufio.Reader) {
		say(c, "HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: WebSocket\r\nX-Accept: yes\r\n\r\nhi")
		_, _ = io.Copy(c, r)
		say(c, "bye")
	}), withTimeout(timeout))
	conn, reader := dial(t, g.front, "GET / HTTP/1.1\r\nHost: h\r\nConnection: keep-alive, Upgrade\r\nUpgrade: websocket\r\n\r\nearly")
	if resp := read(t, reader); resp.StatusCode != http.StatusSwitchingProtocols || resp.Header.Get("X-Accept") != "yes" {
		t.Fatalf("got %s %v", resp.Status, resp.Header)
	}
	expectText(t, reader, "hiearly")
	time.Sleep(timeout) // its passing is what is tested
	say(conn, "late")
	_ = conn.(*net.TCPConn).CloseWrite()
	expectText(t, reader, "latebye")
	if got := g.expect(http.StatusSwitchingProtocols, nil); got.BytesIn != 9 || got.BytesOut != 14 {
		t.Errorf("counted %+v", got)
	}
}

// lastByteWriter notes how much of the body had been written when Done was called.
type lastByteWriter struct {
	*httptest.ResponseRecorder
	atDone int
}

func TestDoneComesBeforeTheLastByte(t *testing.T) {
	p := New(Config{})
	defer p.Close()
	for _, size := range []int{1, 100 << 10} {
		pod := &fetcherapi.Pod{UID: fmt.Sprint(size), Runtime: serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(size))
			_, _ = w.Write(make([]byte, size))
		})}
		w := lastByteWriter{ResponseRecorder: httptest.NewRecorder(), atDone: size}
		_, err := p.Forward(w, httptest.NewRequest(http.MethodGet, "/", nil), &Call{Pod: pod, Done: func(error) { w.atDone = w.Body.Len() }})
		if err != nil || w.Body.Len() != size || w.atDone == size {
			t.Errorf("Done came at %d of %d bytes: %v", w.atDone, w.Body.Len(), err)
		}
	}
}

func TestOwnHeaders(t *testing.T) {
	seen := make(chan *http.Request, 1)
	g := newRig(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen <- r
		w.Header().Set("X-Forged", "1")
		w.Header()["Content-Type"] = nil
		say(w, "<html>")
	}), func(r *http.Request, c *Call) {
		r.Host, c.Header = "inner", []Field{{"X-Param", "a\r\nX-Injected: 1"}}
		c.EditResponse = func(_ int, h http.Header) { h.Del("X-Forged") }
		if r.Method == http.MethodDelete {
			c.URI = "/a HTTP/1.1\r\n"
		}
	})
	_, reader := dial(t, g.front, "GET / HTTP/1.1\r\nHost: h\r\nConnection: X-Param\r\n\r\n")
	if h := read(t, reader).Header; h.Get("X-Forged")+h.Get("Content-Type") != "" {
		t.Errorf("the caller got %v", h)
	}
	if r := receive(t, seen); r.Host != "inner" || len(r.Header) != 1 || r.Header.Get("X-Param") != "a  X-Injected: 1" {
		t.Errorf("the pod got host %q and %v", r.Host, r.Header)
	}
	g.expect(http.StatusOK, nil)
	dial(t, g.front, "DELETE / HTTP/1.1\r\nHost: h\r\n\r\n")
	g.expect(0, ErrRequest)
}

func TestPeer(t *testing.T) {
	config, err := mesh.NewKey().TLS()
	if err != nil {
		t.Fatal(err)
	}
	remotes := make(chan string, 2)
	peer := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		remotes <- r.RemoteAddr
		time.Sleep(2 * quickCall) // TLS must survive the change to a watched call
		_, _ = io.Copy(w, r.Body)
	}))
	peer.TLS, peer.EnableHTTP2 = config, true
	peer.TLS.NextProtos = []string{"h2", "http/1.1"}
	peer.StartTLS()
	defer peer.Close()
	p := New(Config{PeerTLS: config})
	p.pools.idleLimit = time.Hour
	defer p.Close()
	for range 2 {
		w := httptest.NewRecorder()
		_, err := p.Forward(w, httptest.NewRequest(http.MethodPost, "/", strings.NewReader("hello")), &Call{Peer: peer.Listener.Addr().String()})
		if err != nil || w.Body.String() != "hello" {
			t.Fatalf("got %q, %v", w.Body, err)
		}
	}
	if first, second := <-remotes, <-remotes; first != second {
		t.Error("the connection was not reused")
	}
}
