package holder

import (
	"testing"
	"time"

	"lodge.dev/lodge/internal/protocol/lease"
)

const testTimeout = 10 * time.Second

// ward is a Holder on a fake clock, whose checks the test answers.
type ward struct {
	*Holder
	t      *testing.T
	now    time.Time
	checks []Check
	// fetcherAnswers makes each check of a fetcher succeed at once.
	fetcherAnswers bool
	proofs         int
}

func newWard(t *testing.T, slots ...int) *ward {
	w := &ward{t: t, now: time.Unix(1e9, 0), fetcherAnswers: true}
	w.Holder = holding(Config{Now: func() time.Time { return w.now }, Check: func(c Check) {
		if c.Part == Fetcher && w.fetcherAnswers {
			w.proofs++
			c.Done(Alive)
			return
		}
		w.checks = append(w.checks, c)
	}}, named("f"), slots...)
	w.Tick()
	w.Reports()
	return w
}

func (w *ward) run(d time.Duration) {
	for range d / lease.TickInterval {
		w.now = w.now.Add(lease.TickInterval)
		w.Tick()
	}
}

func (w *ward) slot() *Slot {
	w.t.Helper()
	slot, waiter, err := w.Enter(named("f"), Options{MaxWait: testTimeout})
	if waiter != nil || err != nil {
		w.t.Fatalf("no slot is free: %v", err)
	}
	return &slot
}

func (w *ward) report() lease.Report {
	w.t.Helper()
	reports := w.Reports()
	if len(reports) != 1 {
		w.t.Fatalf("reports = %+v", reports)
	}
	return reports[0]
}

func (w *ward) find(finding Finding) {
	w.t.Helper()
	w.run(lease.TickInterval)
	if len(w.checks) != 1 {
		w.t.Fatalf("checks = %+v", w.checks)
	}
	w.checks[0].Done(finding)
	w.checks = nil
}

func TestPodIsCheckedAfterATimeout(t *testing.T) {
	for _, finding := range []Finding{Alive, Mute, Unreachable} {
		w := newWard(t, 1)
		slot := w.slot()
		_, next, _ := w.Enter(named("f"), Options{})
		w.Reports()
		slot.End(TimedOut)
		if r := w.report(); next.Answered() || r.Unanswered != 1 || !r.TimedOut {
			t.Fatalf("next call sent: %t, report %+v", next.Answered(), r)
		}
		w.find(finding)
		pod := w.report().Pods[0]
		if next.Answered() != (finding == Alive) || pod.Stuck != (finding == Mute) || pod.Broken != (finding == Unreachable) {
			t.Errorf("finding %d: next call sent: %t, report %+v", finding, next.Answered(), pod)
		}
	}
}

func TestPodWhoseOtherCallsAnswerStays(t *testing.T) {
	w := newWard(t, 2)
	slow, other := w.slot(), w.slot()
	slow.End(TimedOut)
	w.run(lease.TickInterval)
	w.Reports()
	other.Answered(w.now)
	if r := w.report(); !r.Answered || r.Unanswered != 0 {
		t.Errorf("report = %+v", r)
	}
	w.find(Mute)
	w.slot()
}

func TestTimeoutsInARowMakeAPodStuck(t *testing.T) {
	w := newWard(t, 1)
	for _, answer := range []bool{true, false} {
		for range maxTimeouts - 1 {
			w.slot().End(TimedOut)
			w.find(Alive)
		}
		slot := w.slot()
		if answer {
			slot.Answered(w.now)
		}
		slot.End(TimedOut)
		if stuck := w.report().Pods[0].Stuck; stuck == answer {
			t.Errorf("answer: %t, stuck: %t", answer, stuck)
		}
	}
}

func TestVerdictOutlivesTheLease(t *testing.T) {
	w := newWard(t, 1)
	w.slot().End(TimedOut)
	w.Apply(lease.Grant{Function: named("f"), Seq: 2})
	w.Reports()
	w.find(Mute)
	if r := w.report(); len(r.Pods) != 1 || !r.Pods[0].Stuck {
		t.Errorf("report = %+v", r)
	}
}

func TestHangUpsHideNoStuckPod(t *testing.T) {
	w := newWard(t, 1)
	for range testTimeout / time.Second {
		slot := w.slot()
		w.run(time.Second)
		slot.End(HungUp)
	}
	w.find(Mute)
	if r := w.report(); !r.Pods[0].Stuck || r.Unanswered != 0 {
		t.Errorf("report = %+v", r)
	}
}

func TestSlowCallIsLeftAlone(t *testing.T) {
	w := newWard(t, 1)
	slot := w.slot()
	w.run(time.Minute)
	if w.proofs != 60 {
		t.Errorf("%d proofs in a minute", w.proofs)
	}
	// The router itself stands still, with a check under way.
	w.fetcherAnswers = false
	w.run(askAfter)
	w.now = w.now.Add(time.Minute)
	w.Tick()
	if pod := w.report().Pods[0]; pod.Broken || slot.Reachable.Err() != nil {
		t.Errorf("report = %+v, Reachable: %v", pod, slot.Reachable.Err())
	}
}

func TestSilentPodLosesItsCalls(t *testing.T) {
	w := newWard(t, 1)
	w.fetcherAnswers = false
	slot := w.slot()
	w.run(brokenAfter)
	if pod := w.report().Pods[0]; !pod.Broken || slot.Reachable.Err() != nil {
		t.Fatalf("report = %+v, Reachable: %v", pod, slot.Reachable.Err())
	}
	w.run(cutAfter - brokenAfter)
	if slot.Reachable.Err() == nil {
		t.Fatal("the call was not cut off")
	}
	slot.End(Lost)
	w.run(lease.MaxBan)
	if w.slot().Reachable.Err() != nil {
		t.Error("a later call is cut off too")
	}
}

func TestOtherPodsComeBeforeABrokenOne(t *testing.T) {
	w := newWard(t, 1, 1)
	retried, _ := w.Retry(t.Context(), w.slot())
	retried.Release()
	for _, want := range []string{"pod1", "pod0"} {
		w.run(banMemory * 2 / 3)
		slot := w.slot()
		if slot.Release(); slot.Pod.UID != want {
			t.Errorf("got %s, want %s", slot.Pod.UID, want)
		}
	}
}

func TestIdleStreamIsNoStuckPod(t *testing.T) {
	for _, answered := range []bool{false, true} {
		w := newWard(t, 1)
		idle := func() {
			slot := w.slot()
			if slot.options.Streams = true; answered {
				slot.Answered(w.now)
			}
			slot.End(TimedOut)
		}
		for range maxTimeouts + 1 {
			idle()
			w.find(Alive)
		}
		idle()
		w.find(Mute)
		if _, waiter, _ := w.Enter(named("f"), Options{MaxWait: testTimeout}); waiter == nil {
			t.Error("a pod whose runtime is mute still gets calls")
		}
	}
}
