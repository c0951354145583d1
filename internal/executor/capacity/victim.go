package capacity

import (
	"time"

	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/protocol/lease"
)

// yieldAfter is how long a pod must have been idle to be given up for another.
const yieldAfter = 1500 * time.Millisecond

// candidate is a pod with what decides whether it may give way.
type candidate struct {
	fleet.Pod
	lastUsed time.Time
	pinned   bool
}

func (c *Capacity) candidates(pods []fleet.Pod) []candidate {
	all := make([]candidate, 0, len(pods))
	for _, pod := range pods {
		if pod.Leaving {
			continue
		}
		next := candidate{Pod: pod, lastUsed: pod.Since, pinned: c.config.Pinned(pod)}
		if used := c.config.LastUsed(pod); used.After(next.lastUsed) {
			next.lastUsed = used
		}
		all = append(all, next)
	}
	return all
}

// choose returns the pod that the tenant will miss least: a dead one or a spare of no use
// to the asker, else the longest idle, else one that the asker's update replaces.
func choose(pods []candidate, need Need, now time.Time) (victim fleet.Pod, found bool) {
	var idlest, replaced *candidate
	succeeded := false // by a pod of the update, so that the old ones need not go
	for i := range pods {
		pod := &pods[i]
		switch own := pod.Owner() == need.Asker; {
		case pod.useless(need):
			return pod.Pod, true
		case own && pod.Alive() && pod.Assignment.Revision == need.Replacing:
			succeeded = true
		case own && pod.Alive() && pod.Pooled():
			if replaced == nil || pod.Born.Before(replaced.Born) {
				replaced = pod
			}
		case !own && pod.Usable() && !pod.pinned && now.Sub(pod.lastUsed) > yieldAfter:
			if idlest == nil || pod.lastUsed.Before(idlest.lastUsed) {
				idlest = pod
			}
		}
	}
	switch {
	case idlest != nil:
		return idlest.Pod, true
	case replaced != nil && need.Replacing != "" && !succeeded:
		return replaced.Pod, true
	default:
		return fleet.Pod{}, false
	}
}

func (pod *candidate) useless(need Need) bool {
	if pod.Pooled() && pod.Broken() {
		return !pod.Tracing
	}
	// An adopted pod that has not answered may be serving, with its labels still to come.
	knownSpare := pod.Phase == fleet.Spare || !pod.Adopted
	return pod.Unassigned() && knownSpare && !pod.pinned && pod.Template != need.Template
}

func (c *Capacity) displace(victim fleet.Pod, asker lease.Function, now time.Time) {
	c.mu.Lock()
	if s := c.shortages[asker.Namespace]; s != nil {
		if w := s.waits[asker]; w != nil && w.displaced.IsZero() {
			w.displaced = now
		}
		if !victim.Pooled() {
			s.yields[victim.Owner()] = now
		}
	}
	c.mu.Unlock()

	switch {
	case !victim.Pooled():
		c.config.Wake(victim.Owner())
	case victim.Unassigned(), victim.Broken():
		c.config.Fleet.Delete(victim, fleet.ExitGrace)
	default:
		c.config.Fleet.Retire(victim)
		c.config.Wake(victim.Owner())
	}
}

// freeing counts the pods that are on their way out, and not stuck there.
func freeing(pods []fleet.Pod, now time.Time) (n int) {
	for _, pod := range pods {
		exiting := pod.Leaving && now.Sub(pod.Since) < roomLimit && !pod.Lost(now)
		draining := !pod.Leaving && now.Sub(pod.Retired) < roomLimit && !pod.Broken()
		if exiting || draining || pod.Tracing {
			n++
		}
	}
	return n
}

// abandonLost removes the pods of a lost node. They no longer count here, nor
// in a ResourceQuota, but a quota notices that only every few minutes.
func (c *Capacity) abandonLost(pods []fleet.Pod, now time.Time) {
	for _, pod := range pods {
		if pod.Lost(now) {
			c.config.Fleet.Abandon(pod)
		}
	}
}
