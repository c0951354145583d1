package timer

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/executor/trigger/courier"
)

const (
	// storedCatchUp is how late an occurrence may still be stored. It must be less
	// than the time for which storage remembers the key of a call that has ended.
	storedCatchUp = 6 * time.Hour
	// storePause is the least time between two attempts at one occurrence.
	storePause = 2 * time.Second
)

// storeDue sets to work each asynchronous timer that is due. These need no mark: an occurrence
// stays the timer's next until it is stored, and storage takes it once, from whichever leader.
func (s *scheduler) storeDue(ctx context.Context, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, t := range s.timers {
		if !t.async || !t.due(now) || t.stopStoring != nil {
			continue
		}
		ctx, stop := context.WithCancel(ctx)
		t.stopStoring = stop
		s.calls.Go(func() {
			defer stop()
			s.storeAll(ctx, key, t)
		})
	}
}

// storeAll stores a timer's occurrences in order, until none is due.
func (s *scheduler) storeAll(ctx context.Context, key client.ObjectKey, t *timer) {
	for {
		call, occurrence := s.nextToStore(ctx, key, t)
		if occurrence.IsZero() {
			return
		}
		result, settled := s.store(ctx, call, fmt.Sprintf("timer/%s/%d", t.uid, occurrence.Unix()))
		result.Time = metav1.NewTime(occurrence)

		s.mu.Lock()
		if settled || ctx.Err() == nil {
			t.lastResult = &result
		}
		if settled && t.next.Equal(occurrence) { // an edit may have moved it
			t.next = t.schedule.Next(occurrence)
		}
		s.mu.Unlock()
		s.notifier.Progressed(key)
		if !settled {
			select {
			case <-ctx.Done():
			case <-time.After(storePause + rand.N(storePause)):
			}
		}
	}
}

// nextToStore returns the oldest occurrence that is due. Without one, the timer's work is over.
func (s *scheduler) nextToStore(ctx context.Context, key client.ObjectKey, t *timer) (courier.Call, time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now().UTC()
	if oldest := now.Add(-storedCatchUp); t.async && t.due(oldest) {
		s.skip(t, t.next, "late")
		t.next = t.schedule.Next(oldest)
		s.notifier.Progressed(key)
	}
	if ctx.Err() != nil || !t.async || !t.due(now) {
		t.stopStoring = nil
		return courier.Call{}, time.Time{}
	}
	return t.callFor(key, t.next), t.next
}
