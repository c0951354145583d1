package timer

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/robfig/cron/v3"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/trigger"
	"lodge.dev/lodge/internal/executor/trigger/courier"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/model/timetable"
	"lodge.dev/lodge/internal/protocol/headers"
)

const (
	// catchUp is how late an occurrence may still fire.
	catchUp = 5 * time.Minute
	// markTimeout bounds one attempt to raise the mark; the next second brings another.
	markTimeout = 5 * time.Second
)

// scheduler is the [trigger.Driver] of timers.
type scheduler struct {
	raise    func(ctx context.Context, through time.Time) (others time.Time, err error)
	send     func(context.Context, courier.Call) fissionv1.Delivery
	store    func(ctx context.Context, call courier.Call, key string) (result fissionv1.Delivery, settled bool)
	notifier trigger.Notifier
	log      *slog.Logger
	skipped  *prometheus.CounterVec
	calls    sync.WaitGroup

	mu     sync.Mutex
	timers map[client.ObjectKey]*timer
	// serving ends the time in which timers are taken over from an earlier leader.
	serving bool
	// through is the latest second for which this process has fired.
	through time.Time
	// blocked is why the API server refuses to raise the mark.
	blocked *problem.Problem
}

// timer is guarded by the scheduler's lock.
type timer struct {
	uid        types.UID
	generation int64
	cron       string
	schedule   cron.Schedule
	async      bool
	call       courier.Call
	// next is zero if the schedule has run out.
	next time.Time
	// withdraw is set while a call waits or runs.
	withdraw context.CancelFunc
	// stopStoring is set while an asynchronous timer's occurrences are being stored.
	stopStoring context.CancelFunc
	lastResult  *fissionv1.Delivery
	lastSkipped *metav1.Time
}

func newScheduler(raise func(context.Context, time.Time) (time.Time, error), send func(context.Context, courier.Call) fissionv1.Delivery,
	store func(context.Context, courier.Call, string) (fissionv1.Delivery, bool), notifier trigger.Notifier, log *slog.Logger,
) *scheduler {
	return &scheduler{
		raise: raise, send: send, store: store, notifier: notifier, log: log,
		timers: map[client.ObjectKey]*timer{},
		skipped: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "lodge_timer_skips_total", Help: "Times that a timer passed over occurrences: its last call had not ended (overlap), or they were too old (late).",
		}, []string{"reason"}),
	}
}

func (s *scheduler) Ensure(obj *fissionv1.TimeTrigger) *problem.Problem {
	s.mu.Lock()
	defer s.mu.Unlock()
	key, now := client.ObjectKeyFromObject(obj), time.Now()
	t := s.timers[key]
	if t != nil && t.uid == obj.UID && t.generation == obj.Generation {
		return nil
	}
	schedule, p := timetable.ParseSchedule(obj.Spec.Cron, obj.CreationTimestamp.Time, now)
	if p != nil {
		return p
	}
	subpath, p := timetable.ParseSubpath(obj.Spec.Subpath)
	if p != nil {
		return p
	}

	// An edited timer keeps its running call, so that it does not overlap with itself.
	if t == nil || t.uid != obj.UID {
		s.remove(key)
		t = &timer{uid: obj.UID}
		s.timers[key] = t
	}
	async := obj.Spec.InvocationMode == fissionv1.InvokeAsync
	// An edit that leaves the occurrences as they are loses none that waits to be stored.
	if goesOn := async && t.async && t.cron == obj.Spec.Cron; !goesOn {
		if t.async && t.due(now) {
			s.skip(t, t.next, "late")
		}
		t.next = schedule.Next(s.startOf(obj, now).UTC())
	}
	t.generation, t.cron, t.schedule, t.async = obj.Generation, obj.Spec.Cron, schedule, async
	function := routing.ReferenceOf(obj.Spec.FunctionReference).String()
	t.call = courier.Call{Kind: "timer", Namespace: obj.Namespace, Function: function, Method: obj.Spec.Method, Subpath: subpath}
	return nil
}

// startOf returns the time after which a timer's occurrences count. That is in the past
// only for a timer that the last leader was running; the mark tells which of those occurrences it fired.
func (s *scheduler) startOf(obj *fissionv1.TimeTrigger, now time.Time) time.Time {
	ready, next := status.Ready(obj), obj.Status.NextTime
	if !s.serving && next != nil && next.Time.Before(now) && ready.Status == metav1.ConditionTrue && ready.ObservedGeneration == obj.Generation {
		return next.Add(-time.Second)
	}
	return latest(now, s.through)
}

func (s *scheduler) Remove(key client.ObjectKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remove(key)
}

func (s *scheduler) remove(key client.ObjectKey) {
	t := s.timers[key]
	if t != nil && t.withdraw != nil {
		t.withdraw()
	}
	if t != nil && t.stopStoring != nil {
		t.stopStoring()
	}
	delete(s.timers, key)
}

