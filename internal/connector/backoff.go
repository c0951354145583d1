package connector

import (
	"context"
	"time"

	"lodge.dev/lodge/internal/base/sleep"
)

// backoff is a series of growing pauses.
type backoff struct{ next, longest time.Duration }

func (p pace) backoff() *backoff { return &backoff{next: p.firstPause, longest: p.longestPause} }

// wait reports false if ctx ends first.
func (b *backoff) wait(ctx context.Context) bool {
	pause := b.next
	b.next = min(2*pause, b.longest)
	return sleep.For(ctx, pause)
}

func every(ctx context.Context, interval time.Duration, do func()) {
	for sleep.For(ctx, interval) {
		do()
	}
}

// outlasting returns a context that ends some time after ctx.
func outlasting(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		sleep.For(longer, grace)
		cancel()
	})
	return longer, func() {
		stop()
		cancel()
	}
}
