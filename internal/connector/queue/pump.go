package queue

import (
	"context"
	"fmt"
	"sync"
)

// maxHeldBytes is how much of its messages a trigger may hold before it takes no more.
const maxHeldBytes = 16 << 20

// Load is the size of the messages that a trigger holds. One goroutine may wait on it.
type Load struct {
	mu      sync.Mutex
	bytes   int
	lighter chan struct{}
}

// NewLoad returns an empty one.
func NewLoad() *Load { return &Load{lighter: make(chan struct{}, 1)} }

// Add counts bytes, until drop is called.
func (l *Load) Add(bytes int) (drop func()) {
	l.change(bytes)
	return func() {
		l.change(-bytes)
		select {
		case l.lighter <- struct{}{}:
		default:
		}
	}
}

func (l *Load) change(by int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.bytes += by
	return l.bytes
}

// AwaitRoom reports false if ctx has ended.
func (l *Load) AwaitRoom(ctx context.Context) bool {
	for ctx.Err() == nil && l.change(0) >= maxHeldBytes {
		select {
		case <-l.lighter:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// Job is a message that has come.
type Job struct {
	Bytes int
	// Run handles and settles it.
	Run func() error
}

// Pump runs at most limit jobs at once until ctx ends. It calls next only when there is room,
// so that no message waits in memory. Next returns nil if no message has come.
func Pump(ctx context.Context, sub Subscription, limit int, next func() (*Job, error)) {
	var jobs sync.WaitGroup
	defer jobs.Wait()
	running, load := make(chan struct{}, limit), NewLoad()
	for load.AwaitRoom(ctx) {
		select {
		case running <- struct{}{}:
		case <-ctx.Done():
			return
		}
		job, err := next()
		if err != nil {
			sub.Fail(err)
			return
		}
		if job == nil {
			<-running
			continue
		}
		drop := load.Add(job.Bytes)
		jobs.Go(func() {
			if err := job.Run(); err != nil {
				sub.Fail(fmt.Errorf("settle a message: %w", err))
			}
			drop()
			<-running
		})
	}
}