func (s *scheduler) Describe(obj *fissionv1.TimeTrigger) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.timers[client.ObjectKeyFromObject(obj)]
	obj.Status.NextTime = nil
	if t == nil {
		return true
	}
	switch last := cmp.Or(t.lastResult, obj.Status.LastResult); {
	case s.blocked != nil && t.needsMark(time.Now()):
		status.SetProblem(obj, s.blocked)
	case t.async && last != nil && last.Reason == lodgev1.ReasonDatabaseOff:
		status.SetProblem(obj, problem.New(http.StatusNotImplemented, last.Reason, "its last occurrence was lost, since the install has no database for asynchronous calls"))
	default:
		status.SetReady(obj, lodgev1.ReasonScheduled, "fires on its schedule")
	}
	if !t.next.IsZero() {
		obj.Status.NextTime = new(metav1.NewTime(t.next))
	}
	obj.Status.LastResult = cmp.Or(t.lastResult, obj.Status.LastResult)
	obj.Status.LastSkipped = cmp.Or(t.lastSkipped, obj.Status.LastSkipped)
	return true
}

// Serve looks at every timer each second, which costs less than keeping them sorted would save.
func (s *scheduler) Serve(ctx context.Context) {
	s.mu.Lock()
	s.serving = true
	s.mu.Unlock()

	// The occurrences under the mark are this leader's alone, so their calls get a moment more.
	calls, withdrawAll := context.WithCancel(context.WithoutCancel(ctx))
	defer withdrawAll()
	defer trigger.Linger(&s.calls)

	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(time.Now().Truncate(time.Second).Add(time.Second))):
		}
		now := time.Now().UTC().Truncate(time.Second)
		s.storeDue(calls, now)
		err := s.tick(calls, now)
		if err != nil && !failing {
			s.log.ErrorContext(ctx, "timers wait until their mark can be written", "error", err)
		}
		failing = err != nil
	}
}

// tick fires what is due. While nothing is, it writes nothing.
func (s *scheduler) tick(ctx context.Context, now time.Time) error {
	if !s.anyDue(now) {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, markTimeout)
	defer cancel()
	others, err := s.raise(limited, now)
	// An outage is left out of status, which could not be written anyway.
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
		return err
	}
	if others.After(now.Add(time.Minute)) {
		s.log.WarnContext(ctx, "timers skip their occurrences up to a mark that is ahead of the clock", "mark", others)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.blocked = nil
	if err != nil {
		s.blocked = problem.New(http.StatusServiceUnavailable, lodgev1.ReasonTimersBlocked, "no timer can fire: %v", err)
	} else {
		s.through = latest(now, s.through)
	}
	for key, t := range s.timers {
		if !t.needsMark(now) {
			continue
		}
		if err == nil {
			s.advance(ctx, key, t, others, now)
		}
		s.notifier.Progressed(key)
	}
	return err
}

func (s *scheduler) anyDue(now time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.timers {
		if t.needsMark(now) {
			return true
		}
	}
	return false
}

func (t *timer) due(now time.Time) bool { return !t.next.IsZero() && !t.next.After(now) }

func (t *timer) needsMark(now time.Time) bool { return !t.async && t.due(now) }

func (t *timer) callFor(key client.ObjectKey, occurrence time.Time) courier.Call {
	call := t.call
	call.Header = http.Header{headers.TimerName: {key.Name}, lodgev1.HeaderTimerSlot: {occurrence.Format(time.RFC3339)}}
	return call
}

// advance moves a timer past now, and fires the latest of the occurrences on the way that are this leader's.
func (s *scheduler) advance(ctx context.Context, key client.ObjectKey, t *timer, others, now time.Time) {
	if !t.next.After(others) {
		t.next = t.schedule.Next(others.UTC())
	}
	if oldest := now.Add(-catchUp); t.due(oldest) {
		s.skip(t, t.next, "late")
		t.next = t.schedule.Next(oldest)
	}
	var occurrence time.Time
	for t.due(now) && t.next.After(occurrence) {
		if !occurrence.IsZero() {
			s.skip(t, occurrence, "late")
		}
		occurrence, t.next = t.next, t.schedule.Next(t.next)
	}

	switch {
	case occurrence.IsZero():
	case t.withdraw != nil:
		s.skip(t, occurrence, "overlap")
	default:
		s.fire(ctx, key, t, occurrence)
	}
}

func (s *scheduler) skip(t *timer, occurrence time.Time, reason string) {
	t.lastSkipped = new(metav1.NewTime(occurrence))
	s.skipped.WithLabelValues(reason).Inc()
}

func (s *scheduler) fire(ctx context.Context, key client.ObjectKey, t *timer, occurrence time.Time) {
	call := t.callFor(key, occurrence)
	ctx, withdraw := context.WithCancel(ctx)
	t.withdraw = withdraw
	s.calls.Go(func() {
		defer withdraw()
		result := s.send(ctx, call)
		result.Time = metav1.NewTime(occurrence)
		s.mu.Lock()
		t.withdraw, t.lastResult = nil, &result
		s.mu.Unlock()
		s.notifier.Progressed(key)
	})
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
