package executor

import (
	"context"
	"errors"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/status"
)

// addFaultMetrics counts tenants, not objects or calls, so that no one tenant can raise an alert.
func (e *executor) addFaultMetrics(ctx context.Context) error {
	informers := e.manager.GetCache()
	environments, environmentsErr := kube.NewView(ctx, informers, &fissionv1.Environment{})
	packages, packagesErr := kube.NewView(ctx, informers, &fissionv1.Package{})
	functions, functionsErr := kube.NewView(ctx, informers, &fissionv1.Function{})
	triggers, triggersErr := kube.NewView(ctx, informers, &fissionv1.MessageQueueTrigger{})
	if err := errors.Join(environmentsErr, packagesErr, functionsErr, triggersErr); err != nil {
		return err
	}
	affected := prometheus.NewDesc("lodge_tenants_affected",
		"Tenants with an Environment, Package or Function that is not ready for a reason that may be the cluster's.", []string{"reason"}, nil)
	connectors := prometheus.NewDesc("lodge_connectors_failing", "Tenants whose connector cannot run.", nil, nil)

	return e.metrics.Register(prometheus.CollectorFunc(func(metrics chan<- prometheus.Metric) {
		// Only a leader is sure to have full caches, and the alert takes a low count for a healthy cluster.
		if !e.leads() {
			return
		}
		tenants := newFaults(lodgev1.ReasonUnschedulable, lodgev1.ReasonImagePullFailed, lodgev1.ReasonDownloadFailed, lodgev1.ReasonPodRefused)
		noteFaults(tenants, environments.All())
		noteFaults(tenants, packages.All())
		noteFaults(tenants, functions.All())
		for reason, names := range tenants {
			metrics <- prometheus.MustNewConstMetric(affected, prometheus.GaugeValue, float64(names.Len()), reason)
		}
		metrics <- prometheus.MustNewConstMetric(connectors, prometheus.GaugeValue, float64(failingConnectors(triggers.All())))
	}))
}

// faults has the tenants of each reason that is counted.
type faults map[string]sets.Set[string]

func newFaults(reasons ...string) faults {
	f := faults{}
	for _, reason := range reasons {
		f[reason] = sets.New[string]()
	}
	return f
}

func noteFaults[T status.Object](f faults, objects []T) {
	for _, object := range objects {
		if ready := status.Ready(object); ready.Status == metav1.ConditionFalse && f[ready.Reason] != nil {
			f[ready.Reason].Insert(object.GetNamespace())
		}
	}
}

// failingConnectors leaves out what a tenant can mend, such as a broker that is away.
func failingConnectors(triggers []*fissionv1.MessageQueueTrigger) int {
	ofThePod := []string{lodgev1.ReasonUnschedulable, lodgev1.ReasonImagePullFailed, lodgev1.ReasonPodRefused, lodgev1.ReasonContainerFailed, lodgev1.ReasonPodSilent}
	tenants := sets.New[string]()
	for _, trigger := range triggers {
		if slices.Contains(ofThePod, status.Ready(trigger).Reason) {
			tenants.Insert(trigger.Namespace)
		}
	}
	return tenants.Len()
}
