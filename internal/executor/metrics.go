package executor

import (
	"cmp"
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/base/status"
)

// addMetrics registers those of the executor as a whole. It needs the ledger.
func (e *executor) addMetrics(ctx context.Context) error {
	functions, err := kube.NewView(ctx, e.manager.GetCache(), &fissionv1.Function{})
	if err != nil {
		return err
	}
	e.metrics.MustRegister(ops.Flag(prometheus.GaugeOpts{Name: "lodge_executor_leader", Help: "1 while this executor leads."}, e.leads))
	factory := promauto.With(e.metrics)
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "lodge_executor_routers", Help: "Routers that are connected to this executor."},
		func() float64 { return float64(len(e.ledger.Routers())) })
	for _, ready := range []metav1.ConditionStatus{metav1.ConditionTrue, metav1.ConditionFalse, metav1.ConditionUnknown} {
		factory.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "lodge_functions", Help: "Functions by their Ready condition.", ConstLabels: prometheus.Labels{"ready": string(ready)},
		}, func() (count float64) {
			for _, fn := range functions.All() {
				if cmp.Or(status.Ready(fn).Status, metav1.ConditionUnknown) == ready {
					count++
				}
			}
			return count
		})
	}
	return nil
}

// leads never turns false again, because an executor that loses the Lease exits.
func (e *executor) leads() bool {
	select {
	case <-e.manager.Elected():
		return true
	default:
		return false
	}
}
