package domain

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
)

const ownObjects = lodgev1.LabelRole + "=" + lodgev1.RoleDomain

// entrances keeps the Ingresses or HTTPRoutes in Lodge's namespace. It watches only what the policy uses.
type entrances struct {
	Policy
	home string
	api  dynamic.Interface
	log  *slog.Logger

	routes, certificates *watched
}

func newEntrances(api dynamic.Interface, home string, policy Policy, log *slog.Logger) *entrances {
	e := &entrances{Policy: policy, home: home, api: api, log: log}
	if policy.Expose != "" {
		e.routes = e.watch(policy.Expose.resource(), ownObjects)
	}
	if policy.needsCertificate() {
		e.certificates = e.watch(schema.GroupVersionResource{Group: "cert-manager.io", Version: "v1", Resource: "certificates"}, "")
	}
	return e
}

// run calls changed with the tenant of each object that changes, until ctx ends.
func (e *entrances) run(ctx context.Context, changed func(tenant string)) {
	var running sync.WaitGroup
	defer running.Wait()
	if e.routes != nil {
		running.Go(func() { e.routes.run(ctx, func(route *unstructured.Unstructured) { changed(tenantOf(route)) }) })
	}
	if e.certificates != nil {
		running.Go(func() {
			e.certificates.run(ctx, func(certificate *unstructured.Unstructured) {
				if route := e.routes.get(e.home, certificate.GetName()); route != nil {
					changed(tenantOf(route))
				}
			})
		})
	}
	for _, kind := range []Kind{Ingress, HTTPRoute} {
		if kind != e.Expose {
			e.sweep(ctx, kind)
		}
	}
}

// starting reports whether it is too early to say what exists.
func (e *entrances) starting() bool { return e.routes.starting() || e.certificates.starting() }

// open makes or mends a host's way in, and returns its state.
func (e *entrances) open(ctx context.Context, tenant, host string) (state entrance, err error) {
	want := e.desired(e.home, tenant, host)
	have := e.routes.get(e.home, want.GetName())
	if have == nil || !covers(have.Object, want.Object) {
		var applied *unstructured.Unstructured
		applied, err = e.of(e.Expose.resource()).Apply(ctx, want.GetName(), want, metav1.ApplyOptions{FieldManager: kube.FieldOwner, Force: true})
		if err == nil {
			have = applied
		} else {
			state.refused = apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || apierrors.IsNotFound(err)
			err = fmt.Errorf("apply %s %q for host %q: %w", e.Expose, want.GetName(), host, err)
		}
	}
	if e.Expose == HTTPRoute {
		state.readRoute(have)
	} else {
		state.readIngress(have)
	}
	if e.certificates != nil {
		state.readCertificate(e.certificates.get(e.home, want.GetName()), host)
	}
	return state, err
}

// closeOthers removes a tenant's objects, but for those with these names.
func (e *entrances) closeOthers(ctx context.Context, tenant string, keep map[string]bool) error {
	if e.routes == nil {
		return nil
	}
	items, err := e.routes.informer.GetIndexer().ByIndex(lodgev1.LabelTenant, tenant)
	for _, item := range items {
		if route, _ := item.(*unstructured.Unstructured); !keep[route.GetName()] {
			err = errors.Join(err, e.remove(ctx, e.Expose, route.GetName()))
		}
	}
	return err
}

func (e *entrances) remove(ctx context.Context, kind Kind, name string) error {
	if err := e.of(kind.resource()).Delete(ctx, name, metav1.DeleteOptions{}); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("delete %s %q: %w", kind, name, err)
	}
	return nil
}

// sweep removes what an earlier policy made. What it fails at for half a minute is left to the next leader.
func (e *entrances) sweep(ctx context.Context, kind Kind) {
	var last error
	_ = wait.ExponentialBackoffWithContext(ctx, wait.Backoff{Duration: time.Second, Factor: 2, Steps: 6}, func(ctx context.Context) (bool, error) {
		list, err := e.of(kind.resource()).List(ctx, metav1.ListOptions{LabelSelector: ownObjects})
		if last = client.IgnoreNotFound(err); err == nil {
			for _, item := range list.Items {
				last = errors.Join(last, e.remove(ctx, kind, item.GetName()))
			}
		}
		return last == nil, nil
	})
	if last != nil && ctx.Err() == nil {
		e.log.WarnContext(ctx, "custom domains may keep objects of a kind that is no longer used", "kind", kind, "error", last)
	}
}

func (e *entrances) of(resource schema.GroupVersionResource) dynamic.ResourceInterface {
	return e.api.Resource(resource).Namespace(e.home)
}

func tenantOf(route *unstructured.Unstructured) string { return route.GetLabels()[lodgev1.LabelTenant] }

// watched is a cache of a kind that may not be installed. A manager's cache would hold every controller up for that.
type watched struct {
	informer toolscache.SharedIndexInformer
	failed   atomic.Bool
}

func (e *entrances) watch(resource schema.GroupVersionResource, selector string) *watched {
	source := &toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.LabelSelector = selector
			return e.of(resource).List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector = selector
			return e.of(resource).Watch(ctx, options)
		},
	}
	w := &watched{informer: toolscache.NewSharedIndexInformer(source, &unstructured.Unstructured{}, 0, toolscache.Indexers{
		lodgev1.LabelTenant: func(item any) ([]string, error) {
			obj, _ := item.(*unstructured.Unstructured)
			return []string{tenantOf(obj)}, nil
		},
	})}
	// Both fail only once the informer has started.
	_ = w.informer.SetTransform(func(item any) (any, error) {
		if obj, ok := item.(*unstructured.Unstructured); ok {
			obj.SetManagedFields(nil)
		}
		return item, nil
	})
	_ = w.informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, _ *toolscache.Reflector, err error) {
		if w.failed.Store(true); ctx.Err() == nil && !w.informer.HasSynced() {
			e.log.ErrorContext(ctx, "custom domains need a kind that cannot be read; is it installed?", "kind", resource.GroupResource(), "error", err)
		}
	})
	return w
}

func (w *watched) run(ctx context.Context, changed func(*unstructured.Unstructured)) {
	notify := func(item any) {
		if tombstone, ok := item.(toolscache.DeletedFinalStateUnknown); ok {
			item = tombstone.Obj
		}
		if obj, ok := item.(*unstructured.Unstructured); ok {
			changed(obj)
		}
	}
	_, _ = w.informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{ // fails only once it has stopped
		AddFunc: notify, DeleteFunc: notify, UpdateFunc: func(before, after any) { notify(before); notify(after) },
	})
	w.informer.RunWithContext(ctx)
}

func (w *watched) starting() bool { return w != nil && !w.informer.HasSynced() && !w.failed.Load() }

func (w *watched) get(namespace, name string) *unstructured.Unstructured {
	item, _, _ := w.informer.GetIndexer().GetByKey(toolscache.NewObjectName(namespace, name).String())
	obj, _ := item.(*unstructured.Unstructured)
	return obj
}
