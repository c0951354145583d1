package queue

import (
	"net/http"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/storage/database"
)

func TestBacklogStarvesNobody(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.edit("a", func(a *membership.Tenant) { a.Plan.CallsInFlight = 16 })
		w.serve("a/slow", hang)
		r := w.replica()
		r.flood("a", 200, job("slow"))
		r.start()
		w.awaitArrivals("a/slow", 6)
		second := r
		if w.db.Dialect == database.Postgres {
			second = w.replica().start()
		}
		second.ends("b", second.send("b", job("f")), delivery.Succeeded, "", 1)
		r.ends("a", r.send("a", job("quick")), delivery.Succeeded, "", 1)
		if s := r.summary("a"); s.Running != 6 || s.Queued != 194 || s.Results != 1 {
			t.Errorf("got %+v, want 6 running on all replicas together", s)
		}
	})
}

func TestTwoReplicasDeliverEachCallOnce(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		one, two := w.replica().start(), w.replica().start()
		for range 3 {
			one.flood("a", 25, job("f"))
			two.flood("a", 25, job("f"))
		}
		w.replica().flood("a", 10, job("f")) // of which neither is told
		one.inbox.post(notice{lane{"uid-a", "f"}, "a", time.Now()})
		one.drained("a")
		ids := map[string]bool{}
		for _, a := range w.arrived("a/f") {
			ids[a.Header.Get(headers.InvocationID)] = true
		}
		if len(ids) != 160 || len(w.arrived("a/f")) != 160 {
			t.Errorf("%d deliveries of %d calls, want 160", len(w.arrived("a/f")), len(ids))
		}
	})
}

func TestCrashBetweenClaimAndSettle(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		crashed, l := w.replica(), lane{"uid-a", "f"}
		crashed.pace.lease = -time.Second
		id, poison := crashed.send("a", job("f", oneAttempt)), crashed.send("a", job("f", oneAttempt))
		hauls, err := crashed.claim(t.Context(), map[lane]int{l: 2}, time.Now())
		w.must(err)
		w.exec(`UPDATE calls SET cuts = $1 WHERE id = $2`, freeCuts, poison)

		r := w.replica().start()
		r.ends("a", id, delivery.Succeeded, "", 1)
		r.ends("a", poison, delivery.Dead, reasonExhausted, 1)

		// It was only frozen, and its word no longer counts.
		for _, c := range hauls[l].calls {
			_, err = crashed.settle(t.Context(), []*flight{{call: c, owner: w.tenant("a"), outcome: outcome{}.dead(reasonRejected)}})
			w.must(err)
		}
		r.ends("a", id, delivery.Succeeded, "", 1)
	})
}

func TestLeaseIsRenewedAndHandedBack(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.serve("a/f", hang)
		r := w.replica().start()
		id := r.send("a", job("f", oneAttempt))
		w.awaitArrivals("a/f", 1)
		first := w.count(`SELECT lease FROM calls`)
		w.await("a renewal", func() bool { return w.count(`SELECT lease FROM calls`) > first })
		r.stop()
		if c := r.show("a", id); c.State != delivery.Queued || c.Attempts != 0 {
			t.Fatalf("got %+v", c)
		}
		w.serve("a/f", nil)
		w.replica().start().ends("a", id, delivery.Succeeded, "", 1)
	})
}

func TestInactiveTenantWaits(t *testing.T) {
	for name, pause := range map[string]func(*membership.Tenant){
		"suspended":  func(a *membership.Tenant) { a.Suspended = true },
		"unlabelled": func(a *membership.Tenant) { a.Name = "" },
		"closed":     func(a *membership.Tenant) { a.Plan.Pods = 0 },
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(t *testing.T, w *world) {
				r, active := w.replica(), w.tenant("a")
				r.pace.beat = time.Hour
				id := r.send("a", job("f"))
				w.edit("a", pause)
				r.start().ends("b", r.send("b", job("f")), delivery.Succeeded, "", 1)
				if w.count(`SELECT count(*) FROM calls WHERE state = 'queued'`) != 1 {
					t.Fatal("the call did not wait")
				}
				w.edit("a", func(a *membership.Tenant) { *a = active })
				r.ends("a", id, delivery.Succeeded, "", 1)
			})
		})
	}
}

func TestIdleTenantIsForgotten(t *testing.T) {
	s := schedule{tenants: map[types.UID]*tenantState{}, lookup: func(string) (membership.Tenant, bool) { return membership.Tenant{}, false }}
	done, cancelled := lane{"a", "f"}, lane{"b", "f"}
	s.note(notice{done, "a", time.Now()})
	s.note(notice{cancelled, "b", time.Now()})
	s.claimed(done, 1, time.Time{})
	s.reset(nil)
	s.released(done)
	if len(s.tenants) != 0 {
		t.Errorf("%d tenants are left", len(s.tenants))
	}
}

func TestCancel(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		hungUp := make(chan struct{})
		w.serve("a/slow", func(rw http.ResponseWriter, r *http.Request) {
			hang(rw, r)
			close(hungUp)
		})
		r, other := w.replica().start(), w.replica()
		waiting, running, done := r.send("a", job("f", tomorrow)), r.send("a", job("slow")), r.send("a", job("f"))
		w.awaitArrivals("a/slow", 1)
		r.ends("a", done, delivery.Succeeded, "", 1)

		other.refuses(404, "b", "POST", "/calls/"+waiting+"/cancel", nil)
		other.refuses(409, "a", "POST", "/calls/"+done+"/cancel", nil)
		for _, id := range []string{waiting, running, waiting} {
			if c := fetch[delivery.Call](other, "a", "POST", "/calls/"+id+"/cancel", nil); c.State != delivery.Cancelled {
				t.Errorf("got %+v", c)
			}
		}
		<-hungUp
		r.stop()
		r.ends("a", running, delivery.Cancelled, "", 1)
		r.ends("a", waiting, delivery.Cancelled, "", 0)
	})
}
