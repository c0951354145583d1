package ledger

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"lodge.dev/lodge/internal/protocol/lease"
)

var seeds = flag.Uint64("seeds", 25, "number of simulations of each kind") //nolint:gochecknoglobals // a test flag

// simulation adds callers, a simple executor and faults to a world.
type simulation struct {
	*world
	workloads []*workload
	// later holds what is to happen, such as the end of a fault.
	later   []message
	adopted bool
	stopped bool
	// patience is the longest that a call may wait under one leader.
	patience time.Duration
	deposed  time.Time
	served   int
}

type workload struct {
	fn       lease.Function
	offer    Offer
	maxPods  int
	starting int
	longest  time.Duration
	callers  []*call
	// unanswered counts calls in a row.
	unanswered int
}

// maxUnanswered allows each of three stuck pods to be found by every caller and router.
const maxUnanswered = 3 * (12 + 4)

// TestSimulation checks, under random load and delays, that no limit is passed,
// no call is sent twice and none starves. Run one seed again with -run.
func TestSimulation(t *testing.T) {
	for _, faults := range []bool{false, true} {
		for seed := range *seeds {
			t.Run(fmt.Sprintf("faults=%t/seed=%d", faults, seed), func(t *testing.T) {
				t.Parallel()
				simulate(t, seed, faults)
			})
		}
	}
}

func simulate(t *testing.T, seed uint64, faults bool) {
	s := &simulation{world: newWorld(t, seed, 2+int(seed%3)), adopted: true, patience: 15 * time.Second}
	s.maxDelay = s.upTo(60 * time.Millisecond)
	if faults {
		s.flaky, s.patience = 0.002, 45*time.Second
	}
	for i, offer := range []Offer{{Slots: 1}, {Slots: 1 + s.rand.IntN(10)}, {Once: true}, {Shared: true}} {
		s.workloads = append(s.workloads, &workload{
			fn: function(fmt.Sprint(i)), offer: offer, maxPods: 1 + s.rand.IntN(3),
			longest: s.upTo(400 * time.Millisecond), callers: make([]*call, 1+s.rand.IntN(12)),
		})
	}
	s.eachStep = s.act
	for range 30 {
		s.run(s.upTo(4 * time.Second))
		if faults {
			s.strike()
		}
		s.change()
	}

	s.stopped = true
	s.await("faults and calls end", 2*time.Minute, func() bool { return len(s.later)+len(s.calls) == 0 })
	s.run(lease.ReportInterval) // a report on its way may yet start a pod
	s.await("the last pods start", time.Second, func() bool { return len(s.later) == 0 })
	if s.served < 100 {
		t.Errorf("only %d calls were served", s.served)
	}
	for _, p := range s.pods {
		if !p.deleted {
			s.withdraw(p)
			s.changed[p.fn]++
		}
	}
	s.await("the pods drain", 15*time.Second, func() bool {
		return !slices.ContainsFunc(s.pods, func(p *testPod) bool { return !p.deleted })
	})
	s.checkEmpty()
}

func (s *simulation) after(d time.Duration, action func()) {
	s.later = append(s.later, message{s.now.Add(d), action})
	slices.SortStableFunc(s.later, func(a, b message) int { return a.at.Compare(b.at) })
}

// anyRouter returns one that takes new calls.
func (s *simulation) anyRouter() *node {
	up := slices.DeleteFunc(slices.Clone(s.routers), func(n *node) bool { return n.dead || n.frozen || n.leaving })
	if len(up) == 0 {
		return nil
	}
	return up[s.rand.IntN(len(up))]
}

// strike begins a fault, which may overlap others.
func (s *simulation) strike() {
	n := s.anyRouter()
	if n == nil {
		return
	}
	switch s.rand.IntN(8) {
	case 0:
		s.cut(n)
	case 1:
		s.cut(n)
		n.cutOff = true
		s.after(s.upTo(14*time.Second), func() { n.cutOff = false })
	case 2:
		n.frozen = true
		s.after(s.upTo(14*time.Second), func() { n.frozen = false })
	case 3:
		s.kill(n, s.rand.IntN(4) > 0)
		s.after(s.upTo(2*time.Second), func() { s.addRouter() })
	case 6:
		if pods := s.podsOf(s.workloads[s.rand.IntN(len(s.workloads))]); len(pods) > 0 {
			pods[s.rand.IntN(len(pods))].stuck = true
		}
	case 4, 5:
		if s.ledger == nil || !s.adopted {
			return
		}
		s.killLeader()
		s.adopted, s.deposed = false, s.now
		s.after(s.upTo(3*time.Second), func() {
			s.elect()
			s.after(s.upTo(100*time.Millisecond), func() {
				s.adopt()
				s.adopted = true
				for _, load := range s.workloads {
					s.changed[load.fn]++
				}
			})
		})
	}
}

