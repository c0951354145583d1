package front

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const patience = time.Minute

// seen is all that a handler can tell of a request.
type seen struct {
	Method, URI, Path, RawPath, Query, Host, Proto, Body string
	Header, Trailer                                      http.Header
	Length                                               int64
	Close, Broken                                        bool
}

// got is all that a caller can tell of an answer. Dates differ, so only their presence counts.
type got struct {
	Status                 string
	Header, Trailer        http.Header
	Body                   string
	Length                 int64
	Chunked, Close, Broken bool
}

type transcript struct {
	Requests []seen
	Answers  []got
}

// recorder is a handler that a request's header tells how to answer.
type recorder struct {
	mu       sync.Mutex
	requests []seen
	fast     int
}

func (h *recorder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	h.mu.Lock()
	h.requests = append(h.requests, seen{
		r.Method, r.RequestURI, r.URL.Path, r.URL.RawPath, r.URL.RawQuery, r.Host, r.Proto, string(body),
		r.Header.Clone(), r.Trailer.Clone(), r.ContentLength, r.Close, err != nil,
	})
	if _, ours := w.(*response); ours {
		h.fast++
	}
	h.mu.Unlock()
	if err != nil {
		w.Header().Set("Connection", "close")
	}
	play(w, r.Header.Get("Do"))
}

// play carries out words such as "201 length=5 write=5 flush".
func play(w http.ResponseWriter, script string) {
	for word := range strings.FieldsSeq(script) {
		verb, argument, _ := strings.Cut(word, "=")
		size, _ := strconv.ParseUint(argument, 10, 16)
		switch verb {
		case "103", "200", "201", "204", "304", "404", "799":
			status, _ := strconv.Atoi(verb)
			w.WriteHeader(status)
		case "write":
			_, _ = io.WriteString(w, strings.Repeat("x", int(size)))
		case "length":
			w.Header().Set("Content-Length", strconv.Itoa(int(size)))
		case "flush":
			_ = http.NewResponseController(w).Flush()
		case "typed":
			w.Header().Set("Content-Type", "text/x-test")
		case "untyped":
			w.Header()["Content-Type"] = nil
		case "cookies":
			w.Header()["Set-Cookie"] = []string{"a=1", " b=2\r\nInjected: yes"}
		case "close":
			w.Header().Set("Connection", "close")
		case "declare":
			w.Header().Set("Trailer", "Sum")
		case "trailer":
			w.Header()[http.TrailerPrefix+"Sum"] = []string{"1"}
		}
	}
}

type stoppable interface {
	Serve(net.Listener) error
	Close() error
}

func standardServer(handler http.Handler) *http.Server {
	return &http.Server{Handler: handler, ReadHeaderTimeout: patience, IdleTimeout: patience, MaxHeaderBytes: 64 << 10, ErrorLog: log.New(io.Discard, "", 0)}
}

func listen(t testing.TB, server stoppable) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	return listener.Addr().String()
}

// script is a connection whose caller sends input, a piece for each read, and then closes its side.
type script struct {
	net.Conn
	input string
	piece int

	mu     sync.Mutex
	output strings.Builder
	closed chan struct{}
	once   sync.Once
}

func (s *script) Read(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.input == "" {
		return 0, io.EOF
	}
	n := copy(b[:min(len(b), s.piece)], s.input)
	s.input = s.input[n:]
	return n, nil
}

func (s *script) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.output.Write(b)
}

func (s *script) Close() error                   { s.once.Do(func() { close(s.closed) }); return nil }
func (s *script) CloseWrite() error              { return s.Close() }
func (*script) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (*script) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (*script) SetDeadline(time.Time) error      { return nil }
func (*script) SetReadDeadline(time.Time) error  { return nil }
func (*script) SetWriteDeadline(time.Time) error { return nil }

