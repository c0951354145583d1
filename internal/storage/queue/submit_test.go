package queue

import (
	"context"
	"database/sql"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/database/databasetest"
)

// together submits through two replicas at once, and counts the receipts and the limits that were met.
func together(w *world, count int, s delivery.Submission) (receipts, limits map[string]int) {
	receipts, limits = map[string]int{}, map[string]int{}
	replicas := []*replica{w.replica(), w.replica()}
	var mu sync.Mutex
	var callers sync.WaitGroup
	for i := range count {
		callers.Go(func() {
			var receipt delivery.Receipt
			p := replicas[i%2].ask("a", "POST", delivery.SubmitPath, s, &receipt)
			mu.Lock()
			defer mu.Unlock()
			if p != nil {
				limits[p.Limit]++
			} else {
				receipts[receipt.ID]++
			}
		})
	}
	callers.Wait()
	return receipts, limits
}

func TestPlanBoundsAreExact(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.edit("a", func(a *membership.Tenant) { a.Plan.QueuedCalls = 25 })
		if receipts, limits := together(w, 60, job("f")); len(receipts) != 25 || limits["queuedCalls"] != 35 {
			t.Fatalf("%d receipts, and %v", len(receipts), limits)
		}
		r := w.replica()
		size := r.summary("a").QueuedBytes / 25
		w.edit("a", func(a *membership.Tenant) { a.Plan.QueuedCalls, a.Plan.QueuedBytes = 100, 30*size })
		if receipts, limits := together(w, 20, job("f")); len(receipts) != 5 || limits["queuedBytes"] != 15 {
			t.Fatalf("%d receipts, and %v", len(receipts), limits)
		}
		r.send("b", job("f"))
		r.start().drained("a")
		r.send("a", job("f"))
	})
}

func TestDedup(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		key, once := keyed("k\x00\xff"), func(s *delivery.Submission) { s.Once, s.DedupKey = true, "slot" }
		if receipts, limits := together(w, 20, job("f", key)); len(receipts) != 1 || len(limits) != 0 {
			t.Fatalf("got %v and %v", receipts, limits)
		}
		r := w.replica()
		first, slot := r.send("a", job("f", key)), r.send("a", job("f", once))
		if r.send("a", job("g", key)) == first || r.send("b", job("f", key)) == first {
			t.Error("a key answered for another function or tenant")
		}
		r.start().drained("a")
		if r.send("a", job("f", key)) == first {
			t.Error("the key outlived its call")
		}
		w.edit("a", func(a *membership.Tenant) { a.Plan.QueuedCalls = 0 })
		if r.send("a", job("f", once)) != slot {
			t.Error("a slot was fired twice")
		}
	})
}

func TestAnswerThatIsNotTextIsStored(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		r := w.replica().start()
		w.serve("a/f", func(rw http.ResponseWriter, _ *http.Request) {
			rw.Header().Set("Content-Type", "caf\xe9")
			_, _ = rw.Write([]byte("\x00\xff"))
		})
		c := r.ends("a", r.send("a", job("f")), delivery.Succeeded, "", 1)
		if diff := cmp.Diff(&delivery.Result{StatusCode: 200, ContentType: "caf\uFFFD", Body: []byte("\x00\xff")}, c.Result); diff != "" {
			t.Error(diff)
		}
	})
}

func TestBadRequestsAreRefused(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		r := w.replica()
		for _, edit := range []func(*delivery.Submission){
			func(s *delivery.Submission) { s.Function = "" },
			func(s *delivery.Submission) { s.Function = "f\x00" },
			func(s *delivery.Submission) { s.Version = "v/../x" },
			func(s *delivery.Submission) { s.Delay = delivery.MaxDelay + 1 },
			func(s *delivery.Submission) { s.Depth = maxDepth + 1 },
			func(s *delivery.Submission) { s.Request.Method = "" },
			func(s *delivery.Submission) { s.Request.Path = "x" },
			func(s *delivery.Submission) { s.Request.Path = "/%zz" },
			func(s *delivery.Submission) { s.Request.Query = "a\nb" },
			func(s *delivery.Submission) { s.Request.Header = http.Header{"X-A": {"\x00"}} },
		} {
			r.refuses(400, "a", "POST", delivery.SubmitPath, job("f", edit))
		}
		r.send("a", job("f", func(s *delivery.Submission) { s.Request.Body = make([]byte, delivery.MaxBodyBytes) }))
		r.refuses(413, "a", "POST", delivery.SubmitPath, job("f", func(s *delivery.Submission) { s.Request.Body = make([]byte, delivery.MaxBodyBytes+1) }))
		r.refuses(413, "a", "POST", delivery.SubmitPath, job("f", func(s *delivery.Submission) { s.Request.Query = strings.Repeat("q", maxTermsBytes) }))
		r.refuses(400, "a", "POST", delivery.SubmitPath, "text")
		r.refuses(503, "stranger", "POST", delivery.SubmitPath, job("f"))
		for _, query := range []string{"state=done", "function=%00", "limit=0", "limit=many", "token=%ff"} {
			r.refuses(400, "a", "GET", "/calls?"+query, nil)
		}
		r.refuses(404, "a", "GET", "/calls/%00", nil)
		r.refuses(404, "a", "POST", "/calls/%ff/cancel", nil)
	})
}

func TestSilentDatabaseIs503(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		patient, hasty := w.replica(), w.replica()
		hasty.pace.patience = 50 * time.Millisecond
		patient.send("a", job("f"))
		w.must(hasty.env.Roster.Enrol(t.Context(), w.tenant("a")))
		w.must(patient.transactFor(t.Context(), "uid-a", "a", func(context.Context, *sql.Tx, *account) error {
			if p := hasty.ask("a", "POST", delivery.SubmitPath, job("f"), nil); p == nil || p.Status != 503 || !p.Transient() {
				t.Errorf("got %v, want 503", p)
			}
			return nil
		}))
		patient.send("a", job("f"))
	})
}

func TestLostReplicaKeepsNoLock(t *testing.T) {
	t.Parallel()
	w := newWorld(t, databasetest.Open(t, databasetest.PostgresURL(t)))
	// Unlike a context's end, a lost node tells PostgreSQL nothing.
	err := w.db.Write(t.Context(), func(tx *sql.Tx) error {
		_, err := w.replica().lock(t.Context(), tx, map[types.UID]string{"uid-a": "a"})
		w.must(err)
		_, err = tx.ExecContext(t.Context(), postgresSettings, "50")
		w.must(err)
		w.replica().send("a", job("f"))
		return nil
	})
	if err == nil {
		t.Error("the silent transaction was committed")
	}
}

func TestFullDatabaseGivesNoReceipt(t *testing.T) {
	w := newWorld(t, databasetest.Open(t, databasetest.SQLiteURL(t)))
	r := w.replica()
	r.send("a", job("f"))
	w.exec(`PRAGMA max_page_count = 1`)
	r.refuses(507, "a", "POST", delivery.SubmitPath, job("f", func(s *delivery.Submission) { s.Request.Body = make([]byte, delivery.MaxBodyBytes) }))
	if s := r.summary("a"); s.Queued != 1 {
		t.Errorf("got %+v", s)
	}
}
