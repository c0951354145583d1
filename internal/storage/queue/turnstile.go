package queue

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/base/fair"
)

// turnstile lets one through at a time, from the tenants in turn. The zero value is open.
type turnstile struct {
	mu      sync.Mutex
	taken   bool
	waiting fair.Queue[waiter]
}

type waiter struct {
	// turn is unbuffered, so none is given to a waiter who has gone.
	turn chan struct{}
	gone <-chan struct{}
}

// enter must be followed by leave, unless it fails.
func (t *turnstile) enter(ctx context.Context, tenant types.UID) error {
	t.mu.Lock()
	if !t.taken {
		t.taken = true
		t.mu.Unlock()
		return nil
	}
	w := waiter{turn: make(chan struct{}), gone: ctx.Done()}
	t.waiting.Push(string(tenant), w)
	t.mu.Unlock()
	select {
	case <-w.turn:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *turnstile) leave() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.waiting.Len() > 0 {
		w := t.waiting.Pop()
		select {
		case w.turn <- struct{}{}:
			return
		case <-w.gone:
		}
	}
	t.taken = false
}

// scan runs a read that may go through all of a tenant's calls. Such reads share one
// connection, since the dispatcher stands still for all tenants while it can get none.
func (q *Queue) scan(ctx context.Context, tenant types.UID, read func() error) error {
	waiting, cancel := context.WithTimeout(ctx, q.pace.patience)
	defer cancel()
	if err := q.scans.enter(waiting, tenant); err != nil {
		return q.explain(waiting, err)
	}
	defer q.scans.leave()
	return read()
}
