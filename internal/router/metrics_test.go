package router

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/protocol/tally"
	"lodge.dev/lodge/internal/router/stats"
)

func answerWithStatus(w http.ResponseWriter, r *http.Request) {
	status, _ := strconv.Atoi(r.URL.RawQuery)
	w.WriteHeader(status)
}

func TestCallIsCountedOnce(t *testing.T) {
	bothWays(t, func(t *testing.T, entry, holder *rig) {
		holder.serve(answerWithStatus)
		// A second trigger with the same labels must not break the scrape.
		entry.table.SetTrigger(trigger("twin", fissionv1.HTTPTriggerSpec{Prefix: "/fn", Host: "twin.test"}))
		entry.receive(entry.send("GET /fn?200 HTTP/1.1\r\nHost: twin.test\r\n\r\n"))
		do(t, entry.public, "GET /fn?200", "")
		do(t, entry.public, "POST /k/1?500", "abc")
		do(t, entry.internal, "BREW /fission-function/acme/fn?200", "")

		entry.awaitSeries(`fission_function_calls_total{code="200",function_name="fn",function_namespace="acme",method="GET",path="/fn"} 2`)
		entry.awaitSeries(`fission_function_calls_total{code="200",function_name="fn",function_namespace="acme",method="other",path=""} 1`)
		entry.awaitSeries(`fission_function_errors_total{code="500",function_name="fn",function_namespace="acme",method="POST",path="/k/{key}"} 1`)
		holder.awaitSeries(`lodge_usage_calls_total{function="fn",tenant="acme"} 4`)
		holder.awaitSeries(`lodge_usage_errors_total{function="fn",tenant="acme"} 1`)
		overlap := strings.Contains(entry.scrape(), "lodge_usage_calls_total") || strings.Contains(holder.scrape(), "fission_function_calls_total")
		if entry != holder && overlap {
			t.Error("both routers counted a passed call")
		}
	})
}

func TestSeriesAreBoundedAndGoWithTheirObjects(t *testing.T) {
	for name, remove := range map[string]func(*rig){
		"function": func(r *rig) { r.table.RemoveFunction("acme", "fn") },
		"tenant":   func(r *rig) { r.table.RemoveTenant("acme") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, Config{})
			r.serve(answerWithStatus)
			for i := range stats.MaxSetsPerTenant + 20 {
				do(t, r.public, fmt.Sprint("GET /fn?", 400+i), "")
			}
			r.awaitSeries(`fission_function_calls_total{code="other",function_name="",function_namespace="acme",method="other",path="other"} 20`)
			remove(r)
			if text := r.scrape(); strings.Contains(text, "acme") || strings.Contains(text, "/fn") {
				t.Errorf("series are left:\n%.2000s", text)
			}
		})
	}
}

func TestTally(t *testing.T) {
	r := newRig(t, Config{})
	r.table.SetFunction(&fissionv1.Function{ObjectMeta: meta("acme", "new")})
	r.serve(answerWithStatus)
	r.holder.Apply(lease.Grant{Function: leaseOf("acme", "new"), Leases: []lease.Lease{r.pod(answerWithStatus)}})
	weigh := func(old int) {
		r.table.SetTrigger(trigger("canary", fissionv1.HTTPTriggerSpec{RelativeURL: "/c", FunctionReference: fissionv1.FunctionReference{
			Type: fissionv1.FunctionReferenceWeights, FunctionWeights: map[string]int{"fn": old, "new": 100 - old},
		}}))
	}
	weigh(100)
	do(t, r.public, "GET /c?200", "")
	do(t, r.public, "GET /fn?500", "")
	weigh(0)
	do(t, r.public, "GET /c?200", "")
	do(t, r.public, "GET /c?404", "")
	r.setTenant("acme", func(plan *membership.Plan) { plan.CallsPerSecond = 0 })
	do(t, r.public, "GET /c?200", "")
	r.sweep()

	got := decode[tally.Tally](t, do(t, r.mesh, "GET "+tally.Path("acme", "canary"), ""))
	if diff := cmp.Diff(map[string]tally.Count{"fn": {Calls: 1}, "new": {Calls: 2, Errors: 1}}, got.Functions); diff != "" || got.Epoch == "" {
		t.Errorf("epoch %q: %s", got.Epoch, diff)
	}
}

func TestTrace(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	r := newRig(t, Config{Tracer: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)).Tracer("test")})
	r.serve(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, r.Header.Get("Traceparent"), http.StatusInternalServerError)
	})
	const traceID, callerID = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	got := do(t, r.public, "GET /k/1", "", "Traceparent", "00-"+traceID+"-"+callerID+"-01")
	if !waitUntil(t.Context(), patience, func() bool { return len(spans.Ended()) == 1 }) {
		t.Fatal("no span")
	}
	span := spans.Ended()[0]
	if span.Name() != "GET /k/{key}" || span.Parent().SpanID().String() != callerID || span.Status().Code != codes.Error {
		t.Errorf("span %q, with parent %s and status %v", span.Name(), span.Parent().SpanID(), span.Status())
	}
	if want := "00-" + traceID + "-" + span.SpanContext().SpanID().String() + "-01\n"; got.body != want {
		t.Errorf("the function got the parent %q, want %q", got.body, want)
	}
}
