package router

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/router/holder"
)

// metrics are those of the router as a whole. None has a label that a tenant chooses.
type metrics struct {
	duration, waited prometheus.Histogram
	passed, unlogged prometheus.Counter
	problems         *prometheus.CounterVec
}

func newMetrics(registry prometheus.Registerer, holder *holder.Holder) metrics {
	factory := promauto.With(registry)
	buckets := []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60}
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "lodge_router_waiting_calls", Help: "Calls that wait for a pod."},
		func() float64 { return float64(holder.Waiting()) })
	return metrics{
		duration: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "lodge_router_response_seconds", Help: "Time from a call's arrival to its response header.", Buckets: buckets,
		}),
		waited: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "lodge_router_wait_seconds", Help: "Time until a call that had to wait got a pod.", Buckets: buckets,
		}),
		passed: factory.NewCounter(prometheus.CounterOpts{
			Name: "lodge_router_passed_calls_total", Help: "Calls passed to another router that held the function's slots.",
		}),
		unlogged: factory.NewCounter(prometheus.CounterOpts{
			Name: "lodge_router_unlogged_failures_total", Help: "Failed calls that were left out of the log because there were too many.",
		}),
		problems: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "lodge_router_problems_total", Help: "Errors that the router itself answered with.",
		}, []string{"reason"}),
	}
}

func connectedGauge(connected func() bool) prometheus.Collector {
	return ops.Flag(prometheus.GaugeOpts{
		Name: "lodge_router_executor_connected", Help: "1 while the router is connected to the leading executor.",
	}, connected)
}
