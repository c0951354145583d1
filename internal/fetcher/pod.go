package fetcher

import (
	"context"
	"runtime/debug"
	"sync"
	"time"

	"lodge.dev/lodge/internal/base/sleep"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

const (
	// watchInterval only matters when nobody asks: each status request and probe looks, too.
	watchInterval = 2 * time.Second

	// freeDelay keeps the collector from competing with the first call.
	freeDelay = time.Second

	firstDrainPause = 5 * time.Millisecond
	lastDrainPause  = 250 * time.Millisecond
)

// pod is the state of a function pod's one life.
type pod struct {
	Config

	runtime runtime
	key     fetcherapi.Key
	// orders gets the one order that is accepted.
	orders chan fetcherapi.Order
	// settled is closed when that order's first load has ended.
	settled chan struct{}
	// restarted wakes live when a request has seen the runtime gone.
	restarted chan struct{}

	mu       sync.Mutex
	current  fetcherapi.Status
	draining bool
	// listener is the runtime's socket at the last load. It is set only where the runtime may restart.
	listener socketID
}

func newPod(config Config, key fetcherapi.Key) *pod {
	return &pod{
		Config:    config,
		runtime:   runtime{port: config.RuntimePort, restartable: config.Kind == fetcherapi.KindDeployment},
		key:       key,
		orders:    make(chan fetcherapi.Order, 1),
		settled:   make(chan struct{}),
		restarted: make(chan struct{}, 1),
		current:   fetcherapi.Status{State: fetcherapi.Empty, Key: key.Public()},
	}
}

// accept takes the order if it is the first. It reports whether any has been taken.
func (p *pod) accept(order fetcherapi.Order) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current.State == fetcherapi.Empty && !p.draining {
		p.current.State, p.current.Assignment = fetcherapi.Loading, order.Assignment
		p.orders <- order
	}
	return p.current.State != fetcherapi.Empty
}

// live carries out the order, apart from the request that brought it, and again
// whenever the runtime has restarted.
func (p *pod) live(ctx context.Context) {
	var order fetcherapi.Order
	select {
	case order = <-p.orders:
	case <-ctx.Done():
		return
	}
	started := time.Now()
	listener, err := p.load(ctx, order)
	p.settle(listener, err, started)
	close(p.settled)
	// Loading takes many times the memory that the rest of the pod's life does.
	time.AfterFunc(freeDelay, debug.FreeOSMemory)
	if err != nil || !p.runtime.restartable {
		return
	}
	order.Code = fetcherapi.Code{}
	for p.awaitRestart(ctx) {
		p.Log.Warn("The runtime has stopped; the function will be loaded again")
		// A container in back-off may take minutes, which is not the function's time.
		if p.runtime.await(ctx) {
			started = time.Now()
			listener, err = p.reload(ctx, order)
			p.settle(listener, err, started)
		}
	}
}

func (p *pod) settle(listener socketID, err error, started time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		p.current.State, p.current.Failure = fetcherapi.Failed, failureOf(err, reasonLoadFailed)
		p.Log.Error("The function could not be loaded", "function", p.current.Assignment.Function, "error", err)
	} else {
		p.current.State, p.current.Failure = fetcherapi.Loaded, nil
		p.Log.Info("Loaded", "function", p.current.Assignment.Function, "took", time.Since(started))
	}
	p.listener = listener
}

// widen gives an app its slots. They are in the status, where every executor finds them.
func (p *pod) widen(slots int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current.Assignment.Slots = slots
}

// awaitRestart reports false if ctx ends first.
func (p *pod) awaitRestart(ctx context.Context) bool {
	for {
		select {
		case <-ctx.Done():
			return false
		case <-p.restarted:
			return true
		case <-time.After(watchInterval):
			p.status()
		}
	}
}

// status looks at the runtime afresh, so a router that connects and then asks
// never sends a call to one that has lost its function.
func (p *pod) status() fetcherapi.Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.draining:
		return fetcherapi.Status{State: fetcherapi.Draining, Assignment: p.current.Assignment}
	case p.Kind == fetcherapi.KindContainer && p.runtime.listening():
		return fetcherapi.Status{State: fetcherapi.Loaded}
	case p.Kind == fetcherapi.KindContainer:
		return fetcherapi.Status{State: fetcherapi.Loading}
	case p.listener != noSocket && !p.runtime.listensOn(p.listener):
		p.current.State, p.current.Failure, p.listener = fetcherapi.Loading, nil, noSocket
		p.restarted <- struct{}{} // has room: only live sets listener, after taking the last
	}
	return p.current
}

// drain turns routers away, and returns when their connections have ended. The
// kubelet bounds that with the pod's grace period.
func (p *pod) drain(ctx context.Context) {
	p.mu.Lock()
	p.draining = true
	p.mu.Unlock()
	for pause := firstDrainPause; p.runtime.connected() && sleep.For(ctx, pause); {
		pause = min(2*pause, lastDrainPause)
	}
}
