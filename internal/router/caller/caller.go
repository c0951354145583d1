// Package caller tells which tenant a caller belongs to, by its pod's address or by its token.
//
// It asks the API server when needed, so that routers watch no pods. Questions
// are bounded in rate, and answers are kept for a short while.
package caller

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/cache"
)

const (
	maxAnswers    = 4096
	questionRate  = 50
	questionBurst = 100
	// questionTimeout includes the wait for a turn, and so bounds the queue.
	questionTimeout = 10 * time.Second
)

// answers remembers to which namespace each key belongs. An empty one is an answer too.
type answers struct {
	keep    time.Duration
	known   *cache.LRUExpireCache
	asking  singleflight.Group
	limiter *rate.Limiter
}

func newAnswers(keep time.Duration) *answers {
	return &answers{keep: keep, known: cache.NewLRUExpireCache(maxAnswers), limiter: rate.NewLimiter(questionRate, questionBurst)}
}

// get returns the answer for key. Of all who wait for one, only one asks, and none can cancel the question.
func (a *answers) get(ctx context.Context, key string, ask func(context.Context) (string, error)) (string, error) {
	if known, ok := a.known.Get(key); ok {
		namespace, _ := known.(string)
		return namespace, nil
	}
	answer := a.asking.DoChan(key, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), questionTimeout)
		defer cancel()
		if err := a.limiter.Wait(ctx); err != nil {
			return "", fmt.Errorf("too many callers to check: %w", err)
		}
		namespace, err := ask(ctx)
		if err == nil {
			a.known.Add(key, namespace, a.keep)
		}
		return namespace, err
	})
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case result := <-answer:
		namespace, _ := result.Val.(string)
		return namespace, result.Err
	}
}
