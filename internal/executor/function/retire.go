package function

import (
	"slices"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/model/podspec"
)

const (
	// minIdle covers the second that routers take to report a call.
	minIdle = 2 * time.Second
	// A pod that failed is kept for its log, for the idle timeout within these bounds.
	minKeepFailed = 10 * time.Second
	maxKeepFailed = 5 * time.Minute
	// drainSlack is added to the function's timeout to bound the wait for its last calls.
	drainSlack = 5 * time.Second
	// suspendDrain is how long a suspended tenant's calls may go on.
	suspendDrain = time.Second
	// recallWait is how long a stuck replica, whose successor starts only when it is deleted, waits for routers to give it back.
	recallWait = time.Second
)

// retirements picks the pool pods that take no further call. A Deployment's pods are its controller's to remove.
func (s *situation) retirements() (retire []fleet.Pod) {
	var current, older []*fleet.Pod
	excess := s.excess()
	for i := range s.pods {
		pod := &s.pods[i]
		switch use := s.use(pod); {
		case !pod.Pooled(), pod.Leaving, !pod.Retired.IsZero():
		case s.stopping(), pod.Broken(), use.Spent, use.Fenced, s.superseded(pod), excess[pod.Key.Name]:
			retire = append(retire, *pod)
		case s.misplaced(pod):
			retire = append(retire, *pod)
		case s.note(pod).withdrawn:
			// The ledger never leases it again, even if it passes its readiness probe once more.
			retire = append(retire, *pod)
		case pod.Phase == fleet.Loaded && s.current(pod):
			current = append(current, pod)
		case pod.Phase == fleet.Loaded:
			older = append(older, pod)
		}
	}
	if s.fn == nil {
		return retire
	}

	// Those that retainPods spares come first: of the current revision, and the oldest.
	spec := &s.fn.Spec
	for i, pod := range slices.Concat(current, older) {
		surplus := s.current(pod) && !spec.OnceOnly && i >= spec.MaxPods()
		idle := i >= spec.RetainPods && s.usage.Waiting == 0 && s.past(s.idleAt(pod))
		if surplus || idle {
			retire = append(retire, *pod)
		}
	}
	return retire
}

// misplaced reports whether a pod was a shared spare under terms that are no longer its tenant's, or an earlier namespace took it.
func (s *situation) misplaced(pod *fleet.Pod) bool {
	if !pod.Shared() || s.tenant.UID == "" {
		return false
	}
	return pod.Commons.Terms != podspec.SharedTerms(s.tenant.Plan) || pod.Assignment.TenantUID != string(s.tenant.UID)
}

func (s *situation) excess() map[string]bool {
	if s.tenant.UID == "" || len(s.pods) == 0 {
		return nil
	}
	return capacity.Excess(s.neighbours, s.tenant.Plan)
}

func (s *situation) idleAt(pod *fleet.Pod) time.Time {
	return s.lastUsed(pod).Add(max(s.fn.Spec.Idle(), minIdle))
}

// superseded reports whether a pod of an old revision has no more to give: either
// the new one has taken over, or the pod has not even loaded, or the plan rules it out.
func (s *situation) superseded(pod *fleet.Pod) bool {
	if s.rollout.revision == "" || s.current(pod) {
		return false
	}
	overtaken := s.rev != nil && pod.Phase == fleet.Loading
	return s.rollout.phase == live || overtaken || s.ruledOut(pod)
}

// ruledOut reports whether a pod from before a change of plan has to go although it has no successor.
func (s *situation) ruledOut(pod *fleet.Pod) bool {
	obstacle := s.obstacle()
	blocked := obstacle != nil && !obstacle.Transient()
	noSuccessor := blocked || s.rollout.failure != nil
	return noSuccessor && !s.current(pod) && s.outsidePlan(pod)
}

// removal deletes a pod, and gives its processes grace to exit.
type removal struct {
	pod   fleet.Pod
	grace time.Duration
}

