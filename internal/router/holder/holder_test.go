package holder

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/lease"
)

// holding returns a connected Holder with so many slots in each of some pods.
func holding(config Config, fn lease.Function, slots ...int) *Holder {
	h := New(config)
	h.Declare(lease.Router{ID: "self"})
	h.Connect()
	grant := lease.Grant{Function: fn, Seq: 1}
	for i, n := range slots {
		grant.Leases = append(grant.Leases, lease.Lease{Pod: fetcherapi.Pod{UID: fmt.Sprint("pod", i)}, Slots: n})
	}
	h.Apply(grant)
	return h
}

func TestQueueBounds(t *testing.T) {
	h := New(Config{MaxPerFunction: 20, MaxPerTenant: 30, MaxTotal: 100})
	steps := []struct {
		tenant, name string
		admitted     int
		limit        string
	}{
		{"a", "f", 20, "waitingPerFunction"},
		{"a", "g", 10, "waitingPerTenant"},
		{"b", "f", 20, "waitingPerFunction"},
		{"c", "f", 20, "waitingPerFunction"},
		{"c", "g", 10, "waitingPerTenant"},
		{"b", "g", 0, "waitingPerRouter"}, // the rest is for tenants with few calls
		{"d", "f", 10, "waitingPerRouter"},
		{"e", "f", 10, "waitingPerRouter"},
		{"f", "f", 0, "waitingPerRouter"},
	}
	for _, tt := range steps {
		var (
			admitted int
			err      error
		)
		for ; admitted <= 100; admitted++ {
			if _, _, err = h.Enter(lease.Function{Namespace: tt.tenant, Name: tt.name}, Options{}); err != nil {
				break
			}
		}
		p := problem.As(err)
		if admitted != tt.admitted || p == nil || p.Status != http.StatusTooManyRequests || p.Limit != tt.limit {
			t.Fatalf("%s/%s: admitted %d, then %+v; want %d, then %s", tt.tenant, tt.name, admitted, p, tt.admitted, tt.limit)
		}
	}
}

func TestOrderOfService(t *testing.T) {
	fn, now := named("f"), time.Unix(1e9, 0)
	h := holding(Config{Now: func() time.Time { return now }}, fn, 1, 1)
	unsent, _, _ := h.Enter(fn, Options{})
	slot, _, _ := h.Enter(fn, Options{})
	_, second, _ := h.Enter(fn, Options{})
	_, third, _ := h.Enter(fn, Options{})
	retried := h.Reenter(&unsent)
	if holdings := h.Reports()[0].Pods; !holdings[0].Broken || holdings[1].Broken {
		t.Errorf("reported %+v", holdings)
	}

	queue := []*Waiter{retried, second, third}
	for i, w := range queue {
		if slices.ContainsFunc(queue[i:], (*Waiter).Answered) {
			t.Fatalf("round %d: a call was served with no slot free", i)
		}
		slot.Release()
		slot.Release()
		if !w.Answered() {
			t.Fatalf("round %d: the head of the queue was not served", i)
		}
		if slot, _ = h.Await(t.Context(), w); slot.Pod.UID != "pod1" {
			t.Fatalf("round %d: got the banned %s", i, slot.Pod.UID)
		}
	}

	now = now.Add(minBan)
	h.Tick()
	if slot, w, _ := h.Enter(fn, Options{}); w != nil || slot.Pod.UID != "pod0" {
		t.Error("the ban did not lapse")
	}
}

func TestUnreachablePeer(t *testing.T) {
	fn := named("f")
	h := holding(Config{}, fn)
	h.Apply(lease.Grant{Function: fn, Seq: 2, Holders: []string{"a", "b"}})
	first, _ := h.Acquire(t.Context(), fn, Options{MayPass: true})
	second, _ := h.Retry(t.Context(), &first)
	if first.Peer != "a" || second.Peer != "b" {
		t.Fatalf("passed to %q, then %q", first.Peer, second.Peer)
	}
	if (h.Reenter(&second)).Answered() {
		t.Error("the call was passed to a banned peer")
	}
}

