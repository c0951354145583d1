package kube

import (
	"context"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Enqueue asks a controller to reconcile an object.
type Enqueue func(namespace, name string)

// Source feeds a controller from anything that can call an [Enqueue]. The
// controller calls subscribe once, when it starts.
func Source(subscribe func(Enqueue) error) source.Source {
	return source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		return subscribe(func(namespace, name string) {
			queue.Add(reconcile.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: name}})
		})
	})
}
