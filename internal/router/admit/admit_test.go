package admit

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"lodge.dev/lodge/internal/model/membership"
)

// fleet is routers that serve one tenant.
type fleet struct {
	tenant  *membership.Tenant
	routers []*Limiter
}

func newFleet(size, rate, burst, inFlight int) *fleet {
	f := &fleet{tenant: &membership.Tenant{
		Member: membership.Member{Name: "a", UID: "1"},
		Plan:   membership.Plan{CallsPerSecond: rate, Burst: burst, CallsInFlight: inFlight},
	}}
	for i := range size {
		f.routers = append(f.routers, NewLimiter(string(rune('a'+i)), func(string) (*membership.Tenant, bool) { return f.tenant, true }))
	}
	return f
}

func (f *fleet) gossip(from int) {
	sent := f.routers[from].report()
	for _, router := range f.routers {
		router.hear(sent)
	}
}

func TestRateAcrossRouters(t *testing.T) {
	tests := map[string]struct {
		rate, burst int
		// offered is calls a second at each router.
		offered []int
		want    float64
	}{
		"all at one router":           {100, 100, []int{1000, 0}, 100},
		"spread evenly":               {100, 100, []int{1000, 1000}, 100},
		"spread unevenly":             {100, 100, []int{1000, 30, 5}, 100},
		"five routers, a small burst": {100, 5, []int{500, 500, 500, 500, 500}, 100},
		"one a second":                {1, 1, []int{50, 50}, 1},
		"below the rate":              {200, 10, []int{150, 10}, 160},
		"none":                        {0, 5, []int{50, 50}, 0},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			const seconds = 60
			f, now := newFleet(len(tt.offered), tt.rate, tt.burst, 1000), time.Unix(1e9, 0)
			for _, router := range f.routers {
				router.now = func() time.Time { return now }
			}
			random, admitted := rand.New(rand.NewPCG(1, 2)), 0
			for ms := range seconds * 1000 {
				now = now.Add(time.Millisecond)
				for i, router := range f.routers {
					if (ms+17*i)%int(Interval.Milliseconds()) == 0 {
						f.gossip(i)
					}
					if random.IntN(1000) >= tt.offered[i] {
						continue
					}
					if account, p := router.Admit(t.Context(), f.tenant); p == nil {
						admitted++
						account.Release()
					} else if p.Limit != "callsPerSecond" {
						t.Fatal(p)
					}
				}
			}
			if got := float64(admitted) / seconds; math.Abs(got-tt.want) > tt.want/20 {
				t.Errorf("%.1f calls a second, want %.0f within 5%%", got, tt.want)
			}
		})
	}
}

func TestCallsInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFleet(2, 1000, 1000, 1)
		refused := func(router int) bool {
			account, p := f.routers[router].Admit(t.Context(), f.tenant)
			if p == nil {
				account.Release()
			}
			return p != nil && p.Limit == "callsInFlight"
		}
		account, _ := f.routers[0].Admit(t.Context(), f.tenant)
		f.gossip(0)
		if !refused(0) || !refused(1) {
			t.Error("a second call was admitted")
		}

		account.Release()
		time.AfterFunc(Interval*3/2, func() { f.gossip(0) })
		if refused(1) {
			t.Error("a call was refused on a stale count")
		}

		_, _ = f.routers[0].Admit(t.Context(), f.tenant)
		f.gossip(0)
		time.Sleep(expiry + Interval)
		if refused(1) {
			t.Error("the calls of a silent router still count")
		}
	})
}

func TestIdleTenantCostsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFleet(2, 10, 10, 10)
		account, _ := f.routers[0].Admit(t.Context(), f.tenant)
		f.gossip(0)
		time.Sleep(2 * forgetAfter)
		if f.routers[0].Sweep(); len(f.routers[0].accounts) != 1 {
			t.Fatal("an account with a call in flight was forgotten")
		}
		account.Release()
		f.gossip(0)
		time.Sleep(2 * forgetAfter)
		for i, router := range f.routers {
			if router.Sweep(); len(router.accounts) > 0 || len(router.report().Tenants) > 0 {
				t.Errorf("router %d still keeps or reports the tenant", i)
			}
		}
	})
}

func BenchmarkAdmit(b *testing.B) {
	f := newFleet(1, math.MaxInt32, math.MaxInt32, 1000)
	b.ReportAllocs()
	for b.Loop() {
		account, p := f.routers[0].Admit(context.Background(), f.tenant)
		if p != nil {
			b.Fatal(p)
		}
		account.Release()
	}
}
