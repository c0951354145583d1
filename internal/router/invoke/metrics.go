package invoke

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// metrics are over all calls. None has a label that a tenant chooses.
type metrics struct {
	duration, waited prometheus.Histogram
	passed           prometheus.Counter
}

func newMetrics(registry prometheus.Registerer) metrics {
	factory := promauto.With(registry)
	buckets := []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60}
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
	}
}
