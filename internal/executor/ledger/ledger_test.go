package ledger

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/lease"
)

const (
	short = 20 * time.Millisecond
	long  = time.Hour
)

// warm returns a world of two routers, among which one pod has been shared out.
func warm(t *testing.T, offer Offer) (w *world, a, b *node, p *testPod) {
	w = newWorld(t, 1, 2)
	p = w.offer(function("f"), offer)
	w.run(time.Second)
	return w, w.routers[0], w.routers[1], p
}

func TestCallsInARowNeedOnePod(t *testing.T) {
	for _, offer := range []Offer{{Slots: 1}, {Slots: 2}, {Slots: 10}, {Shared: true}} {
		for seed := range uint64(20) {
			t.Run(fmt.Sprintf("slots=%d/seed=%d", offer.Slots, seed), func(t *testing.T) {
				w, fn := newWorld(t, seed, 2), function("f")
				w.maxDelay = w.upTo(100 * time.Millisecond)
				first := w.call(w.routers[0], fn, step)
				w.await("the call is seen", time.Second, func() bool { return w.ledger.Usage(fn).Waiting == 1 })
				w.offer(fn, offer)
				w.eachStep = func() {
					if u := w.ledger.Usage(fn); u.Demand > 1 || u.Waiting > 0 {
						t.Fatalf("Demand = %d, Waiting = %d", u.Demand, u.Waiting)
					}
				}
				w.finish(time.Second, first)
				for i := range 50 {
					w.finish(5*time.Second, w.call(w.routers[(i+1)%2], fn, w.upTo(time.Duration(seed)*100*time.Millisecond)))
				}
			})
		}
	}
}

func TestBurstKeepsPodsFull(t *testing.T) {
	for _, onFirst := range []int{30, 50, 59, 60} {
		t.Run(fmt.Sprint(onFirst), func(t *testing.T) {
			w, fn := newWorld(t, 1, 2), function("f")
			var calls []*call
			for i := range 60 {
				calls = append(calls, w.call(w.routers[min(i/onFirst, 1)], fn, 2*time.Second))
			}
			w.await("the calls are seen", time.Second, func() bool { return w.ledger.Usage(fn).Waiting == 60 })
			first := w.offer(fn, Offer{Slots: 10})
			w.run(100 * time.Millisecond)
			if u := w.ledger.Usage(fn); u.Demand != 60 || u.Waiting != 50 {
				t.Errorf("with one pod: Demand = %d, Waiting = %d, want 60, 50", u.Demand, u.Waiting)
			}
			second := w.offer(fn, Offer{Slots: 10})
			// Three rounds of 2 s; a slot that lay idle would make a fourth.
			w.finish(6500*time.Millisecond, calls...)
			if first.served+second.served != 60 {
				t.Errorf("served %d and %d", first.served, second.served)
			}
		})
	}
}

func TestLoadThatMovesStartsNoPod(t *testing.T) {
	w, a, b, p := warm(t, Offer{Slots: 10})
	w.eachStep = func() {
		if u := w.ledger.Usage(p.fn); u.Waiting > 0 {
			t.Fatalf("Waiting = %d, with never more than 10 calls", u.Waiting)
		}
	}
	for _, n := range []*node{a, b, a, b} {
		var calls []*call
		for range 10 {
			calls = append(calls, w.call(n, p.fn, 1700*time.Millisecond))
		}
		w.finish(2200*time.Millisecond, calls...)
	}
}

func TestBusyRouterStopsPassing(t *testing.T) {
	for seed := range uint64(10) {
		w, fn := newWorld(t, seed, 2), function("f")
		w.maxDelay = 0
		// Sixteen callers on each router, each calling again as soon as it is answered.
		callers := make([]*call, 32)
		active, passed, served := 16, 0, 0
		w.eachStep = func() {
			for i, c := range callers[:active] {
				if c != nil && !c.over {
					continue
				}
				if c != nil {
					served++
					if c.slot.Peer != "" {
						passed++
					}
				}
				callers[i] = w.call(w.routers[i/16], fn, short+w.upTo(short))
			}
		}
		w.run(time.Second)
		for range 4 {
			w.offer(fn, Offer{Slots: 1})
		}
		w.run(time.Second)
		active = len(callers)
		w.run(3 * time.Second)
		passed, served = 0, 0
		w.run(3 * time.Second)
		if passed > 0 || served == 0 {
			t.Errorf("seed %d: %d of %d calls were passed on", seed, passed, served)
		}
	}
}

