package proxy

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// reference is the standard library's proxy, set to change as little as it can.
func reference(address string) (http.Handler, func()) {
	transport := &http.Transport{DisableCompression: true, ExpectContinueTimeout: continueWait}
	return &httputil.ReverseProxy{Transport: transport, Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = "http", address
	}}, transport.CloseIdleConnections
}

// message is what one end saw of a request or a response.
type message struct {
	Line            string
	Header, Trailer http.Header
	Body            string
}

func digest(t *testing.T, body io.Reader) string {
	data, err := io.ReadAll(body)
	if err != nil {
		t.Errorf("read body: %v", err)
	}
	if len(data) > 100 {
		return fmt.Sprintf("%d bytes, %x", len(data), sha256.Sum256(data))
	}
	return string(data)
}

func TestAgainstReverseProxy(t *testing.T) {
	big := strings.Repeat("0123456789", 30_000)
	requests := map[string]string{
		"get":             "GET /a%2Fb/%7Ec?q=1&q=%20 HTTP/1.1\r\nHost: h\r\nAccept: a\r\nAccept: b\r\nCookie: k=v\r\nX-Empty:\r\n\r\n",
		"head":            "HEAD / HTTP/1.1\r\nHost: h\r\n\r\n",
		"HTTP 1.0":        "GET / HTTP/1.0\r\nHost: h\r\n\r\n",
		"empty post":      "POST / HTTP/1.1\r\nHost: h\r\n\r\n",
		"small body":      "PUT / HTTP/1.1\r\nHost: h\r\nContent-Length: 5\r\n\r\nhello",
		"get with a body": "GET / HTTP/1.1\r\nHost: h\r\nContent-Length: 5\r\n\r\nhello",
		"big body":        "POST / HTTP/1.1\r\nHost: h\r\nContent-Length: 300000\r\n\r\n" + big,
		"chunks":          "POST / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n493e0\r\n" + big + "\r\n0\r\n\r\n",
		"hop by hop":      "GET / HTTP/1.1\r\nHost: h\r\nConnection: x-hop, keep-alive\r\nX-Hop: 1\r\nKeep-Alive: 5\r\nProxy-Authorization: p\r\nTe: gzip, trailers\r\nUpgrade: x\r\n\r\n",
		"upgrade refused": "GET / HTTP/1.1\r\nHost: h\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n",
	}
	const ok = "HTTP/1.1 200 OK\r\nContent-Type: text/x\r\nDate: then\r\n"
	responses := map[string]string{
		"small":        ok + "Set-Cookie: a=1\r\nSet-Cookie: b=2\r\nContent-Length: 2\r\n\r\nhi",
		"empty":        ok + "Content-Length: 0\r\n\r\n",
		"big":          ok + "Content-Length: 300000\r\n\r\n" + big,
		"chunks":       ok + "Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n493e0\r\n" + big + "\r\n0\r\n\r\n",
		"trailer":      ok + "Trailer: X-Sum\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\nX-Sum: 1\r\n\r\n",
		"late trailer": ok + "Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\nX-Sum: 1\r\n\r\n",
		"until close":  ok + "Connection: close\r\n\r\n" + big,
		"hop by hop":   ok + "Connection: X-Hop\r\nX-Hop: 1\r\nKeep-Alive: timeout=5\r\nProxy-Authenticate: p\r\nContent-Length: 0\r\n\r\n",
		"no content":   "HTTP/1.1 204 No Content\r\nDate: then\r\n\r\n",
		"not modified": "HTTP/1.1 304 Not Modified\r\nDate: then\r\nEtag: e\r\nContent-Length: 9\r\n\r\n",
		"redirect":     "HTTP/1.1 302 Found\r\nDate: then\r\nLocation: /else\r\nContent-Length: 0\r\n\r\n",
		"early hints":  "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + ok + "Content-Length: 2\r\n\r\nhi",
	}
	for requestName, request := range requests {
		for responseName, response := range responses {
			if requestName == "HTTP 1.0" && responseName == "early hints" {
				continue // the reference sends them to a client that cannot understand them
			}
			t.Run(requestName+"/"+responseName, func(t *testing.T) {
				method, _, _ := strings.Cut(request, " ")
				pod, seen := recordingPod(t, response)
				observe := func(front *httptest.Server) []message {
					_, reader := dial(t, front, request)
					messages := []message{receive(t, seen)}
					for status := 0; status < http.StatusOK; {
						resp, err := http.ReadResponse(reader, &http.Request{Method: method})
						if err != nil {
							t.Fatal(err)
						}
						status = resp.StatusCode
						body := digest(t, resp.Body)
						resp.Body.Close()
						messages = append(messages, message{resp.Status, resp.Header, resp.Trailer, body})
					}
					return messages
				}
				handler, stop := reference(pod)
				defer stop()
				front := httptest.NewServer(handler)
				defer front.Close()
				if diff := cmp.Diff(observe(front), observe(newRig(t, pod, nil).front)); diff != "" {
					t.Errorf("(-ReverseProxy +Proxy):\n%s", diff)
				}
			})
		}
	}
}

