package release

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/client/cluster"
)

// contention spreads out the tries of a write that meets the executor's writes of status.
func contention() wait.Backoff {
	return wait.Backoff{Steps: 20, Duration: 10 * time.Millisecond, Factor: 1.2, Jitter: 1}
}

// pointer is a pointer to a kind of object.
type pointer[T any] interface {
	*T
	client.Object
}

// reread returns an object as it is now, as long as its spec is still that of last.
func reread[T any, P pointer[T]](ctx context.Context, c *cluster.Cluster, last P) (P, error) {
	now := P(new(T))
	now.SetNamespace(last.GetNamespace())
	now.SetName(last.GetName())
	err := c.Refresh(ctx, now)
	same := now.GetUID() == last.GetUID() && now.GetGeneration() == last.GetGeneration()
	changed := err == nil && !same
	if changed || apierrors.IsNotFound(err) {
		return nil, ErrOvertaken
	}
	return now, err
}

// rewrite edits an object whose spec is still that of last, and puts the result there.
func rewrite[T any, P pointer[T]](ctx context.Context, c *cluster.Cluster, last *P, edit func(P)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// A write that was cut off may still have been stored, and could then not be undone.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTimeout)
	defer cancel()
	return retry.RetryOnConflict(contention(), func() error {
		before, err := reread(ctx, c, *last)
		if err != nil {
			return err
		}
		after, _ := before.DeepCopyObject().(P)
		edit(after)
		after, _ = after.DeepCopyObject().(P) // the answer is decoded into it, and edit may have shared memory
		if err = c.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err == nil {
			*last = after
		}
		return err
	})
}
