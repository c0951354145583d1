package kube

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

const redialAfter = time.Second

// newInformer starts from a list, which takes half the CPU time of a stream of events.
// Packages are streamed all the same, so that their literals are never in memory together.
func newInformer(source toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
	api := toolscache.ToListerWatcherWithContext(source)
	_, streamed := kind.(*fissionv1.Package)
	if readByName(kind) {
		indexers = maps.Clone(indexers)
		delete(indexers, toolscache.NamespaceIndex)
	}
	return toolscache.NewSharedIndexInformer(feed{streamed: streamed, ListWatch: &toolscache.ListWatch{
		ListWithContextFunc:  untilReached(api.ListWithContext),
		WatchFuncWithContext: untilReached(api.WatchWithContext),
	}}, kind, resync, indexers)
}

// readByName reports whether a tenant has one object of a kind, under a known name. An index by namespace would be half its size.
func readByName(kind runtime.Object) bool {
	switch kind.(type) {
	case *corev1.Namespace, *lodgev1.Tenant, *corev1.ServiceAccount, *networkingv1.NetworkPolicy, *corev1.LimitRange:
		return true
	default:
		return false
	}
}

type feed struct {
	*toolscache.ListWatch
	streamed bool
}

func (f feed) IsWatchListSemanticsUnSupported() bool { return !f.streamed }

// untilReached repeats a request while the API server cannot be reached. An informer
// would back off to a minute, and leave its cache stale for that long after an outage.
// It still does when the server answers with an error, which may mean overload.
func untilReached[T any](request func(context.Context, metav1.ListOptions) (T, error)) func(context.Context, metav1.ListOptions) (T, error) {
	return func(ctx context.Context, options metav1.ListOptions) (T, error) {
		for first := true; ; first = false {
			result, err := request(ctx, options)
			if _, unreached := errors.AsType[*url.Error](err); !unreached || ctx.Err() != nil {
				return result, err
			}
			if first {
				klog.FromContext(ctx).Error(err, "cannot reach the API server; retrying")
			}
			select {
			case <-ctx.Done():
			case <-time.After(wait.Jitter(redialAfter, 1)):
			}
		}
	}
}
