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

	"lodge.dev/lodge/internal/base/sleep"
	"lodge.dev/lodge/internal/client/cluster"
)

const (
	// maxStreams bounds the connections to the API server. Further containers wait their turn.
	maxStreams = 100
	lookEvery  = 500 * time.Millisecond
	// These two are for a frugal follower. The history brings the lines of the containers that wait.
	frugalStreams   = 16
	frugalLookEvery = 2 * time.Second
	retryAfter      = 2 * time.Second
)

// Follow reports the history, and then each line as it comes, also from pods that start later, until ctx ends.
func Follow(ctx context.Context, c *cluster.Cluster, opts Options) error {
	began := time.Now()
	r, fn, _, err := begin(ctx, c, opts)
	if err == nil {
		r.following = true
		err = r.readHistory(ctx, fn, r.reportStored)
	}
	switch {
	case ctx.Err() != nil:
		return nil
	case err != nil:
		return err
	case r.Function.Name == "":
		r.followHistory(ctx, r.history)
		return nil
	case fn == nil:
		return r.absence()
	}
	return r.followPods(ctx, began)
}

// followPods runs until ctx ends, with the history's stream beside it.
func (r *reader) followPods(ctx context.Context, began time.Time) error {
	var readers sync.WaitGroup
	defer readers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if r.history != nil {
		readers.Go(func() { r.followHistory(ctx, r.history) })
	} else if r.awaited {
		readers.Go(func() { r.awaitHistory(ctx, began, r.openHistory) })
	}

	atOnce, pause := maxStreams, lookEvery
	if r.Frugal {
		atOnce, pause = frugalStreams, frugalLookEvery
	}
	seen, reading := map[run]bool{}, make(chan struct{}, atOnce)
	var lastFault string
	for first := true; ; first = false {
		fn, err := r.function(ctx)
		var streams []stream
		if err == nil {
			streams, err = r.streams(ctx, fn)
		}
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil && first:
			return err
		case err != nil && err.Error() != lastFault:
			lastFault = err.Error()
			r.report(Trouble{Err: err, Retrying: true})
		case err == nil:
			lastFault = ""
			// What went wrong comes after the last output, so it waits a turn for a run that has ended unread.
			unread := slices.ContainsFunc(streams, func(s stream) bool { return s.ended && !seen[s.run] })
			if !unread {
				r.reportFailures(ctx, fn)
			}
			r.forgetAllBut(streams, seen)
		}

		for _, s := range streams {
			if seen[s.run] {
				continue
			}
			seen[s.run] = true
			// All that a later pod has written is news.
			var from span
			if first {
				from = r.past(s)
			}
			readers.Go(func() {
				reading <- struct{}{}
				defer func() { <-reading }()
				r.follow(ctx, s, from)
			})
		}
		if !sleep.For(ctx, pause) {
			return nil
		}
	}
}

// forgetAllBut keeps a long follow from growing with each pod that has come and gone.
func (r *reader) forgetAllBut(streams []stream, seen map[run]bool) {
	maps.DeleteFunc(seen, func(old run, _ bool) bool {
		return !slices.ContainsFunc(streams, func(s stream) bool { return s.run == old })
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.merger.know(streams)
}

// follow reads one container until it ends. A broken connection is taken up after the last line.
func (r *reader) follow(ctx context.Context, s stream, from span) {
	from.follow = !s.ended
	for began := time.Now(); ; {
		err := r.copy(ctx, s, from, func(line Line) {
			from.after, from.tail = line.Time, nil
			r.reportLive(line)
		})
		if err != nil && ctx.Err() == nil {
			r.report(Trouble{Err: err})
		}
		if from.tail != nil {
			from.after, from.tail = began, nil
		}
		if s.ended || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || !sleep.For(ctx, retryAfter) || !r.mayRun(ctx, s) {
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
