package stack

import (
	"context"
	"log/slog"
	"net/url"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/internal/local/install"
	"lodge.dev/lodge/internal/local/port"
	"lodge.dev/lodge/internal/storage"
)

const pruneGrace = time.Hour

func (s *Stack) credentials(ctx context.Context, account, component string) (*rest.Config, error) {
	config, err := install.AccountConfig(ctx, s.config.Admin, install.Namespace, account)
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
		FetcherImage: FetcherImage, PullPolicy: corev1.PullIfNotPresent, Runtimes: Runtimes(),
		SpareBudget: executor.DefaultSpareBudget, SpareIdle: executor.DefaultSpareIdle, SharedHost: true,
		StorageURL: s.Storage.URL(Archives), StorageMesh: s.Storage.Address(Mesh),
		PublicURL: s.Routers[0].URL(Public), GatewayURL: s.Routers[0].URL(Gateway),
	}
	return executor.Run(ctx, tuned(config, s.config.Executor))
}

func (s *Stack) runRouter(context.Context, *slog.Logger, listeners) error {
	return nil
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
	return storage.Run(ctx, tuned(config, s.config.Storage))
}

func tuned[T any](config T, tune func(*T)) T {
	if tune != nil {
		tune(&config)
	}
	return config
}
