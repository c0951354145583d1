package messagequeue

import (
	"cmp"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/model/queues"
)

const (
	// A pod that has ended is replaced after firstPause, which doubles up to lastPause while none lasts for steadyAfter.
	firstPause  = time.Second
	lastPause   = time.Minute
	steadyAfter = time.Minute
	// stuckLimit is how long a pod may be unable to start, or silent, before another is tried.
	stuckLimit = 2 * time.Minute
	// lookAgain is for what no watch tells: a pod's Events, a deadline, or the fleet catching up.
	lookAgain = time.Second
)

// connectorPod is what is known of one of a tenant's connectors.
type connectorPod struct {
	fleet.Pod
	// object is nil until the cache has it.
	object *corev1.Pod
	// current is false for a pod of another image or plan, or of someone else's making.
	current bool
	// silent is how long it has failed to answer.
	silent time.Duration
}

// move is what to do about a tenant's connector.
type move struct {
	remove []fleet.Pod
	create bool
	// serve is the pod that is to get the assignment.
	serve *corev1.Pod
	// why is what keeps the tenant from having one, and failed says that a pod is removed for it.
	why    *problem.Problem
	failed bool
}

// decide keeps at most one pod, and starts the next only when the last has gone, so that no two consume at once.
func decide(pods []connectorPod, wanted bool, now time.Time) move {
	var m move
	var kept *connectorPod
	leaving := false
	for i := range pods {
		pod := &pods[i]
		outdated := pod.object != nil && !pod.current
		switch {
		case pod.Leaving:
			leaving = leaving || !pod.Lost(now)
		case !wanted, outdated, kept != nil:
			m.remove, leaving = append(m.remove, pod.Pod), true
		default:
			kept = pod
		}
	}
	switch {
	case !wanted:
	case kept == nil && leaving:
		m.why = connecting("the tenant's connector is being replaced")
	case kept == nil:
		m.create = true
	default:
		if m.why, m.failed = kept.trouble(now); m.failed {
			m.remove = append(m.remove, kept.Pod)
		} else if m.why == nil {
			m.serve = kept.object
		}
	}
	return m
}

// trouble returns why a pod cannot be given work, and whether to give up on it.
func (pod *connectorPod) trouble(now time.Time) (why *problem.Problem, failed bool) {
	starting := connecting("the tenant's connector is starting")
	if pod.object == nil {
		return starting, false
	}
	phase := pod.object.Status.Phase
	ended := phase == corev1.PodFailed || phase == corev1.PodSucceeded
	_, addressed := podspec.ConnectorAddress(pod.object)
	switch fault := cmp.Or(podspec.Fault(pod.object), pod.Fault); {
	case fault != nil:
		// Kubernetes goes on looking for a node by itself.
		stuck := fault.Reason != lodgev1.ReasonUnschedulable && now.Sub(pod.Born) > stuckLimit
		return ofConnector(fault), ended || stuck
	case ended:
		return podFault("has ended"), true
	case pod.silent > stuckLimit:
		return podFault("has not answered for " + stuckLimit.String()), true
	case phase != corev1.PodRunning || !addressed:
		return starting, false
	default:
		return nil, false
	}
}

// barred returns why no connector may run under a plan.
func barred(plan membership.Plan, connector podspec.Connector) *problem.Problem {
	switch {
	case connector.Image == "":
		return problem.New(http.StatusNotImplemented, lodgev1.ReasonNotServed, "the executor was started without --connector-image, so no broker is served")
	case plan.Pods < queues.MinPods:
		return queues.TooSmall(plan)
	default:
		return nil
	}
}

// pauseAfter returns how long to wait after so many pods in a row have failed.
func pauseAfter(failures int) time.Duration {
	return min(firstPause<<min(failures-1, 10), lastPause)
}

func ofConnector(why *problem.Problem) *problem.Problem {
	return problem.New(why.Status, why.Reason, "the tenant's connector cannot run: %s", why.Detail)
}

func podFault(what string) *problem.Problem {
	return problem.New(http.StatusServiceUnavailable, lodgev1.ReasonContainerFailed, "the tenant's connector %s", what)
}
