package kube

import (
	"context"
	"fmt"
	"slices"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// View reads one kind from a cache without copying. What it returns is shared
// with the cache and must not be changed.
type View[T client.Object] struct {
	informer toolscache.SharedIndexInformer
}

// NewView returns a view of kind's objects. It is empty until the cache has started and synced.
func NewView[T client.Object](ctx context.Context, informers cache.Informers, kind T) (View[T], error) {
	informer, err := informers.GetInformer(ctx, kind, cache.BlockUntilSynced(false))
	if err != nil {
		return View[T]{}, fmt.Errorf("watch %T: %w", kind, err)
	}
	shared, ok := informer.(toolscache.SharedIndexInformer)
	if !ok {
		return View[T]{}, fmt.Errorf("watch %T: the cache is not cluster-wide", kind)
	}
	return View[T]{shared}, nil
}

// Get returns one object. The namespace of a cluster-scoped one is empty.
func (v View[T]) Get(namespace, name string) (T, bool) {
	item, _, _ := v.informer.GetIndexer().GetByKey(toolscache.NewObjectName(namespace, name).String())
	obj, ok := item.(T)
	return obj, ok
}

// In returns the objects of a namespace, in no order.
func (v View[T]) In(namespace string) []T {
	items, err := v.informer.GetIndexer().ByIndex(toolscache.NamespaceIndex, namespace)
	if err != nil { // the kind is one that is read by name
		return slices.DeleteFunc(v.All(), func(obj T) bool { return obj.GetNamespace() != namespace })
	}
	return typed[T](items)
}

// Index files each object under its keys, and returns the function that finds those of a key, in no order.
// All who use one name for a kind share the index, and must mean the same keys.
func (v View[T]) Index(name string, keys func(T) []string) (func(key string) []T, error) {
	err := v.informer.AddIndexers(toolscache.Indexers{name: func(item any) ([]string, error) {
		obj, _ := item.(T)
		return keys(obj), nil
	}})
	if _, exists := v.informer.GetIndexer().GetIndexers()[name]; !exists {
		return nil, fmt.Errorf("index by %s: %w", name, err)
	}
	return func(key string) []T {
		items, _ := v.informer.GetIndexer().ByIndex(name, key) // it exists
		return typed[T](items)
	}, nil
}

// All returns every object, in no order.
func (v View[T]) All() []T {
	return typed[T](v.informer.GetIndexer().List())
}

// OnChange calls changed for each event, one at a time. Before is nil for a new
// object and after is nil for a deleted one. The registration tells when the
// objects that were already there have been delivered.
func (v View[T]) OnChange(changed func(before, after T)) (toolscache.ResourceEventHandlerRegistration, error) {
	notify := func(before, after any) {
		if tombstone, ok := before.(toolscache.DeletedFinalStateUnknown); ok {
			before = tombstone.Obj
		}
		b, _ := before.(T)
		a, _ := after.(T)
		changed(b, a)
	}
	return v.informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { notify(nil, obj) },
		UpdateFunc: notify,
		DeleteFunc: func(obj any) { notify(obj, nil) },
	})
}

func typed[T any](items []any) []T {
	objs := make([]T, 0, len(items))
	for _, item := range items {
		if obj, ok := item.(T); ok {
			objs = append(objs, obj)
		}
	}
	return objs
}
