package commons

import (
	"cmp"
	"slices"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/fleet"
)

const (
	// faultFor is how long a pod that cannot start is kept to show why, before another is tried.
	faultFor = 15 * time.Second
	// startLimit is how long a pod may take to start. It covers pulling a large image.
	startLimit = 10 * time.Minute
	// adoptFor is how long an earlier executor's pod has to say whether it has been taken.
	adoptFor = time.Minute
)

// aim is what a pool should be.
type aim struct {
	// template is the digest of its pods. Those of an older one serve until they are replaced, unless their terms differ.
	template, terms string
	target          int
}

// steps take a pool towards its aim.
type steps struct {
	remove []fleet.Pod
	create int
	ready  int
	fault  *problem.Problem
}

// decide is pure. Pods are the pool's that nobody has taken.
func decide(pods []fleet.Pod, to aim, clock *kube.Soonest) (s steps) {
	var current, older []fleet.Pod
	blocked := false
	for _, pod := range pods {
		isCurrent := pod.Template == to.template
		switch {
		case undecided(pod) && !clock.Reached(pod.Born.Add(adoptFor)):
			if isCurrent {
				current = append(current, pod)
			}
		case pod.Commons.Terms != to.terms, !isCurrent && !ready(pod), pod.Broken() && excused(pod):
			s.remove = append(s.remove, pod)
		case pod.Broken() && to.target > 0 && !clock.Reached(pod.Since.Add(faultFor)):
			s.fault, blocked = pod.Fault, true
		case pod.Broken(), pod.Phase == fleet.Starting && clock.Reached(pod.Born.Add(startLimit)):
			s.remove = append(s.remove, pod)
		case isCurrent:
			s.fault, current = cmp.Or(s.fault, pod.Fault), append(current, pod)
		default:
			older = append(older, pod)
		}
	}

	// The ready ones stay first, and of those the ones that would be taken last.
	slices.SortStableFunc(current, func(a, b fleet.Pod) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), b.Born.Compare(a.Born)) })
	for i, pod := range current {
		switch {
		case i >= to.target && !undecided(pod):
			s.remove = append(s.remove, pod)
		case ready(pod):
			s.ready++
		}
	}
	standIns := min(len(older), max(to.target-s.ready, 0))
	s.ready, s.remove = s.ready+standIns, append(s.remove, older[standIns:]...)
	if !blocked { // while one pod shows a fault, more would only show the same
		s.create = max(to.target-len(current), 0)
	}
	return s
}

// undecided reports whether a pod is an earlier executor's and has not answered. It may be serving, with its labels still to come.
func undecided(pod fleet.Pod) bool {
	return pod.Adopted && pod.Phase == fleet.Starting && pod.Running && !pod.Broken()
}

// excused reports whether a broken pod is simply replaced, because its end says nothing of the next one's chances.
func excused(pod fleet.Pod) bool {
	wasReady := !pod.Checked.IsZero() && pod.Since.Sub(pod.Born) >= faultFor
	silent := pod.Fault != nil && pod.Fault.Reason == lodgev1.ReasonPodSilent
	return pod.Adopted || wasReady || silent
}

func rank(pod fleet.Pod) int {
	if ready(pod) {
		return 0
	}
	return 1
}
