package capacity

import "github.com/prometheus/client_golang/prometheus"

func newWaits() *prometheus.HistogramVec {
	return prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "lodge_pod_start_wait_seconds", Help: "How long a pool, Deployment, build or connector waited for its next turn to start a pod.",
		Buckets: []float64{0.01, 0.1, 0.5, 1, 2, 5, 15, 60},
	}, []string{"class"})
}

// Metrics returns those of pod starts.
func (c *Capacity) Metrics() []prometheus.Collector {
	gauge := func(opts prometheus.GaugeOpts, read func(*schedule) int) prometheus.Collector {
		return prometheus.NewGaugeFunc(opts, func() float64 {
			c.starts.mu.Lock()
			defer c.starts.mu.Unlock()
			c.starts.schedule.expire(c.config.Now())
			return float64(read(c.starts.schedule))
		})
	}
	all := []prometheus.Collector{
		c.starts.waits,
		gauge(prometheus.GaugeOpts{Name: "lodge_pod_starts_limit", Help: "The most pods that may be starting at once, with the headroom for newcomers."},
			func(s *schedule) int { _, all := s.limits(); return all }),
		gauge(prometheus.GaugeOpts{Name: "lodge_pod_starts_running", Help: "Pod starts under way, with those of HPAs and rollouts."},
			func(s *schedule) int { return len(s.places) + len(s.starting) }),
	}
	for class := range classes {
		c.starts.waits.WithLabelValues(class.String())
		all = append(all, gauge(prometheus.GaugeOpts{
			Name: "lodge_pod_starts_queued", Help: "Pods that wait for their turn to start.", ConstLabels: prometheus.Labels{"class": class.String()},
		}, func(s *schedule) (pods int) {
			for _, l := range s.lines {
				pods += l.Wants[class]
			}
			return pods
		}))
	}
	return all
}
