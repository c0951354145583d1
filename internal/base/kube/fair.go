package kube

import (
	"cmp"
	"math"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// A failed reconcile is retried after firstRetry, then ever later up to lastRetry.
const (
	firstRetry = 20 * time.Millisecond
	lastRetry  = 10 * time.Second
)

// FairOptions configures a controller whose workers serve namespaces in turn. One tenant
// has a quarter of them at most, so its backlog neither holds them all nor floods the API server.
func FairOptions(workers int) controller.Options {
	// The request for a Namespace has only a name.
	return fairOptions(workers, func(req reconcile.Request) string { return cmp.Or(req.Namespace, req.Name) })
}

func fairOptions[K comparable](workers int, tenantOf func(K) string) controller.TypedOptions[K] {
	return controller.TypedOptions[K]{
		MaxConcurrentReconciles: workers,
		// Tests and lodge-dev run a controller more than once in a process.
		SkipNameValidation: new(true),
		UsePriorityQueue:   new(false),
		// A slow API server is no reason to exit.
		CacheSyncTimeout: math.MaxInt64,
		// The default limiter has one bucket for all, which a failing tenant could drain.
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[K](firstRetry, lastRetry),
		NewQueue: func(name string, limiter workqueue.TypedRateLimiter[K]) workqueue.TypedRateLimitingInterface[K] {
			return withRetries(name, newFairQueue(name, shareOf(workers), tenantOf), limiter)
		},
	}
}

func shareOf(workers int) int { return max(workers/4, 1) }

func withRetries[K comparable](name string, queue fairQueue[K], limiter workqueue.TypedRateLimiter[K]) workqueue.TypedRateLimitingInterface[K] {
	delaying := workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[K]{Name: name, Queue: queue})
	return workqueue.NewTypedRateLimitingQueueWithConfig(limiter, workqueue.TypedRateLimitingQueueConfig[K]{DelayingQueue: delaying})
}
