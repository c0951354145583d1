package api

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/protocol/usage"
)

const (
	// recentFor is how long an answer is kept, and recentFailureFor how long a failure.
	recentFor        = 15 * time.Second
	recentFailureFor = 2 * time.Second
)

// recentCalls keeps every tenant's last hour, so that typing a search asks storage once. Nothing is asked while nobody looks.
type recentCalls struct {
	read func(context.Context) (map[types.UID]usage.Counts, error)
	log  *slog.Logger

	// mu is held while storage is asked, so that those who come meanwhile share the answer.
	mu     sync.Mutex
	until  time.Time
	counts map[types.UID]usage.Counts
	err    error
}

// get returns a map that must not be changed.
func (r *recentCalls) get(ctx context.Context) (map[types.UID]usage.Counts, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Now().Before(r.until) {
		return r.counts, r.err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
	defer cancel()
	r.counts, r.err = r.read(ctx)
	r.until = time.Now().Add(recentFor)
	if r.err != nil {
		r.counts, r.until = nil, time.Now().Add(recentFailureFor)
		r.log.WarnContext(ctx, "the calls of the last hour cannot be read", "error", r.err)
	}
	return r.counts, r.err
}
