package pool

import (
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/supply"
)

// keptFor is how long a new spare is kept for the calls that have waited longest, in case their function cannot load it.
const keptFor = 500 * time.Millisecond

// claim is the pods that one function waits for.
type claim struct {
	pods int
	// class is that of the first of them, and since is from when it has been.
	class capacity.Class
	since time.Time
}

func (k poolKey) bidder() capacity.Bidder {
	return capacity.Bidder{Tenant: k.Namespace, Kind: lodgev1.RolePool, Name: k.Environment + "/" + string(k.Function)}
}

// claimed returns the claims by class.
func (pl *pool) claimed() (wants capacity.Wants) {
	for _, c := range pl.claims {
		wants[c.class]++
		wants[capacity.More] += c.pods - 1
	}
	return wants
}

// renewed returns the claim that a want makes. It keeps its age while its class stays.
func (pl *pool) renewed(want supply.Want, now time.Time) claim {
	next := claim{pods: want.Pods, class: want.Class, since: now}
	if last, ok := pl.claims[want.Function]; ok && last.class == next.class {
		next.since = last.since
	}
	return next
}

// ahead counts the functions without a pod whose calls go before a claim.
func (pl *pool) ahead(mine claim) (n int) {
	for _, c := range pl.claims {
		earlier := mine.class != capacity.First || c.since.Before(mine.since)
		if c.class == capacity.First && earlier {
			n++
		}
	}
	return n
}

// sparesFor returns the spares that a want may load, and whether more are kept for others. It needs the lock.
func (p *Pools) sparesFor(want supply.Want) (spares []fleet.Pod, kept bool) {
	now, ahead := time.Now(), 0
	pl := p.active[want.Function.Namespace][keyFor(want)]
	if pl != nil {
		ahead = pl.ahead(pl.renewed(want, now))
	}
	for _, pod := range p.Fleet.In(want.Function.Namespace) {
		switch {
		case !fits(pod, want):
		case ahead > 0 && now.Sub(pod.Since) < keptFor:
			ahead, kept = ahead-1, true
		default:
			spares = append(spares, pod)
		}
	}
	return spares, kept
}

// busy returns the answer for calls that would wait too long for their function's first pod. It needs the lock.
func (p *Pools) busy(pl *pool, want supply.Want, mine claim) *problem.Problem {
	// A pool that is held up by something else has a better answer, or will have.
	if mine.class != capacity.First || pl.obstacle != nil {
		return nil
	}
	coming := count(p.Fleet.In(pl.key.Namespace), func(pod *fleet.Pod) bool { return pl.key.holds(*pod) && !pod.Broken() })
	behind := pl.ahead(mine) - coming
	if behind < 0 {
		return nil
	}
	return p.Capacity.Busy(pl.key.bidder(), capacity.Call{Behind: behind, Since: mine.since, Timeout: want.Timeout})
}
