package ledger

import (
	"slices"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/lease"
)

const (
	// brokenFor outlasts a router's longest ban, so a pod that keeps failing stays broken.
	brokenFor = lease.MaxBan + time.Second
	// eagerFor is how long routers report at every tick after one was short of slots.
	eagerFor = time.Second
)

// account is a Ledger's state for one function.
type account struct {
	fn      lease.Function
	pods    []*pod // oldest first
	byUID   map[string]*pod
	shares  []*share
	refusal *problem.Problem

	outcomes Outcomes
	failedOn *router // the one that reported the last failure

	eagerUntil time.Time
	evened     time.Time // when busy slots were last moved for fairness
	asked      time.Time // when a router was last asked for fresh figures

	// What the executor has been told, and when.
	demand, waiting int
	lastCall        time.Time
	announced       time.Time
	news            bool
}

type pod struct {
	Offer
	offered, withdrawn, spent, fenced, stuck bool
	// An inherited pod may have been leased by an earlier leader. It is in doubt while a router
	// that has not declared may hold some of it, and then only its declared slots are leased.
	inherited, inDoubt bool
	declared           int
	brokenUntil        time.Time
	lastUsed           time.Time
	status             PodUsage // as last published
}

// live reports whether calls may be sent to the pod.
func (p *pod) live() bool { return !p.withdrawn && !p.spent && !p.fenced && !p.stuck }

func (p *pod) broken(now time.Time) bool { return now.Before(p.brokenUntil) }

// limit is how many slots may be leased now.
func (p *pod) limit() int {
	switch {
	case !p.live():
		return 0
	case !p.offered, p.inDoubt:
		return p.declared
	}
	return p.Slots
}

// share is what one router has and needs of one function.
type share struct {
	router *router
	claims map[*pod]*claim

	// From the last report.
	running, waiting, peak int
	passed                 bool
	ticket                 uint64
	// lastPassed is when a report last said that a call was passed on.
	lastPassed time.Time
	// progress is when the router last served a call, had none waiting, or was helped to.
	progress time.Time
	// inherited are the holders that an earlier leader named.
	inherited []string

	// What the next grant says, or the last one did, besides the claims.
	holders []string
	stance  stance
	refused uint64 // the last ticket that was refused
	dirty   bool
	seq     uint64
	ack     uint64
	// asking marks the next grant as one that makes earlier figures obsolete; askSeq is the last such.
	asking bool
	askSeq uint64
}

// stance is what decides whether a router's calls run, wait or are passed on.
type stance struct{ slots, holders, eager bool }

// claim is what one router has of one pod. A shared pod counts as one slot for each router.
type claim struct {
	// target is what the router is meant to have, and granted what it is told that it has.
	target, granted int
	// bound is the most that it can be using; confirmed is what it is known to have received.
	bound, confirmed int
	busy             int
	used             bool
	// suspect says that the router is checking the pod, and paused that it is told of another that does.
	suspect, paused bool
}

func (a *account) pod(uid string) *pod { return a.byUID[uid] }

func (a *account) addPod(uid string, now time.Time) *pod {
	p := &pod{lastUsed: now}
	p.Pod.UID = uid
	a.pods = append(a.pods, p)
	a.byUID[uid] = p
	return p
}

func (a *account) removePod(p *pod) {
	a.pods = slices.DeleteFunc(a.pods, func(other *pod) bool { return other == p })
	delete(a.byUID, p.Pod.UID)
	for _, s := range a.shares {
		if s.peek(p).granted > 0 {
			s.touch(a)
		}
		delete(s.claims, p)
	}
}

// served reports whether the function has a pod for new calls.
func (a *account) served() bool {
	return slices.ContainsFunc(a.pods, func(p *pod) bool {
		leased := p.offered || a.targets(p) > 0
		return p.live() && leased
	})
}

func (a *account) refusing() bool { return a.refusal != nil && !a.served() }

func (a *account) targets(p *pod) int {
	sum := 0
	for _, s := range a.shares {
		sum += s.peek(p).target
	}
	return sum
}

func (a *account) bounds(p *pod) int {
	sum := 0
	for _, s := range a.shares {
		sum += s.peek(p).bound
	}
	return sum
}

func (a *account) findShare(r *router) *share {
	for _, s := range a.shares {
		if s.router == r {
			return s
		}
	}
	return nil
}

func (a *account) share(r *router, now time.Time) *share {
	s := a.findShare(r)
	if s == nil {
		s = &share{router: r, claims: map[*pod]*claim{}, progress: now}
		a.shares = append(a.shares, s)
	}
	return s
}

// timed reports whether the mere passing of time can change a decision.
func (a *account) timed(now time.Time) bool {
	return slices.ContainsFunc(a.shares, func(s *share) bool { return s.stance.eager }) ||
		now.Sub(a.asked) < freshWithin ||
		slices.ContainsFunc(a.pods, func(p *pod) bool { return p.broken(now) })
}

