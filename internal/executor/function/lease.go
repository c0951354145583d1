package function

import (
	"maps"
	"slices"
	"time"

	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/ledger"
)

const (
	// missingFor is how long a pod that a router declares may be missing from the pod cache.
	missingFor = 5 * time.Second
	// drainSlack is added to the function's timeout to bound the wait for its last calls.
	drainSlack = 5 * time.Second
	// suspendDrain is how long a suspended tenant's calls may go on.
	suspendDrain = time.Second
)

// lease tells the ledger which pods take calls, and deletes retired ones once they have drained.
func (p *pass) lease() {
	var fit []*fleet.Pod
	for i := range p.pods {
		pod := &p.pods[i]
		_, known := p.usage.Pods[pod.Target.UID]
		switch {
		case pod.Usable() && p.stopping.IsZero() && !p.superseded(pod):
			fit = append(fit, pod)
		case p.adopting(pod):
		case known, pod.Adopted && pod.Served && !pod.Leaving:
			// An adopted pod may be held by a router that has not declared it yet.
			p.Ledger.Withdraw(p.key, pod.Target.UID)
		}
	}
	p.forgetMissing()

	// Only now does Held tell whether a withdrawn pod may still get a call.
	p.usage = p.Ledger.Usage(p.key)
	draining := 0
	for i := range p.pods {
		pod := &p.pods[i]
		held := p.usage.Pods[pod.Target.UID].Held
		if !p.current(pod) && (held || p.adopting(pod) || slices.Contains(fit, pod)) {
			p.outdated++
		}
		switch {
		case p.adopting(pod):
			p.serving++
		case !pod.Pooled(), pod.Retired.IsZero() && !pod.Leaving:
		case p.usage.Pods[pod.Target.UID].Fenced:
			// A silent router never gives the pod back. The drain hook lets other routers' calls finish.
			grace := p.exitGrace()
			if pod.Assignment.Slots > 1 {
				grace = p.drainLimit()
			}
			p.Fleet.Delete(*pod, grace)
		case held && !pod.Broken() && (pod.Leaving || !p.Reached(pod.Retired.Add(p.drainLimit()))):
			draining++
		case !pod.Leaving && !p.keepsLog(pod):
			p.Fleet.Delete(*pod, p.exitGrace())
		}
	}
	p.offer(fit, draining)
}

// adopting reports whether routers may be using a pod that has yet to answer this executor.
func (p *pass) adopting(pod *fleet.Pod) bool {
	return pod.Adopted && pod.Checked.IsZero() && pod.Running && alive(pod) && p.stopping.IsZero()
}

// offer leases pods out, within the function's concurrency.
func (p *pass) offer(fit []*fleet.Pod, draining int) {
	leased := 0
	// A draining pod with one slot is no more than a busy one, and counting it keeps
	// calls strictly one at a time. With more slots, one long call would block them all.
	if p.fn != nil && p.fn.Spec.Slots() == 1 {
		leased = draining
	}
	for _, pod := range fit {
		if _, known := p.usage.Pods[pod.Target.UID]; known && pod.Pooled() {
			leased++
		}
	}
	for _, pod := range fit {
		uid := pod.Target.UID
		use, known := p.usage.Pods[uid]
		if !known && pod.Pooled() && !pod.Adopted {
			if p.fn != nil && !pod.Assignment.Once && leased >= p.fn.Spec.MaxPods() {
				continue
			}
			leased++
		}
		p.serving++
		if use.Broken && p.Reached(pod.Checked.Add(recheck)) {
			p.Fleet.Check(*pod)
		}
		if !p.offered[uid] && !pod.Adopted {
			p.coldStart()
		}
		p.offered[uid] = true
		p.Ledger.Offer(p.key, ledger.Offer{
			Pod: pod.Target, Slots: max(pod.Assignment.Slots, 1), Shared: !pod.Pooled(), Once: pod.Assignment.Once, Adopted: pod.Adopted,
		})
	}
	switch {
	case p.serving > 0, p.usage.Demand == 0, p.fault != nil, p.failure != nil:
		p.cold = time.Time{}
	case p.cold.IsZero():
		p.cold = p.Now
	}
}

// forgetMissing takes pods that no longer exist out of the ledger.
func (p *pass) forgetMissing() {
	for uid := range p.usage.Pods {
		if slices.ContainsFunc(p.neighbours, func(pod fleet.Pod) bool { return pod.Target.UID == uid }) {
			p.missing[uid] = time.Time{} // when it goes, it is known to be gone
			continue
		}
		if _, seen := p.missing[uid]; !seen {
			p.missing[uid] = p.Now
		}
		if p.offered[uid] || p.Reached(p.missing[uid].Add(missingFor)) {
			p.Ledger.Forget(p.key, uid)
			delete(p.usage.Pods, uid)
		}
	}
	gone := func(uid string) bool { _, known := p.usage.Pods[uid]; return !known }
	maps.DeleteFunc(p.offered, func(uid string, _ bool) bool { return gone(uid) })
	maps.DeleteFunc(p.missing, func(uid string, _ time.Time) bool { return gone(uid) })
}

// drainLimit bounds the wait for a pod's last calls. Only a WebSocket can outlast it.
func (p *pass) drainLimit() time.Duration {
	switch {
	case p.tenant.Suspended:
		return suspendDrain
	case p.fn == nil:
		return time.Minute + drainSlack
	default:
		return min(p.fn.Spec.Timeout(), time.Hour) + drainSlack
	}
}

func (p *pass) exitGrace() time.Duration {
	if p.tenant.Suspended {
		return fleet.SuspendGrace
	}
	return fleet.ExitGrace
}
