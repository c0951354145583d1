package kube

import (
	"cmp"
	"math"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"lodge.dev/lodge/internal/fair"
)

// A failed reconcile is retried after firstRetry, then ever later up to lastRetry.
const (
	firstRetry = 20 * time.Millisecond
	lastRetry  = 10 * time.Second
)

// FairOptions configures a controller whose workers serve namespaces in turn,
// so that one tenant's backlog delays another by one reconcile at most.
func FairOptions(workers int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: workers,
		// Tests and lodge-dev run a controller more than once in a process.
		SkipNameValidation: new(true),
		UsePriorityQueue:   new(false),
		// A slow API server is no reason to exit.
		CacheSyncTimeout: math.MaxInt64,
		// The default limiter has one bucket for all, which a failing tenant could drain.
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, lastRetry),
		NewQueue:    newFairQueue,
	}
}

func newFairQueue(name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
	queue := workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[reconcile.Request]{Name: name, Queue: &requestQueue{}})
	delaying := workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[reconcile.Request]{Name: name, Queue: queue})
	return workqueue.NewTypedRateLimitingQueueWithConfig(limiter, workqueue.TypedRateLimitingQueueConfig[reconcile.Request]{DelayingQueue: delaying})
}

// requestQueue is the storage of a work queue, which does the locking.
type requestQueue struct {
	fair.Queue[reconcile.Request]
}

func (*requestQueue) Touch(reconcile.Request) {}

// Push files a request under its namespace; that of a Namespace is its name.
func (q *requestQueue) Push(req reconcile.Request) {
	q.Queue.Push(cmp.Or(req.Namespace, req.Name), req)
}
