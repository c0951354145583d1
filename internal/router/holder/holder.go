// Package holder is a router's half of the protocol in package lease: it admits
// calls to the slots that the router has been granted, and queues the rest.
package holder

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/lease"
)

const (
	defaultMaxPerFunction = 1000
	defaultMaxPerTenant   = 2000
	defaultMaxTotal       = 10000
	defaultMaxWait        = 2 * time.Minute
	defaultMaxOrphanWait  = 30 * time.Second
)

// Config configures a [Holder]. Every field is optional.
type Config struct {
	// Ended is called, with no lock held, once a pod's lease is over and its last call has finished.
	Ended func(podUID string)
	// Check is called with no lock held, and must not block. Without it every pod counts as alive.
	Check func(Check)
	Now   func() time.Time
	// MaxPerFunction, MaxPerTenant and MaxTotal bound the calls that wait.
	MaxPerFunction, MaxPerTenant, MaxTotal int
	// MaxOrphanWait bounds the wait of a call that only an executor can help, while there is none.
	MaxOrphanWait time.Duration
}

// Holder admits a router's calls to the slots that it has been granted. It is safe for concurrent use.
//
// Locks are taken in the order mu, a gate's mu, then listMu or the lobby's.
type Holder struct {
	config  Config
	lobby   lobby
	waiters sync.Pool

	mu    sync.RWMutex
	gates map[lease.Function]*gate

	listMu sync.Mutex
	awake  map[*gate]struct{} // those that Tick must visit
	due    []*gate            // those that owe a report
	wake   chan struct{}

	ticked   atomic.Pointer[time.Time]
	tickets  atomic.Uint64
	ack      atomic.Uint64
	attempts atomic.Uint64
	orphaned atomic.Pointer[time.Time] // since when there is no executor; nil while there is one
	declared atomic.Bool               // reports have somewhere to go
	leaving  atomic.Bool
	left     atomic.Bool
}

// New returns a Holder that holds nothing and has no executor yet.
func New(config Config) *Holder {
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Ended == nil {
		config.Ended = func(string) {}
	}
	if config.Check == nil {
		config.Check = func(c Check) { c.Done(Alive) }
	}
	config.MaxOrphanWait = cmp.Or(config.MaxOrphanWait, defaultMaxOrphanWait)
	h := &Holder{
		config: config,
		lobby: lobby{
			perFunction: cmp.Or(config.MaxPerFunction, defaultMaxPerFunction),
			perTenant:   cmp.Or(config.MaxPerTenant, defaultMaxPerTenant),
			limit:       cmp.Or(config.MaxTotal, defaultMaxTotal),
			tenants:     map[string]int{},
		},
		waiters: sync.Pool{New: func() any { return &Waiter{answered: make(chan struct{}, 1)} }},
		gates:   map[lease.Function]*gate{},
		awake:   map[*gate]struct{}{},
		wake:    make(chan struct{}, 1),
	}
	h.Disconnect()
	return h
}

// Options say how a call may be served.
type Options struct {
	// MayPass is false for a call that another router has passed to this one.
	MayPass bool
	// MaxWait is the function's timeout, which also bounds the wait for a pod, over all retries. It defaults to two minutes.
	MaxWait time.Duration
	// Streams says that silence is usual for this call, and so no proof that its pod is stuck.
	Streams bool
}

func (o Options) maxWait() time.Duration { return cmp.Or(o.MaxWait, defaultMaxWait) }

// Slot is the right to send one call, either to Pod or to the router at Peer.
type Slot struct {
	Pod  *fetcherapi.Pod
	Peer string
	// Reachable ends when Pod is found silent, and the call should be cut off. It is nil for a Peer.
	Reachable context.Context
	// Waited is the time since the call first had to wait.
	Waited time.Duration
	// Cold says that the call waited while the function had no pod.
	Cold bool

	gate     *gate
	pod      *leased
	options  Options
	since    time.Time
	answered bool
	released bool
}

// Release is [Slot.End] for a call that is [Blameless].
func (s *Slot) Release() { s.End(Blameless) }

// End gives the slot back. Calling it again on the same variable does nothing.
func (s *Slot) End(ending Ending) {
	if s.gate == nil || s.released {
		return
	}
	s.gate.mu.Lock()
	defer s.gate.mu.Unlock()
	s.gate.judge(s, ending)
	s.gate.vacate(s)
	s.gate.dispatch()
}

