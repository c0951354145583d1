// Package uplink finds the leading executor, and keeps a router's holder connected to it.
package uplink

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/router/holder"
)

const (
	minRedial = 20 * time.Millisecond
	maxRedial = 500 * time.Millisecond
	// A lone report goes at once; a stream of them is gathered into frames at this rate.
	framesPerSecond = 200
	frameBurst      = 20
	// declarationBatch is about the number of functions and pods in each frame of a declaration.
	declarationBatch = 1000
	// linger lets calls arrive that other routers passed before they heard that this one is leaving.
	linger       = 250 * time.Millisecond
	pollInterval = 10 * time.Millisecond
)

// Config configures a [Client].
type Config struct {
	Holder *holder.Holder
	// Client watches the executors' Lease in Namespace.
	Client    client.WithWatch
	Namespace string
	// Address is this router's mesh host:port. It must take connections for as
	// long as a call may be in flight: a refusal is taken for the router's death.
	Address string
	// TLS is the mesh's.
	TLS *tls.Config
	Log *slog.Logger
}

// Client keeps a Holder connected to the leading executor. It serves [lease.IdentityPath].
type Client struct {
	config Config
	self   lease.Router
	leader leader

	routers   atomic.Pointer[[]string]
	connected atomic.Bool
	drained   atomic.Pointer[time.Time]
	left      atomic.Bool
	// urge makes the writer send a frame.
	urge chan struct{}
}

// NewClient returns a Client with an identity of its own.
func NewClient(config Config) *Client {
	c := &Client{config: config, self: lease.Router{ID: rand.Text(), Address: config.Address}, urge: make(chan struct{}, 1)}
	c.leader.replaced = make(chan struct{})
	c.routers.Store(new([]string))
	return c
}

// Run drives the Holder until ctx ends, which should be after [Client.Leave].
func (c *Client) Run(ctx context.Context) error {
	var group sync.WaitGroup
	group.Go(func() { c.followLeader(ctx) })
	group.Go(func() { c.stayConnected(ctx) })
	lease.Every(ctx, lease.TickInterval, c.config.Holder.Tick)
	group.Wait()
	return nil
}

// Connected reports whether an executor has accepted this router and is still there.
func (c *Client) Connected() bool { return c.connected.Load() }

// Peers returns the mesh addresses of the other routers that were staying when an executor last said.
func (c *Client) Peers() []string {
	return slices.DeleteFunc(slices.Clone(*c.routers.Load()), func(address string) bool { return address == c.self.Address })
}

// Health returns what this router knows of the executor and of the other routers.
func (c *Client) Health() lease.Health {
	if !c.Connected() {
		return lease.Health{}
	}
	return lease.Health{Leader: true, Routers: len(*c.routers.Load())}
}

// Drain begins to hand this router's slots to the others. Its calls are still served.
func (c *Client) Drain() {
	now := time.Now()
	c.config.Holder.Drain()
	c.drained.CompareAndSwap(nil, &now)
	c.nudge()
}

// Leave waits for the router's calls, gives up all its slots and leaves the roster.
// It does not wait for an absent executor, which will find the router dead.
func (c *Client) Leave(ctx context.Context) error {
	c.Drain()
	calls := c.config.Holder
	if err := until(ctx, func() bool {
		// Even with no peer in sight: one that has just started may know of this router already.
		return time.Since(*c.drained.Load()) >= linger && calls.Idle()
	}); err != nil {
		return fmt.Errorf("wait for calls: %w", err)
	}
	calls.Surrender()
	if err := until(ctx, calls.Idle); err != nil {
		return fmt.Errorf("wait for calls: %w", err)
	}
	c.left.Store(true)
	c.nudge()
	if err := until(ctx, func() bool { return !c.Connected() }); err != nil {
		return fmt.Errorf("leave the roster: %w", err)
	}
	return nil
}

func until(ctx context.Context, done func() bool) error {
	return wait.PollUntilContextCancel(ctx, pollInterval, true, func(context.Context) (bool, error) { return done(), nil })
}

