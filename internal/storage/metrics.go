package storage

import "github.com/prometheus/client_golang/prometheus"

// metrics is a Prometheus collector.
type metrics struct {
	inventory *inventory
	stored    *prometheus.Desc
	errors    *prometheus.CounterVec
	pruned    prometheus.Counter
}

func newMetrics(inv *inventory) *metrics {
	return &metrics{
		inventory: inv,
		stored: prometheus.NewDesc("lodge_storage_bytes",
			"Bytes in Lodge's archives, by the tenant that owns them; empty for the operator.", []string{"tenant"}, nil),
		errors: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "lodge_storage_errors_total", Help: "Requests that storage refused or failed.",
		}, []string{"reason"}),
		pruned: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "lodge_storage_pruned_total", Help: "Unused archives that were deleted.",
		}),
	}
}

func (m *metrics) Describe(descs chan<- *prometheus.Desc) {
	descs <- m.stored
	m.errors.Describe(descs)
	m.pruned.Describe(descs)
}

func (m *metrics) Collect(samples chan<- prometheus.Metric) {
	for owner, bytes := range m.inventory.bytesByOwner() {
		samples <- prometheus.MustNewConstMetric(m.stored, prometheus.GaugeValue, float64(bytes), owner)
	}
	m.errors.Collect(samples)
	m.pruned.Collect(samples)
}

func (inv *inventory) bytesByOwner() map[string]int64 {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	bytes := make(map[string]int64, len(inv.accounts))
	for owner, a := range inv.accounts {
		bytes[owner] = a.bytes
	}
	return bytes
}
