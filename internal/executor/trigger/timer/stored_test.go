package timer

import (
	"context"
	"slices"
	"testing"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/trigger/courier"
)

// store takes each key once, as storage does.
func (w *world) store(ctx context.Context, call courier.Call, key string) (fissionv1.Delivery, bool) {
	w.mu.Lock()
	away, known := w.storageAway, slices.Contains(w.keys, key)
	if !away && !known {
		w.keys = append(w.keys, key)
	}
	w.mu.Unlock()
	if away {
		return fissionv1.Delivery{Reason: lodgev1.ReasonStorageFailed}, false
	}
	if !known {
		w.send(ctx, call)
	}
	return fissionv1.Delivery{Reason: lodgev1.ReasonCallStored, CallID: key}, true
}

func (w *world) setStorageAway(away bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.storageAway = away
}

func asyncTimer(cron string) *fissionv1.TimeTrigger {
	obj := timerOf("a", cron, "0s")
	obj.Spec.InvocationMode = fissionv1.InvokeAsync
	return obj
}

func TestStoredTimerLosesNoSlotToTheNextLeader(t *testing.T) {
	inWorld(t, func(w *world) {
		obj := asyncTimer("*/5 * * * *")
		_, stop := w.lead(obj)
		time.Sleep(6 * time.Minute)
		stop()
		time.Sleep(15 * time.Minute)
		w.lead(obj) // its status is stale
		time.Sleep(5 * time.Second)
		w.want(map[string][]string{"a": {"05:00", "10:00", "15:00", "20:00"}})
	})
}

func TestStoredTimerWaitsForStorage(t *testing.T) {
	for name, meanwhile := range map[string]func(*world, *scheduler, *fissionv1.TimeTrigger, func()){
		"one leader": func(*world, *scheduler, *fissionv1.TimeTrigger, func()) {},
		"next leader": func(w *world, _ *scheduler, obj *fissionv1.TimeTrigger, stop func()) {
			stop()
			w.lead(obj)
		},
		"edited": func(w *world, s *scheduler, obj *fissionv1.TimeTrigger, _ func()) {
			obj.Generation, obj.Spec.Subpath = 2, "/new"
			w.ensure(s, obj)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.setStorageAway(true)
				obj := asyncTimer("* * * * *")
				s, stop := w.lead(obj)
				time.Sleep(190 * time.Second)
				if s.Describe(obj); obj.Status.LastResult.Reason != lodgev1.ReasonStorageFailed || obj.Status.NextTime.Minute() != 1 {
					w.t.Errorf("status = %+v", obj.Status)
				}
				meanwhile(w, s, obj, stop)
				w.setStorageAway(false)
				time.Sleep(10 * time.Second)
				w.want(map[string][]string{"a": {"01:00", "02:00", "03:00"}})
			})
		})
	}
}

func TestStoredTimerGivesUpWhatIsTooOld(t *testing.T) {
	inWorld(t, func(w *world) {
		obj := asyncTimer("@hourly")
		_, stop := w.lead(obj)
		stop()
		time.Sleep(8*time.Hour + time.Minute)
		s, _ := w.lead(obj)
		time.Sleep(5 * time.Second)
		w.want(map[string][]string{"a": slices.Repeat([]string{"00:00"}, 6)})
		if s.Describe(obj); obj.Status.LastSkipped == nil || obj.Status.LastResult.CallID != w.keys[5] {
			t.Errorf("status = %+v", obj.Status)
		}
	})
}

func TestStoredTimerIsNotReadyWithoutADatabase(t *testing.T) {
	inWorld(t, func(w *world) {
		obj := asyncTimer("* * * * *")
		obj.Status.LastResult = &fissionv1.Delivery{Reason: lodgev1.ReasonDatabaseOff}
		s, _ := w.lead(obj)
		if got := status.Ready(obj).Reason; got != lodgev1.ReasonDatabaseOff {
			t.Errorf("Ready has the reason %q", got)
		}
		time.Sleep(65 * time.Second)
		if s.Describe(obj); status.Ready(obj).Reason != lodgev1.ReasonScheduled {
			t.Errorf("once a call is stored, status = %+v", obj.Status)
		}
	})
}
