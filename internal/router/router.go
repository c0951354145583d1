// Package router is Lodge's data plane. It takes a call from a listener to a pod:
// match, admit, get a slot, forward, count.
//
// It writes nothing to the API server, and a warm call needs neither that nor the executor.
package router

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/model/routing/catalog"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/protocol/mesh"
	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/router/caller"
	"lodge.dev/lodge/internal/router/holder"
	"lodge.dev/lodge/internal/router/proxy"
	"lodge.dev/lodge/internal/router/submit"
	"lodge.dev/lodge/internal/router/uplink"
)

const (
	// firstContact is how long readiness waits for the executor. Beyond that, a router
	// that can only say why it has no pod is better than none.
	firstContact  = 3 * time.Second
	pollInterval  = 10 * time.Millisecond
	sweepInterval = 30 * time.Second
)

// process is a router's life: start, serve, drain.
type process struct {
	Config

	readiness ops.Readiness
	registry  *prometheus.Registry
	api       client.WithWatch
	tls       *tls.Config

	pods    *caller.Pods
	handler *handler
	link    *uplink.Client
	servers servers

	// background outlives every call, since calls need leases and leave usage.
	background context.Context
	tasks      sync.WaitGroup
	// fail ends the process with an error.
	fail context.CancelCauseFunc
}

// Run serves until ctx ends, and then drains.
func Run(ctx context.Context, config Config) error {
	defer config.Mesh.Close() // in case it is never served
	config.REST = kube.ForServer(config.REST)
	config.DrainTimeout = cmp.Or(config.DrainTimeout, DefaultDrainTimeout)

	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	p := &process{Config: config, registry: ops.NewRegistry(), background: background, fail: fail}
	defer p.tasks.Wait()
	defer stop()

	p.registry.MustRegister(ops.Identity("router", p.readiness.Check))
	p.spawn(func(ctx context.Context) error {
		return ops.Serve(ctx, ops.NewServer(ops.Handler(p.registry, p.readiness.Check)), p.Metrics, time.Second)
	})
	p.serveCallers()
	if err := p.start(running); err != nil {
		fail(err)
	}
	<-running.Done()
	p.drain()
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(running)
}

func (p *process) spawn(task func(context.Context) error) {
	p.tasks.Go(func() {
		if err := task(p.background); err != nil {
			p.fail(err)
		}
	})
}

func (p *process) start(ctx context.Context) error {
	if err := kube.Await(ctx, p.Log, p.readiness.Set, p.connect); err != nil {
		return err
	}
	p.readiness.Set(errors.New("loading routes"))
	table, err := p.loadRoutes(ctx)
	if err != nil {
		return err
	}
	if err := p.join(table); err != nil {
		return err
	}
	if !waitUntil(ctx, firstContact, p.link.Connected) && ctx.Err() == nil {
		p.Log.WarnContext(ctx, "no executor answers yet; calls wait for one")
	}
	p.servers.handler.Store(p.handler)
	p.readiness.Set(nil)
	p.Log.InfoContext(ctx, "ready")
	return nil
}

// connect checks the router's rights and gets the mesh key. It is retried until it succeeds.
func (p *process) connect(ctx context.Context) (err error) {
	if p.api, err = kube.NewClient(p.REST); err != nil {
		return err
	}
	if err := errors.Join(
		kube.CanWatch(ctx, p.api, "", &corev1.Namespace{}, &corev1.Pod{}, &lodgev1.TenantPlan{}, &lodgev1.Tenant{},
			&fissionv1.Function{}, &fissionv1.FunctionVersion{}, &fissionv1.FunctionAlias{}, &fissionv1.HTTPTrigger{}),
		kube.CanWatch(ctx, p.api, p.Namespace, &coordinationv1.Lease{}),
	); err != nil {
		return err
	}
	key, err := mesh.ReadKey(ctx, p.api, client.ObjectKey{Namespace: p.Namespace, Name: mesh.SharedSecret})
	if err != nil {
		return err
	}
	p.tls, err = key.TLS()
	return err
}

// loadRoutes returns a table that is complete, and that is kept current. The pods of callers are known by then too.
func (p *process) loadRoutes(ctx context.Context) (*routing.Table, error) {
	table := routing.NewTable(routing.Options{Domain: p.Rules.Domain, SharedHost: p.SharedHost})
	var (
		informers cache.Cache
		routes    *catalog.Catalog
	)
	// Setting up a watch asks the API server about its kind, and so can fail for a while.
	err := kube.Await(ctx, p.Log, p.readiness.Set, func(ctx context.Context) (err error) {
		if informers, err = cache.New(p.REST, cacheOptions()); err != nil {
			return fmt.Errorf("create cache: %w", err)
		}
		directory, err := membership.NewDirectory(ctx, informers, p.Namespace, p.Rules)
		if err != nil {
			return err
		}
		if p.pods, err = caller.NewPods(ctx, informers, p.api, directory.Rules); err != nil {
			return err
		}
		routes, err = catalog.New(ctx, informers, directory, table)
		return err
	})
	if err != nil {
		return nil, err
	}
	p.spawn(informers.Start)
	if !informers.WaitForCacheSync(ctx) {
		return nil, context.Cause(ctx)
	}
	return table, routes.Follow(func(catalog.Change) {})
}

