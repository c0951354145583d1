package ledger

import (
	"math"
	"slices"
	"time"

	"lodge.dev/lodge/internal/protocol/lease"
)

// freshWithin is how long a rise in demand is held back for a router that has not answered.
const freshWithin = 500 * time.Millisecond

// publish updates what [Ledger.Usage] returns, and reports whether the executor should act on it.
func (a *account) publish(now time.Time) bool {
	news := a.news
	a.news = false
	for _, p := range a.pods {
		was := p.status
		p.status = PodUsage{Held: p.inDoubt || a.bounds(p) > 0, Broken: p.broken(now), Stuck: p.stuck, Spent: p.spent, Fenced: p.fenced}
		if p.live() {
			was.Held = p.status.Held // slots come and go as a matter of course
		}
		news = news || was != p.status
	}

	demand, waiting := a.measure(now)
	// Figures of different ages can count one call twice, and would start a pod for nothing.
	if now.Sub(a.asked) < freshWithin && slices.ContainsFunc(a.shares, func(s *share) bool { return s.level() > 0 && !s.fresh() }) {
		demand, waiting = min(demand, max(a.demand, 1)), min(waiting, a.waiting)
	}
	news = news || demand > a.demand || waiting > a.waiting
	// Refused calls never wait, but the executor may want to try again for them.
	stillRefused := demand > 0 && a.refusing() && now.Sub(a.announced) >= lease.ReportInterval
	news = news || stillRefused
	a.demand, a.waiting = demand, waiting
	if news {
		a.announced = now
	}
	return news
}

// measure returns [Usage.Demand] and [Usage.Waiting].
func (a *account) measure(now time.Time) (demand, waiting int) {
	running, peak := 0, 0
	for _, s := range a.shares {
		running += s.running
		waiting += s.waiting
		// One caller can be the first call on every router in turn.
		peak = max(peak+s.peak-1, peak, s.peak)
	}
	if a.refusing() {
		return peak, 0
	}
	room := a.room(now)
	if waiting > room {
		return running + waiting, waiting - room
	}
	if a.served() {
		peak = min(peak, running+room) // a peak that has passed is no reason for another pod
	}
	return peak, 0
}

// room is how many more calls the function's pods could take.
func (a *account) room(now time.Time) int {
	room := 0
	for _, p := range a.pods {
		if !p.live() || p.broken(now) {
			continue
		}
		free := p.Slots
		if !p.offered {
			free = a.targets(p)
		}
		if p.Shared && free > 0 {
			return math.MaxInt32
		}
		for _, s := range a.shares {
			if c := s.peek(p); s.router.connected() {
				free -= c.busy
			} else {
				free -= c.bound
			}
		}
		room += max(0, free)
	}
	return room
}
