package connector

import (
	"context"
	"net"
	"net/http"
	"reflect"
	"sync"
	"time"

	"lodge.dev/lodge/internal/connector/queue"
	"lodge.dev/lodge/internal/protocol/broker"
)

// connector keeps a part running for each trigger and outlet of its assignment.
type connector struct {
	config
	ctx     context.Context
	board   *board
	routers *http.Transport
	running sync.WaitGroup

	mu                sync.Mutex
	triggers, outlets map[string]*part
	// stopOutbox is nil while there is no outlet.
	stopOutbox context.CancelFunc
}

// part is a running trigger or outlet.
type part struct {
	spec  any
	state *state
	stop  context.CancelFunc
	done  chan struct{}
	// parcels is where an outlet takes events, while it is connected.
	parcels chan parcel
}

func newConnector(ctx context.Context, config config) *connector {
	return &connector{
		config: config, ctx: ctx, board: newBoard(),
		triggers: map[string]*part{}, outlets: map[string]*part{},
		routers: &http.Transport{
			DialContext:            (&net.Dialer{Timeout: queue.Timeout, KeepAlive: 5 * time.Second}).DialContext,
			DisableCompression:     true,
			MaxIdleConnsPerHost:    queue.MaxConcurrent,
			MaxResponseHeaderBytes: 1 << 20,
			IdleConnTimeout:        30 * time.Second,
		},
	}
}

// assign starts, replaces and stops parts. It waits for none of them.
func (c *connector) assign(assignment broker.Assignment) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return
	}
	triggers, outlets := map[string]*part{}, map[string]*part{}
	for _, trigger := range assignment.Triggers {
		if triggers[trigger.UID] != nil {
			continue
		}
		// An edit that a connector does not see, such as of the scaler's fields, interrupts no call.
		generation := trigger.Generation
		trigger.Generation = 0
		p := c.ensure(c.triggers[trigger.UID], trigger, "trigger "+trigger.Name, func(ctx context.Context, p *part) { c.runTrigger(ctx, trigger, p.state) })
		p.state.observe(generation)
		triggers[trigger.UID] = p
	}
	for _, outlet := range assignment.Outlets {
		if key := outlet.Key(); outlets[key] == nil {
			outlets[key] = c.ensure(c.outlets[key], outlet, "outlet "+key, func(ctx context.Context, p *part) { c.runOutlet(ctx, outlet, p) })
		}
	}
	c.stopOthers(c.triggers, triggers)
	c.stopOthers(c.outlets, outlets)
	c.triggers, c.outlets = triggers, outlets

	if len(outlets) > 0 && c.stopOutbox == nil {
		ctx, stop := context.WithCancel(c.ctx)
		c.stopOutbox = stop
		c.running.Go(func() { c.runOutbox(ctx) })
	} else if len(outlets) == 0 && c.stopOutbox != nil {
		c.stopOutbox()
		c.stopOutbox = nil
	}
}

// ensure returns old if it has the spec, and otherwise a part that starts when old has stopped.
func (c *connector) ensure(old *part, spec any, name string, run func(context.Context, *part)) *part {
	if old != nil && reflect.DeepEqual(old.spec, spec) {
		return old
	}
	ctx, stop := context.WithCancel(c.ctx)
	p := &part{spec: spec, state: newState(c.board, c.log.With("part", name)), stop: stop, done: make(chan struct{}), parcels: make(chan parcel)}
	c.board.change()
	c.running.Go(func() {
		defer close(p.done)
		if old != nil {
			<-old.done
		}
		run(ctx, p)
	})
	return p
}

func (c *connector) stopOthers(old, kept map[string]*part) {
	for key, p := range old {
		if kept[key] != p {
			p.stop()
			c.board.change()
		}
	}
}

func (c *connector) report() broker.Report {
	c.mu.Lock()
	defer c.mu.Unlock()
	// The serial is read first, so that a change during the report is reported again.
	return broker.Report{Serial: c.board.current(), Triggers: statesOf(c.triggers), Outlets: statesOf(c.outlets)}
}

func statesOf(parts map[string]*part) map[string]broker.State {
	states := make(map[string]broker.State, len(parts))
	for key, p := range parts {
		states[key] = p.state.read()
	}
	return states
}

// wait returns when every part has stopped. The connector's context must have ended.
func (c *connector) wait() {
	c.mu.Lock()
	c.stopOthers(c.triggers, nil) // under the lock, so that no assignment is half made
	c.mu.Unlock()
	c.running.Wait()
	c.routers.CloseIdleConnections()
}
