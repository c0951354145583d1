package ops

import (
	"github.com/prometheus/client_golang/prometheus"

	"lodge.dev/lodge/internal/base/version"
)

// Identity is the metric by which alerts and dashboards find Lodge's servers,
// whatever job names Prometheus has given them.
func Identity(component string, ready func() error) prometheus.Collector {
	return Flag(prometheus.GaugeOpts{
		Name: "lodge_server_ready", Help: "1 while the server's /readyz succeeds.",
		ConstLabels: prometheus.Labels{"server": component, "version": version.Get().Version},
	}, func() bool { return ready() == nil })
}

// Flag returns a gauge that is 1 while holds is true, and else 0.
func Flag(opts prometheus.GaugeOpts, holds func() bool) prometheus.Collector {
	return prometheus.NewGaugeFunc(opts, func() float64 {
		if holds() {
			return 1
		}
		return 0
	})
}
