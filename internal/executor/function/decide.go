package function

import (
	"slices"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/supply"
)

// decision is what is to be done for a function now.
type decision struct {
	verdicts []verdict
	retire   []fleet.Pod
	leases   leasing
	check    []fleet.Pod
	removals []removal
	wants    bySource[supply.Want]
	// need is nil unless the function waits for room.
	need *capacity.Need
	// wantsTurn asks for a turn to move to a new image, or keeps it.
	wantsTurn bool

	// refusal answers the waiting calls. It is nil if they should wait.
	refusal *problem.Problem
	// report is nil if there is no status to write.
	report      *report
	failedLoads []fleet.Pod
	incidents   []*fissionv1.Incident
	// coldFor is how long calls have waited for the function's first pod, if they have.
	coldFor time.Duration

	// again is when the mere passing of time calls for another decision, or 0 if it never does.
	again time.Duration
	// hurry asks for another at once, to see what this one has brought about.
	hurry bool
	// forget says that the memory is no longer needed.
	forget bool
}

// decide is pure: it changes neither argument, reads no clock and calls nothing that does.
func decide(seen observation, was memory, now time.Time) (decision, memory) {
	var d decision
	s := situation{observation: seen, memory: was, now: now}

	s.called = latest(s.called, s.usage.LastCall)
	s.patch, d.failedLoads = s.judgePatch()
	if s.former != nil && s.patch.began.IsZero() {
		s.rev = s.former
	}
	d.wantsTurn = s.patch.wantsTurn
	c := s.steer()
	if c.rollout.revision != was.rollout.revision {
		s.answers = bySource[supply.Answer]{}
	}
	s.target, s.rollout, s.candidate, s.setback, d.failedLoads = c.target, c.rollout, c.candidate, c.setback, append(d.failedLoads, c.failedLoads...)
	s.stopped = s.stoppedSince()
	s.health, d.incidents = s.judgeHealth()
	d.verdicts = s.verdicts()

	d.retire = s.retirements()
	s.pods = retired(s.pods, d.retire, now)
	d.leases = s.lease()
	s.leases = d.leases
	d.check, d.removals = s.checks(), s.removals()

	s.woke = s.wokeAt()
	d.wants = bySource[supply.Want]{s.wantOfPool(), s.wantOfDeployment()}
	d.need, d.refusal = s.need(), s.refusal()

	var settled bool
	d.report, settled = s.report()
	s.cold, d.coldFor = s.coldSince()
	s.notes = s.nextNotes(d.verdicts)

	d.again = s.again(d)
	d.hurry = len(d.verdicts)+len(d.leases.withdraw) > 0
	d.forget = settled && s.idle(d)
	return d, s.memory
}

func retired(pods, retire []fleet.Pod, now time.Time) []fleet.Pod {
	pods = slices.Clone(pods)
	for i := range pods {
		if slices.ContainsFunc(retire, func(pod fleet.Pod) bool { return pod.Key == pods[i].Key }) {
			pods[i].Retired = now
		}
	}
	return pods
}
