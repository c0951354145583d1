package messagequeue

import (
	"context"
	"errors"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/base/problem"
)

// driver is the [trigger.Driver] of queue triggers. It notes which are admitted, and leaves all that waits to two loops over tenants.
type driver struct {
	Options
	views
	epoch epoch
	board *board

	// These exist only while it serves. Each begins with a look at every tenant.
	topics     atomic.Pointer[topics]
	connectors atomic.Pointer[connectors]
}

// check puts a fault before the lack of consent, so that nobody stops a consumer for a trigger that cannot take over.
func (d *driver) check(obj queueTrigger) *problem.Problem {
	why := d.Install.Check(obj)
	if why == nil && !d.epoch.consented(obj) {
		return awaitsConsent()
	}
	return why
}

func (d *driver) Ensure(obj queueTrigger) *problem.Problem {
	if d.board.admit(obj.Namespace, d.Install.Trigger(obj)) {
		d.visit(obj.Namespace)
	}
	return nil
}

// Remove visits the tenant also for a trigger that did not run, since that one may hold a place in a topic or name a broker.
func (d *driver) Remove(key client.ObjectKey) {
	d.board.dismiss(key)
	d.visit(key.Namespace)
}

func (d *driver) visit(namespace string) {
	if t := d.topics.Load(); t != nil {
		t.loop.Add(namespace)
	}
	if c := d.connectors.Load(); c != nil {
		c.loop.Add(namespace)
	}
}

func (d *driver) Describe(obj queueTrigger) bool {
	d.epoch.record(obj)
	state, admitted := d.board.state(client.ObjectKeyFromObject(obj))
	if !admitted {
		return true
	}
	return describe(obj, state)
}

func (d *driver) Serve(ctx context.Context) {
	t, c := newTopics(d), newConnectors(d)
	d.topics.Store(t)
	d.connectors.Store(c)
	for _, obj := range d.triggers.All() {
		d.visit(obj.Namespace)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return t.loop.Run(ctx, d.Log, t.step) })
	group.Go(func() error { return c.loop.Run(ctx, d.Log, c.step) })
	group.Go(func() error { t.survey(ctx); return nil })
	if err := errors.Join(t.watch(), c.watch(), group.Wait()); err != nil {
		d.Log.ErrorContext(ctx, "queue triggers are not served", "error", err)
	}
}
