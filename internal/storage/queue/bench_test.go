package queue

import (
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/database/databasetest"
)

func benchEach(b *testing.B, bench func(*testing.B, *world)) {
	b.Run("sqlite", func(b *testing.B) { bench(b, newWorld(b, databasetest.Open(b, databasetest.SQLiteURL(b)))) })
	b.Run("postgres", func(b *testing.B) { bench(b, newWorld(b, databasetest.Open(b, databasetest.PostgresURL(b)))) })
}

// rate is how often a second 32 callers get through.
func rate(b *testing.B, do func(n int64) error) float64 {
	var callers sync.WaitGroup
	var taken atomic.Int64
	began := time.Now()
	for range 32 {
		callers.Go(func() {
			for n := taken.Add(1); n <= int64(b.N); n = taken.Add(1) {
				if err := do(n); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	callers.Wait()
	return float64(b.N) / time.Since(began).Seconds()
}

func BenchmarkAccept(b *testing.B) {
	benchEach(b, func(b *testing.B, w *world) {
		r, tenant := w.replica(), w.tenant("a")
		tenant.Plan.QueuedCalls, tenant.Plan.QueuedBytes = b.N, 1<<40
		s := job("f", func(s *delivery.Submission) { s.Request.Body = make([]byte, 256) })
		w.exec(`CREATE TABLE bare (id TEXT PRIMARY KEY, body ` + map[database.Dialect]string{database.SQLite: "BLOB", database.Postgres: "BYTEA"}[w.db.Dialect] + `)`)
		bare := rate(b, func(n int64) error {
			_, err := w.db.Exec(b.Context(), `INSERT INTO bare VALUES ($1, $2)`, strconv.FormatInt(n, 10), s.Request.Body)
			return err
		})
		accepted := rate(b, func(int64) error {
			_, err := r.submit(b.Context(), tenant, s)
			return err
		})
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(bare, "bare/s")
		b.ReportMetric(accepted, "accepted/s")
		b.ReportMetric(accepted/bare, "ratio")
	})
}

// starts reports the time from the receipt of a tenant's single call to its arrival at the router.
func starts(b *testing.B, r *replica) {
	arrived := make(chan time.Time, 1)
	r.serve("b/f", func(http.ResponseWriter, *http.Request) { arrived <- time.Now() })
	var waits []float64
	for b.Loop() {
		r.send("b", job("f"))
		receipt := time.Now()
		waits = append(waits, (<-arrived).Sub(receipt).Seconds()*1000)
	}
	slices.Sort(waits)
	b.ReportMetric(waits[len(waits)/2], "p50-ms")
	b.ReportMetric(waits[len(waits)-1], "max-ms")
}

func realPace(r *replica) *replica {
	r.pace.beat = time.Second
	return r
}

func BenchmarkQuietStart(b *testing.B) {
	benchEach(b, func(b *testing.B, w *world) { starts(b, realPace(w.replica()).start()) })
}

func BenchmarkNewcomer(b *testing.B) {
	benchEach(b, func(b *testing.B, w *world) {
		// The flood comes after a quiet time, in which PostgreSQL has made its plans for a small table.
		r := realPace(w.replica()).start()
		for i := range 100 {
			r.ends("b", r.send("b", job("f", keyed("k"))), delivery.Succeeded, "", 1)
			if i == 0 && w.db.Dialect == database.Postgres {
				w.exec(`ALTER TABLE calls SET (autovacuum_enabled = false); ANALYZE calls`)
			}
		}
		w.edit("a", func(a *membership.Tenant) { a.Suspended = true })
		r.flood("a", 100_000, job("f"))
		w.edit("a", func(a *membership.Tenant) { a.Suspended = false })
		r.awaitArrivals("a/f", 200)
		began, before := time.Now(), len(w.arrived("a/f"))
		starts(b, r)
		b.ReportMetric(float64(len(w.arrived("a/f"))-before)/time.Since(began).Seconds(), "backlog-calls/s")
	})
}

// BenchmarkIdle times what a replica with peers does every second, beside tenants that have had calls.
func BenchmarkIdle(b *testing.B) {
	for _, tenants := range []int{10, 5000} {
		b.Run(strconv.Itoa(tenants), func(b *testing.B) {
			benchEach(b, func(b *testing.B, w *world) {
				w.exec(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < $1)
					INSERT INTO calls (tenant, id, function, state, due, first_due, accepted, ended, max_attempts, size, version, request_id, terms)
					SELECT 't' || i, 'id', 'f', 'succeeded', 1, 1, 1, 1, 3, 1, '', '', '' FROM n`, tenants)
				w.exec(`INSERT INTO call_accounts SELECT tenant, tenant, 0, 0, 1, 1, 0, 0 FROM calls`)
				d := newDispatcher(w.replica().Queue)
				for b.Loop() {
					d.nextBeat, d.nextSurvey = time.Time{}, time.Time{}
					_, err := d.step(b.Context())
					w.must(err)
				}
			})
		})
	}
}
