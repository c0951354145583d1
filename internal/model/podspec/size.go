package podspec

import (
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
)

// amounts holds thousandths of each of the [measured] resources, in their order.
type amounts [3]int64

func measured() [3]corev1.ResourceName {
	return [3]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}
}

// Size is what pods take of a plan's resources. It is comparable.
type Size struct {
	// largest is the most that any one container has.
	largest, requests, limits amounts
}

// SizeOf measures a pod. Init containers count only towards the largest container.
func SizeOf(spec *corev1.PodSpec) Size {
	var size Size
	for i, name := range measured() {
		for n, container := range containers(spec) {
			request, limit := container.Resources.Requests[name], container.Resources.Limits[name]
			size.largest[i] = max(size.largest[i], request.MilliValue(), limit.MilliValue())
			if n >= len(spec.InitContainers) {
				size.requests[i] += request.MilliValue()
				size.limits[i] += limit.MilliValue()
			}
		}
	}
	return size
}

// Plus returns the size of both.
func (s Size) Plus(other Size) Size {
	for i := range s.largest {
		s.largest[i] = max(s.largest[i], other.largest[i])
		s.requests[i] += other.requests[i]
		s.limits[i] += other.limits[i]
	}
	return s
}

// Oversized reports whether some container has more than the plan allows one.
func (s Size) Oversized(plan membership.Plan) bool {
	for i, name := range measured() {
		if exceeds(s.largest[i], plan.Spec.Resources.Max, name) {
			return true
		}
	}
	return false
}

// OverTotal reports whether pods of this size have more than the plan allows a namespace.
func (s Size) OverTotal(plan membership.Plan) bool {
	total := plan.Spec.Resources.Total
	for i, name := range measured() {
		if exceeds(s.requests[i], total, name) || exceeds(s.requests[i], total, "requests."+name) || exceeds(s.limits[i], total, "limits."+name) {
			return true
		}
	}
	return false
}

func exceeds(amount int64, bounds corev1.ResourceList, name corev1.ResourceName) bool {
	bound, ok := bounds[name]
	return ok && resource.NewMilliQuantity(amount, resource.DecimalSI).Cmp(bound) > 0
}

// checkSize refuses what the plan's LimitRange would. Kubernetes looks only at new
// pods, so without this a function would keep pods that are too large for a new plan.
func (d *draft) checkSize(plan membership.Plan) error {
	for _, container := range containers(&d.spec) {
		if d.own[container.Name] != nil {
			continue // Lodge's are cut to size
		}
		for _, name := range measured() {
			for _, asked := range []resource.Quantity{container.Resources.Limits[name], container.Resources.Requests[name]} {
				if most, ok := plan.Spec.Resources.Max[name]; ok && asked.Cmp(most) > 0 {
					return problem.New(http.StatusInternalServerError, lodgev1.ReasonPodRefused,
						"container %q asks for %s of %s, and the tenant's plan allows a maximum of %s", container.Name, &asked, name, &most)
				}
			}
		}
	}
	return nil
}
