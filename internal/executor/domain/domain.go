// Package domain takes each custom domain from its claim to its certificate, and reports in the Tenant what it waits for.
//
// It marks a claim as proved, and package tenant decides who holds the host. Only
// the leader does either, so any number of consoles may write claims.
package domain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
)

const (
	workers = 4
	// reconcileTimeout keeps a request that hangs, say in a webhook, from holding a worker for good.
	reconcileTimeout = 30 * time.Second
	startingPause    = 100 * time.Millisecond
)

// Options are what the controller needs of the executor.
type Options struct {
	Policy
	Directory *membership.Directory
	Status    status.Writer
	// Namespace is Lodge's own.
	Namespace string
	PublicURL string
	// OwnHosts are the platform's, beside the tenants' domain and the console's host.
	OwnHosts []string
	Log      *slog.Logger
}

type reconciler struct {
	Options
	loop      *kube.Loop[string]
	lookups   *lookups
	entrances *entrances

	namespaces kube.View[*corev1.Namespace]
	tenants    kube.View[*lodgev1.Tenant]
	// concerned finds the Tenants that hold a host or report on it.
	concerned func(host string) []*lodgev1.Tenant
}

// Setup adds the controller to mgr.
func Setup(ctx context.Context, mgr manager.Manager, options Options) error {
	if err := options.Check(); err != nil {
		return fmt.Errorf("custom domains: %w", err)
	}
	api, err := dynamic.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return fmt.Errorf("create Kubernetes client: %w", err)
	}
	r := &reconciler{Options: options, entrances: newEntrances(api, options.Namespace, options.Policy, options.Log)}
	if r.namespaces, err = kube.NewView(ctx, mgr.GetCache(), &corev1.Namespace{}); err != nil {
		return err
	}
	if r.tenants, err = kube.NewView(ctx, mgr.GetCache(), &lodgev1.Tenant{}); err != nil {
		return err
	}
	if r.concerned, err = r.tenants.Index("lodge.dev/domains", hostsIn); err != nil {
		return err
	}
	return mgr.Add(manager.RunnableFunc(r.run))
}

func hostsIn(report *lodgev1.Tenant) []string {
	hosts := slices.Clone(report.Status.Hosts)
	for _, domain := range report.Status.Domains {
		hosts = append(hosts, domain.Host)
	}
	return hosts
}

func (r *reconciler) run(ctx context.Context) error {
	r.loop = kube.NewLoop("domain", workers, func(tenant string) string { return tenant })
	r.lookups = newLookups(r.Resolver, r.loop.Add)
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error { return r.loop.Run(ctx, r.Log, r.reconcile) })
	tasks.Go(func() error { return r.lookups.run(ctx, r.Log) })
	tasks.Go(func() error {
		r.entrances.run(ctx, r.loop.Add)
		return nil
	})
	tasks.Go(r.subscribe)
	return tasks.Wait()
}

// subscribe queues only tenants that have to do with a custom domain.
func (r *reconciler) subscribe() error {
	_, ofNamespaces := r.namespaces.OnChange(func(before, after *corev1.Namespace) {
		if namesHosts(before) || namesHosts(after) {
			r.loop.Add(cmp.Or(after, before).Name)
		}
	})
	_, ofTenants := r.tenants.OnChange(func(before, after *lodgev1.Tenant) {
		report := cmp.Or(after, before)
		if ns, _ := r.namespaces.Get("", report.Namespace); namesHosts(ns) || len(report.Status.Domains) > 0 {
			r.loop.Add(report.Namespace)
		}
		if was, is := before.HeldHosts(), after.HeldHosts(); !slices.Equal(was, is) {
			for _, host := range slices.Concat(was, is) {
				for _, rival := range r.concerned(host) {
					if len(rival.Status.Domains) > 0 {
						r.loop.Add(rival.Namespace)
					}
				}
			}
		}
	})
	return errors.Join(ofNamespaces, ofTenants)
}

func namesHosts(ns *corev1.Namespace) bool {
	return ns != nil && ns.Annotations[lodgev1.AnnotationHosts]+ns.Annotations[lodgev1.AnnotationHostClaims] != ""
}

func (r *reconciler) reconcile(ctx context.Context, name string) (time.Duration, error) {
	if r.entrances.starting() {
		return startingPause, nil
	}
	ctx, cancel := context.WithTimeout(ctx, reconcileTimeout)
	defer cancel()
	ns, _ := r.namespaces.Get("", name)
	member, isTenant := r.Directory.Rules.Of(ns)
	report, _ := r.tenants.Get(name, name)
	reported := report != nil && report.Status.ObservedGeneration > 0
	if isTenant && !reported {
		return 0, nil // what it holds is not known yet
	}

	var (
		domains []lodgev1.Domain
		errs    []error
		opened  = map[string]bool{}
	)
	s := &survey{
		Options: &r.Options, rules: r.Directory.Rules, tenant: name, uid: member.UID, clock: kube.Soonest{Now: time.Now()},
		latest: r.lookups.latest,
		taken:  func(host string) bool { return r.heldByOther(host, name) },
		open: func(host string) entrance {
			way, err := r.entrances.open(ctx, name, host)
			opened[nameOf(name, host)], errs = true, append(errs, err)
			return way
		},
	}
	if isTenant {
		// The Namespace, unlike the member, has the console's host, which is to be reported.
		s.hosts, s.status = membership.HostsOf(ns), &report.Status
		for _, host := range s.hosts.Named() {
			domains = append(domains, s.judge(host))
		}
	}
	r.lookups.keep(name, s.questions)
	errs = append(errs, r.entrances.closeOthers(ctx, name, opened))
	if reported {
		errs = append(errs, status.Update(ctx, r.Status, report, func(t *lodgev1.Tenant) { t.Status.Domains = domains }))
	}
	return s.clock.Delay, errors.Join(errs...)
}

func (r *reconciler) heldByOther(host, tenant string) bool {
	return slices.ContainsFunc(r.concerned(host), func(report *lodgev1.Tenant) bool {
		return report.Namespace != tenant && slices.Contains(report.Status.Hosts, host)
	})
}
