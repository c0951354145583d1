package timer

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/trigger/courier"
	"lodge.dev/lodge/internal/protocol/headers"
)

// world is the mark and the functions that leaders share. In a synctest bubble it starts at midnight.
type world struct {
	t *testing.T

	mu      sync.Mutex
	mark    time.Time
	writes  int
	away    bool
	refusal error
	// keys are those of the calls that storage has.
	keys        []string
	storageAway bool
	// fired has each timer's occurrences, as minutes and seconds.
	fired map[string][]string
}

func inWorld(t *testing.T, test func(*world)) {
	synctest.Test(t, func(t *testing.T) { test(&world{t: t, fired: map[string][]string{}}) })
}

func (*world) Changed(client.ObjectKey)    {}
func (*world) Progressed(client.ObjectKey) {}

// lead starts a leader that finds these timers.
func (w *world) lead(timers ...*fissionv1.TimeTrigger) (s *scheduler, stop func()) {
	var own, others time.Time
	raise := func(_ context.Context, through time.Time) (time.Time, error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.refusal != nil {
			return time.Time{}, w.refusal
		}
		if w.away {
			return time.Time{}, errors.New("away")
		}
		if !w.mark.Equal(own) {
			others = w.mark
		}
		if through.After(w.mark) {
			w.mark, own = through, through
			w.writes++
		}
		return others, nil
	}
	s = newScheduler(raise, w.send, w.store, w, slog.New(slog.DiscardHandler))
	for _, obj := range timers {
		w.ensure(s, obj)
	}
	ctx, cancel := context.WithCancel(w.t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { s.Serve(ctx) })
	stop = func() { cancel(); serving.Wait() }
	w.t.Cleanup(stop)
	synctest.Wait()
	return s, stop
}

func (w *world) ensure(s *scheduler, obj *fissionv1.TimeTrigger) {
	if p := s.Ensure(obj); p != nil {
		w.t.Fatal(p)
	}
	s.Describe(obj)
}

// send takes as long as the function's name says.
func (w *world) send(ctx context.Context, call courier.Call) fissionv1.Delivery {
	name, occurrence := call.Header.Get(headers.TimerName), call.Header.Get(lodgev1.HeaderTimerSlot)
	w.mu.Lock()
	w.fired[name] = append(w.fired[name], occurrence[len("2000-01-01T00:"):len(occurrence)-1])
	w.mu.Unlock()
	takes, _ := time.ParseDuration(call.Function)
	select {
	case <-time.After(takes):
	case <-ctx.Done():
	}
	return fissionv1.Delivery{Reason: lodgev1.ReasonSucceeded}
}

func (w *world) setAway(away bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.away = away
}

func (w *world) want(fired map[string][]string) {
	w.t.Helper()
	synctest.Wait()
	if diff := cmp.Diff(fired, w.fired); diff != "" {
		w.t.Errorf("occurrences (-want +got):\n%s", diff)
	}
}

func TestAMissingMarkShowsInStatus(t *testing.T) {
	inWorld(t, func(w *world) {
		w.refusal = apierrors.NewNotFound(corev1.Resource("configmaps"), markName)
		obj := timerOf("a", "*/10 * * * * *", "1s")
		s, _ := w.lead(obj)
		for _, want := range []string{lodgev1.ReasonTimersBlocked, lodgev1.ReasonScheduled} {
			time.Sleep(12 * time.Second)
			if s.Describe(obj); status.Ready(obj).Reason != want {
				w.t.Errorf("Ready is %+v, want %s", status.Ready(obj), want)
			}
			w.mu.Lock()
			w.refusal = nil
			w.mu.Unlock()
		}
	})
}

func timerOf(name, cron, takes string) *fissionv1.TimeTrigger {
	return &fissionv1.TimeTrigger{
		ObjectMeta: metav1.ObjectMeta{Namespace: "acme", Name: name, Generation: 1, CreationTimestamp: metav1.Now()},
		Spec:       fissionv1.TimeTriggerSpec{Cron: cron, FunctionReference: fissionv1.FunctionReference{Name: takes}},
	}
}

func TestSlowCallSkipsOnlyItsOwnOccurrences(t *testing.T) {
	inWorld(t, func(w *world) {
		slow := timerOf("slow", "@every 1m", "90s")
		s, _ := w.lead(slow, timerOf("quick", "* * * * *", "0s"))
		time.Sleep(3*time.Minute + time.Second)
		w.want(map[string][]string{"slow": {"01:00", "03:00"}, "quick": {"01:00", "02:00", "03:00"}})
		if w.writes != 3 {
			t.Errorf("the mark was written %d times, want once for each second with an occurrence", w.writes)
		}
		s.Describe(slow)
		if got := slow.Status; got.LastResult.Time.Minute() != 1 || got.LastSkipped.Minute() != 2 || got.NextTime.Minute() != 4 {
			t.Errorf("status = %+v", got)
		}
	})
}

func TestNextLeader(t *testing.T) {
	tests := map[string]struct {
		cron string
		gap  time.Duration
		edit func(*fissionv1.TimeTrigger)
		want []string
	}{
		"repeats nothing, though status is stale": {cron: "* * * * *", gap: 5 * time.Second, want: []string{"01:00"}},
		"fires a missed occurrence":               {cron: "* * * * *", gap: time.Minute, want: []string{"01:00", "02:00"}},
		"fires only the latest of several":        {cron: "@every 1m", gap: 20 * time.Minute, want: []string{"01:00", "21:00"}},
		"drops an occurrence that is too old":     {cron: "1,2 * * * *", gap: 6 * time.Minute, want: []string{"01:00"}},
		"owes an edited timer nothing": {
			cron: "* * * * *", gap: time.Minute, edit: func(obj *fissionv1.TimeTrigger) { obj.Generation++ }, want: []string{"01:00"},
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				obj := timerOf("a", tt.cron, "0s")
				_, stop := w.lead(obj)
				time.Sleep(70 * time.Second)
				stop()
				time.Sleep(tt.gap)
				if tt.edit != nil {
					tt.edit(obj)
				}
				w.lead(obj)
				time.Sleep(5 * time.Second)
				w.want(map[string][]string{"a": tt.want})
			})
		})
	}
}

func TestTwoLeadersAtOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.lead(timerOf("a", "* * * * * *", "0s"))
		w.lead(timerOf("a", "* * * * * *", "0s"))
		time.Sleep(4500 * time.Millisecond)
		w.want(map[string][]string{"a": {"00:01", "00:02", "00:03", "00:04"}})
	})
}

func TestNothingFiresWithoutTheMark(t *testing.T) {
	inWorld(t, func(w *world) {
		w.setAway(true)
		w.lead(timerOf("a", "* * * * *", "0s"))
		time.Sleep(70 * time.Second)
		w.want(map[string][]string{})
		w.setAway(false)
		time.Sleep(2 * time.Second)
		w.want(map[string][]string{"a": {"01:00"}})
	})
}

func TestResumedTimerMakesNothingUp(t *testing.T) {
	inWorld(t, func(w *world) {
		obj := timerOf("a", "* * * * *", "0s")
		s, _ := w.lead(obj)
		time.Sleep(70 * time.Second)
		s.Remove(client.ObjectKeyFromObject(obj))
		time.Sleep(time.Minute)
		w.ensure(s, obj)
		time.Sleep(time.Minute)
		w.want(map[string][]string{"a": {"01:00", "03:00"}})
	})
}
