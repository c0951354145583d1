package holder

import (
	"maps"
	"slices"
	"time"

	"lodge.dev/lodge/internal/protocol/lease"
)

// reported is what a gate remembers of its last report.
type reported struct {
	at      time.Time
	level   int
	waiting bool
	active  bool
}

// Declare begins a connection to an executor. No grant of an earlier one may be applied afterwards.
func (h *Holder) Declare(self lease.Router) lease.Declaration {
	h.ack.Store(0)
	h.declared.Store(true)
	d := lease.Declaration{Router: self, Attempt: h.attempts.Add(1), Leaving: h.leaving.Load()}
	var ended []string
	for _, g := range h.allGates() {
		g.mu.Lock()
		if !g.dropped {
			g.eager = false
			d.Reports = append(d.Reports, g.report(true))
			ended = g.prune(ended)
		}
		g.mu.Unlock()
	}
	h.end(ended)
	return d
}

// Connect notes that the executor has accepted the declaration.
func (h *Holder) Connect() { h.orphaned.Store(nil) }

// Disconnect notes that the executor is away. The Holder keeps all that it holds.
func (h *Holder) Disconnect() {
	now := h.config.Now()
	h.declared.Store(false)
	h.orphaned.CompareAndSwap(nil, &now)
}

// Apply replaces what the router holds of a function. Grants must be applied one at a time, in order.
func (h *Holder) Apply(grant lease.Grant) {
	g := h.lock(grant.Function)
	defer g.mu.Unlock()
	if h.left.Load() {
		grant.Leases = nil
	}
	g.setLeases(grant.Leases)
	g.setPeers(grant.Holders)
	g.eager = grant.Eager
	// Stored and read under the gate's lock, so no report acknowledges a grant that it does not reflect.
	h.ack.Store(grant.Seq)
	g.dispatch()
	g.passWaiting()
	if grant.Refusal != nil {
		for w := range g.queue.all {
			if w.ticket <= grant.Through {
				g.answer(w, grant.Refusal)
			}
		}
	}
	g.rouse()
	g.owe()
}

// Due signals that [Holder.Reports] has something to return.
func (h *Holder) Due() <-chan struct{} { return h.wake }

// Reports returns a batch of the reports that are due. They must be sent in the order returned.
func (h *Holder) Reports() []lease.Report {
	var (
		reports []lease.Report
		ended   []string
	)
	for weight := 0; weight < lease.BatchWeight; {
		g := h.nextDue()
		if g == nil {
			break
		}
		g.mu.Lock()
		g.due = false
		report := g.report(false)
		ended = g.prune(ended)
		g.mu.Unlock()
		reports = append(reports, report)
		weight += 1 + len(report.Pods)
	}
	h.end(ended)
	return reports
}

func (h *Holder) nextDue() *gate {
	h.listMu.Lock()
	defer h.listMu.Unlock()
	if len(h.due) == 0 {
		return nil
	}
	g := h.due[0]
	h.due[0] = nil
	if h.due = h.due[1:]; len(h.due) > 0 {
		lease.Signal(h.wake)
	}
	return g
}

// Tick lifts bans, watches pods that owe answers, ends overlong waits, schedules reports and drops idle state.
// It visits only the functions that are in use.
func (h *Holder) Tick() {
	now := h.config.Now()
	var step time.Duration
	if last := h.ticked.Swap(&now); last != nil {
		step = min(now.Sub(*last), maxStep)
	}
	h.listMu.Lock()
	gates := slices.Collect(maps.Keys(h.awake))
	h.listMu.Unlock()
	var (
		ended  []string
		checks []Check
	)
	for _, g := range gates {
		g.mu.Lock()
		for _, p := range g.pods {
			checks = g.watch(p, now, step, checks)
		}
		ended = g.tick(now, ended)
		empty := g.empty()
		g.mu.Unlock()
		if empty {
			h.drop(g)
		}
	}
	for _, check := range checks {
		h.config.Check(check)
	}
	h.end(ended)
}

// Drain makes the router pass on the calls for which it has no free slot.
func (h *Holder) Drain() { h.leaving.Store(true) }

// Idle reports whether no call runs, waits or is being passed on.
func (h *Holder) Idle() bool {
	return !slices.ContainsFunc(h.allGates(), func(g *gate) bool {
		g.mu.Lock()
		defer g.mu.Unlock()
		return g.level()+g.passing > 0
	})
}

// Surrender gives up every slot for good. Once the Holder is [Holder.Idle] after that, it holds nothing.
func (h *Holder) Surrender() {
	h.Drain()
	h.left.Store(true)
	for _, g := range h.allGates() {
		g.mu.Lock()
		if !g.dropped {
			g.setLeases(nil)
			g.passWaiting()
			for w := range g.queue.all {
				g.answer(w, stopping())
			}
			g.rouse()
		}
		g.mu.Unlock()
	}
}

