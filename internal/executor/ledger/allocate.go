package ledger

import (
	"slices"
	"time"

	"lodge.dev/lodge/internal/protocol/lease"
)

const (
	// evenInterval spaces the moves that take a slot from one busy router to another.
	evenInterval = 500 * time.Millisecond
	// stallAfter is how long a router's queue may stand still while another router's moves.
	stallAfter = time.Second
	// settleFor is how long a router that was passing calls on has to put its first slot to use.
	settleFor = 2 * lease.TickInterval
)

// member is a connected router's position while slots are shared out.
type member struct {
	*share
	// have counts the slots that are meant for it, want those that it could keep busy.
	have, want int
}

// short is how many more slots the router needs. One that has none needs them
// only for calls that are known not to have been passed on.
func (m *member) short() int {
	knownToWait := m.waiting > 0 && m.fresh()
	if m.have == 0 && !knownToWait {
		return 0
	}
	return max(0, m.want-m.have)
}

func (m *member) spare() int { return max(0, m.have-m.want) }

// allocation sets the targets on a function's pods that have a limit. It never
// looks at bounds: a poor choice here costs time, but cannot break a limit.
type allocation struct {
	*account
	now     time.Time
	pool    []*pod
	members []*member // the one that has gone longest without progress first
}

// allocate decides who is meant to have each slot.
func (a *account) allocate(now time.Time) {
	al := allocation{account: a, now: now}
	someoneStays := slices.ContainsFunc(a.shares, func(s *share) bool { return s.router.staying() })
	var once []*pod
	for _, p := range a.pods {
		a.trim(p)
		switch {
		case !p.live() || !p.offered:
		case p.Shared:
			for _, s := range a.shares {
				if s.router.connected() {
					s.claim(p).target = 1
				}
			}
		case p.Once:
			once = append(once, p)
		case !p.broken(now):
			al.pool = append(al.pool, p)
		}
	}
	for _, s := range a.shares {
		switch {
		case !s.router.connected():
		case s.router.leaving && s.waiting == 0 && someoneStays:
			for p, c := range s.claims {
				if p.offered && !p.Shared {
					c.target = 0
				}
			}
		default:
			al.members = append(al.members, al.member(s))
		}
	}
	if len(al.members) == 0 {
		return
	}
	slices.SortStableFunc(al.members, func(x, y *member) int { return x.progress.Compare(y.progress) })

	al.giveOnce(once)
	for _, p := range al.pool {
		al.giveFree(p)
	}
	if len(al.pool) > 0 && len(al.members) > 1 {
		if slices.ContainsFunc(al.members, func(m *member) bool { return m.waiting > 0 && m.short() > 0 }) {
			a.eagerUntil = now.Add(eagerFor)
		}
		al.moveIdle()
		al.rescue()
		al.even()
	}
}

// trim lowers the targets on p to its limit.
func (a *account) trim(p *pod) {
	if p.Shared && p.live() {
		return
	}
	for excess := a.targets(p) - p.limit(); excess > 0; {
		most := slices.MaxFunc(a.shares, func(x, y *share) int { return x.peek(p).target - y.peek(p).target }).claim(p)
		n := min(most.target, (excess+1)/2)
		most.target -= n
		excess -= n
	}
}

func (al *allocation) member(s *share) *member {
	m := &member{share: s}
	seated := 0
	for _, p := range al.pool {
		c := s.peek(p)
		m.have += c.target
		seated += min(c.busy, c.target)
	}
	// A call that runs on a slot that is being given back needs no other.
	m.want = seated + s.waiting
	if s.waiting == 0 {
		m.want += s.peak - s.running
	}
	// Its callers still wait at its peer, so the slot looks idle. Taking it back would keep it passing for good.
	if m.have > 0 && al.now.Sub(s.lastPassed) < settleFor {
		m.want = max(m.want, 1)
	}
	return m
}

// giveOnce gives each unused Once pod to a router that has a call for it.
func (al *allocation) giveOnce(pods []*pod) {
	if len(pods) == 0 {
		return
	}
	need := make([]int, len(al.members))
	for i, m := range al.members {
		need[i] = m.waiting
		for _, p := range pods {
			need[i] -= m.peek(p).target
		}
	}
	for _, p := range pods {
		i := slices.IndexFunc(need, func(n int) bool { return n > 0 })
		if i < 0 {
			return
		}
		// Only the report that clears the last bound tells whether a recalled pod was used.
		if p.limit() > 0 && al.targets(p) == 0 && al.bounds(p) == 0 {
			al.members[i].claim(p).target = 1
			al.members[i].progress = al.now
			need[i]--
			continue
		}
		for _, m := range al.members {
			if m.waiting == 0 && m.peek(p).confirmed > 0 {
				m.claim(p).target = 0
			}
		}
	}
}

