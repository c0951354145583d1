package tenant

import (
	"slices"
	"sync"
	"time"
)

const (
	// patience is how long a failure is retried quickly and goes unreported. The
	// API server's authorizer and admission policies read from caches, so they may
	// refuse what a label or a binding made a moment ago allows.
	patience = 2 * time.Second
	// maxCacheLag bounds the wait for a write to show in the executor's own cache.
	maxCacheLag = 3 * time.Second
)

// tracker holds the progress of namespaces that are between two states. It has nothing for an idle tenant.
type tracker struct {
	mu   sync.Mutex
	busy map[string]*progress
}

func (t *tracker) of(namespace string) *progress {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.busy == nil {
		t.busy = map[string]*progress{}
	}
	if t.busy[namespace] == nil {
		t.busy[namespace] = &progress{started: time.Now()}
	}
	return t.busy[namespace]
}

func (t *tracker) forget(namespace string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.busy, namespace)
}

// progress is what one reconcile of a namespace leaves for the next. Losing it costs requests, not correctness.
type progress struct {
	started      time.Time
	failingSince time.Time

	// mu is for the parallel steps of one reconcile; reconciles of a namespace never overlap.
	mu sync.Mutex
	// unseen has a test for each write, which holds once the cache shows it.
	unseen    []func() bool
	lastWrite time.Time
	// regranted is true from a write to a binding until the proof that follows it.
	regranted bool
}

func (p *progress) wrote(seen func() bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unseen, p.lastWrite = append(p.unseen, seen), time.Now()
}

func (p *progress) regrant() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.regranted = true
}

// cacheLag returns how much longer to wait for the cache, without which a reconcile would repeat the last one's writes.
func (p *progress) cacheLag() time.Duration {
	p.unseen = slices.DeleteFunc(p.unseen, func(seen func() bool) bool { return seen() })
	if wait := maxCacheLag - time.Since(p.lastWrite); wait > 0 && len(p.unseen) > 0 {
		return wait
	}
	p.unseen = nil
	return 0
}

// patient notes a failure, and reports whether it may still be a cache's lag.
func (p *progress) patient() bool {
	if p.failingSince.IsZero() {
		p.failingSince = time.Now()
	}
	return time.Since(p.failingSince) < patience
}

// quickRetry doubles from a few milliseconds. The wait is in the queue, so it holds no worker.
func (p *progress) quickRetry() time.Duration {
	failing := time.Since(p.failingSince)
	return max(min(failing, patience-failing), 4*time.Millisecond)
}

// settle ends a run of failures.
func (p *progress) settle() {
	p.started, p.failingSince = time.Now(), time.Time{}
}
