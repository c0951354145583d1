package fleet

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

const meterInterval = 5 * time.Second

// podMeter is what it takes to charge a pod's time.
type podMeter struct {
	// tenant is remembered, because a pod drains after its tenant has left.
	tenant types.UID
	active bool
	memory int64
	until  time.Time
}

// meterPods charges pods' time as it passes, and a last time when ctx ends.
func (f *Fleet) meterPods(ctx context.Context) {
	ticker := time.NewTicker(meterInterval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
		f.mu.Lock()
		for _, pods := range f.pods {
			for _, r := range pods {
				f.accrue(r, time.Now())
			}
		}
		f.mu.Unlock()
	}
}

// accrue charges the time that a pod has run since it was last charged. A pod
// without a function is charged to the tenant alone, and a shared spare to nobody.
func (f *Fleet) accrue(r *record, now time.Time) {
	if r.meter.tenant == "" {
		tenant, _ := f.config.Directory.Lookup(r.Tenant())
		r.meter.tenant = tenant.UID
	}
	if r.meter.active && r.meter.tenant != "" {
		f.config.Meter.For(r.Tenant(), r.meter.tenant, r.Assignment.Function).PodTime(now.Sub(r.meter.until), r.meter.memory)
	}
	r.meter.until = now
}

// active reports whether any container runs. A build runs in an init container.
func active(pod *corev1.Pod) bool {
	return slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses),
		func(container corev1.ContainerStatus) bool { return container.State.Running != nil })
}

// memory returns the bytes that a pod is charged for: the limit, or else the
// request, of each container but Lodge's own.
func memory(pod *corev1.Pod) (bytes int64) {
	if pod.Labels[lodgev1.LabelRole] == lodgev1.RoleConnector {
		return 0
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		// Only a build pod reserves the second name.
		fetchStep := container.Name == podspec.StepFetch && pod.Labels[lodgev1.LabelRole] == lodgev1.RoleBuild
		if container.Name != fetcherapi.ContainerName && !fetchStep {
			bytes += max(container.Resources.Limits.Memory().Value(), container.Resources.Requests.Memory().Value())
		}
	}
	return bytes
}

func podsDesc() *prometheus.Desc {
	return prometheus.NewDesc("lodge_pods", "Function pods in all tenants, by phase.", []string{"phase"}, nil)
}

// Describe implements [prometheus.Collector].
func (*Fleet) Describe(descs chan<- *prometheus.Desc) { descs <- podsDesc() }

// Collect implements [prometheus.Collector].
func (f *Fleet) Collect(metrics chan<- prometheus.Metric) {
	counts := map[Phase]float64{Starting: 0, Spare: 0, Loading: 0, Loaded: 0, Failed: 0}
	f.mu.Lock()
	for _, pods := range f.pods {
		for _, r := range pods {
			if r.Target.Token != "" && !r.Leaving {
				counts[r.Phase]++
			}
		}
	}
	f.mu.Unlock()
	for phase, count := range counts {
		metrics <- prometheus.MustNewConstMetric(podsDesc(), prometheus.GaugeValue, count, string(phase))
	}
}
