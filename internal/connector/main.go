// Package connector is the program in a tenant's connector pod.
//
// It takes its assignment from the executor, consumes the tenant's brokers,
// calls functions through the router, and publishes the tenant's outbox.
// Delivery is at least once: a message is acknowledged only after its function
// has answered or the error topic has it.
//
// Each trigger and outlet has a connection and a state of its own, so a bad one harms no other.
package connector

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"lodge.dev/lodge/internal/connector/queue"
	"lodge.dev/lodge/internal/protocol/broker"
	"lodge.dev/lodge/internal/protocol/inpod"
)

// memoryLimit has the collector work harder before the container's limit is met.
const memoryLimit = 192 << 20

// config is a connector's view of its pod.
type config struct {
	namespace, token, router string
	// apiServer and root are where Secrets and the pod's credentials are found.
	apiServer, root string
	pace            pace
	log             *slog.Logger
}

// pace holds the connector's intervals, which tests shorten.
type pace struct {
	// firstPause doubles up to longestPause between tries of anything.
	firstPause, longestPause time.Duration
	// ping and reread are how often a connected broker and its Secret are checked.
	ping, reread time.Duration
	// patience is how long a message may wait for the router before it is reported as stuck.
	patience time.Duration
	// grace is how long a call may go on after its trigger was told to stop.
	grace time.Duration
}

func usualPace() pace {
	return pace{
		firstPause: 250 * time.Millisecond, longestPause: 15 * time.Second,
		ping: 5 * time.Second, reread: time.Minute, patience: 30 * time.Second, grace: 20 * time.Second,
	}
}

// Main runs a connector until SIGTERM, and returns the exit code. It takes no arguments but, optionally, the command's name.
func Main(args []string) int {
	if rest := strings.Join(args, " "); rest != "" && rest != broker.Command {
		fmt.Fprintln(os.Stderr, "usage: lodge connector\n\nLodge runs this program in a tenant's pod, and configures it through the pod's spec.")
		return 2
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	if err := Run(ctx, os.Getenv); err != nil {
		fmt.Fprintln(os.Stderr, "lodge connector:", err)
		return 1
	}
	return 0
}

// Run is a connector that stops when ctx ends, once it has finished or given back what is in flight.
func Run(ctx context.Context, getenv func(string) string) error {
	for _, name := range []string{broker.EnvNamespace, broker.EnvToken, broker.EnvRouterURL} {
		if getenv(name) == "" {
			return fmt.Errorf("%s is not set; Lodge runs this command itself, in a tenant's pod", name)
		}
	}
	debug.SetMemoryLimit(memoryLimit)
	listener, err := net.Listen("tcp", inpod.ListenAddress(getenv, inpod.Port(getenv, broker.Port)))
	if err != nil {
		return err
	}
	return serve(ctx, listener, config{
		namespace: getenv(broker.EnvNamespace),
		token:     getenv(broker.EnvToken),
		router:    strings.TrimSuffix(getenv(broker.EnvRouterURL), "/"),
		apiServer: inpod.APIServer(getenv),
		root:      getenv(inpod.EnvRoot),
		pace:      usualPace(),
		log:       slog.New(slog.NewTextHandler(os.Stderr, nil)),
	})
}

func serve(ctx context.Context, listener net.Listener, config config) error {
	ctx, cancel := context.WithCancel(ctx)
	c := newConnector(ctx, config)
	defer c.wait()
	defer cancel()

	c.log.Info("listening", "address", listener.Addr())
	server := &http.Server{Handler: c.handler(), ReadHeaderTimeout: queue.Timeout, IdleTimeout: 2 * time.Minute}
	context.AfterFunc(ctx, func() {
		c.log.Info("stopping")
		_ = server.Close() // the executor asks again
	})
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
