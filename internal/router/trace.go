package router

import (
	"net/http"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/router/invoke"
	"lodge.dev/lodge/internal/router/stats"
)

// startSpan starts a call's span, between the caller's and the function's.
func (h *handler) startSpan(r *http.Request, target *routing.Target) trace.Span {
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
			attribute.String("k8s.namespace.name", target.Function.Namespace),
			attribute.String("faas.invoked_name", target.Function.Name),
		))
	propagation.TraceContext{}.Inject(ctx, carrier)
	return span
}

func endSpan(span trace.Span, result *invoke.Result) {
	span.SetAttributes(
		attribute.Int("http.response.status_code", result.Status),
		attribute.Bool("faas.coldstart", result.Cold),
		attribute.Float64("lodge.wait_seconds", result.Waited.Seconds()),
	)
	var reason string
	if result.Problem != nil && !result.Gone && !result.Relayed {
		reason = result.Problem.Reason
		span.SetAttributes(attribute.String("error.type", reason))
	}
	if result.Status >= http.StatusInternalServerError {
		span.SetStatus(codes.Error, reason)
	}
	span.End()
}