func TestSurplusPodsFallIdle(t *testing.T) {
	w, a, b, first := warm(t, Offer{Slots: 10})
	last := w.offer(first.fn, Offer{Slots: 10})
	w.run(time.Second)
	offered := w.usage(last).LastUsed
	for range 20 {
		w.finish(time.Second, w.call(a, first.fn, short), w.call(a, first.fn, short), w.call(b, first.fn, short))
	}
	w.run(2 * time.Second)
	if last.served > 0 || w.usage(last).LastUsed != offered || !w.usage(first).LastUsed.After(offered) {
		t.Errorf("first pod: %d calls, %+v; last: %d, %+v", first.served, w.usage(first), last.served, w.usage(last))
	}
}

func TestSharedPodsTakeTurns(t *testing.T) {
	w, a, _, first := warm(t, Offer{Shared: true})
	second := w.offer(first.fn, Offer{Shared: true})
	w.run(time.Second)
	for range 10 {
		w.finish(time.Second, w.call(a, first.fn, short))
	}
	for range 100 {
		w.call(a, first.fn, long)
	}
	w.step()
	if first.served != 55 || second.served != 55 {
		t.Errorf("served %d and %d, want 55 each", first.served, second.served)
	}
}

func TestLongCallStarvesNobody(t *testing.T) {
	w, a, b, p := warm(t, Offer{Slots: 1})
	w.offer(p.fn, Offer{Slots: 1})
	w.run(time.Second)
	w.call(a, p.fn, long)
	for range 500 {
		w.call(b, p.fn, 100*time.Millisecond)
	}
	w.finish(3*time.Second, w.call(a, p.fn, short))
}

func TestHeldUntilTheLastCallEnds(t *testing.T) {
	w, a, b, p := warm(t, Offer{Slots: 4})
	c := w.call(a, p.fn, 3*time.Second)
	w.step()
	w.withdraw(p)
	w.run(2 * time.Second)
	if !w.usage(p).Held || len(a.ended) > 0 || len(b.ended) != 1 {
		t.Fatalf("during the call: %+v, ended %v and %v", w.usage(p), a.ended, b.ended)
	}
	w.changed[p.fn] = 0
	w.finish(2*time.Second, c)
	w.run(lease.TickInterval)
	if w.usage(p).Held || w.changed[p.fn] == 0 || len(a.ended) != 1 {
		t.Fatalf("after the call: %+v, %d changes, ended %v", w.usage(p), w.changed[p.fn], a.ended)
	}
	w.delete(p)
	w.checkEmpty()
}

func TestReportThatCrossesAGrantFreesNothing(t *testing.T) {
	w, fn := newWorld(t, 1, 1), function("f")
	router := w.routers[0]
	session := router.link.session
	p := w.offer(fn, Offer{Slots: 1})
	onItsWay := session.Grants()
	w.withdraw(p)
	recall := session.Grants()

	session.Receive([]lease.Report{{Function: fn}})
	if !w.usage(p).Held {
		t.Fatal("Held is false while the router has yet to receive the pod")
	}
	for _, grant := range slices.Concat(onItsWay, recall) {
		router.Apply(grant)
	}
	session.Receive(router.Reports())
	if w.usage(p).Held {
		t.Error("Held is true after the recall was acknowledged")
	}
}

func TestDroppedStateDoesNotHauntItsSuccessor(t *testing.T) {
	w, a, _, old := warm(t, Offer{Slots: 1})
	w.delete(old)
	w.await("the state is dropped", freshWithin, func() bool { return len(w.ledger.Functions()) == 0 })
	p := w.offer(old.fn, Offer{Slots: 1})
	w.call(a, p.fn, long)
	w.run(time.Second)
	if !w.usage(p).Held {
		t.Error("the Ledger lost a pod that has a call")
	}
}

func TestFunctionMadeAgainHasNoSlots(t *testing.T) {
	w, a, _, p := warm(t, Offer{Slots: 4})
	again := p.fn
	again.UID = "another"
	c := w.call(a, again, short)
	w.run(time.Second)
	if c.sends > 0 || w.ledger.Usage(again).Waiting != 1 {
		t.Errorf("sent %d times, usage %+v", c.sends, w.ledger.Usage(again))
	}
}