// grant turns targets into grants, as far as the other routers' bounds allow.
func (a *account) grant(now time.Time, routers []*router) {
	var holders []string
	for _, s := range a.shares {
		if s.router.staying() && s.hasSlots() {
			holders = append(holders, s.router.Address)
		}
	}
	refusing := a.refusing()
	for _, s := range a.shares {
		if !s.router.connected() {
			continue
		}
		for p, c := range s.claims {
			granted := c.target
			if !p.Shared {
				granted = max(0, min(c.target, p.limit()-(a.bounds(p)-c.bound)))
			}
			if granted != c.granted {
				c.granted, c.bound, c.confirmed = granted, max(c.bound, granted), min(c.confirmed, granted)
				s.touch(a)
			}
			if paused := a.suspectedBesides(s, p); paused != c.paused {
				c.paused = paused
				s.touch(a)
			}
		}
		if others := s.otherHolders(holders, routers); !slices.Equal(others, s.holders) {
			s.holders = others
			s.touch(a)
		}
		if next := (stance{slots: s.hasSlots(), holders: len(s.holders) > 0, eager: now.Before(a.eagerUntil)}); next != s.stance {
			s.stance, s.asking, a.asked = next, true, now
			s.touch(a)
		}
		if refusing && s.waiting > 0 && s.ticket > s.refused {
			s.touch(a)
		}
	}
}

func (a *account) suspectedBesides(s *share, p *pod) bool {
	return slices.ContainsFunc(a.shares, func(other *share) bool { return other != s && other.router.connected() && other.peek(p).suspect })
}

// otherHolders returns where the router may pass calls. What an earlier leader said stands until that holder declares.
func (s *share) otherHolders(holders []string, routers []*router) []string {
	others := slices.DeleteFunc(slices.Clone(holders), func(address string) bool { return address == s.router.Address })
	for _, r := range routers {
		if !r.declared && !r.lost && slices.Contains(s.inherited, r.Address) && !slices.Contains(others, r.Address) {
			others = append(others, r.Address)
		}
	}
	return others
}

// record takes in a report.
func (a *account) record(s *share, report lease.Report, now time.Time) {
	s.ack = report.Ack
	// Any earlier report may be followed by the use of a grant that was on its way.
	current := report.Ack >= s.seq
	for _, c := range s.claims {
		c.busy, c.used, c.suspect = 0, false, false
		if current {
			c.bound, c.confirmed = c.granted, 0
		}
	}
	if s.waiting == 0 {
		s.progress = now
	}
	for _, h := range report.Pods {
		p := a.pod(h.UID)
		if p == nil {
			continue
		}
		c := s.claim(p)
		c.busy, c.used, c.suspect, c.bound = h.Busy, h.Used, h.Suspect, max(c.bound, h.Held())
		if current {
			c.confirmed = min(c.granted, h.Granted)
		}
		if h.Used || h.Busy > 0 {
			p.lastUsed = now
		}
		if h.Broken {
			p.brokenUntil = now.Add(brokenFor)
		} else if h.Used {
			s.progress = now
		}
		p.spent = p.spent || h.Spent
		p.stuck = p.stuck || h.Stuck
	}
	a.recordOutcomes(s.router, report, now)
	s.running, s.waiting, s.passed, s.ticket = report.Running, report.Waiting, report.Passed, report.Ticket
	s.peak = max(report.Peak, s.level())
	if s.peak > 0 || s.passed {
		a.lastCall = now
	}
	if s.passed {
		s.lastPassed = now
	}
}

// peek returns the router's claim on p, for reading.
func (s *share) peek(p *pod) claim {
	if c := s.claims[p]; c != nil {
		return *c
	}
	return claim{}
}

func (s *share) claim(p *pod) *claim {
	c := s.claims[p]
	if c == nil {
		c = &claim{}
		s.claims[p] = c
	}
	return c
}

func (s *share) level() int { return s.running + s.waiting }

// fresh reports whether the router's figures take its present stance into account.
func (s *share) fresh() bool { return !s.asking && s.ack >= s.askSeq }

// hasSlots reports whether a call that is passed to the router will be served.
func (s *share) hasSlots() bool {
	for p, c := range s.claims {
		if c.target > 0 && !p.Once {
			return true
		}
	}
	return false
}

// touch schedules a grant.
func (s *share) touch(a *account) {
	if s.dirty || !s.router.connected() {
		return
	}
	s.dirty = true
	session := s.router.session
	session.dirty = append(session.dirty, a)
	lease.Signal(session.wake)
}

// void removes empty claims, and reports whether nothing is left that is worth keeping.
func (s *share) void() bool {
	for p, c := range s.claims {
		if c.target == 0 && c.bound == 0 {
			delete(s.claims, p)
		}
	}
	return len(s.claims) == 0 && !s.dirty && s.ack >= s.seq && s.stance == stance{} && s.peak == 0 && !s.passed
}
