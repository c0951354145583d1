package holder

import (
	"slices"
	"sync"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/lease"
)

// A pod or peer that cannot be reached is avoided for twice as long each time in a row.
const (
	minBan    = 100 * time.Millisecond
	banMemory = 10 * time.Second
)

// gate is a Holder's state for one function. Its methods need mu held.
type gate struct {
	holder *Holder
	fn     lease.Function

	mu      sync.Mutex
	pods    []*leased
	peers   []*peer
	turn    int // rotates among equally good pods or peers
	queue   queue
	running int
	passing int
	failing bool // the last call that was sent got no answer

	// What the next report will say, and what the last one said.
	peak       int
	passed     bool
	ticket     uint64
	eager      bool
	outcomes   outcomes
	reported   reported
	awake, due bool
	dropped    bool
}

// leased is a pod that the router may use, or still uses.
type leased struct {
	pod                 fetcherapi.Pod // never changes: calls read it without the lock
	shared, once        bool
	granted, busy       int
	used, broken, spent bool
	// doubted says that the pod could not be reached lately, and has answered nothing since.
	doubted bool
	ban
	health
}

// serving reports whether the pod is the router's to use, now or after a short while.
func (p *leased) serving() bool { return p.granted > 0 && !p.spent && !p.stuck }

func (p *leased) usable() bool { return p.serving() && !p.banned && !p.inQuestion() }

// inQuestion reports whether this router or another is checking the pod after a timeout.
func (p *leased) inQuestion() bool { return p.suspect || !p.paused.IsZero() }

type peer struct {
	address string
	ban
}

// ban is lifted by Tick, so that a warm call need not read the clock.
type ban struct {
	banned bool
	until  time.Time
	length time.Duration
}

func (b *ban) impose(now time.Time) {
	if b.banned {
		return
	}
	if now.Sub(b.until) > banMemory {
		b.length = 0
	}
	b.length = min(max(2*b.length, minBan), lease.MaxBan)
	b.banned, b.until = true, now.Add(b.length)
}

// lapse lifts the ban if its time is over, and reports whether it still stands.
func (b *ban) lapse(now time.Time) bool {
	b.banned = b.banned && now.Before(b.until)
	return b.banned
}

func (g *gate) level() int { return g.running + g.queue.size }

// pick returns a pod with room, and a doubted one only if no other has any.
func (g *gate) pick() *leased {
	if p := g.pickAmong(false); p != nil {
		return p
	}
	return g.pickAmong(true)
}

// pickAmong returns the least busy of the shared pods, or else the first of the
// others that has room, so that the last ones fall idle and can be removed.
func (g *gate) pickAmong(doubted bool) *leased {
	var best *leased
	for i, p := range g.pods {
		switch {
		case !p.usable(), p.doubted != doubted:
		case !p.shared:
			if best == nil && p.busy < p.granted {
				return p
			}
		case best == nil, p.busy < best.busy, p.busy == best.busy && i <= g.turn%len(g.pods):
			best = p
		}
	}
	if best != nil {
		g.turn++
	}
	return best
}

// occupy gives s a pod, if one has room.
func (g *gate) occupy(s *Slot) bool {
	p := g.pick()
	if p == nil {
		return false
	}
	p.busy++
	p.owed++
	p.used = true
	if p.once {
		p.spent = true
		g.owe()
	}
	g.running++
	g.peak = max(g.peak, g.running)
	s.pod, s.Pod, s.Reachable = p, &p.pod, p.reachable
	return true
}

// pass gives s a peer, if the call should go to one.
func (g *gate) pass(s *Slot) bool {
	// A router that has left passes on even a passed call. That makes no loop,
	// because it knows only of holders that were staying when it left.
	mayPass := s.options.MayPass || g.holder.left.Load()
	if len(g.peers) == 0 || !mayPass || g.selfReliant() {
		return false
	}
	for i := range g.peers {
		if p := g.peers[(g.passing+i)%len(g.peers)]; !p.banned {
			g.passing++
			g.passed = true
			s.Peer = p.address
			return true
		}
	}
	return false
}

