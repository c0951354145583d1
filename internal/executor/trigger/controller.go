// Package trigger is what timers, watches and queue triggers have in common: which of them may
// run, and how their status is written. The packages below it hold each kind.
package trigger

import (
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
)

const workers = 4

// Driver runs the triggers of one kind. Only Serve may block.
type Driver[T status.Object] interface {
	// Ensure has a trigger run as it now reads, or says what is wrong with it.
	Ensure(T) *problem.Problem
	// Remove stops a trigger, if it runs.
	Remove(client.ObjectKey)
	// Describe puts what the driver knows into a trigger's status. It returns
	// false for one that is still starting.
	Describe(T) bool
	// Serve runs until ctx ends. It is called once every present trigger has been ensured.
	Serve(ctx context.Context)
}

// Kind describes a kind of trigger.
type Kind[T status.Object] struct {
	Object T
	// LimitName is the field of TenantPlan that Limit reads. It also names the controller.
	LimitName string
	Limit     func(membership.Plan) int
	Target    func(T) routing.Reference
	// Check, if set, says what is wrong with a trigger before its target is looked for.
	Check      func(T) *problem.Problem
	CopyStatus func(to, from T)
}

// Controller hands a Driver the triggers that may run, and writes their status.
type Controller[T status.Object] struct {
	kind      Kind[T]
	directory *membership.Directory
	status    status.Writer
	triggers  kube.View[T]
	targets   Targets
	// Readiness is written at once, from changes. All else waits in progress.
	changes  queue
	progress *progress

	// mu keeps an older version of a trigger from reaching the driver after a newer one.
	mu     sync.Mutex
	driver Driver[T]
}

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Notifier is how a Driver asks for a trigger's status to be written.
type Notifier interface {
	// Changed is for a change of readiness.
	Changed(client.ObjectKey)
	// Progressed is for results and positions, which are written at a bounded rate.
	Progressed(client.ObjectKey)
}

// Setup adds to mgr the controller of a kind.
func Setup[T status.Object](ctx context.Context, mgr manager.Manager, directory *membership.Directory, writer status.Writer,
	kind Kind[T], newDriver func(Notifier) Driver[T],
) (err error) {
	c := &Controller[T]{kind: kind, directory: directory, status: writer, changes: newQueue(ctx, kind.LimitName)}
	if c.triggers, err = kube.NewView(ctx, mgr.GetCache(), kind.Object); err != nil {
		return err
	}
	if c.targets, err = NewTargets(ctx, mgr.GetCache()); err != nil {
		return err
	}
	c.progress = newProgress(newQueue(ctx, kind.LimitName+"-progress"), c.pending)
	c.driver = newDriver(c)

	options := kube.FairOptions(workers)
	options.NewQueue = func(string, workqueue.TypedRateLimiter[reconcile.Request]) queue { return c.changes }
	if err := c.register(mgr, options); err != nil {
		return fmt.Errorf("set up the controller of %s: %w", kind.LimitName, err)
	}
	return nil
}

// newQueue returns a fair queue that takes requests before its workers start.
func newQueue(ctx context.Context, name string) queue {
	options := kube.FairOptions(1)
	q := options.NewQueue(name, options.RateLimiter)
	context.AfterFunc(ctx, q.ShutDown)
	return q
}

func (c *Controller[T]) register(mgr manager.Manager, options controller.Options) error {
	if err := mgr.Add(c); err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).Named(c.kind.LimitName).WithOptions(options).
		For(c.kind.Object).
		WatchesRawSource(membership.Requeue(c.directory, c.triggers)).
		WatchesRawSource(TargetSource(c.targets, c.triggers, func(obj T, function string) bool { return c.kind.Target(obj).Function == function })).
		Complete(c)
}

// Changed implements [Notifier].
func (c *Controller[T]) Changed(key client.ObjectKey) {
	c.changes.Add(reconcile.Request{NamespacedName: key})
}

// Progressed implements [Notifier].
func (c *Controller[T]) Progressed(key client.ObjectKey) { c.progress.add(key) }

// Start runs the driver while this executor leads.
func (c *Controller[T]) Start(ctx context.Context) error {
	for _, obj := range c.triggers.All() {
		c.sync(client.ObjectKeyFromObject(obj))
	}
	var writer sync.WaitGroup
	writer.Go(func() { c.progress.run(ctx) })
	c.driver.Serve(ctx)
	writer.Wait()
	c.progress.flush(context.WithoutCancel(ctx))
	return nil
}

// Reconcile starts or stops a trigger.
func (c *Controller[T]) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if _, exists := c.triggers.Get(req.Namespace, req.Name); !exists {
		c.requeueExcess(req.Namespace)
	}
	now, next, differs := c.sync(req.NamespacedName)
	switch {
	case !differs:
		return reconcile.Result{}, nil
	case status.Ready(now) == status.Ready(next):
		c.Progressed(req.NamespacedName)
		return reconcile.Result{}, nil
	default:
		return reconcile.Result{}, c.write(ctx, now, next)
	}
}

// requeueExcess gives a place that has come free to the triggers that are over the limit.
func (c *Controller[T]) requeueExcess(namespace string) {
	for _, sibling := range c.triggers.In(namespace) {
		if status.Ready(sibling).Reason == lodgev1.ReasonLimitExceeded {
			c.Changed(client.ObjectKeyFromObject(sibling))
		}
	}
}

// sync brings the driver in line with a trigger, and returns the trigger as it is and as it should be.
func (c *Controller[T]) sync(key client.ObjectKey) (now, next T, differs bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now, exists := c.triggers.Get(key.Namespace, key.Name)
	if !exists {
		c.driver.Remove(key)
		return now, next, false
	}
	why := c.admit(now)
	if why == nil {
		why = c.driver.Ensure(now)
	}
	if why != nil {
		c.driver.Remove(key)
	}

	next, _ = now.DeepCopyObject().(T)
	if !c.driver.Describe(next) {
		return now, next, false
	}
	if why != nil {
		status.SetProblem(next, why)
	}
	return now, next, !equality.Semantic.DeepEqual(now, next)
}

// admit returns why a trigger may not run, whatever its kind.
func (c *Controller[T]) admit(obj T) *problem.Problem {
	namespace := obj.GetNamespace()
	tenant, why := c.directory.Active(namespace)
	if why != nil {
		return why
	}
	if limit := c.kind.Limit(tenant.Plan); !membership.WithinLimit(obj, c.triggers.In(namespace), limit) {
		return membership.OverLimit(c.kind.LimitName, int64(limit))
	}
	if c.kind.Check != nil {
		if why := c.kind.Check(obj); why != nil {
			return why
		}
	}
	return c.targets.Check(namespace, c.kind.Target(obj))
}

// pending returns the write that a trigger's status needs, or nil.
func (c *Controller[T]) pending(key client.ObjectKey) func(context.Context) error {
	now, next, differs := c.sync(key)
	if !differs {
		return nil
	}
	return func(ctx context.Context) error { return c.write(ctx, now, next) }
}

func (c *Controller[T]) write(ctx context.Context, now, next T) error {
	return status.Update(ctx, c.status, now, func(obj T) { c.kind.CopyStatus(obj, next) })
}
