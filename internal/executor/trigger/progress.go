package trigger

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const (
	// writesPerSecond is for all triggers of a kind, and writePause for each one.
	writesPerSecond = 10
	writePause      = 5 * time.Second
	// flushTime is short because the next leader waits for it.
	flushTime = time.Second
)

// progress writes results at a bounded rate, taking tenants in turn. A trigger
// that runs faster than that shows its latest result only.
type progress struct {
	queue   queue
	pending func(client.ObjectKey) func(context.Context) error

	mu    sync.Mutex
	dirty map[client.ObjectKey]struct{}
}

func newProgress(q queue, pending func(client.ObjectKey) func(context.Context) error) *progress {
	return &progress{queue: q, pending: pending, dirty: map[client.ObjectKey]struct{}{}}
}

func (p *progress) add(key client.ObjectKey) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, queued := p.dirty[key]; !queued {
		p.dirty[key] = struct{}{}
		p.queue.Add(reconcile.Request{NamespacedName: key})
	}
}

func (p *progress) run(ctx context.Context) {
	defer context.AfterFunc(ctx, p.queue.ShutDown)()
	limiter := rate.NewLimiter(writesPerSecond, writesPerSecond)
	for {
		req, stopped := p.queue.Get()
		if stopped || ctx.Err() != nil {
			return
		}
		if p.visit(ctx, req) {
			_ = limiter.Wait(ctx) // fails only when ctx has ended
		}
		p.queue.Done(req)
	}
}

// visit writes a trigger's status. The trigger then stays dirty for writePause,
// which holds back what it does meanwhile, and is visited again.
func (p *progress) visit(ctx context.Context, req reconcile.Request) (wrote bool) {
	key := req.NamespacedName
	p.mu.Lock()
	delete(p.dirty, key)
	p.mu.Unlock()

	write := p.pending(key)
	if write == nil {
		return false
	}
	p.mu.Lock()
	p.dirty[key] = struct{}{}
	p.mu.Unlock()
	if err := write(ctx); err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "cannot write a trigger's progress", "trigger", key)
	}
	p.queue.AddAfter(req, writePause)
	return true
}

// flush writes what it can in flushTime, so that the next leader knows where this one stopped.
func (p *progress) flush(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, flushTime)
	defer cancel()
	p.mu.Lock()
	keys := slices.Collect(maps.Keys(p.dirty))
	p.mu.Unlock()
	for _, key := range keys {
		write := p.pending(key)
		if ctx.Err() != nil {
			return
		}
		if write != nil && write(ctx) != nil {
			return
		}
	}
}

// Linger waits for calls under way when the executor stops, but not for long.
func Linger(calls *sync.WaitGroup) {
	done := make(chan struct{})
	go func() { calls.Wait(); close(done) }()
	select {
	case <-done:
	case <-time.After(flushTime):
	}
}