func TestMaxWaitSpansRetries(t *testing.T) {
	fn, now := named("f"), time.Unix(1e9, 0)
	h := holding(Config{Now: func() time.Time { return now }}, fn, 1)
	slot, err := h.Acquire(t.Context(), fn, Options{MaxWait: 10 * time.Second})
	for tries := 0; err == nil && tries < 100; tries++ {
		w := h.Reenter(&slot)
		for !w.Answered() {
			now = now.Add(lease.TickInterval)
			h.Tick()
		}
		slot, err = h.Await(t.Context(), w)
	}
	if p := problem.As(err); p == nil || p.Reason != lodgev1.ReasonNoPodAvailable || now.Unix() != 1e9+10 || !h.Idle() {
		t.Errorf("ended at %d s with %v", now.Unix()-1e9, err)
	}
}

func TestCallersWhoHangUpLeaveNothing(t *testing.T) {
	fn := named("f")
	h := holding(Config{}, fn, 2, 1)
	var (
		group   sync.WaitGroup
		running atomic.Int32
	)
	for i := range 16 {
		group.Go(func() {
			for j := range 200 {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i*j)*time.Microsecond)
				slot, err := h.Acquire(ctx, fn, Options{})
				cancel()
				if err != nil {
					if !errors.Is(err, context.DeadlineExceeded) {
						t.Errorf("Acquire() = %v", err)
					}
					continue
				}
				if n := running.Add(1); n > 3 {
					t.Errorf("%d calls in 3 slots", n)
				}
				h.Tick()
				h.Reports()
				running.Add(-1)
				slot.Release()
			}
		})
	}
	group.Wait()
	if !h.Idle() || h.Waiting() != 0 {
		t.Errorf("Idle() = %t, Waiting() = %d", h.Idle(), h.Waiting())
	}
}

func TestLateCallAfterSurrender(t *testing.T) {
	fn := named("f")
	h := holding(Config{}, fn, 1)
	h.Surrender()
	if _, err := h.Acquire(t.Context(), fn, Options{}); problem.As(err) == nil {
		t.Errorf("with no peer: Acquire() = %v", err)
	}
	h.Apply(lease.Grant{Function: fn, Seq: 2, Holders: []string{"a"}, Leases: []lease.Lease{{Pod: fetcherapi.Pod{UID: "late"}, Slots: 1}}})
	if slot, err := h.Acquire(t.Context(), fn, Options{}); slot.Peer != "a" {
		t.Errorf("with a peer: Acquire() = %+v, %v", slot, err)
	}
}

func TestWarmCallAllocatesNothing(t *testing.T) {
	fn := named("f")
	h := holding(Config{}, fn, 1)
	h.Reports()
	allocations := testing.AllocsPerRun(100, func() {
		slot, _ := h.Acquire(context.Background(), fn, Options{MayPass: true})
		slot.Answered(time.Unix(1e9, 0))
		slot.Release()
	})
	if reports := h.Reports(); allocations > 0 || len(reports) > 0 {
		t.Errorf("%v allocations a call, and %d reports", allocations, len(reports))
	}
}

func BenchmarkAdmission(b *testing.B) {
	fn := named("f")
	for _, bm := range []struct {
		name    string
		slots   []int
		callers int // for each CPU
	}{
		{"warm", []int{1000}, 1},
		{"queued", []int{1}, 16},
	} {
		b.Run(bm.name, func(b *testing.B) {
			h := holding(Config{}, fn, bm.slots...)
			b.ReportAllocs()
			b.SetParallelism(bm.callers)
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					slot, err := h.Acquire(context.Background(), fn, Options{MayPass: true})
					if err != nil {
						b.Error(err)
					}
					slot.Release()
				}
			})
		})
	}
}

func named(name string) lease.Function { return lease.Function{Namespace: "acme", Name: name} }
