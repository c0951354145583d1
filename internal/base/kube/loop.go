package kube

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Loop is a fair controller that takes keys before it runs. It serves work that
// is driven by more than watches, such as calls and pods' own reports.
type Loop[K comparable] struct {
	name    string
	options controller.TypedOptions[K]
	fair    fairQueue[K]
	queue   workqueue.TypedRateLimitingInterface[K]
}

// NewLoop returns a Loop, which must be run so that its queue ends.
func NewLoop[K comparable](name string, workers int, tenantOf func(K) string) *Loop[K] {
	l := &Loop[K]{name: name, options: fairOptions(workers, tenantOf)}
	l.fair = newFairQueue(name, shareOf(workers), tenantOf)
	l.queue = withRetries(name, l.fair, l.options.RateLimiter)
	l.options.NewQueue = func(string, workqueue.TypedRateLimiter[K]) workqueue.TypedRateLimitingInterface[K] { return l.queue }
	return l
}

// Add queues a key. It never blocks.
func (l *Loop[K]) Add(key K) { l.queue.Add(key) }

// Hurry queues a key that a call may be waiting for, ahead of those that were only added. It never blocks.
func (l *Loop[K]) Hurry(key K) { l.fair.hurry(key) }

// AddAfter queues a key once delay has passed.
func (l *Loop[K]) AddAfter(key K, delay time.Duration) { l.queue.AddAfter(key, delay) }

// Run reconciles keys until ctx ends, never one key twice at once. A step returns
// when it wants to run again, or 0 to wait for the next change.
func (l *Loop[K]) Run(ctx context.Context, log *slog.Logger, step func(context.Context, K) (time.Duration, error)) error {
	options := l.options
	options.Logger = logr.FromSlogHandler(log.Handler())
	options.Reconciler = reconcile.TypedFunc[K](func(ctx context.Context, key K) (reconcile.Result, error) {
		again, err := step(ctx, key)
		if err != nil && ctx.Err() == nil {
			// Back-off must not put off a deadline that the step has named.
			if again > 0 {
				l.AddAfter(key, again)
			}
			return reconcile.Result{}, fmt.Errorf("%v: %w", key, err)
		}
		return reconcile.Result{RequeueAfter: again}, nil
	})
	c, err := controller.NewTypedUnmanaged(l.name, options)
	if err != nil {
		return fmt.Errorf("create controller %q: %w", l.name, err)
	}
	return c.Start(ctx)
}

// Soonest collects the deadlines that a step meets, to return the first.
type Soonest struct {
	Now   time.Time
	Delay time.Duration
}

// Within asks to run again after delay at the latest.
func (s *Soonest) Within(delay time.Duration) {
	if s.Delay == 0 || delay < s.Delay {
		s.Delay = delay
	}
}

// Reached reports whether deadline has passed, and otherwise asks to run again when it does.
func (s *Soonest) Reached(deadline time.Time) bool {
	if !deadline.After(s.Now) {
		return true
	}
	s.Within(deadline.Sub(s.Now))
	return false
}