func (s *situation) removals() (removals []removal) {
	for i := range s.pods {
		pod, remove := &s.pods[i], s.removePooled
		if !pod.Pooled() {
			remove = s.removeReplica
		}
		if grace, due := remove(pod); due {
			removals = append(removals, removal{*pod, grace})
		}
	}
	return removals
}

// removePooled deletes a retired pod once it has drained.
func (s *situation) removePooled(pod *fleet.Pod) (grace time.Duration, due bool) {
	switch fenced := s.use(pod).Fenced; {
	case pod.Retired.IsZero() && !pod.Leaving:
		return 0, false
	case fenced && pod.Assignment.Slots > 1:
		// A silent router never gives the pod back. The drain hook lets other routers' calls finish.
		return s.drainLimit(), true
	case fenced:
		return s.exitGrace(), true
	default:
		return s.exitGrace(), !pod.Leaving && !s.draining(pod) && !s.keepsLog(pod)
	}
}

// draining reports whether a pool pod is being given back, and may still answer a call.
// A stuck pod may merely be slow, so its other calls get their time.
func (s *situation) draining(pod *fleet.Pod) bool {
	use := s.use(pod)
	dead := pod.Broken() && !use.Stuck
	inTime := !pod.Retired.IsZero() && !s.past(pod.Retired.Add(s.drainLimit()))
	givenBack := pod.Leaving || inTime
	return pod.Pooled() && givenBack && s.mayHaveCalls(pod) && !dead && !use.Fenced
}

// removeReplica deletes a failed pod of a Deployment, whose controller then starts another.
func (s *situation) removeReplica(pod *fleet.Pod) (grace time.Duration, due bool) {
	switch {
	case pod.Leaving, pod.Phase != fleet.Failed, pod.Tracing:
		return 0, false
	case s.use(pod).Stuck && s.mayHaveCalls(pod):
		return s.drainLimit(), s.past(pod.Since.Add(recallWait))
	case pod.Served:
		return fleet.ExitGrace, true
	default:
		// Until someone wants it again, or its fault may have passed, the pod stays for its log.
		worthAnother := s.usage.Demand > 0 || pod.Fault.Transient()
		return fleet.ExitGrace, s.rev != nil && s.current(pod) && worthAnother && s.past(s.rollout.retryAt)
	}
}

// keepsLog reports whether a retired pod stays for now, so that its tenant can read why it failed.
// Only the last such pod stays, and it is the first to give way to another.
func (s *situation) keepsLog(pod *fleet.Pod) bool {
	ofTheSpec := pod.Assignment.Revision == s.candidate.revision
	ours := s.current(pod) || ofTheSpec
	if s.rev == nil || !ours || !pod.Broken() {
		return false
	}
	if pod.Tracing {
		return true
	}
	wroteLog := pod.Fault.Reason == lodgev1.ReasonLoadFailed || pod.Fault.Reason == lodgev1.ReasonContainerFailed
	lastToFail := pod.Fault == s.rollout.failure || pod.Fault == s.candidate.failure
	failedToLoad := wroteLog && lastToFail
	last := s.health.last
	crashed := last != nil && last.Pod == pod.Key.Name && last.Reason == lodgev1.ReasonCrashed
	worthKeeping := failedToLoad || crashed
	return worthKeeping && !s.past(s.logKeptUntil(pod))
}

func (s *situation) logKeptUntil(pod *fleet.Pod) time.Time {
	return pod.Retired.Add(min(max(s.fn.Spec.Idle(), minKeepFailed), maxKeepFailed))
}

// drainLimit bounds the wait for a pod's last calls. Only a WebSocket can outlast it.
func (s *situation) drainLimit() time.Duration {
	switch {
	case s.tenant.Suspended:
		return suspendDrain
	case s.fn == nil:
		return time.Minute + drainSlack
	default:
		return min(max(s.fn.Spec.Timeout(), s.fn.Spec.CallLimit(s.tenant.Plan.Timeout)), time.Hour) + drainSlack
	}
}

func (s *situation) exitGrace() time.Duration {
	if s.tenant.Suspended {
		return fleet.SuspendGrace
	}
	return fleet.ExitGrace
}
