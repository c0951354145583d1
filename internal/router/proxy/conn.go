package proxy

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"syscall"
	"time"

	"lodge.dev/lodge/internal/router/wire"
)

const (
	// podTimeout bounds a dial to a pod, and then its proof. It is short because the call can go to another.
	podTimeout       = time.Second
	peerTimeout      = 2 * time.Second
	handshakeTimeout = 3 * time.Second
	// quickCall is how long a call runs before its context is watched.
	quickCall = 20 * time.Millisecond
	unlimited = math.MaxInt64
)

var errHeaderTooLarge = fmt.Errorf("the response header is larger than %d bytes", maxHeaderBytes)

// conn is a connection to a target.
type conn struct {
	target    target
	socket    *socket
	stream    net.Conn // the socket, or TLS over it
	reader    *bufio.Reader
	allowance int64 // the bytes that may still be read
	idleSince time.Time
	// patience is what the last response said of the target's.
	patience time.Duration
	// heard gets a copy of what is read while listening.
	heard     []byte
	listening bool
}

func (p *Proxy) dial(ctx context.Context, c *Call) (*conn, error) {
	address, timeout := c.Peer, peerTimeout
	if c.Pod != nil {
		address, timeout = c.Pod.Runtime, podTimeout
	}
	tcp, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	conn, err := p.establish(ctx, c, tcp.(*net.TCPConn))
	if err != nil {
		tcp.Close()
		return nil, fmt.Errorf("confirm %s: %w", address, err)
	}
	return conn, nil
}

// establish makes sure of who is at the other end.
func (p *Proxy) establish(ctx context.Context, call *Call, tcp *net.TCPConn) (*conn, error) {
	raw, err := tcp.SyscallConn()
	if err != nil {
		return nil, err
	}
	s := &socket{Conn: tcp, tcp: tcp, raw: raw}
	if p.config.Fast {
		s.Conn = wire.Direct(tcp)
	}
	s.peek = func(fd uintptr) { s.quiet = wire.Quiet(fd) }
	c := &conn{target: call.target(), socket: s, stream: s}
	c.reader = bufio.NewReader(c)
	if call.Pod == nil {
		ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
		defer cancel()
		secure := tls.Client(s, p.config.PeerTLS)
		c.stream = secure
		return c, secure.HandshakeContext(ctx)
	}
	if p.config.Confirm != nil {
		ctx, cancel := context.WithTimeout(ctx, podTimeout)
		defer cancel()
		return c, p.config.Confirm(ctx, *call.Pod)
	}
	return c, nil
}

func (c *conn) Read(b []byte) (int, error) {
	if c.allowance <= 0 {
		return 0, errHeaderTooLarge
	}
	n, err := c.stream.Read(b[:min(int64(len(b)), c.allowance)])
	if c.allowance -= int64(n); c.listening {
		c.heard = append(c.heard, b[:n]...)
	}
	return n, err
}

// close skips TLS's farewell, which could block. HTTP's framing tells a cut from an end.
func (c *conn) close() { c.socket.Close() }

// socket is a TCP connection that obeys a call's deadline and context.
//
// Watching a context allocates, and most calls are over before it would matter.
// So a call begins with a short deadline, and is watched only once that has passed.
type socket struct {
	net.Conn
	tcp   *net.TCPConn
	raw   syscall.RawConn
	peek  func(fd uintptr) // made once, to set quiet
	quiet bool

	unwatched context.Context // the call's, until it is watched
	reachable context.Context // the target's, or nil
	deadline  time.Time
	unwatch   func() bool
	// slow, if set, is called when the first call on the socket comes to be watched.
	slow func()
	// silence bounds each read, and idled says that one has run out of time.
	silence time.Duration
	idled   bool
}

func (s *socket) begin(ctx, reachable context.Context, now, deadline time.Time) {
	s.unwatched, s.reachable, s.deadline = ctx, reachable, deadline
	first := now.Add(quickCall)
	if !deadline.IsZero() && deadline.Before(first) {
		first = deadline
	}
	_ = s.SetDeadline(first) // fails only on a closed socket, as the next read will
}

// limitSilence bounds each of the call's reads from now on. Zero lifts the bound.
func (s *socket) limitSilence(silence time.Duration) {
	if s.silence, s.idled = silence, false; silence > 0 {
		s.watch()
	}
}

// watch must be called before a second goroutine uses the socket.
func (s *socket) watch() {
	if s.unwatched != nil {
		if s.slow != nil {
			s.slow()
		}
		cut := func() { s.Close() }
		s.unwatch = context.AfterFunc(s.unwatched, cut)
		if s.reachable != nil {
			caller, target := s.unwatch, context.AfterFunc(s.reachable, cut)
			s.unwatch = func() bool {
				callerStayed, targetStayed := caller(), target()
				return callerStayed && targetStayed
			}
		}
		s.unwatched = nil
		_ = s.SetDeadline(s.deadline)
	}
}

// end reports whether the socket has survived the call's contexts.
func (s *socket) end() bool {
	s.slow = nil
	if unwatch := s.unwatch; unwatch != nil {
		s.unwatch = nil
		return unwatch()
	}
	s.unwatched = nil
	return true
}

func (s *socket) Read(b []byte) (int, error) {
	if s.silence > 0 {
		return s.readWithinSilence(b)
	}
	n, err := s.Conn.Read(b)
	if err != nil && s.unwatched != nil && isTimeout(err) {
		s.watch()
		return s.Conn.Read(b)
	}
	return n, err
}

func (s *socket) readWithinSilence(b []byte) (int, error) {
	if !s.idled { // a reader that drops an error and asks again gets no more time
		_ = s.SetReadDeadline(within(s.silence, s.deadline))
	}
	n, err := s.Conn.Read(b)
	s.idled = isTimeout(err)
	return n, err
}

// within returns the deadline, or the time after silence if that comes first. Zero means none for both.
func within(silence time.Duration, deadline time.Time) time.Time {
	if silence == 0 {
		return deadline
	}
	if end := time.Now().Add(silence); deadline.IsZero() || end.Before(deadline) {
		return end
	}
	return deadline
}

func (s *socket) Write(b []byte) (int, error) {
	n, err := s.Conn.Write(b)
	if err != nil && s.unwatched != nil && isTimeout(err) {
		s.watch()
		more, err := s.Conn.Write(b[n:])
		return n + more, err
	}
	return n, err
}

// alive reports, without blocking, whether an idle socket has been neither closed nor written to by its peer.
func (s *socket) alive() bool { return s.raw.Control(s.peek) == nil && s.quiet }

func isTimeout(err error) bool { return errors.Is(err, os.ErrDeadlineExceeded) }
