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
