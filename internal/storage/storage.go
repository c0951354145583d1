// Package storage keeps archives that are too big for a Package, and usage
// records, on a volume or in S3.
//
// It serves Fission's archive API. An upload that it has acknowledged is
// durable, and any other leaves nothing behind. One process serves a volume.
// With S3 and PostgreSQL, there may be several.
package storage

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/mesh"
	"lodge.dev/lodge/internal/protocol/stock"
	"lodge.dev/lodge/internal/storage/bucket"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/records"
)

// Defaults of a Config.
const (
	DefaultMaxArchiveBytes = 1 << 30
	DefaultPruneGrace      = time.Hour
)

// shutdownGrace is for transfers under way. It is short because nothing takes over until this process has gone.
const shutdownGrace = 10 * time.Second

// Config configures [Run].
type Config struct {
	REST *rest.Config
	// Namespace is Lodge's own.
	Namespace string
	Rules     membership.Rules
	Log       *slog.Logger
	// Run closes the listeners.
	Archives, Mesh, Metrics net.Listener

	// Bucket is file:///folder or s3://bucket.
	Bucket string
	// URL is where pods reach the Archives listener: http://storagesvc.<Namespace> if empty.
	URL string
	// Database is a postgres:// URL, or [database.Off]. If empty, it is SQLite in the Bucket's folder, or off with S3.
	Database string
	// Routers are the mesh addresses through which stored work is delivered.
	Routers []string
	// MaxArchiveBytes is DefaultMaxArchiveBytes if zero.
	MaxArchiveBytes int64
	// LogBytes is the room for all tenants' logs together: history.DefaultBytes if zero.
	LogBytes int64
	// VolumeBytes, if not zero, is what the Bucket's folder may hold where its file system is larger, as an emptyDir's is.
	VolumeBytes int64
	// PruneGrace is how long an archive stays once no Package uses it. Zero turns pruning off.
	PruneGrace time.Duration
	// DistrustLoopback is for a pod in which a proxy makes every call come from 127.0.0.1.
	DistrustLoopback bool
}

// Run serves until ctx ends. While the bucket or the API server is out of reach
// at start, it stays unready and says why.
func Run(ctx context.Context, config Config) error {
	defer config.Archives.Close()
	defer config.Mesh.Close()
	defer config.Metrics.Close()
	config.Log = cmp.Or(config.Log, slog.Default())

	b, err := bucket.Open(ctx, config.Bucket)
	if err != nil {
		return err
	}
	defer b.Close()
	db, err := database.Open(databaseURL(config))
	if err != nil {
		return err
	}
	defer db.Close()

	var ready ops.Readiness
	registry := ops.NewRegistry()
	registry.MustRegister(ops.Identity("storage", ready.Check))
	registry.MustRegister(db.Metrics()...)
	if b.IsVolume() {
		registry.MustRegister(volumeMetrics(b.Folder(), config.VolumeBytes))
	}
	tasks, running := errgroup.WithContext(ctx)
	tasks.Go(func() error {
		return ops.Serve(running, ops.NewServer(ops.Handler(registry, ready.Check)), config.Metrics, time.Second)
	})
	tasks.Go(func() error { return start(running, tasks, config, b, db, registry, &ready) })
	if err := tasks.Wait(); ctx.Err() == nil || !errors.Is(err, ctx.Err()) {
		return err
	}
	return nil
}

// start waits for what storage needs, and then adds its work to tasks.
func start(ctx context.Context, tasks *errgroup.Group, config Config, b *bucket.Bucket, db *database.DB, registry prometheus.Registerer, ready *ops.Readiness) error {
	var s *server
	// Reading a large bucket may take longer than one attempt is given.
	err := kube.Await(ctx, config.Log, ready.Set, func(context.Context) (err error) {
		s, err = newServer(ctx, config, b, db)
		return err
	})
	if err != nil {
		return err
	}
	registry.MustRegister(s.metrics)

	var informers cache.Cache
	err = kube.Await(ctx, config.Log, ready.Set, func(ctx context.Context) (err error) {
		informers, err = s.connect(ctx)
		return err
	})
	if err != nil {
		return err
	}
	tasks.Go(func() error { return informers.Start(ctx) })
	if !informers.WaitForCacheSync(ctx) {
		return ctx.Err()
	}

	meshTLS, err := s.key.TLS()
	if err != nil {
		return err
	}
	archivePort, meshPort := s.archivePort(), s.meshPort()
	archivePort.Handle("GET "+stock.PathDatabase, reportDatabase(db))
	if err := s.startServices(ctx, tasks, db, archivePort, meshPort, meshTLS, registry); err != nil {
		return err
	}
	tasks.Go(func() error { return ops.Serve(ctx, ops.NewServer(archivePort), config.Archives, shutdownGrace) })
	tasks.Go(func() error {
		return ops.Serve(ctx, ops.NewServer(meshPort), tls.NewListener(config.Mesh, meshTLS), shutdownGrace)
	})
	ready.Set(nil)
	config.Log.InfoContext(ctx, "serving", "address", config.Archives.Addr().String())
	s.maintain(ctx)
	return nil
}

// newServer clears what a crash has left in the bucket, and takes stock of the rest.
func newServer(ctx context.Context, config Config, b *bucket.Bucket, db *database.DB) (*server, error) {
	config.MaxArchiveBytes = cmp.Or(config.MaxArchiveBytes, DefaultMaxArchiveBytes)
	config.URL = cmp.Or(config.URL, "http://storagesvc."+config.Namespace)
	if err := b.Sweep(ownFolder); err != nil {
		return nil, fmt.Errorf("prepare the volume: %w", err)
	}
	inv, shared := newInventory(), !b.IsVolume() && database.IsPostgres(config.Database)
	s := &server{
		Config:    config,
		bucket:    b,
		shared:    shared,
		inventory: inv,
		records:   records.New(records.Config{Bucket: b, Folder: usageFolder, Shared: shared, DB: db, Log: config.Log}),
		metrics:   newMetrics(inv),
		reviews:   make(chan struct{}, concurrentReviews),
		consoles:  lru.New(rememberedConsoles),
	}
	_, err := s.takeStock(ctx, "")
	return s, err
}

// connect gives the server its key, its client and its tenants. It returns their cache, not yet started.
func (s *server) connect(ctx context.Context) (cache.Cache, error) {
	api, err := kube.NewClient(s.REST)
	if err != nil {
		return nil, err
	}
	if s.key, err = mesh.ReadKey(ctx, api, client.ObjectKey{Namespace: s.Namespace, Name: mesh.SharedSecret}); err != nil {
		return nil, err
	}
	if err := kube.CanWatch(ctx, api, "", &corev1.Namespace{}, &lodgev1.TenantPlan{}, &lodgev1.Tenant{}); err != nil {
		return nil, err
	}
	informers, err := cache.New(kube.Unthrottled(s.REST), kube.CacheOptions())
	if err != nil {
		return nil, fmt.Errorf("create cache: %w", err)
	}
	directory, err := membership.NewDirectory(ctx, informers, s.Namespace, s.Rules)
	if err != nil {
		return nil, err
	}
	s.api, s.directory, s.active = api, directory, directory.Active
	return informers, nil
}
