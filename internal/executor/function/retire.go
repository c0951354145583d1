package function

import (
	"cmp"
	"slices"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor/fleet"
)

const (
	// cutOverAfter is how long old pods share the load while the first new one waits for company.
	cutOverAfter = 2 * time.Second
	// minIdle covers the second that routers take to report a call.
	minIdle = 2 * time.Second
	// A pod whose code did not load is kept for its log, for the idle timeout within these bounds.
	minKeepFailed = 10 * time.Second
	maxKeepFailed = 5 * time.Minute
)

// judgeLoads learns from the current revision's pods whether it works.
func (p *pass) judgeLoads() {
	if p.rev == nil {
		return
	}
	for i := range p.pods {
		pod := &p.pods[i]
		if !p.current(pod) || pod.Leaving || !pod.Retired.IsZero() {
			continue
		}
		switch {
		// After a rollback, pods that have been serving all along are the proof.
		case pod.Usable() && (p.loaded.IsZero() || !p.offered[pod.Target.UID] && !pod.Since.Before(p.failedAt)):
			p.succeed(p.Now)
		case pod.Broken() && !pod.Served && pod.Since.After(p.failedAt):
			p.fail(pod.Fault, p.Now)
			p.metrics.loadFailed(p.key)
			p.Log.Warn("function did not load", "tenant", p.key.Namespace, "function", p.key.Name, "pod", pod.Key.Name, "error", pod.Fault)
		}
	}

	usable := p.count(func(pod *fleet.Pod) bool { return p.current(pod) && pod.Usable() })
	old := p.count(func(pod *fleet.Pod) bool { return !p.current(pod) && pod.Usable() })
	if usable > 0 && !p.cutOver {
		p.cutOver = usable >= min(old, p.wanted()) || p.Reached(p.loaded.Add(cutOverAfter))
	}
}

// retire picks the pool pods that take no further call. A Deployment's pods are its controller's to remove.
func (p *pass) retire() {
	var warm []*fleet.Pod
	excess := p.excess()
	for i := range p.pods {
		pod := &p.pods[i]
		use := p.usage.Pods[pod.Target.UID]
		switch {
		case !pod.Pooled(), pod.Leaving, !pod.Retired.IsZero():
		case !p.stopping.IsZero(), pod.Broken(), use.Spent, use.Fenced, p.superseded(pod), excess[pod.Key.Name]:
			*pod = p.Fleet.Retire(*pod)
		case pod.Phase == fleet.Loaded:
			warm = append(warm, pod)
		}
	}
	if p.fn == nil {
		return
	}

	// Those that retainPods spares come first: of the current revision, and the oldest.
	slices.SortStableFunc(warm, func(a, b *fleet.Pod) int { return cmp.Compare(p.rank(a), p.rank(b)) })
	spec := &p.fn.Spec
	for i, pod := range warm {
		surplus := p.current(pod) && !spec.OnceOnly && i >= spec.MaxPods()
		if surplus || i >= spec.RetainPods && p.usage.Waiting == 0 && p.Reached(p.lastUsed(pod).Add(max(spec.Idle(), minIdle))) {
			*pod = p.Fleet.Retire(*pod)
		}
	}
}

// superseded reports whether a pod of an old revision has no more to give: either
// the new one has taken over, or the pod has not even loaded, or the plan rules it out.
func (p *pass) superseded(pod *fleet.Pod) bool {
	ruledOut := p.failure != nil && p.underOldTerms(pod)
	return p.revision != "" && !p.current(pod) && (p.cutOver || p.rev != nil && pod.Phase == fleet.Loading || ruledOut)
}

func (p *pass) rank(pod *fleet.Pod) int {
	if p.current(pod) {
		return 0
	}
	return 1
}

func (p *pass) lastUsed(pod *fleet.Pod) time.Time {
	return latest(pod.Since, p.usage.Pods[pod.Target.UID].LastUsed)
}

// keepsLog reports whether a retired pod stays for now, so that its tenant can read why it failed.
func (p *pass) keepsLog(pod *fleet.Pod) bool {
	if p.rev == nil || p.failure == nil || p.failure != pod.Fault || !p.current(pod) {
		return false
	}
	wroteLog := pod.Fault.Reason == lodgev1.ReasonLoadFailed || pod.Fault.Reason == lodgev1.ReasonContainerFailed
	return wroteLog && !p.Reached(pod.Retired.Add(min(max(p.fn.Spec.Idle(), minKeepFailed), maxKeepFailed)))
}

func latest(times ...time.Time) time.Time {
	return slices.MaxFunc(times, time.Time.Compare)
}
