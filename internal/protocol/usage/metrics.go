package usage

import (
	"maps"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	// maxSeries bounds the functions with metrics of their own. Further ones are
	// added to their tenant's series without a function. Records have no such bound.
	maxSeries = 10_000
	// seriesIdle is how long metrics stay once nothing is counted for them.
	seriesIdle = time.Hour
)

type series struct {
	counts  Counts
	touched time.Time
}

// addToSeries needs mu held.
func (m *Meter) addToSeries(fn Function, counts Counts, now time.Time) {
	if _, known := m.series[fn]; !known && len(m.series) >= maxSeries {
		fn.Name = ""
	}
	m.series[fn] = series{m.series[fn].counts.Plus(counts), now}
}

// expireSeries needs mu held.
func (m *Meter) expireSeries() {
	maps.DeleteFunc(m.series, func(fn Function, s series) bool {
		deleted := m.config.Exists != nil && !m.config.Exists(fn)
		return deleted || time.Since(s.touched) > seriesIdle
	})
}

type metric struct {
	desc  *prometheus.Desc
	value func(Counts) float64
}

func metrics() []metric {
	counter := func(name, help string, value func(Counts) float64) metric {
		return metric{prometheus.NewDesc("lodge_usage_"+name+"_total", help, []string{"tenant", "function"}, nil), value}
	}
	return []metric{
		counter("calls", "Calls of a function.", func(c Counts) float64 { return float64(c.Calls) }),
		counter("errors", "Calls that failed.", func(c Counts) float64 { return float64(c.Errors) }),
		counter("cold_starts", "Times that a function was loaded into a pod.", func(c Counts) float64 { return float64(c.ColdStarts) }),
		counter("busy_seconds", "Time that calls spent in pods.", Counts.BusySeconds),
		counter("pod_seconds", "Time that pods existed.", Counts.PodSeconds),
		counter("gib_seconds", "Time that pods existed, times their memory in GiB.", Counts.GiBSeconds),
		counter("request_bytes", "Bytes of request bodies.", func(c Counts) float64 { return float64(c.BytesIn) }),
		counter("response_bytes", "Bytes of response bodies.", func(c Counts) float64 { return float64(c.BytesOut) }),
	}
}

// Describe implements [prometheus.Collector].
func (*Meter) Describe(descs chan<- *prometheus.Desc) {
	for _, metric := range metrics() {
		descs <- metric.desc
	}
}

// Collect implements [prometheus.Collector]. It leaves out what is zero.
func (m *Meter) Collect(samples chan<- prometheus.Metric) {
	if m == nil {
		return
	}
	// Without UIDs, so that a namespace which was made again gives no second series with the same labels.
	sums := Sums{}
	m.mu.Lock()
	m.collect()
	m.expireSeries()
	for fn, s := range m.series {
		sums.Add(Key{Function: Function{Tenant: fn.Tenant, Name: fn.Name}}, s.counts)
	}
	m.mu.Unlock()

	for _, metric := range metrics() {
		for fn, counts := range sums {
			if value := metric.value(counts); value > 0 {
				samples <- prometheus.MustNewConstMetric(metric.desc, prometheus.CounterValue, value, fn.Tenant, fn.Name)
			}
		}
	}
}
