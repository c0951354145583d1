package capacity

import (
	"cmp"
	"slices"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
)

// Full is the problem of a pod for which the plan has no room.
func Full(plan membership.Plan) *problem.Problem {
	return membership.OverLimit("pods", int64(plan.Pods))
}

// Short reports whether an obstacle, which may be nil, is a lack of room that another pod could make.
func Short(obstacle *problem.Problem) bool {
	if obstacle == nil {
		return false
	}
	return obstacle.Reason == lodgev1.ReasonLimitExceeded || obstacle.Reason == lodgev1.ReasonQuotaExceeded
}

// used counts a tenant's pods, and the replicas that are reserved but do not exist yet.
func used(pods []fleet.Pod, reserved map[string]int, now time.Time) (n int) {
	present := map[string]int{}
	for _, pod := range pods {
		if !pod.Lost(now) {
			n++
		}
		if !pod.Pooled() && !pod.Leaving {
			present[pod.Assignment.FunctionUID]++
		}
	}
	for uid, replicas := range reserved {
		n += max(replicas-present[uid], 0)
	}
	return n
}

// Spares returns how many spares a tenant may keep beside the pods that it has at work.
func Spares(pods []fleet.Pod, plan membership.Plan) int {
	room := plan.Pods
	for _, pod := range pods {
		if !pod.Unassigned() && !pod.Leaving {
			room--
		}
	}
	return min(plan.Spares, room)
}

// Excess returns the names of the working pods that a smaller plan has no room for. Every
// function works out the same set: pool pods go first, and of those the youngest.
func Excess(pods []fleet.Pod, plan membership.Plan) map[string]bool {
	var all podspec.Size
	for _, pod := range pods {
		all = all.Plus(pod.Size)
	}
	if len(pods) <= plan.Pods && !all.OverTotal(plan) {
		return nil
	}
	working := slices.DeleteFunc(slices.Clone(pods), func(pod fleet.Pod) bool {
		return pod.Unassigned() || pod.Leaving || !pod.Retired.IsZero()
	})
	slices.SortFunc(working, func(a, b fleet.Pod) int {
		return cmp.Or(cmp.Compare(a.Role, b.Role), a.Born.Compare(b.Born), cmp.Compare(a.Key.Name, b.Key.Name))
	})
	excess := map[string]bool{}
	var size podspec.Size
	for i, pod := range working {
		if kept := i - len(excess); kept >= plan.Pods || size.Plus(pod.Size).OverTotal(plan) {
			excess[pod.Key.Name] = true
		} else {
			size = size.Plus(pod.Size)
		}
	}
	return excess
}

// Scale is the range of a Function's replicas.
type Scale struct{ Min, Max int }

// ScaleOf returns the Function's range, within the most pods that its plan allows.
func ScaleOf(fn *fissionv1.Function, plan membership.Plan) Scale {
	strategy := &fn.Spec.InvokeStrategy.ExecutionStrategy
	return Scale{Min: min(strategy.MinScale, plan.Pods), Max: min(strategy.MaxScale, plan.Pods)}
}

// Replicas returns what the count should be, given what it is. Within the
// range the count is the HPA's, and the HPA leaves a Deployment at zero alone.
func (s Scale) Replicas(current int, needed bool) int {
	if s.Min == 0 && !needed {
		return 0
	}
	return min(max(current, s.Min, 1), s.Max)
}
