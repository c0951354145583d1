// Package downlink connects routers to the leader's ledger. It also does what the
// ledger cannot: it stores the roster of routers, and proves an absent one dead.
package downlink

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/executor/ledger"
	"lodge.dev/lodge/internal/protocol/lease"
)

const (
	// standbyWait holds a router that has seen the election before this process has.
	standbyWait = 2 * time.Second
	// maxDeclared bounds the functions in one declaration.
	maxDeclared = 1 << 20
)

// Config configures a [Server].
type Config struct {
	Ledger *ledger.Ledger
	// Client must not read from a cache.
	Client client.Client
	// Namespace is Lodge's own.
	Namespace string
	// TLS is the mesh's.
	TLS *tls.Config
	Log *slog.Logger
}

// Server connects routers to a Ledger. It serves [lease.Path].
type Server struct {
	config Config
	roster *roster
	// leading is closed once the Ledger is open, and stopping when the term is over.
	leading, stopping chan struct{}
	// absence is signalled when a router has gone, for good or not.
	absence chan struct{}

	mu       sync.Mutex // orders sessions.Add before the closing of stopping
	sessions sync.WaitGroup
}

// NewServer returns a Server that turns routers away until it runs.
func NewServer(config Config) *Server {
	return &Server{
		config:   config,
		roster:   newRoster(config.Client, config.Namespace, config.Ledger),
		leading:  make(chan struct{}),
		stopping: make(chan struct{}),
		absence:  make(chan struct{}, 1),
	}
}

// Run serves one term of leadership. When ctx ends it sends the grants that are
// pending and lets the routers go, with all that they hold.
func (s *Server) Run(ctx context.Context) error {
	defer s.stop()
	if kube.Await(ctx, s.config.Log, func(error) {}, s.roster.open) != nil {
		return nil // the term ended first
	}
	close(s.leading)
	var background sync.WaitGroup
	defer background.Wait()
	background.Go(func() { s.watchAbsent(ctx) })
	lease.Every(ctx, lease.TickInterval, s.config.Ledger.Tick)
	return nil
}

func (s *Server) stop() {
	s.mu.Lock()
	close(s.stopping)
	s.mu.Unlock()
	s.sessions.Wait()
}

func (s *Server) stopped() bool {
	select {
	case <-s.stopping:
		return true
	default:
		return false
	}
}

// enter reports whether a session may begin, and counts it if so.
func (s *Server) enter(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, standbyWait)
	defer cancel()
	select {
	case <-s.leading:
	case <-s.stopping:
	case <-ctx.Done():
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped() {
		return false
	}
	s.sessions.Add(1)
	return true
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.enter(r.Context()) {
		http.Error(w, "this executor does not lead", http.StatusServiceUnavailable)
		return
	}
	defer s.sessions.Done()
	conn, err := (&websocket.Upgrader{HandshakeTimeout: lease.SilenceLimit}).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered
	}
	defer conn.Close()
	if err := s.serve(r.Context(), lease.NewWire(conn)); err != nil && !s.stopped() {
		s.config.Log.Warn("lost a router", "remote", r.RemoteAddr, "error", err)
	}
}

func (s *Server) serve(ctx context.Context, w lease.Wire) error {
	declaration, err := readDeclaration(w)
	if err != nil {
		return fmt.Errorf("read declaration: %w", err)
	}
	session, err := s.roster.join(ctx, declaration)
	if err != nil {
		return fmt.Errorf("enrol router at %s: %w", declaration.Router.Address, err)
	}
	s.config.Log.Info("router joined", "router", declaration.Router.Address, "functions", len(declaration.Reports))

	var readErr error
	read := make(chan struct{})
	go func() {
		defer close(read)
		readErr = receiveReports(w, session)
	}()
	writeErr := s.sendGrants(w, session, read)
	w.Close()
	<-read
	// When the term ends the routers all stay holders, so that they keep passing calls to each other.
	if !s.stopped() {
		session.Close()
		select {
		case s.absence <- struct{}{}:
		default:
		}
	}
	if writeErr != nil {
		return writeErr
	}
	return readErr
}

func readDeclaration(w lease.Wire) (lease.Declaration, error) {
	var frame lease.Upward
	if err := w.Receive(&frame); err != nil {
		return lease.Declaration{}, err
	}
	if frame.Declaration == nil || frame.Declaration.Router.ID == "" {
		return lease.Declaration{}, errors.New("the router did not say who it is")
	}
	declaration := *frame.Declaration
	for {
		declaration.Reports = append(declaration.Reports, frame.Reports...)
		if frame.Declared {
			return declaration, nil
		}
		if len(frame.Reports) == 0 || len(declaration.Reports) > maxDeclared {
			return lease.Declaration{}, errors.New("it does not end")
		}
		frame = lease.Upward{}
		if err := w.Receive(&frame); err != nil {
			return lease.Declaration{}, err
		}
	}
}

// receiveReports returns nil when the router has left.
func receiveReports(w lease.Wire, session *ledger.Session) error {
	for {
		var frame lease.Upward
		if err := w.Receive(&frame); err != nil {
			return err
		}
		session.Receive(frame.Reports)
		if frame.Leaving {
			session.Drain()
		}
		if frame.Left {
			session.Leave()
			return nil
		}
	}
}

// sendGrants writes until reading has ended or the term is over. What changes
// during a write is gathered into the next one.
func (s *Server) sendGrants(w lease.Wire, session *ledger.Session, read <-chan struct{}) error {
	beat := time.NewTicker(lease.Heartbeat)
	defer beat.Stop()
	for {
		last := s.stopped()
		grants := session.Grants()
		if err := w.Send(lease.Downward{Grants: grants, Routers: s.config.Ledger.Routers()}); err != nil {
			return err
		}
		if last && len(grants) == 0 {
			// Closing with reports unread would reset the connection, and could drop those grants.
			_ = w.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseGoingAway, ""), time.Now().Add(lease.FarewellWait))
			select {
			case <-read:
			case <-time.After(lease.FarewellWait):
			}
			return nil
		}
		select {
		case <-session.Due():
		case <-beat.C:
		case <-s.stopping:
		case <-read:
			return nil
		}
	}
}
