package router

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/router/front"
	"lodge.dev/lodge/internal/router/invoke"
)

const (
	// meshHeaderBytes leaves room for what a router adds to a call that it passes on.
	meshHeaderBytes = 512 << 10
	// stopGrace bounds each step of stopping that comes after the calls' own time.
	stopGrace = 2 * time.Second
)

// servers are the listeners that carry calls.
type servers struct {
	// handler is nil until the router is ready.
	handler atomic.Pointer[handler]
	// draining asks callers to take their next call elsewhere.
	draining atomic.Bool
	// calls counts requests being handled. Unlike a server's own count, it includes upgraded ones.
	calls atomic.Int64

	callers []server
	mesh    server
	// lifetime is the context of every request.
	lifetime context.Context
	abort    context.CancelFunc
}

// server is net/http's, or the fast path in front of it.
type server interface {
	Serve(net.Listener) error
	Shutdown(context.Context) error
	Close() error
}

// serveCallers starts before the router is ready, so that an early caller gets an answer.
func (p *process) serveCallers() {
	s := &p.servers
	s.lifetime, s.abort = context.WithCancel(p.background)
	internal := p.serve(p.Internal, s.whenReady((*handler).serveInternal), func(server *http.Server) { server.ConnContext = withConnection })
	s.callers = []server{
		internal,
		p.serve(p.Public, s.whenReady((*handler).servePublic), p.behindBalancer),
		p.serve(p.Gateway, s.whenReady((*handler).serveGateway), p.behindBalancer),
	}
}

// behindBalancer lets a load balancer be the one that closes an idle connection. Otherwise a call can cross the close, and get 502.
func (c *Config) behindBalancer(server *http.Server) {
	server.IdleTimeout = cmp.Or(c.IdleTimeout, server.IdleTimeout)
}

func (p *process) serveMesh(mesh http.Handler) {
	p.servers.mesh = p.serve(tls.NewListener(p.Mesh, p.tls), mesh, func(server *http.Server) { server.MaxHeaderBytes = meshHeaderBytes })
}

func (p *process) serve(listener net.Listener, h http.Handler, adjust func(*http.Server)) server {
	standard := ops.NewServer(h)
	standard.BaseContext = func(net.Listener) context.Context { return p.servers.lifetime }
	standard.ErrorLog = slog.NewLogLogger(p.Log.Handler(), slog.LevelWarn)
	if adjust != nil {
		adjust(standard)
	}
	s := p.inFrontOf(standard)
	p.spawn(func(context.Context) error {
		if err := s.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return fmt.Errorf("serve %s: %w", listener.Addr(), err)
		}
		return nil
	})
	return s
}

func (c *Config) inFrontOf(standard *http.Server) server {
	if c.NoFastPath {
		return standard
	}
	return front.New(standard)
}

func (s *servers) whenReady(serve func(*handler, http.ResponseWriter, *http.Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.calls.Add(1)
		defer s.calls.Add(-1)
		if s.draining.Load() && r.Header.Get("Upgrade") == "" {
			w.Header().Set("Connection", "close")
		}
		if h := s.handler.Load(); h != nil {
			serve(h, w, r)
			return
		}
		writeProblem(w, r, invoke.Unavailable("the router is starting"))
	}
}

// drain stops without losing a call that ends in time. The mesh port closes last:
// the executor takes a refused connection as proof that no call is left here.
func (p *process) drain() {
	s := &p.servers
	defer s.abort()
	p.readiness.Set(errors.New("draining"))
	s.draining.Store(true)
	if p.link != nil {
		p.Log.Info("draining")
		p.link.Drain()
		time.Sleep(p.DrainDelay)
		p.handler.leave()
	}

	ctx, cancel := context.WithTimeout(p.background, p.DrainTimeout)
	defer cancel()
	shutDown(ctx, s.callers...)
	idle := func() bool { return s.calls.Load() == 0 }
	if !waitUntil(ctx, p.DrainTimeout, idle) {
		p.Log.Warn("the drain timeout has passed; ending calls", "calls", s.calls.Load())
		s.abort()
		waitUntil(p.background, stopGrace, idle)
	}
	if p.link == nil {
		return
	}

	// Calls that peers passed here have what is left of the same time.
	left := p.link.Leave(ctx)
	ctx, cancel = context.WithTimeout(p.background, stopGrace)
	defer cancel()
	if left != nil {
		s.abort()
		if err := p.link.Leave(ctx); err != nil {
			p.Log.Warn("could not return the leases; the executor will take them", "error", err)
		}
	}
	shutDown(ctx, s.mesh)
}

func shutDown(ctx context.Context, all ...server) {
	var group sync.WaitGroup
	for _, server := range all {
		group.Go(func() {
			if server.Shutdown(ctx) != nil {
				server.Close()
			}
		})
	}
	group.Wait()
}
