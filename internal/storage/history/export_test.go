package history

import (
	"context"
	"log/slog"
	"maps"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	collectorv1 "go.opentelemetry.io/proto/otlp/collector/logs/v1"
	logsv1 "go.opentelemetry.io/proto/otlp/logs/v1"
	"google.golang.org/grpc"

	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/database/databasetest"
)

// collector answers a request only once the test has taken all of its records.
type collector struct {
	collectorv1.UnimplementedLogsServiceServer
	records  chan *logsv1.LogRecord
	registry *prometheus.Registry
}

func (c *collector) Export(ctx context.Context, req *collectorv1.ExportLogsServiceRequest) (*collectorv1.ExportLogsServiceResponse, error) {
	for _, record := range req.GetResourceLogs()[0].GetScopeLogs()[0].GetLogRecords() {
		select {
		case c.records <- record:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return &collectorv1.ExportLogsServiceResponse{}, nil
}

func (c *collector) next(t *testing.T) *logsv1.LogRecord {
	t.Helper()
	select {
	case record := <-c.records:
		return record
	case <-time.After(time.Minute):
		t.Fatal("the collector gets nothing")
		return nil
	}
}

func exporting(t *testing.T, db *database.DB) (*replica, *collector) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	server, c := grpc.NewServer(), &collector{records: make(chan *logsv1.LogRecord), registry: prometheus.NewRegistry()}
	collectorv1.RegisterLogsServiceServer(server, c)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)

	t.Setenv("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT", "http://"+listener.Addr().String())
	t.Setenv("OTEL_EXPORTER_OTLP_LOGS_TIMEOUT", "120000")
	exporter, err := NewExporter(t.Context(), os.Getenv, slog.New(slog.DiscardHandler), c.registry)
	must(t, err)
	done := make(chan struct{})
	go func() {
		defer close(done)
		exporter.Run(t.Context())
	}()
	t.Cleanup(func() { <-done })
	return newReplica(t, db, Config{Exporter: exporter}), c
}

func off(t *testing.T) *database.DB {
	db, err := database.Open(database.Off)
	must(t, err)
	return db
}

func TestExport(t *testing.T) {
	for name, db := range map[string]*database.DB{"with a database": databasetest.Open(t, databasetest.SQLiteURL(t)), "without": off(t)} {
		t.Run(name, func(t *testing.T) {
			r, c := exporting(t, db)
			line := said(time.Second, "hello")
			line.Version, line.RequestID = "v1", "r1"
			batch := journal.Batch{Source: "executor", Sequence: 1, Tenants: []journal.Bundle{bundle("acme", line)}}
			batch.Tenants[0].Cursors = map[string]journal.Cursor{"pod": {Time: noon(), Lines: 1}}
			for range 2 {
				must(t, r.post(journal.AppendPath, batch, nil))
			}
			r.add(bundle("acme", said(0, "next")))

			record, got := c.next(t), map[string]string{}
			for _, attribute := range record.GetAttributes() {
				got[attribute.GetKey()] = attribute.GetValue().GetStringValue()
			}
			want := map[string]string{
				"lodge.tenant": "acme", "lodge.kind": "output", "faas.name": "app", "faas.version": "v1", "k8s.pod.name": "app-1", "faas.invocation_id": "r1",
			}
			if !maps.Equal(got, want) || record.GetTimeUnixNano() != uint64(line.Time.UnixNano()) {
				t.Errorf("got %v", record)
			}
			equal(t, []string{record.GetBody().GetStringValue(), c.next(t).GetBody().GetStringValue()}, "hello", "next")
			if cursors := r.cursors("pod"); cursors["pod"].Lines != 1 {
				t.Errorf("cursors = %v", cursors)
			}
		})
	}
}

func TestSlowCollectorHoldsNothingUp(t *testing.T) {
	r, c := exporting(t, off(t))
	const sent = 2 * maxWaitingBytes / journal.MaxTextBytes
	flood, long := bundle("flood"), strings.Repeat("x", journal.MaxTextBytes)
	for range sent {
		flood.Lines = append(flood.Lines, said(0, long))
	}
	must(t, r.append(t.Context(), journal.Batch{Source: "s", Tenants: []journal.Bundle{flood, bundle("quiet", said(0, "heard"))}}))

	var arrived float64
	for c.next(t).GetBody().GetStringValue() != "heard" {
		arrived++
	}
	families, err := c.registry.Gather()
	must(t, err)
	var dropped float64
	for _, metric := range families[0].GetMetric() {
		if metric.GetLabel()[0].GetValue() == "dropped" {
			dropped = metric.GetCounter().GetValue()
		}
	}
	if dropped == 0 || arrived+dropped != sent {
		t.Errorf("%v lines arrived and %v were dropped, of %d", arrived, dropped, sent)
	}
}
