package function

import (
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/supply"
)

// wanted returns how many pods of the current revision the function's calls need.
func (s *situation) wanted() int {
	spec := &s.fn.Spec
	switch {
	case !s.rev.Pooled():
		return s.stocks.deployment.Pods
	case spec.OnceOnly:
		return s.usage.Waiting
	default:
		return min((s.usage.Demand+s.slots()-1)/s.slots(), spec.MaxPods())
	}
}

// wantOfPool claims the pods that a poolmgr function lacks.
func (s *situation) wantOfPool() supply.Want {
	want := supply.Want{Function: s.key, Plan: s.tenant.Plan, Stock: s.stocks.pool, Last: s.answers.pool}
	if s.rev == nil || !s.rev.Pooled() {
		return want
	}
	want.Revision, want.LastCall = s.rev, s.usage.LastCall
	if !s.past(s.rollout.retryAt) {
		return want
	}
	pods := s.wanted()
	// Warm pods of an old revision are replaced even when idle, which also shows whether the new one loads.
	replacing := s.leases.outdated > 0 && s.rollout.phase != live && s.rollout.failure == nil
	if replacing || s.preloading() {
		pods = max(pods, 1)
	}
	if s.rollout.failure != nil {
		pods = min(pods, s.count(s.currentAndUsable)+1)
	}
	have := s.count(s.currentAndAlive)
	want.Pods = max(pods-have, 0)
	want.Load = want.Pods
	want.Class, want.Timeout, want.Standing = s.urgency(), s.timeout(), s.preloading()
	if s.rollout.phase == untried {
		// One pod is enough to find out that code does not load.
		want.Load = min(want.Pods, max(1-have, 0))
	}
	return want
}

// urgency returns the class of the function's next pod.
func (s *situation) urgency() capacity.Class {
	switch {
	case s.count(s.currentAndAlive) > 0:
		return capacity.More
	case s.usage.Demand > 0 && s.leases.serving == 0:
		return capacity.First
	default:
		return capacity.Soon
	}
}

// wantOfDeployment keeps the Deployment of a newdeploy or container function, and
// removes that of a function which has stopped or has become a poolmgr one.
func (s *situation) wantOfDeployment() supply.Want {
	stock := s.stocks.deployment
	want := supply.Want{Function: s.key, Plan: s.tenant.Plan, Stock: stock, Last: s.answers.deployment, Pods: stock.Pods}
	handedOver := s.rollout.phase == live || s.leases.outdated == 0
	switch {
	case s.stopping():
		want.End = s.replicasDrained(s.stopped)
	case s.dormant():
	case s.deployed():
		want.Revision, want.Pods = s.rev, s.replicas()
		want.Class, want.Timeout = s.urgency(), s.timeout()
		want.Standing = s.preloading() || s.fn.Spec.InvokeStrategy.ExecutionStrategy.MinScale > 0
		want.Squeeze = s.room.Overdue && s.updating()
	case !stock.Exists, s.fn == nil:
	case s.rev != nil && handedOver:
		want.End = s.replicasDrained(s.handedOverAt())
	case s.needsReplicas(), s.rev == nil && s.fn.Spec.InvokeStrategy.ExecutionStrategy.MinScale > 0:
		// It runs the last working revision.
	default:
		want.Pods = 0
	}
	return want
}

// deployed reports whether the current revision's pods come from a Deployment.
func (s *situation) deployed() bool { return s.rev != nil && !s.rev.Pooled() }

// dormant reports whether this is a version or a restored Function that has never been called, and so needs no Deployment yet.
func (s *situation) dormant() bool {
	restored := s.fn != nil && s.fn.Annotations[lodgev1.AnnotationRestored] != "" && s.fn.Spec.InvokeStrategy.ExecutionStrategy.MinScale == 0
	waitsForACall := s.version != nil || restored
	return waitsForACall && !s.stocks.deployment.Exists && !s.summoned()
}

// updating reports whether older pods serve while a revision that may work takes over.
func (s *situation) updating() bool { return s.leases.outdated > 0 && s.rollout.failure == nil }

func (s *situation) handedOverAt() time.Time { return latest(s.rollout.began, s.rollout.loaded) }

func (s *situation) replicas() int {
	// A Deployment lets go of old pods that have no successor only on its way through zero.
	ruledOut := s.count(func(pod *fleet.Pod) bool { return !pod.Pooled() && !pod.Leaving && s.ruledOut(pod) })
	if ruledOut > 0 {
		return 0
	}
	replicas := capacity.ScaleOf(s.fn, s.tenant.Plan).Replicas(s.stocks.deployment.Pods, s.needsReplicas())
	excess := s.excess()
	over := s.count(func(pod *fleet.Pod) bool { return !pod.Pooled() && excess[pod.Key.Name] })
	if over > 0 && s.leases.outdated == 0 {
		replicas = min(replicas, s.count(func(pod *fleet.Pod) bool { return !pod.Pooled() && !pod.Leaving })-over)
	}
	return replicas
}

// needsReplicas reports whether a Deployment that may scale to zero should have pods.
// A new one starts with a pod, which shows whether it works.
func (s *situation) needsReplicas() bool {
	switch stock := s.stocks.deployment; {
	case s.summoned(), !stock.Exists:
		return true
	case stock.Pods == 0, s.room.Yield:
		return false
	default:
		return !s.past(s.replicasIdleAt())
	}
}

// summoned reports whether a call or a preload asks for a pod.
func (s *situation) summoned() bool {
	called := s.usage.Demand > 0 && s.past(s.rollout.retryAt)
	return called || s.preloading()
}

func (s *situation) replicasIdleAt() time.Time {
	last := latest(s.woke, s.called)
	for i := range s.pods {
		if pod := &s.pods[i]; pod.Usable() {
			last = latest(last, s.lastUsed(pod))
		}
	}
	return last.Add(max(s.fn.Spec.Idle(), minIdle))
}

// wokeAt returns the next value of woke. A Deployment that gets pods has its idle timeout before it.
func (s *situation) wokeAt() time.Time {
	stock := s.stocks.deployment
	adopted := stock.Pods > 0 && s.woke.IsZero()
	switch {
	case adopted:
	case !s.deployed(), s.dormant():
		return s.woke
	case !stock.Exists, stock.Pods == 0 && s.summoned(), stock.Pods > 0 && stock.Revision != s.rev.ID:
	default:
		return s.woke
	}
	return s.now
}

// replicasDrained reports whether the Deployment's pods, withdrawn since then, can go.
func (s *situation) replicasDrained(since time.Time) bool {
	held := s.count(func(pod *fleet.Pod) bool { return !pod.Pooled() && s.mayHaveCalls(pod) && !s.use(pod).Fenced })
	return held == 0 || s.past(since.Add(s.drainLimit()))
}
