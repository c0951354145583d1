package summary

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/time/rate"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/status"
)

const (
	// gather lets the changes of a deploy, or of a large apply, go into one write.
	gather = 3 * time.Second
	// writesPerSecond is for all tenants together. With one worker and a queue of
	// its own, that keeps summaries out of the way of all that a call waits for.
	writesPerSecond = 20
	writeTimeout    = 10 * time.Second
)

// Options are the controller's settings.
type Options struct {
	Status status.Writer
	Log    *slog.Logger
}

type controller struct {
	Options
	pace *rate.Limiter

	tenants   kube.View[*lodgev1.Tenant]
	functions kube.View[*fissionv1.Function]
	packages  kube.View[*fissionv1.Package]
	routes    kube.View[*fissionv1.HTTPTrigger]
	timers    kube.View[*fissionv1.TimeTrigger]
	watches   kube.View[*fissionv1.KubernetesWatchTrigger]
	queues    kube.View[*fissionv1.MessageQueueTrigger]
}

// Setup adds the controller to mgr, whose cache must not have started.
func Setup(ctx context.Context, mgr manager.Manager, options Options) error {
	c := &controller{Options: options, pace: rate.NewLimiter(writesPerSecond, 1)}
	var errs [7]error
	c.tenants, errs[0] = kube.NewView(ctx, mgr.GetCache(), &lodgev1.Tenant{})
	c.functions, errs[1] = kube.NewView(ctx, mgr.GetCache(), &fissionv1.Function{})
	c.packages, errs[2] = kube.NewView(ctx, mgr.GetCache(), &fissionv1.Package{})
	c.routes, errs[3] = kube.NewView(ctx, mgr.GetCache(), &fissionv1.HTTPTrigger{})
	c.timers, errs[4] = kube.NewView(ctx, mgr.GetCache(), &fissionv1.TimeTrigger{})
	c.watches, errs[5] = kube.NewView(ctx, mgr.GetCache(), &fissionv1.KubernetesWatchTrigger{})
	c.queues, errs[6] = kube.NewView(ctx, mgr.GetCache(), &fissionv1.MessageQueueTrigger{})
	return errors.Join(errors.Join(errs[:]...), mgr.Add(manager.RunnableFunc(c.run)))
}

func (c *controller) run(ctx context.Context) error {
	loop := kube.NewLoop("summary", 1, func(namespace string) string { return namespace })
	changed := func(namespace string) { loop.AddAfter(namespace, gather) }
	if err := errors.Join(
		// A write that has lost to another of the Tenant is made again.
		follow(c.tenants, changed, (*lodgev1.Tenant).GetResourceVersion),
		follow(c.functions, changed, fault),
		follow(c.packages, changed, func(pkg *fissionv1.Package) string { return status.Ready(pkg).Reason }),
		follow(c.routes, changed, nil), follow(c.timers, changed, nil), follow(c.watches, changed, nil), follow(c.queues, changed, nil),
	); err != nil {
		return err
	}
	return loop.Run(ctx, c.Log, c.write)
}

type object interface {
	comparable
	client.Object
}

// follow tells of each object that comes or goes, or whose aspect changes if it has one.
func follow[T object](view kube.View[T], changed func(namespace string), aspect func(T) string) error {
	_, err := view.OnChange(func(before, after T) {
		var none T
		comesOrGoes := before == none || after == none
		altered := !comesOrGoes && aspect != nil && aspect(before) != aspect(after)
		if comesOrGoes || altered {
			changed(cmp.Or(after, before).GetNamespace())
		}
	})
	return err
}

func (c *controller) write(ctx context.Context, namespace string) (time.Duration, error) {
	report, ok := c.tenants.Get(namespace, namespace)
	// A Tenant's first status is onboarding's to write.
	if !ok || status.Ready(report).Status == "" {
		return 0, nil
	}
	summary := ofFunctions(c.functions.In(namespace), c.building)
	summary.Routes, summary.Timers = int32(len(c.routes.In(namespace))), int32(len(c.timers.In(namespace)))
	summary.Watches, summary.QueueTriggers = int32(len(c.watches.In(namespace))), int32(len(c.queues.In(namespace)))
	if summary == report.Status.Summary {
		return 0, nil
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	if err := c.pace.Wait(ctx); err != nil {
		return 0, err
	}
	return 0, status.Update(ctx, c.Status, report, func(t *lodgev1.Tenant) { t.Status.Summary = summary })
}

func (c *controller) building(fn *fissionv1.Function) bool {
	pkg, ok := c.packages.Get(fn.Namespace, fn.Spec.Package.PackageRef.Name)
	return ok && beingBuilt(pkg)
}