func (h *Holder) allGates() []*gate {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return slices.Collect(maps.Values(h.gates))
}

func (h *Holder) drop(g *gate) {
	h.mu.Lock()
	defer h.mu.Unlock()
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.empty() && !g.dropped {
		g.dropped = true
		delete(h.gates, g.fn)
	}
}

func (h *Holder) end(podUIDs []string) {
	for _, uid := range podUIDs {
		h.config.Ended(uid)
	}
}

// setLeases orders the pods as granted, followed by those that are being given back.
func (g *gate) setLeases(leases []lease.Lease) {
	old := make(map[string]*leased, len(g.pods))
	for _, p := range g.pods {
		p.granted = 0
		old[p.pod.UID] = p
	}
	pods := make([]*leased, 0, len(leases))
	for _, l := range leases {
		p := old[l.Pod.UID]
		if p == nil {
			p = newLeased(l.Pod)
		}
		delete(old, l.Pod.UID)
		p.granted, p.shared, p.once = l.Slots, l.Shared, l.Once
		if p.paused = (time.Time{}); l.Paused {
			p.paused = g.holder.config.Now()
		}
		pods = append(pods, p)
	}
	for _, p := range g.pods {
		if old[p.pod.UID] != nil {
			pods = append(pods, p)
		}
	}
	g.pods = pods
}

func (g *gate) setPeers(addresses []string) {
	peers := make([]*peer, len(addresses))
	for i, address := range addresses {
		if known := slices.IndexFunc(g.peers, func(p *peer) bool { return p.address == address }); known >= 0 {
			peers[i] = g.peers[known]
		} else {
			peers[i] = &peer{address: address}
		}
	}
	g.peers = peers
}

// report returns the gate's state and begins a new period.
func (g *gate) report(declare bool) lease.Report {
	r := lease.Report{
		Function: g.fn, Ack: g.holder.ack.Load(),
		Running: g.running, Waiting: g.queue.size, Peak: g.peak, Passed: g.passed, Ticket: g.ticket,
		Unanswered: g.outcomes.unanswered, TimedOut: g.outcomes.timedOut,
	}
	now := g.holder.config.Now()
	if at := g.outcomes.answered; !at.IsZero() {
		r.Answered, r.AnsweredAgo = true, now.Sub(at)
	}
	for _, p := range g.pods {
		holding := lease.Holding{UID: p.pod.UID, Granted: p.granted, Busy: p.busy, Used: p.used, Broken: p.broken, Spent: p.spent, Suspect: p.suspect, Stuck: p.stuck}
		if p.spent {
			holding.Granted = 0
		}
		if declare {
			holding.Lease = &lease.Lease{Pod: p.pod, Shared: p.shared, Once: p.once}
		}
		r.Pods = append(r.Pods, holding)
		p.used, p.broken = false, false
	}
	if declare {
		for _, p := range g.peers {
			r.Holders = append(r.Holders, p.address)
		}
	}
	g.reported = reported{at: now, level: g.level(), waiting: r.Waiting > 0, active: g.peak > 0 || g.passed}
	g.peak, g.passed, g.outcomes = g.level(), false, outcomes{}
	return r
}

// prune follows a report: it removes the pods whose lease is over and appends their UIDs to ended.
func (g *gate) prune(ended []string) []string {
	g.pods = slices.DeleteFunc(g.pods, func(p *leased) bool {
		over := p.granted == 0 && p.busy == 0 && !p.suspect
		if over {
			ended = append(ended, p.pod.UID)
		}
		return over
	})
	return ended
}

func (g *gate) tick(now time.Time, ended []string) []string {
	avoiding := false
	for _, p := range g.pods {
		avoiding = p.lapse(now) || p.inQuestion() || avoiding
		p.doubted = p.doubted && now.Sub(p.until) < banMemory
	}
	for _, p := range g.peers {
		avoiding = p.lapse(now) || avoiding
	}
	g.dispatch()
	g.passWaiting()
	for w := range g.queue.all {
		if err := g.overdue(w, now); err != nil {
			g.answer(w, err)
		}
	}
	g.review()

	if !g.holder.declared.Load() {
		g.report(false) // nobody listens, but the period must end for the gate to fall idle
		ended = g.prune(ended)
	}
	switch {
	case g.peak > 0 || g.passed || g.reported.active:
		if g.eager || now.Sub(g.reported.at) >= lease.ReportInterval {
			g.owe()
		}
	case !avoiding && !g.due && g.passing == 0:
		g.awake = false
		g.holder.listMu.Lock()
		delete(g.holder.awake, g)
		g.holder.listMu.Unlock()
	}
	return ended
}

func (g *gate) empty() bool { return !g.awake && len(g.pods) == 0 && len(g.peers) == 0 }