// giveFree shares out p's slots that are meant for nobody: first by need, then
// evenly. Every slot is always leased, so that routers can do without the executor.
func (al *allocation) giveFree(p *pod) {
	free := p.limit() - al.targets(p)
	if free <= 0 {
		return
	}
	give := func(m *member, n int) {
		m.claim(p).target += n
		m.have += n
		free -= n
	}
	lack := func(m *member) int {
		if m.waiting == 0 {
			return 0
		}
		return max(0, m.want-m.have)
	}
	total := 0
	for _, m := range al.members {
		total += lack(m)
	}
	if total > 0 {
		part := min(free, total)
		for _, m := range al.members {
			give(m, part*lack(m)/total)
		}
	}
	poorest := slices.Clone(al.members)
	slices.SortStableFunc(poorest, func(x, y *member) int { return x.have - y.have })
	for _, m := range poorest {
		give(m, min(free, lack(m), 1))
	}
	if slices.ContainsFunc(poorest, func(m *member) bool { return m.router.staying() }) {
		poorest = slices.DeleteFunc(poorest, func(m *member) bool { return m.router.leaving })
	}
	for i, m := range poorest {
		left := len(poorest) - i
		give(m, (free+left-1)/left)
	}
}

// moveIdle moves slots that one router leaves idle to another that needs them, with some to spare.
func (al *allocation) moveIdle() {
	for _, to := range al.members {
		for _, from := range al.members {
			switch short := to.short(); {
			case from == to || from.spare() == 0:
			case short > 0:
				n := min(short, from.spare())
				al.move(from, to, n+(from.spare()-n)/2, false)
			case to.have == 0 && to.passed:
				// Passing works, so this is never worth a router's last slot.
				al.move(from, to, min((from.spare()+1)/2, from.have-1), false)
			}
		}
	}
}

// rescue gives one slot, busy or not, to a router whose calls would otherwise
// wait for ever: it has none, or long calls fill all that it has.
func (al *allocation) rescue() {
	for _, to := range al.members {
		moving := to.have > 0 && !al.stalled(to)
		if to.waiting == 0 || !to.fresh() || moving {
			continue
		}
		for _, from := range al.richest() {
			betterOff := to.have == 0 || !al.stalled(from)
			evenBusy := to.have == 0 || from.waiting > 0
			if from != to && betterOff && al.move(from, to, 1, evenBusy) > 0 {
				break
			}
		}
	}
}

func (al *allocation) stalled(m *member) bool {
	return m.waiting > 0 && al.now.Sub(m.progress) >= stallAfter
}

// even shares scarce slots in proportion to need, so that calls wait equally long on each router.
func (al *allocation) even() {
	if al.now.Sub(al.evened) < evenInterval {
		return
	}
	have, want := 0, 0
	for _, m := range al.members {
		have += m.have
		want += m.want
	}
	if want < have || want == 0 {
		return
	}
	for _, to := range al.members {
		lack := min(to.short(), have*to.want/want-to.have)
		passing := to.have == 0 && to.passed
		if passing {
			lack = 1 // with a slot its calls stay, and show what it needs
		} else if lack <= to.have/4 {
			continue
		}
		for _, from := range al.richest() {
			keep := 1
			if !passing {
				keep = max(1, have*from.want/want)
			}
			if from == to {
				continue
			}
			if n := al.move(from, to, min(lack, from.have-keep), true); n > 0 {
				lack -= n
				al.evened = al.now
			}
		}
	}
}

func (al *allocation) richest() []*member {
	members := slices.Clone(al.members)
	slices.SortStableFunc(members, func(x, y *member) int { return y.have - x.have })
	return members
}

// move retargets up to n slots and returns how many. It takes only what a router
// has confirmed, so a slot on its way serves a call before it can be taken again.
func (al *allocation) move(from, to *member, n int, evenBusy bool) int {
	moved := 0
	take := func(p *pod, most func(claim) int) {
		c := from.peek(p)
		if k := min(n-moved, most(c), c.confirmed, c.target); k > 0 {
			from.claim(p).target -= k
			from.claim(p).confirmed -= k
			to.claim(p).target += k
			moved += k
		}
	}
	// Routers that share the first pods let the last ones fall idle.
	for _, p := range al.pool {
		take(p, func(c claim) int { return min(c.target-c.busy, c.target/2) })
	}
	choices := []func(claim) int{func(c claim) int { return c.target - c.busy }}
	if evenBusy {
		// A pod whose calls come and go frees a slot sooner than one that is merely busy.
		turningOver := func(c claim) int {
			if c.used {
				return c.target
			}
			return 0
		}
		choices = append(choices, turningOver, func(c claim) int { return c.target })
	}
	for _, most := range choices {
		for _, p := range slices.Backward(al.pool) {
			take(p, most)
		}
	}
	if moved > 0 {
		from.have -= moved
		to.have += moved
		to.progress = al.now
	}
	return moved
}
