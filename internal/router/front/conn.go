package front

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpguts"

	"lodge.dev/lodge/internal/router/wire"
)

const (
	// inBytes is the largest head that is served here, and maxBodyBytes the largest body.
	inBytes      = 8 << 10
	maxBodyBytes = 16 << 10
	// headWait is how long the rest of a head may take. Beyond it, net/http's limit and its answers apply.
	headWait = 100 * time.Millisecond
	// keptFields is the size beyond which a header's map is not worth keeping.
	keptFields = 64
)

// The states of a connection.
const (
	fresh int32 = iota
	idle
	active
	retired
)

// conn is a caller's connection. One goroutine serves it, which another joins only to watch for a hang-up.
type conn struct {
	server *Server
	// socket is accepted, with cheaper reads and writes.
	accepted, socket net.Conn
	born             time.Time
	state            atomic.Int32
	cancel           context.CancelFunc

	// unread is the part of in that has come and not been used.
	in     [inBytes]byte
	unread []byte

	// blank has what all of the connection's requests share.
	blank, request http.Request
	header         http.Header
	body           wire.Body
	// bodyDeadline is what the handler allows for the rest of the body.
	bodyDeadline time.Time
	afterPost    bool
	response     response
	watch        watch
}

func newConn(base context.Context, server *Server, accepted net.Conn) *conn {
	c := &conn{server: server, accepted: accepted, socket: wire.Direct(accepted), born: time.Now(), header: http.Header{}}
	c.watch.Context, c.cancel = context.WithCancel(base)
	c.watch.conn, c.response.conn, c.response.header = c, c, http.Header{}
	blank := http.Request{Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, RemoteAddr: accepted.RemoteAddr().String(), Body: http.NoBody}
	c.blank = *blank.WithContext(&c.watch)
	c.request = c.blank
	return c
}

func (c *conn) serve() {
	defer c.cancel()
	for wait := c.server.standard.ReadHeaderTimeout; c.awaitRequest(wait); wait = c.server.standard.IdleTimeout {
		if !c.readHead() {
			_ = c.socket.SetReadDeadline(time.Time{}) // fails only on a closed socket
			c.server.handover.give(c.accepted, append([]byte(nil), c.unread...))
			return
		}
		if !c.handle() {
			break
		}
		c.forget()
		c.state.Store(idle)
	}
	c.accepted.Close()
}

// forget lets go of the last request and answer, which an idle connection would otherwise keep in memory.
func (c *conn) forget() {
	c.afterPost = c.request.Method == http.MethodPost
	c.header, c.request = emptied(c.header), c.blank
	c.response.header, c.response.answer = emptied(c.response.header), answer{}
}

// retire reports whether the connection has no request, and then lets it begin none.
func (c *conn) retire() bool {
	if time.Since(c.born) > firstRequestWait && c.state.CompareAndSwap(fresh, retired) {
		return true
	}
	return c.state.CompareAndSwap(idle, retired)
}

// awaitRequest reports whether one has begun to arrive.
func (c *conn) awaitRequest(wait time.Duration) bool {
	_ = c.socket.SetReadDeadline(time.Now().Add(wait))
	// Like net/http, it skips the line ends that old clients send after a POST.
	skip := 0
	if c.afterPost {
		skip = 2 * len("\r\n")
	}
	for {
		for ; skip > 0 && len(c.unread) > 0 && isLineEnd(c.unread[0]); skip-- {
			c.unread = c.unread[1:]
		}
		if len(c.unread) > 0 {
			return c.state.Swap(active) != retired
		}
		if c.fill() != nil {
			return false
		}
	}
}

func isLineEnd(c byte) bool { return c == '\r' || c == '\n' }

// fill reads more behind what is unread.
func (c *conn) fill() error {
	kept := copy(c.in[:], c.unread)
	n, err := c.socket.Read(c.in[kept:])
	if c.unread = c.in[:kept+n]; n > 0 {
		return nil
	}
	return err
}

// readHead makes the next request. It reports false, having used nothing, if that is not plain.
func (c *conn) readHead() bool {
	size := wire.HeadBytes(c.unread)
	if size == 0 {
		_ = c.socket.SetReadDeadline(time.Now().Add(headWait))
	}
	for ; size == 0; size = wire.HeadBytes(c.unread) {
		if len(c.unread) == inBytes || c.fill() != nil {
			return false
		}
	}
	head, plain := wire.Parse(c.unread[:size], c.header)
	if !plain || head.Length > maxBodyBytes || !c.describe(head) {
		return false
	}
	c.unread = c.unread[size:]
	return true
}

func (c *conn) describe(head wire.Head) bool {
	method, rest, _ := strings.Cut(head.Line, " ")
	target, protocol, _ := strings.Cut(rest, " ")
	hosts := c.header["Host"]
	ordinary := httpguts.ValidHeaderFieldName(method) && method != http.MethodConnect && strings.HasPrefix(target, "/")
	if !ordinary || protocol != c.blank.Proto || len(hosts) != 1 || !httpguts.ValidHostHeader(hosts[0]) {
		return false
	}
	parsed, err := url.ParseRequestURI(target)
	if err != nil {
		return false
	}
	delete(c.header, "Host")
	r := &c.request
	r.Method, r.RequestURI, r.URL, r.Host, r.Header, r.Close = method, target, parsed, hosts[0], c.header, head.Close
	c.body, c.bodyDeadline = wire.Body{From: (*bodySource)(c), Left: max(head.Length, 0)}, time.Time{}
	if r.ContentLength = c.body.Left; r.ContentLength > 0 {
		r.Body = &c.body
	}
	return true
}

// handle serves the request, and reports whether the connection can take another.
func (c *conn) handle() (reusable bool) {
	buffer, _ := c.server.buffers.Get().(*[outBytes]byte)
	defer c.server.buffers.Put(buffer)
	c.response.begin(&c.request, buffer[:])
	c.watch.begin(c.body.Left == 0)
	completed := c.callHandler()
	c.watch.end()
	if !completed {
		return false
	}
	reusable = c.response.finish()
	// Closing a connection with unread bytes would reset it, and the caller might lose the answer.
	if c.body.Left > 0 {
		if c.bodyDeadline.IsZero() {
			c.bodyDeadline = time.Now().Add(c.server.standard.ReadHeaderTimeout)
		}
		_, _ = io.Copy(io.Discard, &c.body) // what is left tells
	}
	return reusable && c.body.Left == 0
}

func (c *conn) callHandler() (completed bool) {
	defer func() {
		cause := recover()
		if err, _ := cause.(error); cause != nil && !errors.Is(err, http.ErrAbortHandler) {
			c.server.logf("panic serving %s: %v\n%s", c.blank.RemoteAddr, cause, debug.Stack())
		}
	}()
	c.server.standard.Handler.ServeHTTP(&c.response, &c.request)
	return true
}

// bodySource is a connection as its request's body reads it.
type bodySource conn

func (s *bodySource) Read(b []byte) (n int, err error) {
	c := (*conn)(s)
	if len(c.unread) > 0 {
		n = copy(b, c.unread)
		c.unread = c.unread[n:]
	} else {
		_ = c.socket.SetReadDeadline(c.bodyDeadline)
		if n, err = c.socket.Read(b); err != nil {
			c.cancel() // as net/http does
		}
	}
	if int64(n) == c.body.Left {
		c.watch.bodyEnded()
	}
	return n, err
}

func emptied(header http.Header) http.Header {
	if len(header) > keptFields {
		return http.Header{}
	}
	clear(header)
	return header
}

func isTimeout(err error) bool { return errors.Is(err, os.ErrDeadlineExceeded) }
