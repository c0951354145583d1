package function

import (
	"slices"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/ledger"
	"lodge.dev/lodge/internal/model/podspec"
)

// situation is what the steps of a decision read. Its methods change nothing: only [decide] assigns to it.
type situation struct {
	observation
	memory
	// setback and leases are set once they have been decided.
	setback *setback
	leases  leasing
	now     time.Time
}

func (s *situation) past(deadline time.Time) bool { return !deadline.After(s.now) }

func (s *situation) use(pod *fleet.Pod) ledger.PodUsage { return s.usage.Pods[pod.Target.UID] }

func (s *situation) note(pod *fleet.Pod) podNote { return s.notes[pod.Target.UID] }

func (s *situation) count(matches func(*fleet.Pod) bool) (n int) {
	for i := range s.pods {
		if matches(&s.pods[i]) {
			n++
		}
	}
	return n
}

// current reports whether a pod is of the revision that the function should run, as far as that is known.
func (s *situation) current(pod *fleet.Pod) bool {
	return pod.Assignment.Revision == s.rollout.revision
}

func (s *situation) currentAndUsable(pod *fleet.Pod) bool { return s.current(pod) && pod.Usable() }

func (s *situation) currentAndAlive(pod *fleet.Pod) bool { return s.current(pod) && pod.Alive() }

func (s *situation) stopping() bool { return !s.stopped.IsZero() }

// stoppedSince returns since when the function may have no pods, or zero if it may.
// A broken function keeps its last working pods, but not to hide from its plan.
func (s *situation) stoppedSince() time.Time {
	hiding := s.fault != nil && s.count(s.outsidePlan) > 0
	switch {
	case !s.barred && !hiding:
		return time.Time{}
	case s.stopping():
		return s.stopped
	default:
		return s.now
	}
}

// outsidePlan reports whether the plan has changed since a pod was made, so that it would not be made
// today. Such a pod serves while its successor starts, but never as the last working revision.
func (s *situation) outsidePlan(pod *fleet.Pod) bool {
	plan := s.tenant.Plan
	if plan.Spec == nil {
		return false
	}
	otherTerms := pod.Terms != "" && pod.Terms != podspec.Terms(plan)
	return otherTerms || pod.Size.Oversized(plan)
}

// preloading reports whether the Function asks for its revision to be tried without a call.
func (s *situation) preloading() bool {
	return s.rev != nil && s.fn.Annotations[lodgev1.AnnotationPreload] == "true" && s.rollout.phase == untried && s.rollout.failure == nil
}

// adopting reports whether routers may be using a pod that has yet to answer this executor.
func (s *situation) adopting(pod *fleet.Pod) bool {
	return pod.Adopted && pod.Checked.IsZero() && pod.Running && pod.Alive() && !s.stopping()
}

// slots returns the most calls at once in one pool pod. Where the spec leaves that
// open the runtime chooses, and until a pod has loaded, its last choice is the best guess.
func (s *situation) slots() int {
	if spec := &s.fn.Spec; spec.RequestsPerPod > 0 || spec.OnceOnly {
		return spec.Slots()
	}
	for i := range s.pods {
		if pod := &s.pods[i]; s.current(pod) && pod.Served && pod.Assignment.Slots > 0 {
			return pod.Assignment.Slots
		}
	}
	return max(s.fn.Status.RequestsPerPod, 1)
}

func (s *situation) lastUsed(pod *fleet.Pod) time.Time {
	return latest(pod.Since, s.use(pod).LastUsed)
}

func latest(times ...time.Time) time.Time {
	return slices.MaxFunc(times, time.Time.Compare)
}
