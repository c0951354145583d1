// Package watch delivers changes of a tenant's Kubernetes objects to its functions.
//
// Each trigger has one watch, in its own namespace, and calls for one change at
// a time. Nothing is queued: a slow function leaves the changes with the API
// server. The position is kept in status, from which the next leader resumes.
package watch

import (
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/trigger"
	"lodge.dev/lodge/internal/executor/trigger/courier"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
)

// Options are what watch triggers need of the executor.
type Options struct {
	Directory *membership.Directory
	Status    status.Writer
	Courier   *courier.Courier
}

// Setup adds the controller to mgr.
func Setup(ctx context.Context, mgr manager.Manager, opts Options) error {
	api, err := dynamic.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return fmt.Errorf("create client for watch triggers: %w", err)
	}
	kind := trigger.Kind[*fissionv1.KubernetesWatchTrigger]{
		Object:    &fissionv1.KubernetesWatchTrigger{},
		LimitName: "watches",
		Limit:     func(plan membership.Plan) int { return plan.Watches },
		Target: func(t *fissionv1.KubernetesWatchTrigger) routing.Reference {
			return routing.ReferenceOf(t.Spec.FunctionReference)
		},
		CopyStatus: func(to, from *fissionv1.KubernetesWatchTrigger) { to.Status = from.Status },
	}
	return trigger.Setup(ctx, mgr, opts.Directory, opts.Status, kind, func(notifier trigger.Notifier) trigger.Driver[*fissionv1.KubernetesWatchTrigger] {
		return &driver{api: api, send: opts.Courier.Send, notifier: notifier, streams: map[client.ObjectKey]*running{}}
	})
}

// driver is the [trigger.Driver] of watch triggers.
type driver struct {
	api      dynamic.Interface
	send     func(context.Context, courier.Call) fissionv1.Delivery
	notifier trigger.Notifier
	active   sync.WaitGroup

	mu      sync.Mutex
	streams map[client.ObjectKey]*running
	// serving ends the time in which positions are taken over from an earlier leader.
	serving, stopped bool
}

type running struct {
	*stream
	uid        types.UID
	generation int64
	stop       context.CancelFunc
}

func (d *driver) Ensure(obj *fissionv1.KubernetesWatchTrigger) *problem.Problem {
	d.mu.Lock()
	defer d.mu.Unlock()
	key := client.ObjectKeyFromObject(obj)
	if r := d.streams[key]; r != nil && r.uid == obj.UID && r.generation == obj.Generation {
		return nil
	}
	what, p := targetOf(obj)
	if p != nil {
		return p
	}
	d.remove(key)

	s := &stream{key: key, target: what, objects: d.api.Resource(what.resource).Namespace(obj.Namespace), send: d.send, notifier: d.notifier}
	if !d.serving && obj.Status.ObservedGeneration == obj.Generation {
		s.position = obj.Status.ResourceVersion
	}
	ctx, stop := context.WithCancel(context.Background())
	d.streams[key] = &running{s, obj.UID, obj.Generation, stop}
	if !d.stopped {
		d.active.Go(func() { s.run(ctx) })
	}
	return nil
}

func (d *driver) Remove(key client.ObjectKey) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.remove(key)
}

func (d *driver) remove(key client.ObjectKey) {
	if r := d.streams[key]; r != nil {
		r.stop()
		delete(d.streams, key)
	}
}

func (d *driver) Describe(obj *fissionv1.KubernetesWatchTrigger) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if r := d.streams[client.ObjectKeyFromObject(obj)]; r != nil {
		return r.describe(obj)
	}
	obj.Status.ResourceVersion = ""
	return true
}

func (d *driver) Serve(ctx context.Context) {
	d.mu.Lock()
	d.serving = true
	d.mu.Unlock()
	<-ctx.Done()

	// The streams stay in the map, so that their last positions can be written.
	d.mu.Lock()
	d.stopped = true
	for _, r := range d.streams {
		r.stop()
	}
	d.mu.Unlock()
	trigger.Linger(&d.active)
}
