// Package executor is Lodge's one writer. It wires the controllers together
// and runs them while it is the leader; a standby keeps its caches warm.
package executor

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/ledger"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/mesh"
	"lodge.dev/lodge/internal/protocol/usage"
)

const (
	component = "lodge-executor"
	// stopGrace is short because the next leader waits for it.
	stopGrace = 500 * time.Millisecond
)

// executor holds what the controllers share.
type executor struct {
	Config

	readiness ops.Readiness
	metrics   *prometheus.Registry
	// api reads from the API server, not from the cache.
	api client.WithWatch
	// key is shared with routers and storage; signingKey is the executors' alone.
	key, signingKey mesh.Key
	tls             *tls.Config

	manager   manager.Manager
	directory *membership.Directory
	status    status.Writer
	meter     *usage.Meter
	ledger    *ledger.Ledger
	// announceMux and meshMux are served on standbys too.
	announceMux, meshMux *http.ServeMux
}

// Run serves until ctx ends. It returns an error if it loses the leadership,
// since all that a leader remembers must then be forgotten.
func Run(ctx context.Context, config Config) error {
	defer config.Announce.Close()
	defer config.Mesh.Close()
	e := &executor{
		Config:      config,
		metrics:     prometheus.NewRegistry(),
		announceMux: http.NewServeMux(),
		meshMux:     http.NewServeMux(),
	}
	e.REST = kube.ForServer(config.REST)
	e.metrics.MustRegister(ops.Identity("executor", e.readiness.Check))

	group, running := errgroup.WithContext(ctx)
	group.Go(func() error {
		// controller-runtime's registry has the work queues', the Go runtime's and the process's metrics.
		handler := ops.Handler(prometheus.Gatherers{e.metrics, ctrlmetrics.Registry}, e.readiness.Check)
		return ops.Serve(running, ops.NewServer(handler), e.Metrics, stopGrace)
	})
	group.Go(func() error {
		if err := kube.Await(running, e.Log, e.readiness.Set, e.connect); err != nil {
			return err
		}
		if err := e.setUp(running); err != nil {
			return err
		}
		group.Go(func() error { return ops.Serve(running, ops.NewServer(e.announceMux), e.Announce, stopGrace) })
		group.Go(func() error {
			return ops.Serve(running, ops.NewServer(e.meshMux), tls.NewListener(e.Mesh, e.tls), stopGrace)
		})
		group.Go(func() error {
			if e.manager.GetCache().WaitForCacheSync(running) {
				e.readiness.Set(nil)
				e.Log.InfoContext(running, "ready")
			}
			return nil
		})
		return e.runManager(running)
	})
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// connect checks the executor's rights and gets its keys. It is retried until it succeeds.
func (e *executor) connect(ctx context.Context) error {
	var err error
	if e.api, err = kube.NewClient(e.REST); err != nil {
		return err
	}
	if err := kube.CanWatch(ctx, e.api, "", watched()...); err != nil {
		return err
	}
	if e.key, err = mesh.EnsureKey(ctx, e.api, client.ObjectKey{Namespace: e.Namespace, Name: mesh.SharedSecret}); err != nil {
		return err
	}
	if e.signingKey, err = mesh.EnsureKey(ctx, e.api, client.ObjectKey{Namespace: e.Namespace, Name: mesh.SigningSecret}); err != nil {
		return err
	}
	e.tls, err = e.key.TLS()
	return err
}

// setUp builds the manager and its controllers without starting them.
func (e *executor) setUp(ctx context.Context) error {
	clientset, err := kubernetes.NewForConfig(e.REST)
	if err != nil {
		return fmt.Errorf("create Kubernetes client: %w", err)
	}
	options := manager.Options{
		Scheme: e.api.Scheme(),
		Cache:  kube.CacheOptions(),
		Client: client.Options{FieldOwner: kube.FieldOwner},
		Logger: logr.FromSlogHandler(e.Log.Handler()),
		// Metrics are served beside health, from before the manager can start.
		Metrics: metricsserver.Options{BindAddress: "0"},
	}
	e.elect(ctx, &options, clientset)
	if e.manager, err = manager.New(e.REST, options); err != nil {
		return fmt.Errorf("create manager: %w", err)
	}
	// Asked for now, every cache has synced before any controller starts, and on a standby too.
	for _, kind := range watched() {
		if _, err := e.manager.GetCache().GetInformer(ctx, kind); err != nil {
			return fmt.Errorf("watch %T: %w", kind, err)
		}
	}
	if e.directory, err = membership.NewDirectory(ctx, e.manager.GetCache(), e.Namespace, e.Rules); err != nil {
		return err
	}
	events := record.NewBroadcaster(record.WithContext(ctx))
	events.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: clientset.CoreV1().Events("")})
	e.status = status.NewWriter(e.api, events.NewRecorder(e.api.Scheme(), corev1.EventSource{Component: component}), e.directory.Ending)
	return e.addControllers(ctx)
}
