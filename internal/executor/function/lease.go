package function

import (
	"slices"
	"time"

	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/ledger"
)

// missingFor is how long a pod that a router declares may be missing from the pod cache.
const missingFor = 5 * time.Second

// leasing is what the ledger is told: which pods take calls, which take no more, and which are gone.
type leasing struct {
	offer            []ledger.Offer
	withdraw, forget []string
	// fresh counts the offers that are cold starts.
	fresh int
	// serving counts the pods that take calls; outdated, those of old revisions that may still answer.
	serving, outdated int
}

func (s *situation) lease() (l leasing) {
	leased := s.leased()
	for i := range s.pods {
		pod := &s.pods[i]
		mayAnswer := s.fit(pod) || s.adopting(pod) || s.mayHaveCalls(pod)
		if mayAnswer && !s.current(pod) {
			l.outdated++
		}
		switch {
		case s.adopting(pod):
			l.serving++
		case s.toWithdraw(pod):
			l.withdraw = append(l.withdraw, pod.Target.UID)
		case !s.fit(pod):
		case s.additional(pod) && s.fn != nil && !pod.Assignment.Once && leased >= s.fn.Spec.MaxPods():
			// It waits until another has drained.
		default:
			if s.additional(pod) {
				leased++
			}
			if !s.note(pod).offered && !pod.Adopted {
				l.fresh++
			}
			l.serving++
			l.offer = append(l.offer, ledger.Offer{
				Pod: pod.Target, Slots: max(pod.Assignment.Slots, 1), Shared: !pod.Pooled(), Once: pod.Assignment.Once, Adopted: pod.Adopted,
			})
		}
	}
	for uid := range s.usage.Pods {
		if !s.inFleet(uid) && s.past(s.missingSince(uid).Add(missingFor)) {
			l.forget = append(l.forget, uid)
		}
	}
	slices.Sort(l.forget)
	return l
}

// fit reports whether a pod should take calls.
func (s *situation) fit(pod *fleet.Pod) bool {
	return pod.Usable() && !s.stopping() && !s.superseded(pod)
}

func (s *situation) inLedger(pod *fleet.Pod) bool {
	_, known := s.usage.Pods[pod.Target.UID]
	return known
}

// additional reports whether leasing a pod would add one to those that the function's concurrency bounds.
func (s *situation) additional(pod *fleet.Pod) bool {
	return pod.Pooled() && !pod.Adopted && !s.inLedger(pod)
}

// leased counts the pods that take up the function's concurrency already. A draining pod
// with one slot is no more than a busy one, and counting it keeps calls strictly one at a
// time. With more slots, one long call would block them all.
func (s *situation) leased() int {
	singleSlot := s.fn != nil && s.slots() == 1
	return s.count(func(pod *fleet.Pod) bool {
		if s.fit(pod) {
			return pod.Pooled() && s.inLedger(pod)
		}
		return singleSlot && s.draining(pod)
	})
}

func (s *situation) toWithdraw(pod *fleet.Pod) bool {
	// An adopted pod may be held by a router that has not declared it yet.
	undeclared := pod.Adopted && pod.Served && !pod.Leaving
	mayBeLeased := s.inLedger(pod) || undeclared
	return mayBeLeased && !s.fit(pod) && !s.adopting(pod) && !s.note(pod).withdrawn
}

// mayHaveCalls reports whether a router may have a call in the pod, or may still send one.
// The ledger's word on that is final only once the pod has been withdrawn.
func (s *situation) mayHaveCalls(pod *fleet.Pod) bool {
	return s.use(pod).Held || s.toWithdraw(pod)
}
