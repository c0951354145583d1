package topic

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"

	"lodge.dev/lodge/internal/base/problem"
)

// The values of the label result.
const (
	resultStored    = "stored"
	resultRefused   = "refused"
	resultDelivered = "delivered"
	resultRetried   = "retried"
	resultFailed    = "failed"
	resultDead      = "dead"
)

// metrics have no label for a tenant or a topic, of which there is no end.
type metrics struct {
	published, deliveries, outbox *prometheus.CounterVec
	expired                       prometheus.Counter
	turns                         prometheus.Gauge
}

func newMetrics() *metrics {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &metrics{
		published:  counter("lodge_topic_published_total", "Events that publishers and destinations offered: stored or refused.", "type", "result"),
		deliveries: counter("lodge_topic_deliveries_total", "Attempts to deliver an event of a built-in topic: delivered, retried or failed.", "result"),
		outbox:     counter("lodge_topic_outbox_total", "Attempts to hand an event to a broker: delivered, retried or dead.", "result"),
		expired: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "lodge_topic_expired_total", Help: "Events of built-in topics that were dropped for their age.",
		}),
		turns: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "lodge_topic_active_triggers", Help: "Triggers on built-in topics to which this replica is delivering.",
		}),
	}
}

func (m *metrics) register(registry prometheus.Registerer) error {
	var failures []error
	for _, collector := range []prometheus.Collector{m.published, m.deliveries, m.outbox, m.expired, m.turns} {
		failures = append(failures, registry.Register(collector))
	}
	return errors.Join(failures...)
}

func (m *metrics) countPublish(kind string, err error) {
	if err == nil {
		m.published.WithLabelValues(kind, resultStored).Inc()
	} else if problem.As(err) != nil {
		m.published.WithLabelValues(kind, resultRefused).Inc()
	}
}
