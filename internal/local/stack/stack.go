// Package stack runs Lodge's servers inside one process, on loopback, each under
// its own ServiceAccount. lodge-dev and the integration tests share it.
package stack

import (
	"context"
	"log/slog"
	"net"
	"slices"
	"strconv"
	"sync"

	"k8s.io/client-go/rest"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/console"
	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/internal/local/port"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/runtimes"
	"lodge.dev/lodge/internal/router"
	"lodge.dev/lodge/internal/storage"
)

// Domain gives each tenant the host <tenant>.localhost.
const Domain = "localhost"

// FetcherImage is a name that lodge-dev's node knows.
const FetcherImage = "local/lodge-fetcher:1"

// ConnectorImage is another.
const ConnectorImage = "local/lodge:1"

// Runtimes returns images that lodge-dev's node knows, by language.
func Runtimes() map[string]lodgev1.RuntimeImages { return runtimes.Own("local/", "1") }

// Config describes a stack.
type Config struct {
	// Admin is used only to get the servers' tokens.
	Admin *rest.Config
	Rules membership.Rules
	Log   *slog.Logger
	// ArchiveDir is storage's folder.
	ArchiveDir string
	// Executors and Routers are at least 1.
	Executors, Routers int
	// Port, if set, is the first router's public port. Its internal port is the next, and storage's the one after.
	Port int
	// WithConsole adds the console, on ConsolePort if that is set.
	WithConsole bool
	ConsolePort int

	Tuning
}

// Tuning adjusts a server's configuration each time it starts. Any hook may be nil.
type Tuning struct {
	Executor func(*executor.Config)
	Router   func(*router.Config)
	Storage  func(*storage.Config)
	Console  func(*console.Config)
}

// Stack is all of Lodge.
type Stack struct {
	Executors, Routers []*Server
	Storage            *Server
	// Console is nil unless it was asked for.
	Console *Server

	config   Config
	reserved []*port.Reservation
}

// New gives every server its addresses, and starts none.
func New(config Config) (*Stack, error) {
	if config.WithConsole {
		config.Rules.ConsoleHost = console.LocalHost
	}
	s := &Stack{config: config}
	if err := s.addServers(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Stack) addServers() error {
	fixed := func(offset int) int {
		if s.config.Port == 0 {
			return 0
		}
		return s.config.Port + offset
	}
	var err error
	if s.Storage, err = s.newServer("storage", s.runStorage, map[Port]int{Archives: fixed(2), Mesh: 0}); err != nil {
		return err
	}
	for i := range max(1, s.config.Executors) {
		server, err := s.newServer("executor-"+strconv.Itoa(i), s.runExecutor, map[Port]int{Announce: 0, Mesh: 0})
		if err != nil {
			return err
		}
		s.Executors = append(s.Executors, server)
	}
	for i := range max(1, s.config.Routers) {
		ports := map[Port]int{Public: 0, Internal: 0, Gateway: 0, Mesh: 0}
		if i == 0 {
			ports[Public], ports[Internal] = fixed(0), fixed(1)
		}
		server, err := s.newServer("router-"+strconv.Itoa(i), s.runRouter, ports)
		if err != nil {
			return err
		}
		s.Routers = append(s.Routers, server)
	}
	if s.config.WithConsole {
		s.Console, err = s.newServer("console", s.runConsole, map[Port]int{Public: s.config.ConsolePort})
	}
	return err
}

// PagesURL returns where a browser opens the console.
func (s *Stack) PagesURL() string {
	_, number, _ := net.SplitHostPort(s.Console.Address(Public))
	return "http://" + net.JoinHostPort(console.LocalHost, number)
}

// newServer reserves a port for each that is 0.
func (s *Stack) newServer(name string, run func(context.Context, *slog.Logger, listeners) error, ports map[Port]int) (*Server, error) {
	log := s.config.Log.With("component", name)
	server := &Server{Name: name, addresses: map[Port]string{}, log: log}
	server.run = func(ctx context.Context, open listeners) error { return run(ctx, log, open) }
	ports[Metrics] = 0
	for name, number := range ports {
		if number == 0 {
			reservation, err := port.Reserve()
			if err != nil {
				return nil, err
			}
			s.reserved = append(s.reserved, reservation)
			number = reservation.Number
		}
		server.addresses[name] = port.Address(number)
	}
	return server, nil
}

// Servers returns every server.
func (s *Stack) Servers() []*Server {
	servers := slices.Concat(s.Executors, []*Server{s.Storage}, s.Routers)
	if s.Console != nil {
		servers = append(servers, s.Console)
	}
	return servers
}

// Start starts every server that is not running.
func (s *Stack) Start() error {
	for _, server := range s.Servers() {
		if err := server.Start(); err != nil {
			return err
		}
	}
	return nil
}

// AwaitReady waits for every server, and for the database that a console needs.
func (s *Stack) AwaitReady(ctx context.Context) error {
	for _, server := range s.Servers() {
		if err := server.AwaitReady(ctx); err != nil {
			return err
		}
	}
	if s.Console == nil {
		return nil
	}
	return s.AwaitDatabase(ctx)
}

// Close stops the servers for good: routers give their slots back to an
// executor that is still there, and both hand their usage to storage.
func (s *Stack) Close() {
	if s.Console != nil {
		s.Console.Stop()
	}
	for _, servers := range [][]*Server{s.Routers, s.Executors} {
		var stopping sync.WaitGroup
		for _, server := range servers {
			stopping.Go(server.Stop)
		}
		stopping.Wait()
	}
	if s.Storage != nil {
		s.Storage.Stop()
	}
	for _, reservation := range s.reserved {
		reservation.Release()
	}
}