// selfReliant reports whether calls do better to wait for the router's own slots than to be passed.
func (g *gate) selfReliant() bool {
	// Passing a call would only lead it to the same pod in question, through a router that has not heard.
	return !g.holder.leaving.Load() && slices.ContainsFunc(g.pods, func(p *leased) bool { return p.serving() && !p.banned })
}

// vacate undoes occupy or pass.
func (g *gate) vacate(s *Slot) {
	s.released = true
	p := s.pod
	if p == nil {
		g.passing--
		return
	}
	p.busy--
	p.used = true
	g.running--
	if !s.answered {
		p.owed--
	}
	if p.owed == 0 {
		p.unheard = 0
	}
	// A shared pod counts as one slot, which is free only when its last call has ended.
	freed := !p.shared || p.busy == 0
	recalled := freed && p.busy >= p.granted
	if recalled || p.spent {
		g.owe()
	}
}

func (g *gate) ban(s *Slot, now time.Time) {
	if s.pod != nil {
		g.avoid(s.pod, now)
	}
	for _, p := range g.peers {
		if p.address == s.Peer {
			p.impose(now)
		}
	}
}

// avoid bans a pod that cannot be reached, and has the executor check it.
func (g *gate) avoid(p *leased, now time.Time) {
	p.broken, p.doubted = true, true
	p.impose(now)
	g.owe()
}

// dispatch hands free slots to the head of the queue.
func (g *gate) dispatch() {
	if g.queue.size == 0 {
		return
	}
	for g.queue.head != nil && g.occupy(&g.queue.head.slot) {
		g.answer(g.queue.head, nil)
	}
	g.review()
}

// passWaiting passes on the waiting calls that have no slot here to hope for.
func (g *gate) passWaiting() {
	if len(g.peers) == 0 || g.selfReliant() {
		return
	}
	for w := range g.queue.all {
		if g.pass(&w.slot) {
			g.answer(w, nil)
			g.peak = g.level() // the call counts where it lands
		}
	}
}

func (g *gate) newWaiter(s Slot) *Waiter {
	w := g.holder.waiters.Get().(*Waiter)
	g.ticket = g.holder.tickets.Add(1)
	podless := len(g.peers) == 0 && !slices.ContainsFunc(g.pods, (*leased).serving)
	s.Cold = s.Cold || podless
	w.gate, w.ticket, w.slot = g, g.ticket, s
	return w
}

// answer ends w's wait. From then on w belongs to its caller.
func (g *gate) answer(w *Waiter, err error) {
	g.queue.remove(w)
	g.holder.lobby.dismiss(g.fn.Namespace)
	w.err = err
	w.answered <- struct{}{}
}

// overdue returns the error for a call that may wait no longer.
func (g *gate) overdue(w *Waiter, now time.Time) error {
	h := g.holder
	waited, limit := now.Sub(w.slot.since), w.slot.options.maxWait()
	if since := h.orphaned.Load(); since != nil {
		tooLong := waited >= limit || min(waited, now.Sub(*since)) >= h.config.MaxOrphanWait
		if tooLong && !slices.ContainsFunc(g.pods, (*leased).usable) {
			return unavailable(lodgev1.ReasonExecutorUnavailable, "the function needs a pod, and no executor could be reached")
		}
	}
	if waited >= limit {
		return unavailable(lodgev1.ReasonNoPodAvailable, "no pod had room for the call within %s", limit)
	}
	return nil
}

// review reports at once what the executor must not learn a second late: that
// more calls wait than it knows of, or that none does any more.
func (g *gate) review() {
	g.peak = max(g.peak, g.level())
	waiting := g.queue.size > 0
	grown := waiting && g.level() > g.reported.level
	if waiting != g.reported.waiting || grown {
		g.owe()
	}
}

// rouse makes Tick visit the gate.
func (g *gate) rouse() {
	if g.awake {
		return
	}
	g.awake = true
	g.holder.listMu.Lock()
	defer g.holder.listMu.Unlock()
	g.holder.awake[g] = struct{}{}
}

// owe asks for a report to be sent. Without an executor, the next declaration stands for it.
func (g *gate) owe() {
	h := g.holder
	if g.due || !h.declared.Load() {
		return
	}
	g.due = true
	h.listMu.Lock()
	defer h.listMu.Unlock()
	h.due = append(h.due, g)
	lease.Signal(h.wake)
}
