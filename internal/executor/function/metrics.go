package function

import (
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"lodge.dev/lodge/internal/protocol/lease"
)

// maxMetered is the most functions with series of their own. The rest share one with empty labels.
const maxMetered = 5000

type metrics struct {
	starts, failures *prometheus.CounterVec
	wait             prometheus.Histogram

	mu      sync.Mutex
	metered map[lease.Function]bool
}

func newMetrics(registry prometheus.Registerer) *metrics {
	labels := []string{"function_namespace", "function_name"}
	m := &metrics{
		starts: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "fission_function_cold_starts_total", Help: "Pods that loaded a function.",
		}, labels),
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "fission_function_cold_start_errors_total", Help: "Pods that failed to load a function.",
		}, labels),
		wait: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "lodge_cold_start_seconds", Help: "Time from a call to a function without pods until it has one.",
			Buckets: prometheus.ExponentialBuckets(0.005, 2, 15),
		}),
		metered: map[lease.Function]bool{},
	}
	registry.MustRegister(m.starts, m.failures, m.wait)
	return m
}

func (m *metrics) labels(fn lease.Function) []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.metered[fn] && len(m.metered) >= maxMetered {
		return []string{"", ""}
	}
	m.metered[fn] = true
	return []string{fn.Namespace, fn.Name}
}

func (m *metrics) loadFailed(fn lease.Function) { m.failures.WithLabelValues(m.labels(fn)...).Inc() }

// forget drops the series of a function that is gone, or whose tenant is.
func (m *metrics) forget(fn lease.Function) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.metered[fn] {
		return
	}
	delete(m.metered, fn)
	// A function's versions share its series.
	for other := range m.metered {
		if other.Namespace == fn.Namespace && other.Name == fn.Name {
			return
		}
	}
	m.starts.DeleteLabelValues(fn.Namespace, fn.Name)
	m.failures.DeleteLabelValues(fn.Namespace, fn.Name)
}

// coldStart counts a pod that is about to take its first call.
func (m *metrics) coldStart(fn lease.Function, waited time.Duration) {
	m.starts.WithLabelValues(m.labels(fn)...).Inc()
	if waited > 0 {
		m.wait.Observe(waited.Seconds())
	}
}
