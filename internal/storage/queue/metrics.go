package queue

import (
	"context"
	"database/sql"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"lodge.dev/lodge/internal/protocol/delivery"
)

// scrapePatience leaves a scrape time for storage's other metrics when the database is silent.
const scrapePatience = 2 * time.Second

// metrics is a Prometheus collector. Its counters are this replica's, and its gauges by tenant are the whole database's.
type metrics struct {
	queue *Queue

	accepted, lapsed, dropped, evicted, failures prometheus.Counter
	deliveries, ended                            *prometheus.CounterVec
	inFlight                                     prometheus.Gauge
	wait                                         prometheus.Histogram
	own                                          []prometheus.Collector

	calls, bytes, dead, overdue *prometheus.Desc
}

func newMetrics(q *Queue) *metrics {
	counter := func(name, help string) prometheus.Counter {
		return prometheus.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	byTenant := func(name, help string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, []string{"tenant"}, nil)
	}
	m := &metrics{
		queue:    q,
		accepted: counter("lodge_queue_accepted_total", "Asynchronous calls that were stored."),
		lapsed:   counter("lodge_queue_lapsed_total", "Calls that were queued again because the replica that delivered them was lost."),
		dropped:  counter("lodge_queue_destinations_dropped_total", "Ends of calls that their destination was not told of."),
		evicted:  counter("lodge_queue_dead_letters_evicted_total", "Dead letters that were deleted early to make room for newer ones."),
		failures: counter("lodge_queue_errors_total", "Times that the database failed the dispatcher."),
		deliveries: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "lodge_queue_deliveries_total", Help: "Deliveries, by outcome: succeeded, failed, refused or interrupted.",
		}, []string{"outcome"}),
		ended: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "lodge_queue_ended_total", Help: "Calls that have ended, by state.",
		}, []string{"state"}),
		inFlight: prometheus.NewGauge(prometheus.GaugeOpts{Name: "lodge_queue_in_flight", Help: "Calls that this replica is delivering."}),
		wait: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "lodge_queue_wait_seconds", Help: "Time from when a call was due to its delivery.", Buckets: prometheus.ExponentialBuckets(0.005, 4, 10),
		}),
		calls:   byTenant("lodge_queue_calls", "Calls that wait or run."),
		bytes:   byTenant("lodge_queue_bytes", "Bytes in the calls that wait or run."),
		dead:    byTenant("lodge_queue_dead_letters", "Dead letters that are kept."),
		overdue: byTenant("lodge_queue_overdue_seconds", "How long the first queued call has been due."),
	}
	m.own = []prometheus.Collector{m.accepted, m.lapsed, m.dropped, m.evicted, m.failures, m.deliveries, m.ended, m.inFlight, m.wait}
	// An alert sees the first death only if its series was there before.
	m.ended.WithLabelValues(string(delivery.Dead))
	return m
}

func (m *metrics) delivered(o outcome, c *call) {
	label := "interrupted"
	switch {
	case o.state == delivery.Succeeded:
		label = "succeeded"
	case o.attempts > c.attempts:
		label = "failed"
	case o.refused != nobody:
		label = "refused"
	}
	m.deliveries.WithLabelValues(label).Inc()
}

func (m *metrics) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{m.calls, m.bytes, m.dead, m.overdue} {
		descs <- desc
	}
	for _, c := range m.own {
		c.Describe(descs)
	}
}

func (m *metrics) Collect(samples chan<- prometheus.Metric) {
	for _, c := range m.own {
		c.Collect(samples)
	}
	ctx, cancel := context.WithTimeout(context.Background(), scrapePatience)
	defer cancel()
	gauges, err := m.gauges(ctx)
	if err != nil {
		return // the dispatcher reports a database that is away
	}
	for s, value := range gauges {
		if value > 0 {
			samples <- prometheus.MustNewConstMetric(s.desc, prometheus.GaugeValue, value, s.tenant)
		}
	}
}

type series struct {
	desc   *prometheus.Desc
	tenant string
}

// gauges sums by name, which a deleted namespace and a new one share until the purge.
func (m *metrics) gauges(ctx context.Context) (map[series]float64, error) {
	gauges := map[series]float64{}
	err := m.queue.read(ctx, func(rows *sql.Rows) error {
		_, a, err := scanAccount(rows)
		gauges[series{m.calls, a.namespace}] += float64(a.open.calls)
		gauges[series{m.bytes, a.namespace}] += float64(a.open.bytes)
		gauges[series{m.dead, a.namespace}] += float64(a.dead.calls)
		return err
	}, `SELECT `+accountColumns+` FROM call_accounts WHERE open_calls > 0 OR dead_calls > 0`)
	if err != nil {
		return nil, err
	}
	heads, err := m.queue.survey(ctx)
	for _, head := range heads {
		s := series{m.overdue, head.namespace}
		gauges[s] = max(gauges[s], time.Since(head.due).Seconds())
	}
	return gauges, err
}
