package history

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	lines         *prometheus.CounterVec
	bytes, budget prometheus.Gauge
}

// What can become of a line.
const (
	outcomeStored   = "stored"
	outcomeOverRate = "over_rate"
	outcomeNoRoom   = "no_room"
	outcomeNoTenant = "no_tenant"
	outcomeEvicted  = "evicted"
	outcomeExpired  = "expired"
)

func newMetrics(registry prometheus.Registerer) *metrics {
	factory := promauto.With(registry)
	return &metrics{
		lines: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "lodge_storage_log_lines_total", Help: "Lines of tenants' logs, by what became of them.",
		}, []string{"outcome"}),
		bytes: factory.NewGauge(prometheus.GaugeOpts{
			Name: "lodge_storage_log_bytes", Help: "Size of all tenants' logs at the last pruning.",
		}),
		budget: factory.NewGauge(prometheus.GaugeOpts{
			Name: "lodge_storage_log_budget_bytes", Help: "Room for all tenants' logs at the last pruning.",
		}),
	}
}

func (m *metrics) count(outcome string, lines int64) {
	m.lines.WithLabelValues(outcome).Add(float64(lines))
}