// Acquire returns a slot for one call, in the order of arrival. Its error is a
// *problem.Problem, which others may share, or ctx's.
func (h *Holder) Acquire(ctx context.Context, fn lease.Function, options Options) (Slot, error) {
	slot, w, err := h.Enter(fn, options)
	if w == nil {
		return slot, err
	}
	return h.Await(ctx, w)
}

// Retry replaces a slot on which the call could not be sent. Its pod or peer is
// avoided for a while, and the call goes to the head of the queue.
func (h *Holder) Retry(ctx context.Context, s *Slot) (Slot, error) {
	if s.released {
		return h.Acquire(ctx, s.gate.fn, s.options)
	}
	return h.Await(ctx, h.Reenter(s))
}

// Waiting returns the number of calls that wait.
func (h *Holder) Waiting() int { return h.lobby.size() }

// Granted returns how many of a pod's slots the router has.
func (h *Holder) Granted(fn lease.Function, podUID string) int {
	h.mu.RLock()
	g := h.gates[fn]
	h.mu.RUnlock()
	if g == nil {
		return 0
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, p := range g.pods {
		if p.pod.UID == podUID {
			return p.granted
		}
	}
	return 0
}

// Empty reports whether the Holder keeps nothing for any function or tenant.
func (h *Holder) Empty() bool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	h.listMu.Lock()
	defer h.listMu.Unlock()
	h.lobby.mu.Lock()
	defer h.lobby.mu.Unlock()
	return len(h.gates)+len(h.awake)+len(h.due)+len(h.lobby.tenants) == 0
}

// Enter is [Holder.Acquire] without the wait. It returns a slot, a place in the queue, or an error.
func (h *Holder) Enter(fn lease.Function, options Options) (Slot, *Waiter, error) {
	g := h.lock(fn)
	defer g.mu.Unlock()
	g.rouse()
	slot := Slot{gate: g, options: options}
	// Whatever comes free goes to the queue at once, so this overtakes no call that could use it.
	if g.occupy(&slot) || g.pass(&slot) {
		return slot, nil, nil
	}
	if h.left.Load() {
		return Slot{}, nil, stopping()
	}
	if err := h.lobby.admit(fn.Namespace, g.queue.size); err != nil {
		return Slot{}, nil, err
	}
	slot.since = h.config.Now()
	w := g.newWaiter(slot)
	g.queue.pushBack(w)
	g.review()
	return Slot{}, w, nil
}

// Reenter is [Holder.Retry] without the wait.
func (h *Holder) Reenter(s *Slot) *Waiter {
	g, now := s.gate, h.config.Now()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.ban(s, now)
	g.vacate(s)
	slot := Slot{Cold: s.Cold, gate: g, options: s.options, since: s.since}
	if slot.since.IsZero() {
		slot.since = now
	}
	h.lobby.readmit(g.fn.Namespace)
	w := g.newWaiter(slot)
	g.queue.pushFront(w)
	if err := g.overdue(w, now); err != nil {
		g.answer(w, err)
	}
	g.dispatch()
	g.passWaiting()
	g.review()
	return w
}

// Await returns the answer to a place in the queue, which must not be used afterwards.
func (h *Holder) Await(ctx context.Context, w *Waiter) (Slot, error) {
	select {
	case <-w.answered:
	case <-ctx.Done():
		h.Abandon(w, ctx.Err())
		<-w.answered
	}
	slot, err := w.slot, w.err
	*w = Waiter{answered: w.answered}
	h.waiters.Put(w)
	if err == nil && ctx.Err() != nil {
		slot.Release()
		err = ctx.Err()
	}
	if err != nil {
		return Slot{}, err
	}
	slot.Waited = h.config.Now().Sub(slot.since)
	return slot, nil
}

// Abandon answers w with err, unless it has been answered.
func (h *Holder) Abandon(w *Waiter, err error) {
	g := w.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if w.queued {
		g.answer(w, err)
		g.review()
	}
}

// lock returns fn's gate, locked.
func (h *Holder) lock(fn lease.Function) *gate {
	for {
		h.mu.RLock()
		g := h.gates[fn]
		h.mu.RUnlock()
		if g == nil {
			h.mu.Lock()
			if g = h.gates[fn]; g == nil {
				g = &gate{holder: h, fn: fn}
				h.gates[fn] = g
			}
			h.mu.Unlock()
		}
		g.mu.Lock()
		if !g.dropped {
			return g
		}
		g.mu.Unlock()
	}
}
