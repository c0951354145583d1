package function

import (
	"cmp"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/protocol/lease"
)

const (
	// Calls wait roomWait for room, or up to roomLimit while some is being made. Then they get 429.
	roomWait  = 3 * time.Second
	roomLimit = 15 * time.Second
	// takeUp is how long room that has come free may take to be used.
	takeUp = 1500 * time.Millisecond
	// yieldAfter is how long a pod must have been idle to be given up for another.
	yieldAfter = 1500 * time.Millisecond
)

// roomBook is how the functions of a namespace at its pod limit deal with each other.
type roomBook struct {
	// cramped holds, by namespace, the functions that wait for room.
	cramped map[string]map[lease.Function]bool
	// yield holds the Deployments that are asked to scale to zero before their idle timeout.
	yield map[lease.Function]bool
}

func newRoomBook() roomBook {
	return roomBook{cramped: map[string]map[lease.Function]bool{}, yield: map[lease.Function]bool{}}
}

// makeRoom gives up one of the tenant's own idle pods when a limit keeps the function from getting one.
func (p *pass) makeRoom() {
	full := p.obstacle != nil && (p.obstacle.Reason == lodgev1.ReasonLimitExceeded || p.obstacle.Reason == lodgev1.ReasonQuotaExceeded)
	full = full && p.pressed()
	// Room that another function took is no reason to start the wait afresh.
	waiting := p.setCramped(full || !p.cramped.IsZero() && p.claim.Name != "")
	if !full {
		return
	}
	// A pod that fits in no room must not cost the tenant every idle one, over and over.
	if p.usage.Demand == 0 && p.Reached(p.cramped.Add(roomLimit)) {
		p.Within(roomLimit)
		return
	}
	p.Pools.Crowded(p.key.Namespace)
	p.Within(recheck)
	freeing := p.freeing()
	if freeing > 0 {
		p.freed = p.Now
	}
	if freeing >= waiting || freeing == 0 && !p.Reached(p.freed.Add(takeUp)) {
		return
	}
	switch pod, found := p.expendable(); {
	case !found:
	case !pod.Pooled():
		p.mu.Lock()
		p.room.yield[ownerOf(pod)] = true
		p.mu.Unlock()
		p.queue.Add(ownerOf(pod))
	case pod.Unassigned(), pod.Broken():
		p.Fleet.Delete(pod, fleet.ExitGrace)
	default:
		p.Fleet.Retire(pod)
		p.queue.Add(ownerOf(pod))
	}
}

// pressed reports whether the function's need for a pod outweighs an idle pod of another.
func (p *pass) pressed() bool {
	belowMinimum := !p.rev.Pooled() && p.serving < p.fn.Spec.InvokeStrategy.ExecutionStrategy.MinScale
	return p.usage.Waiting > 0 || p.serving == 0 && p.usage.Demand > 0 || p.outdated > 0 || p.preloading() || belowMinimum
}

// setCramped records whether the function waits for room, and returns how many in its namespace do.
func (p *pass) setCramped(cramped bool) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	namespace := p.key.Namespace
	switch {
	case cramped && p.cramped.IsZero():
		p.cramped = p.Now
		if p.room.cramped[namespace] == nil {
			p.room.cramped[namespace] = map[lease.Function]bool{}
		}
		p.room.cramped[namespace][p.key] = true
	case !cramped && !p.cramped.IsZero():
		p.cramped = time.Time{}
		if delete(p.room.cramped[namespace], p.key); len(p.room.cramped[namespace]) == 0 {
			delete(p.room.cramped, namespace)
		}
	}
	return len(p.room.cramped[namespace])
}

// makingRoom reports whether waiting for room is still worthwhile.
func (p *pass) makingRoom() bool {
	return !p.Reached(p.cramped.Add(roomWait)) || !p.Reached(p.freed.Add(takeUp)) && !p.Reached(p.cramped.Add(roomLimit))
}

// freeing counts the tenant's pods that are on their way out, and not stuck there.
func (p *pass) freeing() (n int) {
	for _, pod := range p.neighbours {
		if pod.Leaving && p.Now.Sub(pod.Since) < roomLimit || !pod.Leaving && p.Now.Sub(pod.Retired) < roomLimit && !pod.Broken() {
			n++
		}
	}
	return n
}

// expendable returns the pod that the tenant will miss least.
func (p *pass) expendable() (victim fleet.Pod, found bool) {
	var idleSince time.Time
	for _, pod := range p.neighbours {
		switch {
		case pod.Leaving:
		case pod.Unassigned() && !pod.Broken() && p.Pools.Claimed(client.ObjectKey{Namespace: p.key.Namespace, Name: pod.Environment}):
			// Another function's calls wait for it.
		case pod.Pooled() && pod.Broken(), pod.Unassigned() && pod.Template != p.rev.Template && (pod.Phase == fleet.Spare || !pod.Adopted):
			return pod, true
		case pod.Usable() && ownerOf(pod) != p.key && p.mayYield(pod):
			used := latest(pod.Since, p.Ledger.Usage(ownerOf(pod)).Pods[pod.Target.UID].LastUsed)
			if p.Now.Sub(used) > yieldAfter && (!found || used.Before(idleSince)) {
				victim, found, idleSince = pod, true, used
			}
		}
	}
	if found || !p.squeezed() {
		return victim, found
	}
	i := slices.IndexFunc(p.pods, func(pod fleet.Pod) bool { return !p.current(&pod) && alive(&pod) && pod.Pooled() })
	if i < 0 || p.count(func(pod *fleet.Pod) bool { return p.current(pod) && alive(pod) }) > 0 {
		return victim, false
	}
	return p.pods[i], true
}

// squeezed reports whether an update has found no other room, and so takes that of the revision which it replaces.
func (p *pass) squeezed() bool {
	return p.outdated > 0 && p.failure == nil && !p.cramped.IsZero() && p.Reached(p.cramped.Add(roomWait))
}

// excess returns the names of the tenant's working pods that a lowered limit has no
// room for. Every function works out the same set: pool pods first, youngest first.
func (p *pass) excess() map[string]bool {
	if p.tenant.UID == "" || len(p.neighbours) <= p.tenant.Plan.Pods {
		return nil
	}
	working := slices.DeleteFunc(slices.Clone(p.neighbours), func(pod fleet.Pod) bool {
		return pod.Unassigned() || pod.Leaving || !pod.Retired.IsZero()
	})
	slices.SortFunc(working, func(a, b fleet.Pod) int {
		return cmp.Or(cmp.Compare(a.Role, b.Role), a.Born.Compare(b.Born), cmp.Compare(a.Key.Name, b.Key.Name))
	})
	excess := map[string]bool{}
	for _, pod := range working[min(p.tenant.Plan.Pods, len(working)):] {
		excess[pod.Key.Name] = true
	}
	return excess
}

// mayYield reports whether a pod can go without breaking its Function's MinScale.
func (p *pass) mayYield(pod fleet.Pod) bool {
	if pod.Pooled() {
		return true
	}
	fn, ok := p.Functions.Get(pod.Key.Namespace, pod.Assignment.Function)
	return ok && fn.Spec.InvokeStrategy.ExecutionStrategy.MinScale == 0
}

// takeYield reports, once, whether another function has asked for this one's room.
func (p *pass) takeYield() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer delete(p.room.yield, p.key)
	return p.room.yield[p.key]
}
