package storage

import (
	"context"
	"net/url"
	"os"
	"path"

	"golang.org/x/sync/errgroup"

	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/history"
	"lodge.dev/lodge/internal/storage/service"
)

// newHistory makes the part that keeps logs. Their export is a task of its own, since it needs no database.
func (s *server) newHistory(ctx context.Context, tasks *errgroup.Group, env service.Env) (*history.Store, error) {
	exporter, err := history.NewExporter(ctx, os.Getenv, env.Log, env.Metrics)
	if err != nil {
		return nil, err
	}
	if exporter != nil {
		tasks.Go(func() error {
			exporter.Run(ctx)
			return nil
		})
	}
	config := history.Config{Bytes: s.LogBytes, Exporter: exporter}
	if file, err := url.Parse(env.DB.URL); err == nil && env.DB.Dialect == database.SQLite {
		config.Space = history.Volume(path.Dir(file.Path), s.VolumeBytes)
	}
	return history.New(env, config)
}
