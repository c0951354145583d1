package kube

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func firstLetter(key string) string { return key[:1] }

func TestATenantHasOnlyItsShareOfTheWorkers(t *testing.T) {
	q := newFairQueue("", 2, firstLetter)
	defer q.ShutDown()
	take := func(want ...string) {
		t.Helper()
		var got []string
		for q.Len() > 0 {
			key, _ := q.Get()
			got = append(got, key)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("workers got %v, want %v", got, want)
		}
	}
	for _, key := range []string{"a1", "a2", "a3", "a3", "b1"} {
		q.Add(key)
	}
	take("a1", "b1", "a2")
	q.Done("b1")
	take()
	q.Add("a1") // again, while a worker has it
	q.Done("a1")
	take("a3")
	q.Done("a2")
	take("a1")
	q.Done("a1")
	q.Done("a3")
	if len(q.turns.backlogs) != 0 {
		t.Errorf("an empty queue still remembers %v", q.turns.backlogs)
	}
}

func TestSlowReconcilesDelayNoOtherTenant(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			mu    sync.Mutex
			began = map[string]time.Duration{}
		)
		start := time.Now()
		loop := NewLoop("slow", 8, firstLetter)
		ctx, stop := context.WithTimeout(t.Context(), time.Hour)
		defer stop()
		for i := range 100 {
			loop.Add(fmt.Sprint("a", i))
		}
		loop.AddAfter("b", time.Second)
		err := loop.Run(ctx, slog.New(slog.DiscardHandler), func(_ context.Context, key string) (time.Duration, error) {
			mu.Lock()
			began[key] = time.Since(start)
			mu.Unlock()
			time.Sleep(time.Minute)
			return 0, nil
		})
		if err != nil || len(began) != 101 || began["b"] != time.Second || began["a99"] != 49*time.Minute {
			t.Errorf("Run() = %v; %d keys ran, b after %s, a's last after %s", err, len(began), began["b"], began["a99"])
		}
	})
}

func TestUrgentKeysGoFirst(t *testing.T) {
	q := newFairQueue("", 1, firstLetter)
	defer q.ShutDown()
	for _, key := range []string{"a1", "b1", "c1", "c2", "c3", "d1"} {
		q.Add(key)
	}
	for _, key := range []string{"d1", "c3", "e1", "c4", "d1"} { // ready, held, new, new and held, urgent already
		q.hurry(key)
	}
	var got []string
	for q.Len() > 0 {
		key, _ := q.Get()
		got = append(got, key)
		q.Done(key)
	}
	if want := []string{"d1", "c3", "e1", "c4", "a1", "b1", "c1", "c2"}; !slices.Equal(got, want) {
		t.Errorf("workers got %v, want %v", got, want)
	}
	if len(q.turns.backlogs)+len(q.turns.hurried) != 0 {
		t.Errorf("an empty queue still remembers %v and %v", q.turns.backlogs, q.turns.hurried)
	}
}

func TestUrgentKeysStarveNoOthers(t *testing.T) {
	q := newFairQueue("", 1, firstLetter)
	defer q.ShutDown()
	q.Add("a-routine")
	q.Add("b-routine")
	seen := map[string]bool{}
	for range 4 * routineEvery {
		for _, key := range []string{"a1", "a2", "a3"} {
			q.hurry(key)
		}
		key, _ := q.Get()
		seen[key] = true
		q.Done(key)
	}
	if !seen["a-routine"] || !seen["b-routine"] {
		t.Errorf("workers got only %v", seen)
	}
}
