// Package front is the router's fast path: a server for plain HTTP/1.1 requests.
//
// It serves a request only if [wire.Parse] takes its head, and its body is small.
// At any other, the connection goes to net/http for good, with the bytes that
// have been read. Both call the same handler, so no rule exists twice.
//
// A request, its header and its ResponseWriter are used again for the next on the
// connection, and its context is the connection's. It watches for a hang-up only once a call is slow.
package front

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	acceptPause = 50 * time.Millisecond
	// firstRequestWait is how long a shutdown waits for a new connection to say something, as in net/http.
	firstRequestWait = 5 * time.Second
	shutdownPoll     = 5 * time.Millisecond
)

// Server stands in front of a standard one, whose handler, time limits, contexts and log it shares.
type Server struct {
	standard *http.Server
	handover *handover
	stopping atomic.Bool
	buffers  sync.Pool

	mu       sync.Mutex
	listener net.Listener
	conns    map[*conn]struct{}
}

// New returns a Server. The standard one needs a ReadHeaderTimeout and an IdleTimeout.
func New(standard *http.Server) *Server {
	return &Server{
		standard: standard,
		handover: newHandover(),
		buffers:  sync.Pool{New: func() any { return new([outBytes]byte) }},
		conns:    map[*conn]struct{}{},
	}
}

// Serve is like [http.Server.Serve], and may be called once.
func (s *Server) Serve(listener net.Listener) error {
	defer listener.Close()
	s.mu.Lock()
	s.listener, s.handover.address = listener, listener.Addr()
	s.mu.Unlock()
	go func() { _ = s.standard.Serve(s.handover) }() // it ends only when it is shut down

	base := context.Background()
	if s.standard.BaseContext != nil {
		base = s.standard.BaseContext(listener)
	}
	for !s.stopping.Load() {
		socket, err := listener.Accept()
		switch {
		case err == nil:
			s.start(base, socket)
		case s.stopping.Load():
		case errors.Is(err, net.ErrClosed):
			return err
		default: // such as too many open files
			s.logf("accept: %v; retrying", err)
			time.Sleep(acceptPause)
		}
	}
	return http.ErrServerClosed
}

func (s *Server) start(base context.Context, socket net.Conn) {
	if s.standard.ConnContext != nil {
		base = s.standard.ConnContext(base, socket)
	}
	c := newConn(base, s, socket)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopping.Load() {
		socket.Close()
		return
	}
	s.conns[c] = struct{}{}
	go func() {
		c.serve()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.conns, c)
	}()
}

// Shutdown is like [http.Server.Shutdown].
func (s *Server) Shutdown(ctx context.Context) error {
	s.stop()
	// The standard server goes last, because a request that has begun here may yet be handed to it.
	s.standard.SetKeepAlivesEnabled(false)
	for s.closeIf((*conn).retire) > 0 {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(shutdownPoll):
		}
	}
	defer s.handover.Close()
	return s.standard.Shutdown(ctx)
}

// Close is like [http.Server.Close].
func (s *Server) Close() error {
	s.stop()
	s.closeIf(func(*conn) bool { return true })
	defer s.handover.Close()
	return s.standard.Close()
}

func (s *Server) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopping.Store(true); s.listener != nil {
		s.listener.Close()
	}
}

// closeIf returns how many connections are still being served.
func (s *Server) closeIf(due func(*conn) bool) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.conns {
		if due(c) {
			c.cancel()
			go c.accepted.Close() // TLS says farewell, which may block
		}
	}
	return len(s.conns)
}

func (s *Server) logf(format string, args ...any) {
	if s.standard.ErrorLog != nil {
		s.standard.ErrorLog.Printf(format, args...)
	}
}