// recordingPod answers one request on each connection with response.
func recordingPod(t *testing.T, response string) (string, <-chan message) {
	seen := make(chan message, 1)
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		body := digest(t, r.Body)
		seen <- message{r.Method + " " + r.Host + r.RequestURI, r.Header, r.Trailer, body}
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			t.Error(err)
			return
		}
		defer conn.Close()
		say(conn, response)
	}), seen
}

// The reference loses a request's trailer, so it cannot judge this.
func TestRequestTrailer(t *testing.T) {
	pod, seen := recordingPod(t, "HTTP/1.1 204 No Content\r\n\r\n")
	dial(t, newRig(t, pod, nil).front, "POST / HTTP/1.1\r\nHost: h\r\nTrailer: X-Sum\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\nX-Sum: 1\r\n\r\n")
	want := message{"POST h/", http.Header{}, http.Header{"X-Sum": {"1"}}, "hi"}
	if diff := cmp.Diff(want, receive(t, seen)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// discard is a ResponseWriter that costs nothing.
type discard http.Header

func (d discard) Header() http.Header       { return http.Header(d) }
func (discard) Write(b []byte) (int, error) { return len(b), nil }
func (discard) WriteHeader(int)             {}

// BenchmarkForward calls a pod on loopback that allocates nothing, so the allocations are the proxy's.
func BenchmarkForward(b *testing.B) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	defer listener.Close()
	go func() {
		response := []byte("HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nDate: then\r\nContent-Length: 5\r\n\r\nhello")
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				for lines := bufio.NewScanner(conn); lines.Scan(); {
					if len(lines.Bytes()) == 0 {
						_, _ = conn.Write(response)
					}
				}
			}()
		}
	}()

	p := New(Config{})
	defer p.Close()
	call := &Call{Pod: &fetcherapi.Pod{UID: "pod", Runtime: listener.Addr().String()}, URI: "/", Timeout: testTimeout}
	standard, stop := reference(call.Pod.Runtime)
	defer stop()
	for name, forward := range map[string]http.HandlerFunc{
		"Proxy":        func(w http.ResponseWriter, r *http.Request) { _, _ = p.Forward(w, r, call) },
		"ReverseProxy": standard.ServeHTTP,
	} {
		b.Run(name, func(b *testing.B) {
			w, r := discard{}, httptest.NewRequestWithContext(b.Context(), http.MethodGet, "/", nil)
			r.Header.Set("Accept", "*/*")
			b.ReportAllocs()
			for b.Loop() {
				clear(w)
				if forward(w, r); len(w["Content-Length"]) == 0 {
					b.Fatal("no answer")
				}
			}
		})
	}
}
