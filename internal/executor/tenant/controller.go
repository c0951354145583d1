// Package tenant provisions what a tenant needs, proves that it works, repairs
// it, and takes it away again. The Tenant object reports on all of that.
//
// A reconcile of a tenant that is in order makes no request, so an idle tenant
// costs nothing and a restart writes nothing.
package tenant

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
)

const (
	workers = 16
	// reconcileTimeout keeps a request that hangs, say in a webhook, from holding a worker for good.
	reconcileTimeout = 30 * time.Second
)

// Options are the controller's settings.
type Options struct {
	Directory *membership.Directory
	Status    status.Writer
	// Namespace is Lodge's own.
	Namespace string
	Metrics   prometheus.Registerer
	Log       *slog.Logger

	// Console says that the install has one, which needs a binding in each tenant.
	Console bool
	// PublicURL is where the routers are reached from outside. A tenant's URL has its scheme and port.
	PublicURL string
	// GatewayURL and Runtimes are passed on to the CLI in each Tenant's status.
	GatewayURL string
	Runtimes   map[string]lodgev1.RuntimeImages
	// ClusterCIDRs are the addresses that External egress excludes. They default to the private ranges.
	ClusterCIDRs []string
	// OpenShift has its resolvers in a namespace and on a port of its own.
	OpenShift bool
}

type reconciler struct {
	Options
	client client.Client
	api    client.Reader

	namespaces kube.View[*corev1.Namespace]
	naming     func(host string) []*corev1.Namespace
	holders    holders
	children   children
	workloads  workloads
	apiServer  *apiServer
	inside     []netip.Prefix
	tracker    tracker
	metrics    *metrics
}

// Setup adds the controller to mgr, whose cache must not have started.
func Setup(ctx context.Context, mgr manager.Manager, options Options) (err error) {
	r := &reconciler{Options: options, client: mgr.GetClient(), api: mgr.GetAPIReader()}
	if r.inside, err = insideRanges(options.ClusterCIDRs); err != nil {
		return err
	}
	if r.namespaces, err = kube.NewView(ctx, mgr.GetCache(), &corev1.Namespace{}); err != nil {
		return err
	}
	if r.naming, err = r.namespaces.Index(hostIndex, r.hostsNamed); err != nil {
		return err
	}
	if r.children, err = watchChildren(ctx, mgr.GetCache()); err != nil {
		return err
	}
	if r.workloads, err = watchWorkloads(ctx, mgr.GetCache(), options.Directory.Rules); err != nil {
		return err
	}
	if r.apiServer, err = watchAPIServer(ctx, mgr); err != nil {
		return err
	}
	if err := setUpPlanStatus(ctx, mgr, r.children.tenant.view, options.Status); err != nil {
		return err
	}
	r.metrics = newMetrics(options.Metrics, r.children.tenant.view)
	return builder.ControllerManagedBy(mgr).
		Named("tenant").
		WithOptions(kube.FairOptions(workers)).
		WatchesRawSource(kube.Source(r.subscribe)).
		Complete(r)
}

// subscribe queues a namespace whenever anything that a reconcile reads has changed.
func (r *reconciler) subscribe(enqueue kube.Enqueue) error {
	changed := func(namespace string) { enqueue("", namespace) }
	for _, child := range r.children.all() {
		if err := child.onChange(changed); err != nil {
			return err
		}
	}
	_, err := r.namespaces.OnChange(func(_, after *corev1.Namespace) {
		if after != nil && after.Name == lodgev1.SharedNamespace(r.Namespace) {
			changed(after.Name)
		}
	})
	if err != nil {
		return err
	}
	err = r.workloads.onDelete(func(namespace string) {
		if _, ok := r.Directory.Lookup(namespace); !ok {
			changed(namespace)
		}
	})
	if err != nil {
		return err
	}
	err = r.apiServer.onChange(func() {
		for _, tenant := range r.Directory.All() {
			if limitsEgress(tenant.Plan) {
				changed(tenant.Name)
			}
		}
	})
	return errors.Join(err, r.onHostsChange(changed), r.Directory.OnChange(changed))
}

// Reconcile brings one namespace to the state that its membership asks for.
func (r *reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if ns, ok := r.namespaces.Get("", req.Name); !ok || ns.DeletionTimestamp != nil {
		// Kubernetes empties a deleted namespace by itself.
		r.tracker.forget(req.Name)
		return reconcile.Result{}, nil
	}
	p := &reconciliation{reconciler: r, progress: r.tracker.of(req.Name), namespace: req.Name}
	if wait := p.cacheLag(); wait > 0 {
		return reconcile.Result{RequeueAfter: wait}, nil
	}

	ctx, cancel := context.WithTimeout(ctx, reconcileTimeout)
	defer cancel()
	var err error
	if tenant, ok := r.Directory.Lookup(req.Name); ok {
		err = p.onboard(ctx, tenant)
	} else if req.Name == lodgev1.SharedNamespace(r.Namespace) {
		err = p.openShared(ctx)
	} else {
		err = p.offboard(ctx)
	}

	switch {
	case err != nil && p.patient():
		return reconcile.Result{RequeueAfter: p.quickRetry()}, nil
	case errors.Is(err, errUncounted):
		return reconcile.Result{RequeueAfter: recountAfter}, nil
	case err != nil:
		r.metrics.failures.WithLabelValues(explain(err).Reason).Inc()
		return reconcile.Result{}, fmt.Errorf("tenant %q: %w", req.Name, err)
	case len(p.unseen) > 0:
		// The writes' own events bring one more reconcile, which finds all in order.
		p.settle()
		return reconcile.Result{RequeueAfter: maxCacheLag}, nil
	default:
		r.tracker.forget(req.Name)
		return reconcile.Result{}, nil
	}
}

// reconciliation is one reconcile of one namespace.
type reconciliation struct {
	*reconciler
	*progress
	namespace string
}
