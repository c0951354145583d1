package logs

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lodge.dev/lodge/internal/client/cluster"
)

const (
	// maxStreams bounds the connections to the API server. Further containers wait their turn.
	maxStreams = 100
	lookEvery  = 500 * time.Millisecond
	retryAfter = 2 * time.Second
)

// Follow writes the function's output as it comes, from the pods that it has and will have, until ctx ends.
func Follow(ctx context.Context, c *cluster.Cluster, opts Options) error {
	r := &reader{Options: opts, cluster: c}
	var readers sync.WaitGroup
	defer readers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	seen, reading := map[stream]bool{}, make(chan struct{}, maxStreams)
	var lastFault string
	for first := true; ; first = false {
		fn, err := r.function(ctx)
		var streams []stream
		if err == nil {
			streams, err = r.streams(ctx)
		}
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil && first:
			return err
		case err != nil && err.Error() != lastFault:
			lastFault = err.Error()
			r.note("%v; still trying", err)
		case err == nil:
			lastFault = ""
			r.printFailures(ctx, fn)
			maps.DeleteFunc(seen, func(s stream, _ bool) bool { return !slices.Contains(streams, s) })
		}

		for _, s := range streams {
			if seen[s] {
				continue
			}
			seen[s] = true
			// All that a later pod has written is news.
			var from corev1.PodLogOptions
			if first {
				from = r.past()
			}
			readers.Go(func() {
				reading <- struct{}{}
				defer func() { <-reading }()
				r.follow(ctx, s, from)
			})
		}
		if !pause(ctx, lookEvery) {
			return nil
		}
	}
}

// follow reads one container until it ends. A broken connection is taken up where it broke, to the second.
func (r *reader) follow(ctx context.Context, s stream, from corev1.PodLogOptions) {
	for {
		from.Follow = true
		err := r.copy(ctx, s, from)
		if err != nil && ctx.Err() == nil {
			r.note("%v", err)
		}
		from = corev1.PodLogOptions{SinceTime: new(metav1.Now())}
		if apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || !pause(ctx, retryAfter) || !r.mayRun(ctx, s) {
			return
		}
	}
}

// mayRun tells a stream that a proxy has closed from one whose container has ended.
func (r *reader) mayRun(ctx context.Context, s stream) bool {
	pod, err := r.cluster.Core.Pods(r.Function.Namespace).Get(ctx, s.pod, metav1.GetOptions{})
	if err != nil {
		return !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err)
	}
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		return c.Name == s.container && c.RestartCount == s.restarts && c.State.Running != nil
	})
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
