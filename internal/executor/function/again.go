package function

import (
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/revision"
)

const (
	// recheck is how often a function is looked at while calls wait or are refused.
	recheck = 500 * time.Millisecond
	// missingConfigEvery is how often an idle function looks for a Secret or ConfigMap that it lacks.
	missingConfigEvery = 5 * time.Second
	// ailingEvery is how often a function whose calls fail looks for an answer.
	ailingEvery = 2 * time.Second
)

// again returns how soon time alone can change the decision. Every deadline that another
// step compares with the clock is listed here. One too many costs only an idle look.
func (s *situation) again(d decision) time.Duration {
	next := kube.Soonest{Now: s.now}
	for _, deadline := range s.deadlines() {
		next.Reached(deadline)
	}
	unreachable := s.count(func(pod *fleet.Pod) bool { return s.use(pod).Broken }) > 0
	if s.usage.Demand > 0 || s.doubtful || unreachable {
		next.Within(recheck)
	}
	if d.need != nil {
		next.Within(s.room.AskAgain(*d.need))
	}
	if s.health.ailment != nil && s.leases.serving > 0 {
		next.Within(ailingEvery)
	}
	if s.readsConfig() && s.active(d) {
		next.Within(revision.ConfigInterval)
	}
	if s.lacksConfig() {
		next.Within(missingConfigEvery)
	}
	return next.Delay
}

func (s *situation) deadlines() []time.Time {
	r := &s.rollout
	all := []time.Time{r.retryAt, s.woke.Add(newFor), s.patch.retryAt}
	if s.patch.onTrial {
		all = append(all, s.trialEnds(s.patch))
	}
	if s.patch.wantsTurn {
		all = append(all, s.patch.began.Add(turnFor))
	}
	for uid := range s.usage.Pods {
		all = append(all, s.missingSince(uid).Add(missingFor))
	}
	for i := range s.pods {
		all = append(all, s.podDeadlines(&s.pods[i])...)
	}
	if s.setback != nil && s.leases.serving > 0 {
		all = append(all, s.candidate.nextTry())
	}
	if r.phase == overlapping {
		all = append(all, r.loaded.Add(overlapFor))
	}
	if rev := s.specRevision(); rev != nil && s.awaitsClient(rev.Code()) {
		all = append(all, s.candidate.began.Add(clientGrace))
	}
	if s.stocks.deployment.Exists && !s.deployed() {
		all = append(all, s.stopped.Add(s.drainLimit()), s.handedOverAt().Add(s.drainLimit()))
	}
	if s.stocks.deployment.Pods > 0 && s.fn != nil {
		all = append(all, s.replicasIdleAt())
	}
	return all
}

func (s *situation) podDeadlines(pod *fleet.Pod) []time.Time {
	switch retired := !pod.Retired.IsZero(); {
	case pod.Leaving:
		return nil
	case retired && s.fn == nil:
		return []time.Time{pod.Retired.Add(s.drainLimit())}
	case retired:
		return []time.Time{pod.Retired.Add(s.drainLimit()), s.logKeptUntil(pod)}
	case pod.Phase == fleet.Failed:
		return []time.Time{pod.Since.Add(recallWait)}
	case s.awaitsListener(pod):
		return []time.Time{pod.Since.Add(s.fn.Spec.LoadTimeout())}
	case pod.Phase == fleet.Loaded && s.fn != nil:
		return []time.Time{s.idleAt(pod), pod.Since.Add(readyWithin)}
	default:
		return nil
	}
}

// readsConfig reports whether what runs, or the spec that it stands in for, rests on a Secret or ConfigMap.
func (s *situation) readsConfig() bool {
	if s.fn == nil {
		return false
	}
	return revision.HasConfig(s.fn) || revision.HasConfig(s.specFunction()) || s.rev.HasValues() || s.specRevision().HasValues()
}

// lacksConfig reports whether a Secret or ConfigMap is awaited. An old version may lack one for good, and looks only when it is called.
func (s *situation) lacksConfig() bool {
	fault := s.fault
	if s.setback != nil {
		fault = s.setback.cause
	}
	if fault == nil || s.stopping() || s.version != nil {
		return false
	}
	badValue := fault.Reason == lodgev1.ReasonInvalidConfiguration && revision.HasConfig(s.specFunction())
	return badValue || fault.Reason == lodgev1.ReasonSecretNotFound || fault.Reason == lodgev1.ReasonConfigMapNotFound
}

// active reports whether the function has or wants a pod, or has calls.
func (s *situation) active(d decision) bool {
	inLedger := len(s.usage.Pods) - len(s.leases.forget)
	return len(s.pods)+inLedger+s.usage.Demand+s.stocks.deployment.Pods+d.wants.pool.Pods > 0 || d.need != nil
}

// idle reports whether nothing in memory can matter to a later decision. A Deployment that has just been made may not be in the cache yet.
func (s *situation) idle(d decision) bool {
	return !s.active(d) && s.past(s.rollout.retryAt) && s.past(s.woke.Add(newFor))
}
