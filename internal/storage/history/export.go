package history

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploggrpc"
	otellog "go.opentelemetry.io/otel/log"
	sdklog "go.opentelemetry.io/otel/sdk/log"
	"go.opentelemetry.io/otel/sdk/resource"

	"lodge.dev/lodge/internal/protocol/journal"
)

const (
	// maxWaitingBytes bounds the lines that wait for the collector, and maxExportBytes one request, well under gRPC's usual 4 MiB.
	maxWaitingBytes = 16 << 20
	maxExportBytes  = 1 << 20
	exportTimeout   = 30 * time.Second
	flushTimeout    = 2 * time.Second
)

// Exporter sends lines to the operator's collector by OTLP. It never makes an append wait: what finds no room is dropped and counted.
type Exporter struct {
	client *otlploggrpc.Exporter
	// logger turns lines into records, and leaves them in gathered.
	logger   otellog.Logger
	gathered *gatherer
	log      *slog.Logger
	lines    *prometheus.CounterVec
	wake     chan struct{}

	mu      sync.Mutex
	waiting []outgoing
	// bytes is the weight of all that waits, and shares that of each tenant's part.
	bytes  int
	shares map[string]int
}

type outgoing struct {
	tenant string
	line   journal.Line
}

// NewExporter reads OpenTelemetry's standard variables. Without an endpoint among them it returns nil.
func NewExporter(ctx context.Context, getenv func(string) string, log *slog.Logger, registry prometheus.Registerer) (*Exporter, error) {
	endpoint := getenv("OTEL_EXPORTER_OTLP_ENDPOINT") + getenv("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT")
	if endpoint == "" || strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true") || getenv("OTEL_LOGS_EXPORTER") == "none" {
		return nil, nil
	}
	identity, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "lodge-functions")), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("read OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	client, err := otlploggrpc.New(ctx)
	if err != nil {
		return nil, fmt.Errorf("set up the export of logs: %w", err)
	}
	gathered := &gatherer{}
	return &Exporter{
		client: client, gathered: gathered, log: log, wake: make(chan struct{}, 1), shares: map[string]int{},
		logger: sdklog.NewLoggerProvider(sdklog.WithResource(identity), sdklog.WithProcessor(gathered)).Logger("lodge.dev/lodge"),
		lines: promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
			Name: "lodge_storage_log_exports_total", Help: "Lines for the OTLP collector, by whether they were sent, dropped or failed.",
		}, []string{"outcome"}),
	}, nil
}

// offer queues lines. A tenant may hold no more than is still free, so one that floods leaves room for the rest.
func (e *Exporter) offer(tenant string, lines []journal.Line) {
	if e == nil || len(lines) == 0 {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	for i := range lines {
		size := weight(&lines[i])
		if e.shares[tenant]+size > maxWaitingBytes-e.bytes {
			e.lines.WithLabelValues("dropped").Add(float64(len(lines) - i))
			break
		}
		e.waiting = append(e.waiting, outgoing{tenant, lines[i]})
		e.shares[tenant] += size
		e.bytes += size
	}
	nudge(e.wake)
}

// take returns the lines for one request.
func (e *Exporter) take() []outgoing {
	e.mu.Lock()
	defer e.mu.Unlock()
	var count, bytes int
	for ; count < len(e.waiting) && bytes < maxExportBytes; count++ {
		next := &e.waiting[count]
		size := weight(&next.line)
		bytes += size
		if e.shares[next.tenant] -= size; e.shares[next.tenant] == 0 {
			delete(e.shares, next.tenant)
		}
	}
	taken := slices.Clone(e.waiting[:count])
	e.waiting, e.bytes = slices.Delete(e.waiting, 0, count), e.bytes-bytes
	return taken
}

// Run sends until ctx ends, and then for a moment what is left.
func (e *Exporter) Run(ctx context.Context) {
	sending, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(flushTimeout, stop) })()
	var failing bool
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-e.wake:
		}
		for lines := e.take(); len(lines) > 0; lines = e.take() {
			err := e.send(sending, lines)
			if err != nil && !failing {
				e.log.WarnContext(ctx, "the OTLP collector takes no logs; they are dropped until it does", "error", err)
			}
			failing = err != nil
		}
	}
	_ = e.client.Shutdown(sending) // only closes the connection
}

func (e *Exporter) send(ctx context.Context, lines []outgoing) error {
	ctx, cancel := context.WithTimeout(ctx, exportTimeout)
	defer cancel()
	for i := range lines {
		e.logger.Emit(ctx, recordOf(lines[i].tenant, &lines[i].line))
	}
	err := e.client.Export(ctx, e.gathered.records)
	e.gathered.records = nil
	outcome := "sent"
	if err != nil {
		outcome = "failed"
	}
	e.lines.WithLabelValues(outcome).Add(float64(len(lines)))
	return err
}

func recordOf(tenant string, line *journal.Line) otellog.Record {
	var record otellog.Record
	record.SetTimestamp(line.Time)
	record.SetBody(otellog.StringValue(line.Text))
	subject := "faas.name"
	if line.Kind == journal.Build {
		subject = "lodge.package"
	}
	for _, pair := range [][2]string{
		{"lodge.tenant", tenant}, {"lodge.kind", string(line.Kind)}, {subject, line.Function}, {"faas.version", line.Version},
		{"k8s.pod.name", line.Pod}, {"k8s.container.name", line.Container}, {"faas.invocation_id", line.RequestID},
	} {
		if pair[1] != "" {
			record.AddAttributes(otellog.String(pair[0], pair[1]))
		}
	}
	if line.Kind == journal.Call {
		record.AddAttributes(otellog.Int("http.response.status_code", line.Status),
			otellog.Float64("lodge.duration_ms", line.DurationMS), otellog.Bool("faas.coldstart", line.Cold))
	}
	if line.Kind == journal.Dropped {
		record.AddAttributes(otellog.Int64("lodge.dropped", line.Count))
	}
	return record
}

// gatherer stands in for the SDK's batch processor, which drops without a count and whoever's lines are oldest.
type gatherer struct{ records []sdklog.Record }

func (g *gatherer) OnEmit(_ context.Context, record *sdklog.Record) error {
	g.records = append(g.records, record.Clone())
	return nil
}

func (*gatherer) Enabled(context.Context, sdklog.EnabledParameters) bool { return true }
func (*gatherer) ForceFlush(context.Context) error                       { return nil }
func (*gatherer) Shutdown(context.Context) error                         { return nil }
