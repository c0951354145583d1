package executor

import (
	"context"

	"lodge.dev/lodge/internal/executor/release"
	"lodge.dev/lodge/internal/protocol/stock"
)

func (f *functions) addReleases(ctx context.Context) error {
	return release.Setup(ctx, f.manager, release.Options{
		Directory: f.directory, Status: f.status, API: f.api, Resolver: f.resolver, Log: f.Log,
		Stock: stock.NewClient(f.StorageMesh, f.tls), StorageURL: f.StorageURL,
	})
}
