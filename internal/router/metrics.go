package router

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/router/holder"
)

// metrics are those of the router as a whole. None has a label that a tenant chooses.
type metrics struct {
	unlogged prometheus.Counter
	problems *prometheus.CounterVec
}

func newMetrics(registry prometheus.Registerer, holder *holder.Holder) metrics {
	factory := promauto.With(registry)
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "lodge_router_waiting_calls", Help: "Calls that wait for a pod."},
		func() float64 { return float64(holder.Waiting()) })
	return metrics{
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
