package commons

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/equality"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
)

// reportDelay gathers a pool's changes, since each of Lodge's servers hears of every write to a plan.
const reportDelay = 2 * time.Second

// The outcomes of asking a pool.
const (
	outcomeTaken = "taken"
	outcomeEmpty = "empty"
)

func (pl *pool) summary() lodgev1.SharedPool {
	summary := lodgev1.SharedPool{Image: pl.key.Image, Spares: int32(pl.ready), Target: int32(pl.target)}
	if pl.fault != nil {
		summary.Reason, summary.Message = pl.fault.Reason, pl.fault.Detail
	}
	return summary
}

// summaries returns the pools of each plan.
func (c *Commons) summaries() map[string][]lodgev1.SharedPool {
	c.mu.Lock()
	defer c.mu.Unlock()
	byPlan := map[string][]lodgev1.SharedPool{}
	for key, pl := range c.pools {
		if pl.users > 0 {
			byPlan[key.Plan] = append(byPlan[key.Plan], pl.summary())
		}
	}
	return byPlan
}

// report writes a plan's pools into its status.
func (c *Commons) report(ctx context.Context, name string) (time.Duration, error) {
	plan, exists := c.Plans.Get("", name)
	pools := c.summaries()[name]
	slices.SortFunc(pools, func(a, b lodgev1.SharedPool) int { return cmp.Compare(a.Image, b.Image) })
	if !exists || equality.Semantic.DeepEqual(plan.Status.SharedPools, pools) {
		return 0, nil
	}
	// It looks again, because a write that loses to another is dropped.
	return reportDelay, status.Update(ctx, c.Status, plan, func(plan *lodgev1.TenantPlan) { plan.Status.SharedPools = pools })
}

func (c *Commons) register(registry prometheus.Registerer) {
	c.asks = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "lodge_shared_spare_requests_total", Help: "Shared spares that were taken, and tenants that found a pool empty.",
	}, []string{"outcome"})
	c.asks.WithLabelValues(outcomeTaken)
	c.asks.WithLabelValues(outcomeEmpty)
	labels := []string{"plan", "image"}
	spares := prometheus.NewDesc("lodge_shared_spares", "Shared spares that are ready to be taken.", labels, nil)
	target := prometheus.NewDesc("lodge_shared_spares_target", "Shared spares that a pool is to have.", labels, nil)
	registry.MustRegister(c.asks, prometheus.CollectorFunc(func(metrics chan<- prometheus.Metric) {
		for plan, pools := range c.summaries() {
			for _, pl := range pools {
				metrics <- prometheus.MustNewConstMetric(spares, prometheus.GaugeValue, float64(pl.Spares), plan, pl.Image)
				metrics <- prometheus.MustNewConstMetric(target, prometheus.GaugeValue, float64(pl.Target), plan, pl.Image)
			}
		}
	}))
}
