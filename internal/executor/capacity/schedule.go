package capacity

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/base/problem"
)

const (
	// useWithin is how long a turn is kept for a bidder that has been woken.
	useWithin = time.Second
	// halfLife is how fast a tenant's starts are forgotten. One with more than busyAbove of them is no newcomer.
	halfLife  = 10 * time.Second
	busyAbove = 5
	// stopsPerStart is how many pods that stop cost a node as much as one that starts.
	stopsPerStart = 2
	ageEvery      = 10 * time.Second
)

// schedule decides whose pod starts next, across all tenants. It reads no clock, takes no lock and calls nothing.
type schedule struct {
	pace
	lines map[Bidder]*line
	// places are the turns that have been given and the starts that they became.
	places []*place
	// starting and stopping hold since when pods have burdened the nodes without a turn.
	starting, stopping map[types.NamespacedName]time.Time
	records            map[string]record
	// passes counts, for each class, the starts that have gone ahead of it since its last.
	passes [classes]int
	// given is when the last turn was, and empty when nobody last waited for one.
	given, empty, aged time.Time
}

// line is a bid that waits.
type line struct {
	// Bid has the wants that have no turn yet.
	Bid
	since time.Time
}

type stage int

const (
	// offered places wait for their bidder, taken ones for their pod.
	offered stage = iota
	taken
	begun
)

// place is room for one start.
type place struct {
	bidder Bidder
	class  Class
	stage  stage
	// since is when it reached its stage, and waited how long its bid had stood in line.
	since  time.Time
	waited time.Duration
	pod    types.NamespacedName
	// telling is true if the start's time depends on the cluster alone. crowd is for [pace.learn].
	telling bool
	crowd   int
}

// record is what a tenant has had lately.
type record struct {
	starts float64
	last   time.Time
}

func (r record) at(now time.Time) float64 {
	return r.starts * math.Exp2(-float64(now.Sub(r.last))/float64(halfLife))
}

func newSchedule(fixed int) *schedule {
	return &schedule{
		pace:  pace{fixed: fixed, nodes: map[string]time.Time{}},
		lines: map[Bidder]*line{}, records: map[string]record{},
		starting: map[types.NamespacedName]time.Time{}, stopping: map[types.NamespacedName]time.Time{},
	}
}

// bid replaces a bidder's wants. It keeps its place in line, and the offers that it still has a use for.
func (s *schedule) bid(bid Bid, now time.Time) {
	if len(s.lines) == 0 {
		s.empty = now
	}
	wanted, offers := bid.Wants.Total(), 0
	s.places = slices.DeleteFunc(s.places, func(p *place) bool {
		if p.bidder != bid.Bidder || p.stage != offered {
			return false
		}
		offers++
		return offers > wanted
	})
	bid.Wants = bid.Wants.Less(offers)
	switch l := s.lines[bid.Bidder]; {
	case bid.Wants.Total() == 0:
		delete(s.lines, bid.Bidder)
	case l == nil, bid.Wants.urgency() < l.Wants.urgency():
		s.lines[bid.Bidder] = &line{Bid: bid, since: now}
	default:
		l.Bid = bid
	}
}

// advance offers the places that are free, and returns to whom.
func (s *schedule) advance(now time.Time) (woken []Bid) {
	s.expire(now)
	for l := s.next(now); l != nil; l = s.next(now) {
		s.offer(l, now)
		woken = append(woken, l.Bid)
	}
	s.pressed = s.pressed || len(s.lines) > 0
	crowd := len(s.places) + s.burden()
	for _, p := range s.places {
		p.crowd = max(p.crowd, crowd)
	}
	return woken
}

// burden counts the pods that load the nodes without a turn. Those that stop never hold up a lone start.
func (s *schedule) burden() int {
	if len(s.places) == 0 {
		return len(s.starting)
	}
	return len(s.starting) + len(s.stopping)/stopsPerStart
}

// next returns the line whose turn it is, or nil if none may start a pod now.
func (s *schedule) next(now time.Time) *line {
	common, all := s.limits()
	if len(s.places) >= all || len(s.lines) == 0 {
		return nil
	}
	load := len(s.places)
	// Pods that take no turns slow the others down, but cannot stop them.
	if now.Sub(s.given) < s.moment() {
		load += s.burden()
	}
	var heads [classes]*line
	for _, l := range s.lines {
		class := l.Wants.urgency()
		if mayUseHeadroom := s.overdue(class) || s.newcomer(l, now); load >= common && !mayUseHeadroom {
			continue
		}
		if heads[class] == nil || s.order(l, heads[class], now) < 0 {
			heads[class] = l
		}
	}
	for class, head := range heads {
		if head != nil && s.overdue(Class(class)) {
			return head
		}
	}
	return cmp.Or(heads[:]...)
}

func (s *schedule) overdue(class Class) bool { return s.passes[class] >= class.mostPasses() }

// newcomer reports whether a line is for the first pod of a tenant that has asked for little.
func (s *schedule) newcomer(l *line, now time.Time) bool {
	if l.Wants[First] == 0 || s.records[l.Tenant].at(now) > busyAbove {
		return false
	}
	return !slices.ContainsFunc(s.places, func(p *place) bool { return p.bidder.Tenant == l.Tenant && p.class == First })
}