// converse gives input to a server, and returns what came of it and how many requests took the fast path.
func converse(t testing.TB, fast bool, input string, piece int) (transcript, int) {
	handler, listener := &recorder{}, newHandover()
	var server stoppable = standardServer(handler)
	if fast {
		server = New(standardServer(handler))
	}
	defer server.Close()
	go func() { _ = server.Serve(listener) }()
	conn := &script{input: input, piece: piece, closed: make(chan struct{})}
	listener.conns <- conn
	select {
	case <-conn.closed:
	case <-time.After(patience):
		t.Fatalf("the server (fast: %t) has not finished with %q", fast, input)
	}
	return transcript{handler.requests, answersIn(conn.output.String(), handler.requests)}, handler.fast
}

func answersIn(output string, requests []seen) (answers []got) {
	for reader := bufio.NewReader(strings.NewReader(output)); ; {
		if _, err := reader.Peek(1); errors.Is(err, io.EOF) {
			return answers
		}
		request := &http.Request{}
		if len(requests) > 0 {
			request.Method = requests[0].Method
		}
		resp, err := http.ReadResponse(reader, request)
		if err != nil {
			return append(answers, got{Broken: true})
		}
		body, err := io.ReadAll(resp.Body)
		resp.Body.Close()
		if resp.Header["Date"] != nil {
			resp.Header.Set("Date", "some")
		}
		answers = append(answers, got{resp.Status, resp.Header, resp.Trailer, string(body), resp.ContentLength, resp.TransferEncoding != nil, resp.Close, err != nil})
		if resp.StatusCode >= http.StatusOK && len(requests) > 0 {
			requests = requests[1:]
		}
	}
}

func compare(t testing.TB, input string, piece int) (fastRequests int) {
	t.Helper()
	want, _ := converse(t, false, input, piece)
	have, fastRequests := converse(t, true, input, piece)
	if diff := cmp.Diff(want, have); diff != "" {
		t.Errorf("in pieces of %d, the paths differ on %.300q (-net/http +fast):\n%.2000s", piece, input, diff)
	}
	return fastRequests
}

func get(fields ...string) string {
	return "GET / HTTP/1.1\r\nHost: a\r\n" + strings.Join(append(fields, "\r\n"), "\r\n")
}

func post(body string, fields ...string) string {
	return "POST" + strings.TrimPrefix(get(fields...), "GET") + body
}

// conversation is an input, and how many of its requests are plain before the first that is not.
type conversation struct {
	input string
	fast  int
}

