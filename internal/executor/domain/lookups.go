package domain

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/model/membership"
)

const (
	// lookupWorkers bounds the lookups at once. One tenant has a quarter of them at most.
	lookupWorkers = 32

	shortestPause = time.Second
	longestPause  = 10 * time.Minute
)

// pause returns the time until the next lookup for a record that has been awaited this long, or 0 to give up.
func pause(waited time.Duration) time.Duration {
	if waited >= membership.ClaimLifetime {
		return 0
	}
	return min(max(waited/10, shortestPause), longestPause)
}

// lookups repeats the questions that are open, apart from the reconciles, so that a silent name server holds none of those up.
type lookups struct {
	resolver resolver
	loop     *kube.Loop[question]
	changed  func(tenant string)

	mu   sync.Mutex
	open map[string]map[question]*inquiry
}

type inquiry struct {
	began time.Time
	// last is nil until the first answer.
	last *answer
}

func newLookups(resolverAddress string, changed func(tenant string)) *lookups {
	return &lookups{
		resolver: newResolver(resolverAddress), changed: changed, open: map[string]map[question]*inquiry{},
		loop: kube.NewLoop("domain-lookup", lookupWorkers, func(q question) string { return q.tenant }),
	}
}

func (l *lookups) run(ctx context.Context, log *slog.Logger) error {
	return l.loop.Run(ctx, log, l.step)
}

// latest returns the last answer to a question, or nil.
func (l *lookups) latest(q question) *answer {
	l.mu.Lock()
	defer l.mu.Unlock()
	if known := l.open[q.tenant][q]; known != nil {
		return known.last
	}
	return nil
}

// keep makes these a tenant's open questions, and forgets its others.
func (l *lookups) keep(tenant string, questions []question) {
	l.mu.Lock()
	defer l.mu.Unlock()
	kept := map[question]*inquiry{}
	for _, q := range questions {
		if kept[q] = l.open[tenant][q]; kept[q] == nil {
			kept[q] = &inquiry{began: time.Now()}
			l.loop.Add(q)
		}
	}
	if l.open[tenant] = kept; len(kept) == 0 {
		delete(l.open, tenant)
	}
}

func (l *lookups) step(ctx context.Context, q question) (time.Duration, error) {
	l.mu.Lock()
	known := l.open[q.tenant][q]
	l.mu.Unlock()
	if known == nil {
		return 0, nil
	}
	got := l.resolver.resolve(ctx, q)
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	// A claim keeps its pace across restarts. The other record is awaited from the grant, which may be much later.
	since := known.began
	if q.record.Type == "TXT" && q.claimed.Before(since) {
		since = q.claimed
	}
	next := pause(time.Since(since))
	if next == 0 && !got.found {
		got.instead += "; it is no longer looked up, so add the domain again once that is mended"
	}
	l.mu.Lock()
	news := known.last == nil || *known.last != got
	known.last = &got
	l.mu.Unlock()
	if news {
		l.changed(q.tenant)
	}
	return next, nil
}