// order puts first the tenant that has had the fewest starts lately, and then whoever has waited longest.
func (s *schedule) order(a, b *line, now time.Time) int {
	had := func(l *line) float64 { return math.Round(s.records[l.Tenant].at(now)) }
	return cmp.Or(cmp.Compare(had(a), had(b)), a.since.Compare(b.since), cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Name, b.Name))
}

func (s *schedule) offer(l *line, now time.Time) {
	class := l.Wants.urgency()
	s.places = append(s.places, &place{bidder: l.Bidder, class: class, since: now, waited: now.Sub(l.since)})
	s.records[l.Tenant], s.given = record{starts: s.records[l.Tenant].at(now) + 1, last: now}, now
	if l.Wants, l.since = l.Wants.Less(1), now; l.Wants.Total() == 0 {
		delete(s.lines, l.Bidder)
	}
	var waiting [classes]bool
	for _, other := range s.lines {
		waiting[other.Wants.urgency()] = true
	}
	for other := range classes {
		if s.passes[other]++; other == class || !waiting[other] {
			s.passes[other] = 0
		}
	}
}

// move takes one of a bidder's places to its next stage. It returns nil if there is none at that one.
func (s *schedule) move(bidder Bidder, from stage, now time.Time) *place {
	for _, p := range s.places {
		if p.bidder == bidder && p.stage == from {
			p.stage, p.since = from+1, now
			return p
		}
	}
	return nil
}

func (s *schedule) placeOf(pod types.NamespacedName) int {
	return slices.IndexFunc(s.places, func(p *place) bool { return p.pod == pod })
}

// end frees a pod's place, if it still has one.
func (s *schedule) end(pod types.NamespacedName, started bool, now time.Time) {
	delete(s.starting, pod)
	i := s.placeOf(pod)
	if i < 0 {
		return
	}
	p := s.places[i]
	s.places = slices.Delete(s.places, i, i+1)
	if !started {
		return
	}
	s.held(now.Sub(p.since))
	if p.telling && now.Before(s.due(p)) {
		s.learn(p.since, now, p.crowd)
	}
}

func (s *schedule) due(p *place) time.Time {
	if p.stage == offered {
		return p.since.Add(useWithin)
	}
	return p.since.Add(s.moment())
}

func (s *schedule) expire(now time.Time) {
	s.places = slices.DeleteFunc(s.places, func(p *place) bool {
		switch {
		case now.Before(s.due(p)):
			return false
		case p.stage == offered:
			delete(s.lines, p.bidder) // if it is only late, it bids again
		default:
			s.held(s.moment())
		}
		return true
	})
	over := func(_ types.NamespacedName, since time.Time) bool { return now.Sub(since) >= s.moment() }
	maps.DeleteFunc(s.starting, over)
	maps.DeleteFunc(s.stopping, over)
	if now.Sub(s.aged) >= ageEvery {
		s.aged = now
		s.age(now)
		maps.DeleteFunc(s.records, func(_ string, r record) bool { return r.at(now) < 0.1 })
	}
}

// again returns when time alone may give a line its turn, or zero if it cannot.
func (s *schedule) again(now time.Time) time.Time {
	if len(s.lines) == 0 {
		return time.Time{}
	}
	soonest := now.Add(s.moment())
	if unburdened := s.given.Add(s.moment()); unburdened.After(now) {
		soonest = unburdened
	}
	for _, p := range s.places {
		if due := s.due(p); due.Before(soonest) {
			soonest = due
		}
	}
	return soonest
}

// refusal returns why a call should not wait for the bidder's pod, or nil if it should.
func (s *schedule) refusal(bidder Bidder, call Call, now time.Time) *problem.Problem {
	mayYetGrow := s.fixed == 0 && !s.settled && now.Sub(s.empty) < settleWait
	if len(s.lines) == 0 || mayYetGrow {
		return nil
	}
	common, _ := s.limits()
	ahead := s.ahead(&line{Bid: Bid{Bidder: bidder}, since: call.Since}, call.Behind, now)
	if ahead < common {
		return nil // it is among the next, and no retry would do better
	}
	start := cmp.Or(s.turnover, usualStart)
	return call.verdict(start*time.Duration(ahead+1)/time.Duration(max(common, len(s.places))), start, now)
}

// ahead counts the first pods that start before one of a line: the tenant's own, and one of each other tenant for each of those.
func (s *schedule) ahead(mine *line, own int, now time.Time) int {
	wants, before := map[string]int{}, map[string]int{}
	for _, l := range s.lines {
		switch {
		case l.Wants[First] == 0, l.Bidder == mine.Bidder:
		case l.Tenant != mine.Tenant:
			wants[l.Tenant] += l.Wants[First]
			if s.order(l, mine, now) < 0 {
				before[l.Tenant] = 1
			}
		case l.since.Before(mine.since):
			own += l.Wants[First]
		}
	}
	ahead := own
	for tenant, pods := range wants {
		ahead += min(pods, own+before[tenant])
	}
	return ahead
}
