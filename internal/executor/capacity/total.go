package capacity

import (
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
)

// Borrow calls take if the tenant has room for a shared spare of that size, and reports whether it has got one.
func (c *Capacity) Borrow(tenant membership.Tenant, size podspec.Size, take func() bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	room := c.free(tenant.Name, tenant.Plan) > 0 && withinTotal(c.config.Fleet.In(tenant.Name), size, tenant.Plan, c.config.Now())
	return room && take()
}

// overTotal refuses a pod that the tenant's ResourceQuota would admit only because it does not see shared pods.
func overTotal(pods []fleet.Pod, launch *fleet.Launch, plan membership.Plan, now time.Time) *problem.Problem {
	borrows := slices.ContainsFunc(pods, func(pod fleet.Pod) bool { return pod.Shared() })
	if !borrows || withinTotal(pods, launch.Pod.Size, plan, now) {
		return nil
	}
	p := problem.New(http.StatusTooManyRequests, lodgev1.ReasonQuotaExceeded,
		"one more pod would pass the plan's resources.total, which also counts the shared spares that the tenant has taken")
	p.RetryAfter = 1
	return p
}

// withinTotal reports whether the plan's resources.total has room for one more pod.
func withinTotal(pods []fleet.Pod, more podspec.Size, plan membership.Plan, now time.Time) bool {
	count := int64(1)
	for _, pod := range pods {
		if !pod.Lost(now) {
			count, more = count+1, more.Plus(pod.Size)
		}
	}
	for _, name := range []corev1.ResourceName{corev1.ResourcePods, "count/pods"} {
		if most, bounded := plan.Spec.Resources.Total[name]; bounded && most.CmpInt64(count) < 0 {
			return false
		}
	}
	return !more.OverTotal(plan)
}
