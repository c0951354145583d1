// Package httptrigger writes the status of HTTPTriggers, from the same table that routers serve by.
package httptrigger

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/model/routing/catalog"
)

const (
	workers = 4
	// A review rests for reviewPause, and for reviewRest times as long as it took.
	reviewPause = 250 * time.Millisecond
	reviewRest  = 20
)

// Options are what the controller needs of the executor.
type Options struct {
	Directory *membership.Directory
	Status    status.Writer
	// SharedHost must be what the routers are told.
	SharedHost bool
}

type reconciler struct {
	catalog *catalog.Catalog
	status  status.Writer
	// changed asks for a review.
	changed chan struct{}
}

// Setup adds the controller to mgr.
func Setup(ctx context.Context, mgr manager.Manager, opts Options) error {
	table := routing.NewTable(routing.Options{Domain: opts.Directory.Rules.Domain, SharedHost: opts.SharedHost})
	routes, err := catalog.New(ctx, mgr.GetCache(), opts.Directory, table)
	if err != nil {
		return err
	}
	r := &reconciler{catalog: routes, status: opts.Status, changed: make(chan struct{}, 1)}
	changes := kube.Source(func(enqueue kube.Enqueue) error {
		go r.review(ctx, enqueue)
		return routes.Follow(func(change catalog.Change) { r.dispatch(change, enqueue) })
	})
	err = builder.ControllerManagedBy(mgr).Named("httptrigger").WithOptions(kube.FairOptions(workers)).WatchesRawSource(changes).Complete(r)
	if err != nil {
		return fmt.Errorf("set up HTTPTrigger controller: %w", err)
	}
	return nil
}

// Reconcile writes the verdict on a trigger into its status.
func (r *reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	trigger, ok := r.catalog.Triggers.Get(req.Namespace, req.Name)
	if !ok {
		return reconcile.Result{}, nil
	}
	verdict, ok := r.catalog.Judge(trigger)
	if !ok {
		return reconcile.Result{RequeueAfter: reviewPause}, nil
	}
	return reconcile.Result{}, status.Update(ctx, r.status, trigger, describe(verdict))
}

// dispatch queues the triggers that a change plainly bears on, and leaves the rest to a review.
func (r *reconciler) dispatch(change catalog.Change, enqueue kube.Enqueue) {
	select {
	case r.changed <- struct{}{}:
	default:
	}
	if change.Trigger != "" {
		enqueue(change.Namespace, change.Trigger)
		return
	}
	for _, trigger := range r.catalog.Triggers.In(change.Namespace) {
		if change.Function == "" || slices.Contains(routing.FunctionsOf(trigger), change.Function) {
			enqueue(trigger.Namespace, trigger.Name)
		}
	}
}

// review finds the triggers whose verdict a change to another object has altered: a
// rival has gone, or a place under a limit has come free. Thousands can wait for one
// path, so they are looked at once for many changes, and never while nothing changes.
func (r *reconciler) review(ctx context.Context, enqueue kube.Enqueue) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.changed:
		}
		start := time.Now()
		for _, trigger := range r.catalog.Triggers.All() {
			verdict, ok := r.catalog.Judge(trigger)
			if !ok {
				continue // the change on its way asks for another review
			}
			next := *trigger
			next.Status = *trigger.Status.DeepCopy()
			if describe(verdict)(&next); !reflect.DeepEqual(next.Status, trigger.Status) {
				enqueue(trigger.Namespace, trigger.Name)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(reviewPause + reviewRest*time.Since(start)):
		}
	}
}