func conversations() map[string]conversation {
	const smuggled = "GET /smuggled HTTP/1.1\r\nHost: a\r\n\r\n"
	all := map[string]conversation{
		"plain":                     {get(), 1},
		"pipelined":                 {get() + post("abc", "Content-Length: 3") + get("Connection: close") + get(), 3},
		"line ends after a post":    {post("a", "Content-Length: 1") + "\r\n" + get(), 2},
		"line ends after a get":     {get() + "\r\n" + get(), 1},
		"repeated fields":           {get("A: 1", "b: 2", "a:3  ", "A:", "X_Y: \t4", "Cookie: é"), 1},
		"escapes and a query":       {"GET /a%2Fb/%C3%A9/../c?d=%zz#e HTTP/1.1\r\nHost: a:80\r\n\r\n", 1},
		"bad escape":                {"GET /%zz HTTP/1.1\r\nHost: a\r\n\r\n", 0},
		"keep-alive":                {get("Connection: Keep-Alive") + get(), 2},
		"named in connection":       {get("Connection: close, A", "A: 1") + get(), 0},
		"folded":                    {get("A: 1", " 2") + get(), 0},
		"folded length":             {post("abc", "Content-Length:", " 3") + get(), 0},
		"bare LF":                   {"GET / HTTP/1.1\nHost: a\n\n" + get(), 0},
		"bare LF in a field":        {post(smuggled, "A: 1\nContent-Length: 35"), 0},
		"bare CR in a field":        {post(smuggled, "A: 1\rContent-Length: 35"), 0},
		"space before the colon":    {post(smuggled, "Content-Length : 35"), 0},
		"equal lengths":             {post("abc", "Content-Length: 3", "Content-Length: 3") + get(), 0},
		"conflicting lengths":       {post(smuggled, "Content-Length: 0", "Content-Length: 35"), 0},
		"signed length":             {post("abc", "Content-Length: +3"), 0},
		"empty length":              {post("", "Content-Length:") + get(), 0},
		"length with zeros":         {post("abc", "Content-Length: 003") + get(), 2},
		"huge length":               {post("abc", "Content-Length: 99999999999999999999"), 0},
		"length and chunks":         {post("0\r\n\r\n"+smuggled, "Content-Length: 40", "Transfer-Encoding: chunked"), 0},
		"chunks between plain ones": {get() + post("1\r\na\r\n0\r\nSum: 1\r\n\r\n", "Transfer-Encoding: chunked", "Trailer: Sum") + get(), 1},
		"body cut short":            {post("ab", "Content-Length: 3"), 1},
		"largest body":              {post(strings.Repeat("b", maxBodyBytes), fmt.Sprint("Content-Length: ", maxBodyBytes)) + get(), 2},
		"larger body":               {post(strings.Repeat("b", maxBodyBytes+1), fmt.Sprint("Content-Length: ", maxBodyBytes+1)) + get(), 0},
		"large head":                {get() + get("A: "+strings.Repeat("a", inBytes)), 1},
		"head cut short":            {get() + "GET / HTTP/1.1\r\nHo", 1},
		"no host":                   {"GET / HTTP/1.1\r\n\r\n", 0},
		"two hosts":                 {get("Host: b"), 0},
		"empty host":                {"GET / HTTP/1.1\r\nHost:\r\n\r\n", 1},
		"bad host":                  {"GET / HTTP/1.1\r\nHost: a/b\r\n\r\n", 0},
		"absolute target":           {"GET http://b/c HTTP/1.1\r\nHost: a\r\n\r\n", 0},
		"two slashes":               {"GET //b/c HTTP/1.1\r\nHost: a\r\n\r\n", 1},
		"asterisk":                  {"OPTIONS * HTTP/1.1\r\nHost: a\r\n\r\n", 0},
		"HTTP/1.0":                  {"GET / HTTP/1.0\r\n\r\n" + get(), 0},
		"HTTP/2":                    {"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", 0},
		"expect":                    {post("abc", "Content-Length: 3", "Expect: 100-continue"), 0},
		"upgrade":                   {get("Connection: Upgrade", "Upgrade: websocket"), 0},
		"pragma alone":              {get("Pragma: no-cache"), 0},
		"NUL":                       {get("A: \x00"), 0},
	}
	for _, do := range []string{
		"404", "799 write=1", "write=2048", "write=2049", "write=2000 write=60000", "flush", "write=1 flush write=1", "untyped write=1", "cookies",
		"length=3 write=3", "length=3 write=2", "length=3 write=4", "length=0", "typed length=3 204 write=3", "typed length=3 304",
		"cookies 103 201 write=1", "close write=1", "declare write=1 flush trailer", "write=1 flush trailer", "200 typed write=1",
	} {
		all["GET "+do] = conversation{get("Do: "+do) + get(), -1}
		all["HEAD "+do] = conversation{"HEAD" + strings.TrimPrefix(get("Do: "+do), "GET") + get(), -1}
	}
	return all
}

func TestBothPathsAgree(t *testing.T) {
	for name, c := range conversations() {
		t.Run(name, func(t *testing.T) {
			for _, piece := range []int{1, 7, len(c.input)} {
				fast := compare(t, c.input, piece)
				wrong, untried := c.fast >= 0 && fast != c.fast, c.fast < 0 && fast == 0
				if wrong || untried {
					t.Errorf("in pieces of %d, %d requests took the fast path, want %d", piece, fast, c.fast)
				}
			}
		})
	}
}

func FuzzBothPaths(f *testing.F) {
	for _, c := range conversations() {
		if len(c.input) < 1<<10 {
			f.Add(c.input, uint8(255))
		}
	}
	f.Fuzz(func(t *testing.T, input string, piece uint8) { compare(t, input, int(piece)+1) })
}