func (c *Client) nudge() {
	select {
	case c.urge <- struct{}{}:
	default:
	}
}

func (c *Client) stayConnected(ctx context.Context) {
	var reported bool // each outage is logged once
	for delay := minRedial; ctx.Err() == nil && !c.left.Load(); delay = min(2*delay, maxRedial) {
		address, replaced := c.leader.get()
		if address != "" {
			err := c.converse(ctx, address, replaced)
			if c.connected.Swap(false) {
				delay, reported = minRedial, false
			}
			if !reported && ctx.Err() == nil && !c.left.Load() {
				reported = true
				c.config.Log.Warn("no executor; serving with the pods at hand", "executor", address, "error", err)
			}
		}
		select {
		case <-replaced:
			delay, reported = minRedial, false
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
}

// converse runs one connection, and returns why it ended.
func (c *Client) converse(ctx context.Context, address string, replaced <-chan struct{}) error {
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	defer group.Wait()
	defer cancel()
	group.Go(func() {
		select {
		case <-replaced:
			cancel()
		case <-ctx.Done():
		}
	})

	tlsConfig := c.config.TLS.Clone()
	tlsConfig.NextProtos = nil // a WebSocket needs HTTP/1.1
	dialer := websocket.Dialer{TLSClientConfig: tlsConfig, HandshakeTimeout: lease.SilenceLimit}
	conn, _, err := dialer.DialContext(ctx, "wss://"+address+lease.Path, nil) //nolint:bodyclose // the dialer owns the body
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	w := lease.NewWire(conn)

	defer c.config.Holder.Disconnect()
	if err := sendDeclaration(w, c.config.Holder.Declare(c.self)); err != nil {
		return err
	}
	group.Go(func() {
		// Reading goes on, to apply the grants that have arrived; it fails soon enough.
		if err := c.sendReports(ctx, w); err != nil {
			_ = conn.NetConn().SetReadDeadline(time.Now().Add(lease.FarewellWait))
		}
	})
	return c.receiveGrants(w, address)
}

func sendDeclaration(w lease.Wire, d lease.Declaration) error {
	reports := d.Reports
	d.Reports = nil
	for frame := (lease.Upward{Declaration: &d}); ; frame = (lease.Upward{}) {
		n := 0
		for weight := 0; n < len(reports) && weight < declarationBatch; n++ {
			weight += 1 + len(reports[n].Pods)
		}
		frame.Reports, reports = reports[:n], reports[n:]
		frame.Declared = len(reports) == 0
		if err := w.Send(frame); err != nil || frame.Declared {
			return err
		}
	}
}

func (c *Client) receiveGrants(w lease.Wire, address string) error {
	for {
		var frame lease.Downward
		if err := w.Receive(&frame); err != nil {
			return err
		}
		for _, grant := range frame.Grants {
			c.config.Holder.Apply(grant)
		}
		c.routers.Store(&frame.Routers)
		if !c.connected.Swap(true) {
			c.config.Holder.Connect()
			c.config.Log.Info("connected to the executor", "executor", address)
		}
	}
}

func (c *Client) sendReports(ctx context.Context, w lease.Wire) error {
	beat := time.NewTicker(lease.Heartbeat)
	defer beat.Stop()
	pace := rate.NewLimiter(framesPerSecond, frameBurst)
	for pace.Wait(ctx) == nil {
		frame := lease.Upward{Left: c.left.Load(), Leaving: c.drained.Load() != nil, Reports: c.config.Holder.Reports()}
		if err := w.Send(frame); err != nil {
			return err
		}
		select {
		case <-c.config.Holder.Due():
		case <-c.urge:
		case <-beat.C:
		case <-ctx.Done():
		}
	}
	return nil
}

// ServeHTTP tells an executor which router lives at this address.
func (c *Client) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set(lease.HeaderRouter, c.self.ID)
	_, _ = io.WriteString(w, c.self.ID) // fails only when the caller has gone
}