func TestUnreachablePod(t *testing.T) {
	w, a, _, bad := warm(t, Offer{Slots: 2})
	bad.deleted = true
	first := w.call(a, bad.fn, time.Second)
	w.await("it is reported", time.Second, func() bool { return w.usage(bad).Broken && w.ledger.Usage(bad.fn).Waiting > 0 })
	w.run(10 * time.Second)
	if !w.usage(bad).Broken {
		t.Error("a pod that keeps failing is no longer Broken")
	}
	w.offer(bad.fn, Offer{Slots: 1})
	w.finish(2*time.Second, first)
	w.await("Broken lapses", 5*time.Second, func() bool { return !w.usage(bad).Broken })
}

func TestRefusal(t *testing.T) {
	w, fn := newWorld(t, 1, 2), function("f")
	refusal := problem.New(http.StatusInternalServerError, lodgev1.ReasonLoadFailed, "syntax error")
	refused := func(c *call) {
		t.Helper()
		w.await("the call is answered", 100*time.Millisecond, func() bool { return c.over })
		if !errors.Is(c.err, refusal) {
			t.Fatalf("the call ended with %v", c.err)
		}
	}
	waiting := w.call(w.routers[0], fn, short)
	w.run(time.Second)
	w.ledger.Refuse(fn, refusal)
	refused(waiting)

	w.run(5 * time.Second)
	w.changed[fn] = 0
	refused(w.call(w.routers[1], fn, short))
	if u := w.ledger.Usage(fn); u.Demand != 1 || u.Waiting != 0 || w.changed[fn] != 1 {
		t.Errorf("usage %+v after %d changes", u, w.changed[fn])
	}

	// Not even a refusal that is on its way answers a call made after it was lifted.
	w.call(w.routers[0], fn, short)
	w.await("a refusal is sent", time.Second, func() bool { return len(w.routers[0].link.down) > 0 })
	w.ledger.Refuse(fn, nil)
	later := w.call(w.routers[0], fn, short)
	w.run(time.Second)
	p := w.offer(fn, Offer{Slots: 1})
	w.ledger.Refuse(fn, refusal) // of no effect while there is a pod
	w.finish(time.Second, later, w.call(w.routers[1], fn, short))

	w.ledger.Refuse(fn, nil)
	w.delete(p)
	w.checkEmpty()
}

func TestWithoutExecutor(t *testing.T) {
	w, a, b, p := warm(t, Offer{Slots: 1})
	w.killLeader()
	cold := w.call(a, function("cold"), short)
	for range 29 {
		w.finish(100*time.Millisecond, w.call(a, p.fn, step), w.call(b, p.fn, step))
		w.run(time.Second - w.now.Sub(cold.began)%time.Second)
	}
	if cold.over {
		t.Fatalf("the cold call ended early: %v", cold.err)
	}
	w.await("the cold call ends", 2*time.Second, func() bool { return cold.over })
	if got := problem.As(cold.err); got == nil || got.Status != http.StatusServiceUnavailable ||
		got.Reason != lodgev1.ReasonExecutorUnavailable || got.RetryAfter == 0 {
		t.Errorf("the cold call ended with %+v", got)
	}
}

func TestNewLeaderWaitsForDeclarations(t *testing.T) {
	w, a, b, p := warm(t, Offer{Slots: 10})
	w.killLeader()
	b.cutOff = true
	w.elect()
	w.run(time.Second)
	if _, known := w.ledger.Usage(p.fn).Pods[p.Pod.UID]; !known || w.changed[p.fn] == 0 {
		t.Fatal("the executor was not told of a declared pod")
	}
	w.adopt()
	fresh := w.offer(p.fn, Offer{Slots: 10})
	w.run(5 * time.Second)
	if a.Granted(p.fn, p.Pod.UID) != 5 || a.Granted(fresh.fn, fresh.Pod.UID) != 10 {
		t.Fatalf("granted %d of the adopted pod and %d of the new one, want 5 and 10", a.Granted(p.fn, p.Pod.UID), a.Granted(fresh.fn, fresh.Pod.UID))
	}
	w.kill(b, true)
	w.await("the dead router's slots return", time.Second, func() bool { return a.Granted(p.fn, p.Pod.UID) == 10 })
	if w.usage(p).Fenced {
		t.Error("the pod was fenced")
	}
}

func TestPassingGoesOnUnderANewLeader(t *testing.T) {
	w, a, b, p := warm(t, Offer{Slots: 1})
	if a.Granted(p.fn, p.Pod.UID) == 0 {
		a, b = b, a
	}
	w.killLeader()
	a.cutOff = true
	w.elect()
	w.adopt()
	w.run(time.Second)
	w.finish(100*time.Millisecond, w.call(b, p.fn, step))
}

