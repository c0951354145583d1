//go:build pending

// Package pending keeps in go.mod the libraries of parts that are being written.
package pending

import (
	_ "go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploggrpc"
	_ "go.opentelemetry.io/otel/sdk/log"
)
