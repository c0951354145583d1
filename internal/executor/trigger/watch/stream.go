package watch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/trigger"
	"lodge.dev/lodge/internal/executor/trigger/courier"
	"lodge.dev/lodge/internal/protocol/headers"
)

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 10 * time.Second
	// reportAfter is so many failures in a row. A new tenant's grants take a moment to arrive.
	reportAfter = 5
	// watchSeconds has the API server end a watch now and then, which checks its rights afresh.
	watchSeconds = 600
)

// stream follows one trigger's objects.
type stream struct {
	key client.ObjectKey
	target
	objects  dynamic.ResourceInterface
	send     func(context.Context, courier.Call) fissionv1.Delivery
	notifier trigger.Notifier

	// mu guards what run writes and describe reads.
	mu sync.Mutex
	// position is the resourceVersion up to which changes have been dealt with.
	position   string
	opened     bool
	fault      error
	lastResult *fissionv1.Delivery
	lastGap    *metav1.Time
}

func (s *stream) run(ctx context.Context) {
	for failures := 0; ctx.Err() == nil; {
		err := s.follow(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err == nil:
			failures = 0
		case s.position != "" && isUnusable(err):
			// Listing the objects again would replay old ones, and still not tell what was missed.
			s.update(s.notifier.Progressed, func() { s.position, s.lastGap = "", new(metav1.Now().Rfc3339Copy()) })
		default:
			if failures++; failures >= reportAfter {
				s.update(s.notifier.Changed, func() { s.fault = err })
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait.Jitter(min(firstRetry<<min(failures, 10), lastRetry), 0.5)):
		}
	}
}

// isUnusable reports whether the API server cannot resume from a position.
func isUnusable(err error) bool {
	return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) ||
		apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge)
}

// follow delivers changes until the watch ends.
func (s *stream) follow(ctx context.Context) error {
	if err := s.locate(ctx); err != nil {
		return err
	}
	changes, err := s.objects.Watch(ctx, metav1.ListOptions{
		LabelSelector: s.selector, ResourceVersion: s.position, AllowWatchBookmarks: true, TimeoutSeconds: new(int64(watchSeconds)),
	})
	if err != nil {
		return err
	}
	defer changes.Stop()
	s.update(s.notifier.Changed, func() { s.opened, s.fault = true, nil })

	for change := range changes.ResultChan() {
		obj, ok := change.Object.(*unstructured.Unstructured)
		if change.Type == apiwatch.Error || !ok {
			return apierrors.FromObject(change.Object)
		}
		var result *fissionv1.Delivery
		if change.Type != apiwatch.Bookmark {
			if result, err = s.deliver(ctx, change.Type, obj); err != nil {
				return err
			}
		}
		s.update(s.notifier.Progressed, func() { s.position, s.lastResult = obj.GetResourceVersion(), cmp.Or(result, s.lastResult) })
	}
	return nil
}

// locate starts a new stream at the present. It also checks a position from status,
// which after a restore may lie in the future, where a watch would wait in silence.
func (s *stream) locate(ctx context.Context) error {
	if s.position != "" && s.opened {
		return nil
	}
	options := metav1.ListOptions{Limit: 1}
	if s.position != "" {
		options.ResourceVersion, options.ResourceVersionMatch = s.position, metav1.ResourceVersionMatchNotOlderThan
	}
	list, err := s.objects.List(ctx, options)
	if err == nil && s.position == "" {
		s.update(s.notifier.Progressed, func() { s.position = list.GetResourceVersion() })
	}
	return err
}

func (s *stream) deliver(ctx context.Context, change apiwatch.EventType, obj *unstructured.Unstructured) (*fissionv1.Delivery, error) {
	body, err := json.MarshalIndent(obj.Object, "", "    ")
	if err != nil {
		return nil, fmt.Errorf("encode %s %q: %w", s.kind, obj.GetName(), err)
	}
	seen := metav1.Now().Rfc3339Copy()
	result := s.send(ctx, courier.Call{
		Kind: "watch", Namespace: s.key.Namespace, Function: s.function, Method: http.MethodPost, Body: body,
		Header: http.Header{
			"Content-Type":     {"application/json"},
			headers.EventType:  {string(change)},
			headers.ObjectType: {s.kind},
		},
	})
	if ctx.Err() != nil && result.Reason != lodgev1.ReasonSucceeded && result.Reason != lodgev1.ReasonFunctionFailed {
		// The position stays before this change, for the next leader.
		return nil, ctx.Err()
	}
	result.Time = seen
	return &result, nil
}

func (s *stream) update(notify func(client.ObjectKey), change func()) {
	s.mu.Lock()
	change()
	s.mu.Unlock()
	notify(s.key)
}

func (s *stream) describe(obj *fissionv1.KubernetesWatchTrigger) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch refusal, refused := errors.AsType[*apierrors.StatusError](s.fault); {
	case refused:
		status.SetProblem(obj, problem.New(http.StatusBadGateway, lodgev1.ReasonWatchFailed, "%v", refusal))
	case s.fault != nil:
		status.SetProblem(obj, problem.New(http.StatusBadGateway, lodgev1.ReasonWatchFailed, "the API server cannot be reached"))
	case s.opened:
		status.SetReady(obj, lodgev1.ReasonWatching, "changes are delivered")
	default:
		return false
	}
	obj.Status.ResourceVersion = s.position
	obj.Status.LastResult = cmp.Or(s.lastResult, obj.Status.LastResult)
	obj.Status.LastGap = cmp.Or(s.lastGap, obj.Status.LastGap)
	return true
}
