package ledger

import (
	"errors"
	"testing"
	"time"

	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/router/holder"
)

func TestStuckPodIsLeasedNoMore(t *testing.T) {
	for _, offer := range []Offer{{Slots: 4}, {Shared: true}} {
		w, a, b, p := warm(t, offer)
		p.stuck = true
		first := w.call(a, p.fn, short)
		w.await("the call times out", 2*timeout, func() bool { return first.over })
		next := w.call(b, p.fn, short)
		next.arrives = w.now.Add(1500 * time.Millisecond)
		w.await("the pod is stuck and drained", 1500*time.Millisecond, func() bool { return w.usage(p).Stuck && !w.usage(p).Held })

		w.ledger.Offer(p.fn, p.Offer)
		w.await("the next call asks for a pod", 2*time.Second, func() bool { return w.ledger.Usage(p.fn).Waiting == 1 })
		if o := w.ledger.Usage(p.fn).Outcomes; o.Unanswered != 1 || !o.TimedOut {
			t.Errorf("Outcomes = %+v", o)
		}
		w.offer(p.fn, offer)
		w.finish(time.Second, next)
		w.await("the answer is known", 2*time.Second, func() bool { return w.ledger.Usage(p.fn).Outcomes.Unanswered == 0 })
	}
}

func TestSilentPodIsBrokenWhileItsCallHangs(t *testing.T) {
	w, a, _, p := warm(t, Offer{Slots: 2})
	p.silent = true
	c := w.call(a, p.fn, short)
	w.await("the pod is broken", 2200*time.Millisecond, func() bool { return w.usage(p).Broken })
	w.delete(p)
	w.await("the call is cut off", 2800*time.Millisecond, func() bool { return c.over })
	w.run(time.Minute)
	if o := w.ledger.Usage(p.fn).Outcomes; !errors.Is(c.err, errNoAnswer) || o.Unanswered != 1 || o.TimedOut {
		t.Errorf("the call ended with %v, and Outcomes = %+v", c.err, o)
	}
	w.checkEmpty()
}

func TestOutcomes(t *testing.T) {
	w, a, b, p := warm(t, Offer{Slots: 2})
	for _, tt := range []struct {
		name       string
		from       *node
		report     lease.Report
		unanswered int
		changed    bool
	}{
		{"an ordinary answer", a, lease.Report{Answered: true}, 0, false},
		{"a failure", a, lease.Report{Unanswered: 1}, 1, true},
		{"more on another router", b, lease.Report{Unanswered: 2}, 3, true},
		{"an older answer", a, lease.Report{Answered: true, AnsweredAgo: time.Second}, 3, false},
		{"an answer, then a failure", b, lease.Report{Answered: true, Unanswered: 1}, 1, true},
		{"the first answer since", a, lease.Report{Answered: true}, 0, true},
		{"the second", b, lease.Report{Answered: true}, 0, false},
	} {
		w.now = w.now.Add(step)
		clear(w.changed)
		tt.report.Function = p.fn
		tt.from.link.session.Receive([]lease.Report{tt.report})
		if o, changed := w.ledger.Usage(p.fn).Outcomes, w.changed[p.fn] > 0; o.Unanswered != tt.unanswered || changed != tt.changed {
			t.Errorf("after %s: Outcomes = %+v, changed = %t", tt.name, o, changed)
		}
	}
}

func TestOtherRoutersWaitForTheCheckOfASuspectPod(t *testing.T) {
	for _, offer := range []Offer{{Slots: 4}, {Shared: true}} {
		w, a, b, p := warm(t, offer)
		var check *holder.Check
		a.check = func(c holder.Check) { check = &c }
		slot, _, _ := a.Enter(p.fn, holder.Options{})
		slot.End(holder.TimedOut)
		w.run(200 * time.Millisecond)

		calls := []*call{w.call(a, p.fn, short), w.call(b, p.fn, short)}
		if w.run(500 * time.Millisecond); p.served > 0 {
			t.Fatalf("%+v: a call reached the pod while it was being checked", offer)
		}
		check.Done(holder.Alive)
		w.finish(200*time.Millisecond, calls...)
	}
}
