// Package release publishes the versions of Functions, prunes old ones, and keeps the status of aliases.
//
// A version takes two writes: a copy of the Package, which the Function owns at first, and then
// the FunctionVersion, which takes the copy over. Whatever a crash leaves in between is either
// finished or deleted by the next reconcile. All of it is driven by watches, so an idle tenant costs nothing.
package release

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/releases"
	"lodge.dev/lodge/internal/protocol/stock"
)

const workers = 8

// Options are what the controllers work with.
type Options struct {
	Directory *membership.Directory
	Status    status.Writer
	Log       *slog.Logger
	// API reads from the API server, not from a cache.
	API      client.Client
	Resolver *revision.Resolver
	// Stock tells the sizes of the archives at StorageURL.
	Stock      *stock.Client
	StorageURL string
}

type controller struct {
	Options

	tenants      kube.View[*lodgev1.Tenant]
	quotas       kube.View[*corev1.ResourceQuota]
	environments kube.View[*fissionv1.Environment]
	packages     kube.View[*fissionv1.Package]
	functions    kube.View[*fissionv1.Function]
	versions     kube.View[*fissionv1.FunctionVersion]
	versionsOf   releases.Finder
	aliases      kube.View[*fissionv1.FunctionAlias]
	routes       kube.View[*fissionv1.HTTPTrigger]
	timers       kube.View[*fissionv1.TimeTrigger]
	watches      kube.View[*fissionv1.KubernetesWatchTrigger]
	queues       kube.View[*fissionv1.MessageQueueTrigger]
}

// Setup adds three controllers to mgr: one publishes for a Function, one prunes for a tenant, and one reports on an alias.
func Setup(ctx context.Context, mgr manager.Manager, options Options) error {
	c, informers := &controller{Options: options}, mgr.GetCache()
	var errs [11]error
	c.tenants, errs[0] = kube.NewView(ctx, informers, &lodgev1.Tenant{})
	c.quotas, errs[1] = kube.NewView(ctx, informers, &corev1.ResourceQuota{})
	c.environments, errs[2] = kube.NewView(ctx, informers, &fissionv1.Environment{})
	c.packages, errs[3] = kube.NewView(ctx, informers, &fissionv1.Package{})
	c.functions, errs[4] = kube.NewView(ctx, informers, &fissionv1.Function{})
	c.versions, errs[5] = kube.NewView(ctx, informers, &fissionv1.FunctionVersion{})
	c.aliases, errs[6] = kube.NewView(ctx, informers, &fissionv1.FunctionAlias{})
	c.routes, errs[7] = kube.NewView(ctx, informers, &fissionv1.HTTPTrigger{})
	c.timers, errs[8] = kube.NewView(ctx, informers, &fissionv1.TimeTrigger{})
	c.watches, errs[9] = kube.NewView(ctx, informers, &fissionv1.KubernetesWatchTrigger{})
	c.queues, errs[10] = kube.NewView(ctx, informers, &fissionv1.MessageQueueTrigger{})
	if err := errors.Join(errs[:]...); err != nil {
		return fmt.Errorf("set up releases: %w", err)
	}
	var err error
	if c.versionsOf, err = releases.NewFinder(c.versions); err != nil {
		return err
	}
	add := func(name string, subscribe func(kube.Enqueue) error, step reconcile.Func) error {
		return builder.ControllerManagedBy(mgr).Named(name).WithOptions(kube.FairOptions(workers)).WatchesRawSource(kube.Source(subscribe)).Complete(step)
	}
	return errors.Join(
		add("version-publisher", c.subscribePublisher, c.reconcileFunction),
		add("version-pruner", c.subscribePruner, c.reconcileTenant),
		add("functionalias", c.subscribeAliases, c.reconcileAlias),
	)
}

// writable returns the plan of a tenant in which the executor has its rights, and may use them.
func (c *controller) writable(namespace string) (membership.Plan, bool) {
	tenant, standing := c.Directory.Active(namespace)
	return tenant.Plan, standing == nil && !c.Directory.Ending(namespace) && c.Resolver.Provisioned(namespace) == nil
}

// pinned returns the versions of a namespace that something other than their Function's status names.
func (c *controller) pinned(namespace string) pins {
	var refs []fissionv1.FunctionReference
	for _, t := range c.routes.In(namespace) {
		refs = append(refs, t.Spec.FunctionReference)
	}
	for _, t := range c.timers.In(namespace) {
		refs = append(refs, t.Spec.FunctionReference)
	}
	for _, t := range c.watches.In(namespace) {
		refs = append(refs, t.Spec.FunctionReference)
	}
	for _, t := range c.queues.In(namespace) {
		refs = append(refs, t.Spec.FunctionReference)
	}
	return pinsOf(histories(c.functions.In(namespace), c.versions.In(namespace)), c.aliases.In(namespace), refs)
}

// remove deletes obj, unless it has been made again since the cache saw it.
func (c *controller) remove(ctx context.Context, obj client.Object) error {
	err := c.API.Delete(ctx, obj, client.Preconditions{UID: new(obj.GetUID())})
	if err == nil || apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return fmt.Errorf("delete %q: %w", obj.GetName(), err)
}
