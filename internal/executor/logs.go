package executor

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/executor/collector"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/protocol/journal"
)

// collectLogs prepares the collector of the pods that known knows. It does nothing until run is called.
func (f *functions) collectLogs(ctx context.Context, known func(client.ObjectKey) (fleet.Pod, bool)) (run func(context.Context) error, err error) {
	if f.StorageMesh == "" {
		return func(context.Context) error { return nil }, nil
	}
	open, err := collector.Opener(f.REST)
	if err != nil {
		return nil, err
	}
	store := journal.NewStore(f.StorageMesh, f.tls)
	shipper := journal.NewShipper(journal.ShipperConfig{Append: store.Append, Patience: stopGrace, Metrics: f.metrics, Log: f.Log})
	logs := collector.New(ctx, collector.Config{
		Pods: f.pods, Known: known, Tenant: f.directory.Lookup, Open: open, Cursors: store.Cursors,
		Shipper: shipper, Metrics: f.metrics, Log: f.Log,
	})
	f.collector.Store(logs)
	return func(ctx context.Context) error {
		// The shipper outlasts the streams, and ends before the next leader reads the cursors.
		shipping, stop := context.WithCancel(context.WithoutCancel(ctx))
		var shipped wait.Group
		shipped.StartWithContext(shipping, shipper.Run)
		defer store.Close()
		defer shipped.Wait()
		defer stop()
		return logs.Run()
	}, nil
}

func (f *functions) noticePod(key client.ObjectKey) {
	if logs := f.collector.Load(); logs != nil {
		logs.Notice(key)
	}
}

func (f *functions) holdsLog(key client.ObjectKey) bool {
	logs := f.collector.Load()
	return logs != nil && logs.Holds(key)
}

// awaitLog returns once deleting a pod loses none of its output, or the collector has given up on that.
func (f *functions) awaitLog(ctx context.Context, key client.ObjectKey) {
	_ = wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, func(context.Context) (bool, error) { return !f.holdsLog(key), nil })
}
