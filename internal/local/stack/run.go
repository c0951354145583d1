package stack

import (
	"context"
	"log/slog"
	"net/url"
	"time"

	"golang.org/x/oauth2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"lodge.dev/lodge/internal/console"
	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/internal/local/install"
	"lodge.dev/lodge/internal/local/port"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/router"
	"lodge.dev/lodge/internal/storage"
)

const (
	pruneGrace   = time.Hour
	drainTimeout = 30 * time.Second
	// sharedSpares is small, because here a pod starts in moments.
	sharedSpares = 2
	// clusterStarts is fixed, because here the time of a start says more of the machine's other work than of other starts.
	clusterStarts = 64
)

func (s *Stack) credentials(ctx context.Context, serviceAccount, component string) (*rest.Config, error) {
	config, err := install.AccountConfig(ctx, s.config.Admin, install.Namespace, serviceAccount)
	if err == nil {
		config.UserAgent = "lodge-" + component
	}
	return config, err
}

func (s *Stack) runExecutor(ctx context.Context, log *slog.Logger, open listeners) error {
	credentials, err := s.credentials(ctx, install.ExecutorAccount, "executor")
	if err != nil {
		return err
	}
	config := executor.Config{
		REST: credentials, Namespace: install.Namespace, Rules: s.config.Rules, Log: log,
		Announce: open[Announce], Mesh: open[Mesh], Metrics: open[Metrics], AdvertiseHost: port.Host,
		FetcherImage: FetcherImage, ConnectorImage: ConnectorImage, PullPolicy: corev1.PullIfNotPresent, Runtimes: Runtimes(),
		SpareBudget: executor.DefaultSpareBudget, SpareIdle: executor.DefaultSpareIdle, MaxStarting: executor.DefaultMaxStarting, SharedHost: true,
		SharedSpares: sharedSpares, SharedSpareBudget: executor.DefaultSharedSpareBudget, ClusterStarts: clusterStarts, Console: s.config.WithConsole,
		StorageURL: s.Storage.URL(Archives), StorageMesh: s.Storage.Address(Mesh),
		PublicURL: s.Routers[0].URL(Public), GatewayURL: s.Routers[0].URL(Gateway), InternalURL: s.Routers[0].URL(Internal),
	}
	return executor.Run(ctx, tuned(config, s.config.Executor))
}

func (s *Stack) runRouter(ctx context.Context, log *slog.Logger, open listeners) error {
	credentials, err := s.credentials(ctx, install.RouterAccount, "router")
	if err != nil {
		return err
	}
	// There is no drain delay, since no load balancer has to learn that the router is leaving.
	config := router.Config{
		REST: credentials, Namespace: install.Namespace, Rules: s.config.Rules, Log: log,
		Public: open[Public], Internal: open[Internal], Gateway: open[Gateway], Mesh: open[Mesh], Metrics: open[Metrics],
		AdvertiseHost: port.Host, SharedHost: true, DrainTimeout: drainTimeout, StorageMesh: s.Storage.Address(Mesh),
	}
	return router.Run(ctx, tuned(config, s.config.Router))
}

func (s *Stack) runStorage(ctx context.Context, log *slog.Logger, open listeners) error {
	credentials, err := s.credentials(ctx, install.StorageAccount, "storage")
	if err != nil {
		return err
	}
	config := storage.Config{
		REST: credentials, Namespace: install.Namespace, Rules: s.config.Rules, Log: log,
		Archives: open[Archives], Mesh: open[Mesh], Metrics: open[Metrics],
		Bucket: (&url.URL{Scheme: "file", Path: s.config.ArchiveDir}).String(), URL: s.Storage.URL(Archives), PruneGrace: pruneGrace,
	}
	for _, server := range s.Routers {
		config.Routers = append(config.Routers, server.Address(Mesh))
	}
	return storage.Run(ctx, tuned(config, s.config.Storage))
}

func (s *Stack) runConsole(ctx context.Context, log *slog.Logger, open listeners) error {
	credentials, err := s.credentials(ctx, install.ConsoleAccount, "console")
	if err != nil {
		return err
	}
	token, err := install.AccountToken(ctx, s.config.Admin, install.Namespace, install.ConsoleAccount, account.Audience)
	if err != nil {
		return err
	}
	config := console.Config{
		REST: credentials, Namespace: install.Namespace, Rules: s.config.Rules, Log: log,
		Public: open[Public], Metrics: open[Metrics], URL: s.PagesURL(), PublicURL: s.Routers[0].URL(Public),
		GatewayURL: s.Routers[0].URL(Gateway), StorageURL: s.Storage.URL(Archives),
		StorageToken:  oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}),
		CreateTenants: true, Runtimes: Runtimes(), Routers: len(s.Routers),
	}
	return console.Run(ctx, tuned(config, s.config.Console))
}

func tuned[T any](config T, tune func(*T)) T {
	if tune != nil {
		tune(&config)
	}
	return config
}
