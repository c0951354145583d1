package queue

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/service"
)

const dlq = delivery.DeadLetterPrefix

// kill makes a dead letter for each of the named tenants.
func kill(w *world, tenants ...string) (ids []string) {
	r := w.replica().start()
	defer r.stop()
	for _, name := range tenants {
		w.serve(name+"/f", answer(400, "no"))
		ids = append(ids, r.ends(name, r.send(name, job("f")), delivery.Dead, reasonRejected, 1).ID)
		w.serve(name+"/f", nil)
	}
	return ids
}

func TestList(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		dead, r := kill(w, "a", "b")[0], w.replica()
		f, g := r.send("a", job("f")), r.send("a", job("g"))
		for query, want := range map[string][]string{"": {g, f, dead}, "function=f": {f, dead}, "state=dead": {dead}, "state=running": nil} {
			var got []string
			for token := ""; len(got) < 9; {
				page := fetch[delivery.Page](r, "a", "GET", "/calls?limit=2&"+query+"&token="+token, nil)
				for _, c := range page.Calls {
					got = append(got, c.ID)
				}
				if token = page.NextToken; token == "" {
					break
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%q lists %v, want %v", query, got, want)
			}
		}
		r.refuses(404, "b", "GET", "/calls/"+f, nil)
	})
}

func TestDeadLettersAreScoped(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		ids, r := kill(w, "a", "b", "b"), w.replica()
		listed := func(who, query string, want ...string) {
			t.Helper()
			var got []string
			for _, l := range fetch[letters](r, who, "GET", dlq+"/list?"+query, nil).Messages {
				got = append(got, l.Namespace)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s with %q sees %v, want %v", who, query, got, want)
			}
		}
		counted := func(who, path string, want int) {
			t.Helper()
			if got := fetch[count](r, who, "POST", dlq+path, map[string][]string{"ids": ids}); got.Count != want {
				t.Errorf("%s by %s counts %d, want %d", path, who, got.Count, want)
			}
		}
		listed("a", "namespace=b&queue=asyncinv", "a")
		listed("*", "", "b", "b", "a")
		listed("*", "namespace=b", "b", "b")
		listed("*", "namespace=nobody")
		r.refuses(403, "", "GET", dlq+"/list", nil)
		r.refuses(404, "a", "GET", dlq+"/show?namespace=b&id="+ids[1], nil)
		r.refuses(400, "a", "POST", dlq+"/redrive", struct{}{})
		want := &envelope{Version: "1.0", Namespace: "b", Function: "f", Method: "POST", Path: "/", Body: []byte("work")}
		if diff := cmp.Diff(want, fetch[letter](r, "*", "GET", dlq+"/show?id="+ids[1], nil).Envelope); diff != "" {
			t.Error(diff)
		}
		counted("a", "/purge?namespace=b", 1)
		counted("a", "/redrive?namespace=b", 0)

		w.edit("b", func(b *membership.Tenant) { b.Plan.QueuedCalls = 1 })
		if limit := r.refuses(429, "*", "POST", dlq+"/redrive", map[string][]string{"ids": ids}); limit != "queuedCalls" {
			t.Errorf("the refusal names the limit %q", limit)
		}
		counted("*", "/purge", 1)
		r.start().ends("b", ids[1], delivery.Succeeded, "", 1)

		r.config.OtherQueues = func(rw http.ResponseWriter, _ *http.Request) error { return service.WriteJSON(rw, count{7}) }
		counted("a", "/purge?queue=mq-egress-kafka", 7)
	})
}

func TestRedriveStartsAfresh(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		id, r := kill(w, "a")[0], w.replica()
		w.exec(`UPDATE calls SET first_due = 1`)
		r.refuses(404, "b", "POST", "/calls/"+id+"/redrive", nil)
		if c := fetch[delivery.Call](r, "a", "POST", "/calls/"+id+"/redrive", nil); c.State != delivery.Queued || c.Result != nil {
			t.Errorf("got %+v", c)
		}
		r.start().ends("a", id, delivery.Succeeded, "", 1)
		r.refuses(409, "a", "POST", "/calls/"+id+"/redrive", nil)
	})
}

func TestRetention(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		kill(w, "a")
		w.edit("a", func(a *membership.Tenant) { a.Plan.QueuedBytes = 1 << 20 })
		r := w.replica().start()
		r.send("a", job("f", tomorrow))
		var ids []string
		for range 17 {
			id := r.send("a", job("f", func(s *delivery.Submission) { s.Request.Body = make([]byte, delivery.MaxBodyBytes) }))
			ids = append(ids, r.ends("a", id, delivery.Succeeded, "", 1).ID)
		}
		r.refuses(404, "a", "GET", "/calls/"+ids[1], nil)
		for _, tt := range []struct {
			after         time.Duration
			results, dead int64
		}{{0, 15, 1}, {resultLife, 0, 1}, {deadLetterLife, 0, 0}} {
			w.must(r.expire(t.Context(), time.Now().Add(tt.after)))
			if s := r.summary("a"); s.Results != tt.results || s.Dead != tt.dead || s.Queued != 1 {
				t.Errorf("after %s: %+v", tt.after, s)
			}
		}
	})
}

func TestNewNamespaceSeesNothingOfTheOld(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		dead, r := kill(w, "a", "b")[0], w.replica()
		r.flood("a", maxDeletions+1, job("old"))
		old := r.send("a", job("f", keyed("k")))
		w.edit("a", func(a *membership.Tenant) { a.UID = "uid-new" })

		r.start().refuses(404, "a", "GET", "/calls/"+old, nil)
		r.refuses(404, "a", "GET", dlq+"/show?id="+dead, nil)
		r.ends("a", r.send("a", job("f", keyed("k"))), delivery.Succeeded, "", 1)
		w.must(r.Purge(t.Context(), "uid-a"))
		if len(w.arrived("a/old")) > 0 || w.count(`SELECT count(*) FROM calls`) != 2 || w.count(`SELECT count(*) FROM call_accounts`) != 2 {
			t.Error("want only the new namespace's call and b's left, and none of the old delivered")
		}
	})
}

func TestOnlyBusyTenantsHaveSeries(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		r := w.replica().start()
		r.ends("b", r.send("b", job("f")), delivery.Succeeded, "", 1)
		r.send("a", job("f", tomorrow))
		gauges, err := r.metrics.gauges(t.Context())
		w.must(err)
		if gauges[series{r.metrics.calls, "a"}] != 1 {
			t.Errorf("got %v", gauges)
		}
		families, err := r.registry.Gather()
		w.must(err)
		for _, family := range families {
			for _, m := range family.GetMetric() {
				if labels := m.GetLabel(); len(labels) > 0 && labels[0].GetValue() == "b" {
					t.Errorf("%s has a series for the idle tenant", family.GetName())
				}
			}
		}
	})
}