func cacheOptions() cache.Options {
	options := kube.CacheOptions()
	trim := options.DefaultTransform
	options.DefaultTransform = func(obj any) (any, error) {
		catalog.Trim(obj)
		caller.Trim(obj)
		return trim(obj)
	}
	return options
}

// join builds the handler, and makes the router known to the executor and its peers.
func (p *process) join(table *routing.Table) error {
	_, port, err := net.SplitHostPort(p.Mesh.Addr().String())
	if err != nil {
		return fmt.Errorf("mesh address: %w", err)
	}
	fetchers := fetcherapi.NewClient()
	upstream := proxy.New(proxy.Config{Confirm: fetchers.Confirm, PeerTLS: p.tls, Fast: !p.NoFastPath})
	peers := &http.Transport{TLSClientConfig: p.tls, TLSHandshakeTimeout: 10 * time.Second, IdleConnTimeout: time.Minute}
	checks := checker{upstream: upstream, status: fetchers.Status}
	holder := holder.New(holder.Config{Ended: upstream.ClosePod, Check: func(check holder.Check) {
		p.tasks.Go(func() { check.Done(checks.find(p.background, check)) })
	}})
	meter := p.newMeter(table)

	h := newHandler(&p.Config, table, holder, upstream, meter, p.registry)
	h.pods, h.tokens = p.pods, caller.NewTokens(p.api, account.Audience)
	h.keepers = caller.NewTokens(p.api, account.TokensAudience)
	h.invoker.Journal = p.shipLogs()
	h.submitter = submit.NewClient(p.StorageMesh, p.tls)
	p.handler = h
	p.link = uplink.NewClient(uplink.Config{
		Holder: holder, Client: p.api, Namespace: p.Namespace, TLS: p.tls, Log: p.Log,
		Address: net.JoinHostPort(cmp.Or(p.AdvertiseHost, "127.0.0.1"), port),
	})
	h.health = p.link.Health
	p.registry.MustRegister(meter, connectedGauge(p.link.Connected))

	p.serveMesh(h.meshHandler(p.link))
	p.spawn(p.link.Run)
	p.tasks.Go(func() { meter.Run(p.background) })
	p.tasks.Go(func() {
		defer peers.CloseIdleConnections()
		h.limiter.Run(p.background, peers, p.link.Peers)
	})
	p.tasks.Go(func() {
		defer fetchers.Close()
		defer upstream.Close()
		defer h.submitter.Close()
		wait.Until(h.sweep, sweepInterval, p.background.Done())
	})
	return nil
}

func (p *process) newMeter(table *routing.Table) *usage.Meter {
	config := usage.Config{Component: "router", Log: p.Log, Exists: func(fn usage.Function) bool {
		tenant, ok := table.Tenant(fn.Tenant)
		return ok && tenant.UID == fn.TenantUID && table.Function(fn.Tenant, fn.Name) != nil
	}}
	config.Plan = func(fn usage.Function) string {
		if tenant, ok := table.Tenant(fn.Tenant); ok && tenant.UID == fn.TenantUID {
			return tenant.Plan.Name
		}
		return ""
	}
	if p.StorageMesh != "" {
		config.Sink = usage.StorageSink(p.StorageMesh, p.tls)
	}
	return usage.NewMeter(config)
}

// shipLogs starts taking the lines of calls to storage. It returns nil if there is none.
func (p *process) shipLogs() *journal.Shipper {
	if p.StorageMesh == "" {
		return nil
	}
	store := journal.NewStore(p.StorageMesh, p.tls)
	shipper := journal.NewShipper(journal.ShipperConfig{Append: store.Append, Patience: stopGrace, Metrics: p.registry, Log: p.Log})
	p.tasks.Go(func() {
		defer store.Close()
		shipper.Run(p.background)
	})
	return shipper
}

// waitUntil reports whether done became true within limit.
func waitUntil(ctx context.Context, limit time.Duration, done func() bool) bool {
	return wait.PollUntilContextTimeout(ctx, pollInterval, limit, true, func(context.Context) (bool, error) { return done(), nil }) == nil
}