func TestSilentRouterFencesItsPods(t *testing.T) {
	for name, newLeader := range map[string]bool{"same leader": false, "new leader": true} {
		t.Run(name, func(t *testing.T) {
			w, a, b, p := warm(t, Offer{Slots: 10})
			gone, shared := w.offer(p.fn, Offer{Slots: 10}), w.offer(function("shared"), Offer{Shared: true})
			w.run(time.Second)
			b.frozen = true
			if newLeader {
				w.killLeader()
				w.elect()
				w.adopt()
			}
			w.delete(gone)
			w.run(8 * time.Second)
			if w.usage(p).Fenced {
				t.Fatal("fenced too soon")
			}
			w.run(3 * time.Second)
			if u := w.usage(p); !u.Fenced || !u.Held || a.Granted(p.fn, p.Pod.UID) > 0 || w.usage(shared).Fenced {
				t.Fatalf("usage %+v, %d slots still granted, shared pod %+v", u, a.Granted(p.fn, p.Pod.UID), w.usage(shared))
			}
			w.run(2 * time.Minute)
			if !slices.Contains(w.ledger.Roster(), b.Router) {
				t.Fatal("the router left the roster while its fenced pod exists")
			}
			b.frozen = false
			w.run(time.Second)
			if b.Granted(p.fn, p.Pod.UID)+b.Granted(gone.fn, gone.Pod.UID) > 0 || w.usage(p).Held || len(w.ledger.Usage(p.fn).Pods) != 1 || b.Granted(shared.fn, shared.Pod.UID) == 0 {
				t.Errorf("after the thaw: granted %d and %d, usage %+v", b.Granted(p.fn, p.Pod.UID), b.Granted(gone.fn, gone.Pod.UID), w.ledger.Usage(p.fn))
			}
		})
	}
}

func TestPausedLeaderFencesNothing(t *testing.T) {
	w, _, b, p := warm(t, Offer{Slots: 10})
	w.cut(b)
	w.now = w.now.Add(time.Minute)
	w.ledger.Tick()
	if w.usage(p).Fenced {
		t.Error("the leader took its own pause for a router's silence")
	}
}

func TestLateDeclarationIsRejected(t *testing.T) {
	w, a, _, _ := warm(t, Offer{Slots: 10})
	w.cut(a)
	late := a.Declare(a.Router)
	w.run(time.Second)
	if _, err := w.ledger.Join(late); !errors.Is(err, ErrStale) {
		t.Errorf("Join() = %v", err)
	}
}

func TestLeavingRouterHandsOver(t *testing.T) {
	w, a, b, p := warm(t, Offer{Slots: 4})
	c := w.call(a, p.fn, 2*time.Second)
	w.step()
	w.drain(a)
	w.run(time.Second)
	if b.Granted(p.fn, p.Pod.UID) != 3 || !slices.Equal(w.ledger.Routers(), []string{b.Address}) {
		t.Fatalf("during the call: %d slots handed over, routers %v", b.Granted(p.fn, p.Pod.UID), w.ledger.Routers())
	}
	w.finish(2*time.Second, c, w.call(a, p.fn, short))
	w.await("the last slot is handed over", 100*time.Millisecond, func() bool { return b.Granted(p.fn, p.Pod.UID) == 4 })
	if !w.leave(a) || !slices.Equal(w.ledger.Roster(), []lease.Router{b.Router}) {
		t.Errorf("roster = %v", w.ledger.Roster())
	}
}

func TestUnusedOncePodMoves(t *testing.T) {
	w, fn := newWorld(t, 1, 2), function("f")
	a, b := w.routers[0], w.routers[1]
	impatient := w.call(a, fn, short)
	w.await("the call is seen", time.Second, func() bool { return w.ledger.Usage(fn).Waiting == 1 })
	a.Abandon(impatient.waiter, errors.New("hung up"))
	p := w.offer(fn, Offer{Once: true})
	w.run(time.Second)
	if a.Granted(p.fn, p.Pod.UID) != 1 {
		t.Fatal("the pod did not go to the router that asked")
	}
	w.finish(time.Second, w.call(b, fn, short))
	w.await("it is spent", time.Second, func() bool { return w.usage(p).Spent && !w.usage(p).Held })
}
