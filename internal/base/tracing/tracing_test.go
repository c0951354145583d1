package tracing

import (
	"context"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	collectorv1 "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"
)

func TestOffWithoutAnEndpoint(t *testing.T) {
	for name, env := range map[string]map[string]string{
		"unset":    nil,
		"disabled": {"OTEL_EXPORTER_OTLP_ENDPOINT": "http://127.0.0.1:0", "OTEL_SDK_DISABLED": "TRUE"},
	} {
		tracer, flush, err := FromEnv(t.Context(), func(key string) string { return env[key] }, "lodge-router")
		if tracer != nil || err != nil {
			t.Fatalf("%s: got tracer %v and error %v, want neither", name, tracer, err)
		}
		flush()
	}
}

type collector struct {
	collectorv1.UnimplementedTraceServiceServer
	exports chan string
}

func (c collector) Export(_ context.Context, r *collectorv1.ExportTraceServiceRequest) (*collectorv1.ExportTraceServiceResponse, error) {
	c.exports <- r.String()
	return &collectorv1.ExportTraceServiceResponse{}, nil
}

func TestSpansReachTheCollector(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server, c := grpc.NewServer(), collector{exports: make(chan string, 8)}
	collectorv1.RegisterTraceServiceServer(server, c)
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()

	endpoint := "http://" + listener.Addr().String()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint)
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", endpoint) // or an ambient one would win
	t.Setenv("OTEL_SDK_DISABLED", "false")
	t.Setenv("OTEL_TRACES_SAMPLER", "always_on")
	t.Setenv("OTEL_BSP_SCHEDULE_DELAY", "1")
	tracer, flush, err := FromEnv(t.Context(), os.Getenv, "lodge-router")
	if err != nil {
		t.Fatal(err)
	}
	defer flush()
	_, span := tracer.Start(t.Context(), "GET /hello")
	span.End()

	select {
	case export := <-c.exports:
		if !strings.Contains(export, "GET /hello") || !strings.Contains(export, "lodge-router") {
			t.Errorf("the span or the service is missing in %s", export)
		}
	case <-time.After(time.Minute):
		t.Fatal("nothing was exported")
	}
}
