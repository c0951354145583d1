// Package caller tells which tenant a caller belongs to, by its pod's address or by its token.
//
// Lodge's own pods are known from a watch. About other pods and about tokens it asks
// the API server. Questions are bounded in rate, and answers are kept for a short while.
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

// answers remembers to whom each key belongs. An empty one is an answer too.
type answers[T any] struct {
	keep    time.Duration
	known   *cache.LRUExpireCache
	asking  singleflight.Group
	limiter *rate.Limiter
}

func newAnswers[T any](keep time.Duration) *answers[T] {
	return &answers[T]{keep: keep, known: cache.NewLRUExpireCache(maxAnswers), limiter: rate.NewLimiter(questionRate, questionBurst)}
}

// get returns the answer for key. Of all who wait for one, only one asks, and none can cancel the question.
func (a *answers[T]) get(ctx context.Context, key string, ask func(context.Context) (T, error)) (T, error) {
	var none T
	if known, ok := a.known.Get(key); ok {
		owner, _ := known.(T)
		return owner, nil
	}
	answer := a.asking.DoChan(key, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), questionTimeout)
		defer cancel()
		if err := a.limiter.Wait(ctx); err != nil {
			return none, fmt.Errorf("too many callers to check: %w", err)
		}
		owner, err := ask(ctx)
		if err == nil {
			a.known.Add(key, owner, a.keep)
		}
		return owner, err
	})
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case result := <-answer:
		owner, _ := result.Val.(T)
		return owner, result.Err
	}
}
