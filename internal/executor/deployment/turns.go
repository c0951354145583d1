package deployment

import (
	"sync"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/supply"
	"lodge.dev/lodge/internal/protocol/lease"
)

// ramps is what is known of the Deployments that are adding replicas.
type ramps struct {
	mu sync.Mutex
	of map[lease.Function]ramp
}

type ramp struct {
	// allowed is how many replicas have had their turn. The cache may not show them yet.
	allowed int
	// called is since when a call has waited for the first.
	called time.Time
}

func (r *ramps) get(fn lease.Function) ramp {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.of[fn]
}

func (r *ramps) set(fn lease.Function, next ramp) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case next == ramp{}:
		delete(r.of, fn)
	case r.of == nil:
		r.of = map[lease.Function]ramp{fn: next}
	default:
		r.of[fn] = next
	}
}

// inTurn returns how many of those replicas the Deployment may have now, and the answer for calls that cannot expect the first in time.
func (s *Source) inTurn(want supply.Want, replicas int) (allowed int, busy *problem.Problem) {
	bidder, r := capacity.DeploymentOf(want.Function), s.ramps.get(want.Function)
	if replicas <= want.Stock.Pods {
		s.leaveLine(want.Function)
		return replicas, nil
	}
	have := min(max(want.Stock.Pods, r.allowed), replicas)
	bid := capacity.Bid{Bidder: bidder, Wake: func() { s.Wake(want.Function) }}
	bid.Wants[capacity.More] = replicas - have
	class := min(want.Class, capacity.Soon)
	if have > 0 || class != capacity.First {
		r.called = time.Time{}
	} else {
		if r.called.IsZero() {
			r.called = time.Now()
		}
		busy = s.Capacity.Busy(bidder, capacity.Call{Since: r.called, Timeout: want.Timeout})
	}
	if busy != nil {
		// A Deployment that is wanted without these calls keeps waiting, but not as theirs.
		if want.Stock.Exists && !want.Standing {
			s.leaveLine(want.Function)
			return 0, busy
		}
		class, r.called = capacity.Soon, time.Time{}
	}
	if have == 0 {
		bid.Wants[capacity.More]--
		bid.Wants[class]++
	}
	if r.allowed = have + s.Capacity.Turns(bid); r.allowed > 0 {
		busy = nil
	}
	s.ramps.set(want.Function, r)
	return r.allowed, busy
}

func (s *Source) leaveLine(fn lease.Function) {
	s.Capacity.Withdraw(capacity.DeploymentOf(fn))
	s.ramps.set(fn, ramp{})
}
