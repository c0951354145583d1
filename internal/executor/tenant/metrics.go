package tenant

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/status"
)

// metrics have no label for the tenant, so their series do not grow with the cluster.
type metrics struct {
	onboarding prometheus.Histogram
	failures   *prometheus.CounterVec
	writes     *prometheus.CounterVec
}

func newMetrics(registry prometheus.Registerer, tenants kube.View[*lodgev1.Tenant]) *metrics {
	factory := promauto.With(registry)
	for _, state := range []string{"ready", "suspended", "offboarding", "onboarding", "failed"} {
		factory.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "lodge_tenants", Help: "Tenants in each state.", ConstLabels: prometheus.Labels{"state": state},
		}, func() (count float64) {
			for _, tenant := range tenants.All() {
				if stateOf(tenant) == state {
					count++
				}
			}
			return count
		})
	}
	return &metrics{
		onboarding: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "lodge_tenant_onboarding_seconds", Help: "Time from the first attempt at a tenant until its grants are proved.",
			Buckets: []float64{.025, .05, .1, .25, .5, 1, 2.5, 10, 60},
		}),
		failures: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "lodge_tenant_failures_total", Help: "Failed attempts to onboard, repair or offboard a tenant.",
		}, []string{"reason"}),
		writes: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "lodge_tenant_writes_total", Help: "Writes made to onboard, repair and offboard tenants.",
		}, []string{"resource", "verb"}),
	}
}

func stateOf(tenant *lodgev1.Tenant) string {
	switch status.Ready(tenant).Reason {
	case lodgev1.ReasonOnboarded:
		return "ready"
	case lodgev1.ReasonSuspended:
		return "suspended"
	case lodgev1.ReasonNotATenant:
		return "offboarding"
	case "":
		return "onboarding"
	default:
		return "failed"
	}
}
