package connector

import (
	"context"
	"time"
)

// backoff is a series of growing pauses.
type backoff struct{ next, longest time.Duration }

func (p pace) backoff() *backoff { return &backoff{next: p.firstPause, longest: p.longestPause} }

// wait reports false if ctx ends first.
func (b *backoff) wait(ctx context.Context) bool {
	pause := b.next
	b.next = min(2*pause, b.longest)
	return sleep(ctx, pause)
}

func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
	return ctx.Err() == nil
}

func every(ctx context.Context, interval time.Duration, do func()) {
	for sleep(ctx, interval) {
		do()
	}
}

// outlasting returns a context that ends some time after ctx.
func outlasting(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		sleep(longer, grace)
		cancel()
	})
	return longer, func() {
		stop()
		cancel()
	}
}
