package proxy

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lodge.dev/lodge/internal/router/wire"
)

// heard is what a caller gets of a response, and what is left for the next.
type heard struct {
	Status        int
	Header        http.Header
	Body, Rest    string
	Close, Broken bool
}

func hear(resp *http.Response, reader io.Reader) heard {
	body, err := io.ReadAll(resp.Body)
	rest, _ := io.ReadAll(reader)
	keepEndToEnd(resp)
	return heard{resp.StatusCode, resp.Header, string(body), string(rest), resp.Close, err != nil}
}

func FuzzPlainResponse(f *testing.F) {
	for _, input := range []string{
		"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nset-cookie: a\r\nSet-Cookie:  b \r\nConnection: keep-alive\r\nKeep-Alive: timeout=5\r\n\r\nhimore",
		"HTTP/1.1 200\r\nContent-Length: 5\r\nConnection: close\r\n\r\nhi",
		"HTTP/1.1 204 No Content\r\nContent-Length: 2\r\n\r\nhi",
		"HTTP/1.1 304 Not Modified\r\n\r\n",
		"HTTP/1.1 200 OK\r\n\r\nuntil the end",
		"HTTP/1.1 200 OK\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nhi",
		"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
		"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nA: 1\r\n 2\r\nPragma: no-cache\r\n\r\nhi",
		"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nhi",
	} {
		f.Add(input, false)
		f.Add(input, true)
	}
	f.Fuzz(func(t *testing.T, input string, head bool) {
		request, size := &http.Request{Method: http.MethodGet}, wire.HeadBytes([]byte(input))
		if head {
			request.Method = http.MethodHead
		}
		if size == 0 {
			return
		}
		rest := bufio.NewReader(strings.NewReader(input[size:]))
		plain := new(scratch).plain([]byte(input[:size]), request.Method, rest) //nolint:bodyclose // it holds nothing
		if plain == nil {
			return
		}
		whole := bufio.NewReader(strings.NewReader(input))
		standard, err := http.ReadResponse(whole, request)
		if err != nil {
			t.Fatalf("net/http refuses the plain response %q: %v", input, err)
		}
		defer standard.Body.Close()
		if diff := cmp.Diff(hear(standard, whole), hear(plain, rest)); diff != "" {
			t.Errorf("%q (-net/http +plain):\n%s", input, diff)
		}
	})
}
