package function

import (
	"slices"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/supply"
)

// memory is what one decision leaves to the next, while a function has pods or calls.
// What must outlast it is in the Function's status.
type memory struct {
	// rollout is that of what runs. candidate is that of the spec, which differs while a version stands in.
	rollout, candidate rollout
	health             health
	patch              patch
	// notes is by pod UID. It is replaced, never changed.
	notes map[string]podNote
	// answers are the sources' last.
	answers bySource[supply.Answer]
	// stopped is since when the function may have no pods.
	stopped time.Time
	// woke is when its Deployment last got pods, for whatever reason.
	woke time.Time
	// called is when its last call was, which the ledger forgets with its last pod.
	called time.Time
	// cold is since when calls have waited without any pod.
	cold time.Time
}

// podNote is what is remembered of a pod that the fleet or the ledger has.
type podNote struct {
	offered, withdrawn bool
	// condemnedIn is its phase when a verdict was given. The verdict lapses if the pod moves on, as the fleet then ignores it.
	condemnedIn fleet.Phase
	// missing is since when the ledger has had it, while the fleet never has.
	missing time.Time
	// unreachable is since when routers have failed to reach it, without a break.
	unreachable time.Time
	// incident is the last that has been reported.
	incident *fissionv1.Incident
}

func (s *situation) nextNotes(verdicts []verdict) map[string]podNote {
	notes := make(map[string]podNote, len(s.pods))
	for uid := range s.usage.Pods {
		if !slices.Contains(s.leases.forget, uid) {
			notes[uid] = podNote{missing: s.missingSince(uid)}
		}
	}
	for i := range s.pods {
		pod := &s.pods[i]
		note := s.note(pod)
		note.missing, note.incident, note.unreachable = time.Time{}, pod.Incident, s.unreachableSince(pod)
		note.condemnedIn = ""
		if s.condemned(pod) || slices.ContainsFunc(verdicts, func(v verdict) bool { return v.pod.Key == pod.Key }) {
			note.condemnedIn = pod.Phase
		}
		notes[pod.Target.UID] = note
	}
	for _, uid := range s.leases.withdraw {
		note := notes[uid]
		note.withdrawn = true
		notes[uid] = note
	}
	for _, offer := range s.leases.offer {
		note := notes[offer.Pod.UID]
		// The ledger takes only a shared pod back.
		note.offered, note.withdrawn = true, note.withdrawn && !offer.Shared
		notes[offer.Pod.UID] = note
	}
	return notes
}

// missingSince returns since when a pod that routers declare has been awaited in the
// fleet. It is zero for one that is there or has been, whose absence is certain at once.
func (s *situation) missingSince(uid string) time.Time {
	if s.inFleet(uid) {
		return time.Time{}
	}
	if note, noted := s.notes[uid]; noted {
		return note.missing
	}
	return s.now
}

func (s *situation) inFleet(uid string) bool {
	return slices.ContainsFunc(s.neighbours, func(pod fleet.Pod) bool { return pod.Target.UID == uid })
}

// coldSince returns the next value of cold, and how long the wait has been if a pod now ends it.
func (s *situation) coldSince() (since time.Time, waited time.Duration) {
	waiting := s.leases.serving == 0 && s.usage.Demand > 0 && s.fault == nil && s.rollout.failure == nil
	switch {
	case waiting && s.cold.IsZero():
		return s.now, 0
	case waiting:
		return s.cold, 0
	case s.cold.IsZero():
		return time.Time{}, 0
	default:
		return time.Time{}, s.now.Sub(s.cold)
	}
}
