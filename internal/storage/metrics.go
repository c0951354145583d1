package storage

import (
	"github.com/prometheus/client_golang/prometheus"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/storage/history"
)

// metrics is a Prometheus collector.
type metrics struct {
	inventory *inventory
	stored    *prometheus.Desc
	// count and size have Fission's names.
	count, size *prometheus.Desc
	errors      *prometheus.CounterVec
	pruned      prometheus.Counter
}

func newMetrics(inv *inventory) *metrics {
	m := &metrics{
		inventory: inv,
		stored: prometheus.NewDesc("lodge_storage_bytes",
			"Bytes in Lodge's archives, by the tenant that owns them; empty for the operator.", []string{"tenant"}, nil),
		count: prometheus.NewDesc("fission_archives", "Archives that Lodge has stored.", nil, nil),
		size:  prometheus.NewDesc("fission_archive_memory_bytes", "Bytes in those archives.", nil, nil),
		errors: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "lodge_storage_errors_total", Help: "Requests that storage refused or failed.",
		}, []string{"reason"}),
		pruned: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "lodge_storage_pruned_total", Help: "Unused archives that were deleted.",
		}),
	}
	// An alert sees the first fault only if its series was there before.
	m.errors.WithLabelValues(lodgev1.ReasonStorageFailed)
	m.errors.WithLabelValues(lodgev1.ReasonStorageFull)
	return m
}

func (m *metrics) Describe(descs chan<- *prometheus.Desc) {
	descs <- m.stored
	descs <- m.count
	descs <- m.size
	m.errors.Describe(descs)
	m.pruned.Describe(descs)
}

func (m *metrics) Collect(samples chan<- prometheus.Metric) {
	var size int64
	for owner, bytes := range m.inventory.bytesByOwner() {
		size += bytes
		samples <- prometheus.MustNewConstMetric(m.stored, prometheus.GaugeValue, float64(bytes), owner)
	}
	samples <- prometheus.MustNewConstMetric(m.count, prometheus.GaugeValue, float64(m.inventory.count()))
	samples <- prometheus.MustNewConstMetric(m.size, prometheus.GaugeValue, float64(size))
	m.errors.Collect(samples)
	m.pruned.Collect(samples)
}

// volumeMetrics reports nothing of a volume that tells no size. A limit above zero is that of an emptyDir.
func volumeMetrics(folder string, limit int64) prometheus.Collector {
	size := prometheus.NewDesc("lodge_storage_volume_bytes", "The size of storage's volume.", nil, nil)
	free := prometheus.NewDesc("lodge_storage_volume_free_bytes", "What is free of it.", nil, nil)
	measure := history.Volume(folder, limit)
	return prometheus.CollectorFunc(func(samples chan<- prometheus.Metric) {
		if space, err := measure(); err == nil && space.Size > 0 {
			samples <- prometheus.MustNewConstMetric(size, prometheus.GaugeValue, float64(space.Size))
			samples <- prometheus.MustNewConstMetric(free, prometheus.GaugeValue, float64(max(space.Free, 0)))
		}
	})
}

func (inv *inventory) count() int {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return len(inv.archives)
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
