// Package console serves the management API and the web pages.
//
// It keeps nothing: objects are in Kubernetes, and tokens and the audit log in storage.
// No call to a function passes through it.
package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/oauth2"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/console/api"
	"lodge.dev/lodge/internal/console/signin"
	"lodge.dev/lodge/internal/console/web"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
)

// shutdownGrace lets most deploys that are under way finish.
const shutdownGrace = 50 * time.Second

// Config configures [Run].
type Config struct {
	REST *rest.Config
	// Namespace is Lodge's own.
	Namespace string
	Rules     membership.Rules
	Log       *slog.Logger

	// Run closes the listeners.
	Public, Metrics net.Listener
	// URL is where people open the pages.
	URL string
	// PublicURL is where callers reach the routers, if that is known.
	PublicURL string

	// GatewayURL is that of the routers' gateway, and StorageURL that of storage's archive port.
	GatewayURL, StorageURL string
	// StorageToken gives tokens of the console's ServiceAccount for the audience lodge, which the API server does not take.
	StorageToken oauth2.TokenSource

	// OIDC is the provider through which people sign in, if there is one.
	OIDC signin.OIDC

	// tenants

	// CreateTenants is true if the install has given the console the right to create Namespaces.
	CreateTenants bool
	// Runtimes are the executor's. Routers is how many the install is to have, or 0 if that is not known.
	Runtimes map[string]lodgev1.RuntimeImages
	Routers  int
}

// Run serves until ctx ends. While the API server is out of reach at start, it stays unready and says why.
func Run(ctx context.Context, config Config) (err error) {
	defer config.Public.Close()
	defer config.Metrics.Close()
	config.Log = cmp.Or(config.Log, slog.Default())
	if config.Rules.ConsoleHost, err = pagesHost(config.URL, config.PublicURL, config.Rules.Domain); err != nil {
		return err
	}

	var ready ops.Readiness
	registry := ops.NewRegistry()
	registry.MustRegister(ops.Identity("console", ready.Check))
	tasks, running := errgroup.WithContext(ctx)
	tasks.Go(func() error {
		return ops.Serve(running, ops.NewServer(ops.Handler(registry, ready.Check)), config.Metrics, time.Second)
	})
	tasks.Go(func() error { return serve(running, tasks, config, registry, &ready) })
	if err := tasks.Wait(); ctx.Err() == nil || !errors.Is(err, ctx.Err()) {
		return err
	}
	return nil
}

func serve(ctx context.Context, tasks *errgroup.Group, config Config, metrics prometheus.Registerer, ready *ops.Readiness) error {
	accounts := account.Client{URL: config.StorageURL, HTTP: &http.Client{Transport: &oauth2.Transport{Source: config.StorageToken}}}
	parts := api.Config{
		Gateway:    gateway.Location{URL: config.GatewayURL, LodgeNamespace: config.Namespace},
		Accounts:   accounts,
		ConsoleURL: config.URL, Stopping: ctx.Done(), Log: config.Log, Metrics: metrics,

		CreateTenants: config.CreateTenants, Runtimes: config.Runtimes, Routers: config.Routers,
	}
	sessions, err := signin.New(signin.Config{
		Accounts: accounts, URL: config.URL, OIDC: config.OIDC, Log: config.Log,
		Lookup: func(name string) (membership.Tenant, bool) { return parts.Directory.Lookup(name) },
	})
	if err != nil {
		return err
	}
	parts.Identify = sessions.Identify
	var informers cache.Cache
	if err := kube.Await(ctx, config.Log, ready.Set, func(ctx context.Context) (err error) {
		informers, err = connect(ctx, config, &parts)
		return err
	}); err != nil {
		return err
	}
	tasks.Go(func() error { return informers.Start(ctx) })
	if !informers.WaitForCacheSync(ctx) {
		return ctx.Err()
	}

	operations := api.New(parts)
	pages, err := web.New(web.Config{URL: config.URL, API: operations, Sessions: sessions, Log: config.Log})
	if err != nil {
		return fmt.Errorf("prepare the pages: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle(manage.Prefix+"/", operations)
	mux.Handle("/", pages)

	ready.Set(nil)
	config.Log.InfoContext(ctx, "serving", "address", config.Public.Addr().String())
	return ops.Serve(ctx, ops.NewServer(mux), config.Public, shutdownGrace)
}

// connect gives the API its client and its views. It returns their cache, not yet started.
func connect(ctx context.Context, config Config, parts *api.Config) (informers cache.Cache, err error) {
	if parts.Cluster, err = cluster.New(config.REST); err != nil {
		return nil, err
	}
	if err := kube.CanWatch(ctx, parts.Cluster, "", &corev1.Namespace{}, &lodgev1.TenantPlan{}, &lodgev1.Tenant{}); err != nil {
		return nil, err
	}
	if informers, err = cache.New(kube.Unthrottled(config.REST), kube.CacheOptions()); err != nil {
		return nil, fmt.Errorf("create cache: %w", err)
	}
	var errs [3]error
	parts.Directory, errs[0] = membership.NewDirectory(ctx, informers, config.Namespace, config.Rules)
	parts.Tenants, errs[1] = kube.NewView(ctx, informers, &lodgev1.Tenant{})
	parts.Plans, errs[2] = kube.NewView(ctx, informers, &lodgev1.TenantPlan{})
	return informers, errors.Join(errs[:]...)
}
