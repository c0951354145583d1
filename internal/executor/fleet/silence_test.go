package fleet

import (
	"context"
	"errors"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/base/sleep"
)

func TestHail(t *testing.T) {
	const never = time.Hour
	for name, tt := range map[string]struct {
		// Each request ends with err after takes, but the first lost ones never end.
		takes time.Duration
		err   error
		lost  int32

		want    error
		after   time.Duration
		doubted bool
	}{
		"a healthy pod":       {},
		"a slow pod":          {takes: 2450 * time.Millisecond, after: 2450 * time.Millisecond, doubted: true},
		"dead connections":    {lost: 2, after: 2 * askEvery, doubted: true},
		"a stopped pod":       {takes: never, want: errSilent, after: silenceLimit, doubted: true},
		"no route to the pod": {err: syscall.EHOSTUNREACH, want: errSilent, after: silenceLimit, doubted: true},
		"a closed port":       {err: syscall.ECONNREFUSED, want: syscall.ECONNREFUSED},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var requests atomic.Int32
				began, doubted := time.Now(), false
				got := hail(t.Context(), silenceLimit, func(ctx context.Context) answer {
					if requests.Add(1) <= tt.lost {
						<-ctx.Done()
					}
					sleep.For(ctx, tt.takes)
					return answer{err: tt.err}
				}, func() { doubted = true })
				if after := time.Since(began); !errors.Is(got.err, tt.want) || after != tt.after || doubted != tt.doubted {
					t.Errorf("got %v after %s with doubted=%v, want %+v", got.err, after, doubted, tt)
				}
			})
		})
	}
}

func TestHailDoesNotCountItsOwnPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const pause = time.Minute
		resumed := time.Now().Add(doubtAfter + pause)
		got := hail(t.Context(), silenceLimit, func(ctx context.Context) answer {
			sleep.For(ctx, time.Until(resumed)+time.Second)
			return answer{}
		}, func() { time.Sleep(pause) })
		if got.err != nil {
			t.Errorf("a pod that answered a second after the pause got %v", got.err)
		}
	})
}

func TestDoubtedSparesTakeNoOrder(t *testing.T) {
	f := &Fleet{config: Config{Assigned: func(client.ObjectKey) {}}, pods: index[string]{}, held: index[client.ObjectKey]{}}
	spare := f.add(poolPod().Pod)
	spare.Phase = Spare

	f.doubtSpares(Pod{Key: spare.Key, Suspect: true})
	if spare.Suspect {
		t.Fatal("one suspect made another")
	}
	f.doubtSpares(Pod{Key: spare.Key})
	if f.Load(spare.Pod, anOrder()) {
		t.Fatal("a suspect took an order")
	}
	says("Empty")(t, spare, time.Now())
	if !f.Load(spare.Pod, anOrder()) {
		t.Error("a spare that has answered took no order")
	}
}
