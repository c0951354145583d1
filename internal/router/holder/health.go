package holder

import (
	"context"
	"time"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/lease"
)

const (
	// A pod that owes answers and gives no sign of life has its fetcher asked for
	// one, is then reported as broken, and at last has its calls cut off.
	askAfter    = time.Second
	brokenAfter = 2 * time.Second
	cutAfter    = 4500 * time.Millisecond
	// maxTimeouts in a row make a pod stuck even if its server still runs, as one with deadlocked threads does.
	maxTimeouts = 3
	// maxStep is the most that one tick counts for, so that the router's own pauses are not held against a pod.
	maxStep = 5 * lease.TickInterval
)

// Ending is how a call ended, as far as that tells anything about its pod.
type Ending uint8

const (
	// Blameless calls ended well, were never sent, or failed by their caller's fault.
	Blameless Ending = iota
	// TimedOut calls outlasted the function's timeout.
	TimedOut
	// Lost calls had their connection closed, or got something that is not HTTP.
	Lost
	// HungUp calls were given up by their caller.
	HungUp
)

// Part is the process of a pod that a [Check] asks.
type Part uint8

const (
	// Runtime is asked after a timeout, in a way that runs no user code.
	Runtime Part = iota
	// Fetcher is asked while calls go unanswered, to tell slow code from a pod that is gone.
	Fetcher
)

// Finding is the result of a [Check].
type Finding uint8

const (
	// Alive means that the part answered.
	Alive Finding = iota
	// Mute means that it gave no answer in time.
	Mute
	// Unreachable means that the runtime could not be asked.
	Unreachable
)

// Check asks for a sign of life from a pod. A pod has at most one under way for each [Part].
type Check struct {
	Pod  fetcherapi.Pod
	Part Part

	gate *gate
	pod  *leased
}

// health is what a router's own calls have shown of a pod. Its durations are
// summed up by Tick, so that a warm call need not read the clock.
type health struct {
	// owed counts the calls whose response head has not come.
	owed int
	// unanswered is for how long calls were owed since the last answer, in all.
	// unheard is the same without a break, and a fetcher's proof ends it too.
	unanswered, unheard time.Duration
	timeouts            int
	// A suspect pod is avoided until its runtime has been checked, a stuck one for good.
	suspect, stuck bool
	// paused is since when another router is known to suspect it.
	paused time.Time

	checking [Fetcher + 1]bool
	asked    time.Time // when the fetcher last was

	// reachable ends when the pod is found silent, and is then made anew for later calls.
	reachable context.Context
	cut       context.CancelFunc
}

// outcomes is what the next report will say of the calls that were sent.
type outcomes struct {
	answered   time.Time // zero if none was
	unanswered int
	timedOut   bool
}

func newLeased(pod fetcherapi.Pod) *leased {
	p := &leased{pod: pod}
	p.reachable, p.cut = context.WithCancel(context.Background())
	return p
}

// Answered notes that the head of the pod's response arrived at the given time, whatever its status.
func (s *Slot) Answered(at time.Time) {
	if s.pod == nil || s.released || s.answered {
		return
	}
	g, p := s.gate, s.pod
	g.mu.Lock()
	defer g.mu.Unlock()
	s.answered = true
	p.owed--
	p.unanswered, p.unheard, p.timeouts, p.doubted = 0, 0, 0, false
	g.outcomes = outcomes{answered: at}
	if g.failing {
		g.failing = false
		g.owe()
	}
	if p.suspect {
		p.suspect = false
		g.owe()
		g.dispatch()
	}
}

// judge draws the consequences of a call's end. It comes before the slot goes to the next call.
func (g *gate) judge(s *Slot, ending Ending) {
	p := s.pod
	if p == nil || ending == Blameless {
		return
	}
	if ending == Lost {
		p.broken = true
		g.owe()
	}
	if s.answered {
		if s.options.Streams && ending == TimedOut {
			g.suspect(p, s) // its runtime may have stopped in mid-stream
		}
		return
	}
	if ending != HungUp {
		g.outcomes.unanswered++
		g.outcomes.timedOut, g.failing = ending == TimedOut, true
		g.owe()
	}
	// Callers who leave early must not hide a stuck pod: together they may have waited for a whole timeout.
	outwaited := ending == HungUp && p.unanswered >= s.options.maxWait()
	if ending == TimedOut || outwaited {
		g.suspect(p, s)
	}
}

func (g *gate) suspect(p *leased, s *Slot) {
	if p.once || p.stuck {
		return // it gets no other call anyway
	}
	p.suspect, p.unanswered = true, 0
	g.owe()
	if s.options.Streams {
		return // a stream may have nothing to say, so only the check of its runtime counts
	}
	if p.timeouts++; p.timeouts >= maxTimeouts {
		g.condemn(p)
	}
}

func (g *gate) condemn(p *leased) {
	p.suspect, p.stuck = false, true
	g.owe()
}

// watch lets a step of time pass for p, and appends the checks that it needs.
func (g *gate) watch(p *leased, now time.Time, step time.Duration, checks []Check) []Check {
	begin := func(part Part) {
		p.checking[part] = true
		checks = append(checks, Check{Pod: p.pod, Part: part, gate: g, pod: p})
	}
	if p.suspect && !p.checking[Runtime] {
		begin(Runtime)
	}
	if now.Sub(p.paused) >= lease.MaxBan {
		p.paused = time.Time{} // the executor may have gone before it could say so
	}
	if p.owed == 0 {
		return checks
	}
	p.unanswered += step
	p.unheard += step
	if p.unheard >= askAfter && !p.checking[Fetcher] && now.Sub(p.asked) >= askAfter {
		p.asked = now
		begin(Fetcher)
	}
	if p.unheard >= brokenAfter && !p.banned {
		g.avoid(p, now)
	}
	if p.unheard >= cutAfter {
		p.cut()
		p.unheard = 0
		p.reachable, p.cut = context.WithCancel(context.Background())
	}
	return checks
}

// Done takes in what the check found. It must be called once.
func (c Check) Done(finding Finding) {
	g, p := c.gate, c.pod
	g.mu.Lock()
	defer g.mu.Unlock()
	p.checking[c.Part] = false
	if finding == Alive {
		p.unheard = 0
	}
	// A call that was answered meanwhile has cleared the pod.
	if c.Part != Runtime || !p.suspect {
		return
	}
	p.suspect = false
	switch finding {
	case Mute:
		g.condemn(p)
	case Unreachable:
		g.avoid(p, g.holder.config.Now())
	}
	g.owe() // its lease may have been kept for this alone
	g.dispatch()
}