// change does what happens on a good day: a pod is replaced, or a router.
func (s *simulation) change() {
	switch n := s.anyRouter(); {
	case n != nil && s.rand.IntN(6) == 0:
		s.addRouter()
		s.drain(n)
		var try func()
		try = func() {
			if !n.dead && !s.leave(n) {
				s.after(100*time.Millisecond, try)
			}
		}
		s.after(time.Second, try)
	case s.adopted:
		if pods := s.podsOf(s.workloads[s.rand.IntN(len(s.workloads))]); len(pods) > 0 {
			s.withdraw(pods[s.rand.IntN(len(pods))])
			s.changed[pods[0].fn]++
		}
	}
}

func (s *simulation) podsOf(load *workload) []*testPod {
	var pods []*testPod
	for _, p := range s.pods {
		if p.fn == load.fn && !p.deleted {
			pods = append(pods, p)
		}
	}
	return pods
}

func (s *simulation) act() {
	s.deliver(&s.later)
	for _, load := range s.workloads {
		s.makeCalls(load)
		// Like the real executor, this one acts only when it is told to.
		if s.adopted && s.changed[load.fn] > 0 {
			s.changed[load.fn] = 0
			s.reconcile(load)
		}
	}
}

func (s *simulation) makeCalls(load *workload) {
	for i, c := range load.callers {
		switch {
		case c == nil:
		case !c.over:
			if c.sends == 0 && min(s.now.Sub(c.began), s.now.Sub(s.deposed)) > s.patience {
				s.t.Fatalf("a call of %s on %s has waited for %s", c.fn.Name, c.node.ID, s.patience)
			}
			continue
		case c.err == nil:
			s.served++
			load.unanswered = 0
		case errors.Is(c.err, errNoAnswer):
			if load.unanswered++; load.unanswered > maxUnanswered {
				s.t.Fatalf("%d calls of %s in a row got no answer", load.unanswered, c.fn.Name)
			}
		case s.flaky == 0 || !errors.Is(c.err, errRouterDied):
			s.t.Fatalf("a call of %s on %s failed: %v", c.fn.Name, c.node.ID, c.err)
		}
		load.callers[i] = nil
		if !s.stopped && s.rand.IntN(10) == 0 {
			if n := s.anyRouter(); n != nil {
				load.callers[i] = s.call(n, load.fn, s.upTo(load.longest))
			}
		}
	}
}

func (s *simulation) reconcile(load *workload) {
	usage := s.ledger.Usage(load.fn)
	unknown := maps.Clone(usage.Pods)
	count := load.starting
	for _, p := range s.podsOf(load) {
		delete(unknown, p.Pod.UID)
		if usage.Pods[p.Pod.UID].Stuck && !p.withdrawn {
			if !p.stuck {
				s.t.Fatalf("%s answers, but is Stuck", p.Pod.UID)
			}
			s.withdraw(p)
		}
		pod := usage.Pods[p.Pod.UID]
		switch retired := p.withdrawn || pod.Spent; {
		case retired && !pod.Held:
			if p.running > 0 {
				s.t.Fatalf("%s has a call, but is not Held", p.Pod.UID)
			}
			p.drained = true
			s.delete(p)
		case pod.Fenced && !p.withdrawn:
			// Deleting takes a while, and a new leader may come first and offer the pod again.
			ledger := s.ledger
			s.after(s.upTo(3*time.Second), func() {
				if s.ledger == ledger {
					s.delete(p)
					s.changed[p.fn]++
				}
			})
			count++
		case pod.Fenced:
			s.delete(p)
		default:
			count++
		}
	}
	for _, uid := range slices.Sorted(maps.Keys(unknown)) {
		s.ledger.Forget(load.fn, uid)
	}
	if usage.Waiting > 0 && count < load.maxPods {
		load.starting++
		s.after(s.upTo(300*time.Millisecond), func() {
			load.starting--
			if s.adopted {
				s.offer(load.fn, load.offer)
			}
			s.changed[load.fn]++
		})
	}
}
