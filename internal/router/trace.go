package router

import (
	"net/http"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/router/stats"
)

// trace starts a call's span, between the caller's and the function's, and returns what ends it.
func (h *handler) trace(r *http.Request, c *call, target *routing.Target) (end func()) {
	template := "/" + routing.SegmentFunctions
	if target.Trigger != nil {
		template = routing.PathOf(target.Trigger)
	}
	method, carrier := stats.MethodOf(r.Method).String(), propagation.HeaderCarrier(r.Header)
	ctx, span := h.tracer.Start(propagation.TraceContext{}.Extract(r.Context(), carrier), method+" "+template,
		trace.WithSpanKind(trace.SpanKindServer),
		trace.WithAttributes(
			attribute.String("http.request.method", method),
			attribute.String("http.route", template),
			attribute.String("k8s.namespace.name", c.function.Namespace),
			attribute.String("faas.invoked_name", c.function.Name),
		))
	propagation.TraceContext{}.Inject(ctx, carrier)

	return func() {
		span.SetAttributes(
			attribute.Int("http.response.status_code", c.status),
			attribute.Bool("faas.coldstart", c.cold),
			attribute.Float64("lodge.wait_seconds", c.waited.Seconds()),
		)
		if c.reason != "" {
			span.SetAttributes(attribute.String("error.type", c.reason))
		}
		if c.status >= http.StatusInternalServerError {
			span.SetStatus(codes.Error, c.reason)
		}
		span.End()
	}
}
