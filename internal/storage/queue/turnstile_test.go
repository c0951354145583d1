package queue

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/protocol/delivery"
)

func TestTurnstileTakesTenantsInTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var gate turnstile
		passed := make(chan types.UID, 5)
		come := func(ctx context.Context, tenant types.UID) {
			go func() {
				if gate.enter(ctx, tenant) == nil {
					passed <- tenant
				}
			}()
			synctest.Wait()
		}
		impatient, giveUp := context.WithCancel(t.Context())
		come(t.Context(), "first")
		come(impatient, "gone")
		for _, tenant := range []types.UID{"flood", "flood", "other"} {
			come(t.Context(), tenant)
		}
		giveUp()
		var order []types.UID
		for range 4 {
			synctest.Wait()
			if order = append(order, <-passed); len(passed) > 0 {
				t.Fatalf("one more passed beside %v", order)
			}
			gate.leave()
		}
		if !slices.Equal(order, []types.UID{"first", "flood", "other", "flood"}) || gate.taken {
			t.Errorf("passed %v; taken is %t", order, gate.taken)
		}
	})
}

func TestListsWaitForEachOtherAndDeliveriesDoNot(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		r, hasty := w.replica().start(), w.replica()
		w.must(r.scans.enter(t.Context(), "uid-a"))
		r.ends("b", r.send("b", job("f")), delivery.Succeeded, "", 1)

		hasty.pace.patience = 50 * time.Millisecond
		w.must(hasty.scans.enter(t.Context(), "uid-a"))
		for _, path := range []string{delivery.CallsPath, delivery.SummaryPath, delivery.DeadLetterPrefix + "/list"} {
			hasty.refuses(503, "a", "GET", path, nil)
		}
	})
}
