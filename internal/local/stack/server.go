package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
)

// Port names one of a server's listeners.
type Port string

// Every server has Metrics, and all but the console have Mesh.
const (
	Mesh     Port = "mesh"
	Metrics  Port = "metrics"
	Announce Port = "announce" // executor
	Public   Port = "public"   // router, console
	Internal Port = "internal" // router
	Gateway  Port = "gateway"  // router
	Archives Port = "archives" // storage
)

const restartDelay = time.Second

type listeners map[Port]net.Listener

// Server is one of Lodge's servers. It keeps its addresses when it is stopped and started.
type Server struct {
	// Name is "executor-0", "router-1", "storage" or "console".
	Name string

	addresses map[Port]string
	log       *slog.Logger
	run       func(context.Context, listeners) error

	mu   sync.Mutex
	stop func() // nil while stopped
}

// Address returns the host:port of a listener.
func (s *Server) Address(port Port) string { return s.addresses[port] }

// URL returns the http URL of a listener.
func (s *Server) URL(port Port) string { return "http://" + s.addresses[port] }

// Start runs the server, unless it is running, until Stop. If the server gives
// up, as an executor that lost its lease does, it is run again, as a pod would be.
func (s *Server) Start() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stop != nil {
		return nil
	}
	open, err := s.listen()
	if err != nil {
		return fmt.Errorf("start %s: %w", s.Name, err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	s.stop = func() { cancel(); <-done }
	go func() {
		defer close(done)
		s.keepRunning(ctx, open)
	}()
	return nil
}

func (s *Server) keepRunning(ctx context.Context, open listeners) {
	var err error
	for {
		if err == nil {
			err = s.run(ctx, open)
			open.close()
		}
		if ctx.Err() != nil {
			return
		}
		s.log.Error("server ended; starting it again", "error", err)
		select {
		case <-ctx.Done():
			return
		case <-time.After(restartDelay):
		}
		open, err = s.listen()
	}
}

// Stop shuts the server down as SIGTERM would, and waits for that.
func (s *Server) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stop != nil {
		s.stop()
		s.stop = nil
	}
}

// Ready returns what the server's /readyz has to say against it, if anything.
func (s *Server) Ready(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL(Metrics)+"/readyz", nil)
	if err != nil {
		return err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return nil
	}
	cause, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10))
	return errors.New(strings.TrimSpace(string(cause)))
}

// AwaitReady waits for the server to be ready, and says why it was not if ctx ends first.
func (s *Server) AwaitReady(ctx context.Context) error {
	var cause error
	for {
		err := s.Ready(ctx)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return fmt.Errorf("%s is not ready: %w", s.Name, cmp.Or(cause, err))
		}
		cause = err
		select {
		case <-ctx.Done():
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (s *Server) listen() (listeners, error) {
	open := listeners{}
	for port, address := range s.addresses {
		listener, err := net.Listen("tcp4", address)
		if err != nil {
			open.close()
			return nil, err
		}
		open[port] = listener
	}
	return open, nil
}

func (l listeners) close() {
	for _, listener := range l {
		_ = listener.Close()
	}
}
