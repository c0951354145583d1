package history

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/storage/database/databasetest"
)

func TestBatchIsTakenOnce(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		other := newReplica(t, r.DB, Config{})
		// So many tenants take several transactions.
		batch := journal.Batch{Source: "router", Sequence: 1}
		for i := range rowsPerWrite {
			batch.Tenants = append(batch.Tenants, bundle(fmt.Sprint("t", i), said(0, "once")))
		}
		var senders sync.WaitGroup
		for _, to := range []*replica{r, other, r} {
			senders.Go(func() {
				if err := to.post(journal.AppendPath, batch, nil); err != nil {
					t.Error(err)
				}
			})
		}
		senders.Wait()
		must(t, r.post(journal.AppendPath, journal.Batch{Source: "router", Sequence: 2, Tenants: []journal.Bundle{bundle("t0", said(0, "next"))}}, nil))
		must(t, r.post(journal.AppendPath, batch, nil))

		equal(t, r.texts("t0", journal.Query{}), "once", "next")
		if got := r.number(`SELECT SUM(lines) FROM log_blocks`); got != rowsPerWrite+1 {
			t.Errorf("%d lines are stored, want %d", got, rowsPerWrite+1)
		}
	})
}

func TestBadBundleCostsNoOtherALine(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		odd := bundle("odd",
			journal.Line{Time: noon(), Kind: journal.Output, Function: "a\x00" + strings.Repeat("é", 5000), Text: "nul \x00 and \xff"},
			journal.Line{Kind: journal.Output, Function: "app", Text: "no time"},
			said(-200*365*24*time.Hour, "far ahead"))
		odd.Cursors = map[string]journal.Cursor{"s\x00" + strings.Repeat("x", 9000): {Time: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)}}
		former := journal.Bundle{Namespace: "acme", UID: "former\x00", Lines: []journal.Line{said(0, "of a deleted namespace")}}
		r.add(odd, former, bundle("acme", said(0, "fine")))

		equal(t, r.texts("acme", journal.Query{}), "fine")
		equal(t, r.texts("odd", journal.Query{Since: noon(), Until: noon().Add(time.Second)}), "nul \x00 and \uFFFD", "no time", "far ahead")
	})
}

func TestTenantThatTheCacheLacksLosesNoLine(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		r.plan("brief", func(p *membership.Plan) { p.LogRetention = time.Hour })
		r.add(bundle("brief", said(0, "known")))
		r.behind.Store(true)
		r.add(bundle("new", said(0, "first")), bundle("brief", said(0, "last")))
		r.elapsed.Store(int64(2 * time.Hour))
		must(t, r.prune(t.Context()))
		if got := r.held("brief"); got != 0 {
			t.Errorf("%d bytes outlast the retention that was last known", got)
		}
		r.behind.Store(false)
		equal(t, r.texts("new", journal.Query{}), "first")
	})
}

func TestPlanForASmallTableScansNothing(t *testing.T) {
	t.Parallel()
	r := newReplica(t, databasetest.Open(t, databasetest.PostgresURL(t)), Config{})
	r.add(bundle("acme", said(0, "one")))
	_, err := r.DB.Exec(t.Context(), `ANALYZE log_blocks`)
	must(t, err)
	for _, plan := range r.explain(lastHour()) {
		if strings.Contains(plan, "Seq Scan") {
			t.Errorf("this plan would be kept while the table grows:\n%s", plan)
		}
	}
}

func TestCursors(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		at := func(cursor journal.Cursor) journal.Bundle {
			b := bundle("acme")
			b.Cursors = map[string]journal.Cursor{"pod/0": cursor}
			return b
		}
		latest := journal.Cursor{Time: noon().Add(7), Lines: 2}
		r.add(at(journal.Cursor{Time: noon(), Lines: 5}))
		r.add(at(latest))
		r.add(at(journal.Cursor{Time: latest.Time, Lines: 1}))
		must(t, r.prune(t.Context()))
		if got := r.cursors("pod/0", "unknown"); len(got) != 1 || got["pod/0"] != latest {
			t.Fatalf("cursors = %v, want %v", got, latest)
		}

		r.elapsed.Store(int64(73 * time.Hour))
		must(t, r.prune(t.Context()))
		if got := r.cursors("pod/0"); len(got) != 0 {
			t.Errorf("cursors = %v after their lines have expired", got)
		}
	})
}

func TestRateIsHeldAcrossSenders(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		other := newReplica(t, r.DB, Config{})
		const sent = 900
		lines, texts := counting(sent, time.Millisecond)
		for _, to := range []*replica{r, other, r} {
			to.plan("flood", func(p *membership.Plan) { p.LogLinesPerSecond = 2 })
			to.add(bundle("flood", lines...))
		}
		r.add(bundle("flood", lines...), bundle("quiet", lines...))

		var kept, dropped int64
		for _, entry := range r.all("flood", journal.Query{Function: "app"}) {
			if dropped += entry.Count; entry.Kind == journal.Output {
				kept++
			}
		}
		if kept != quota(2) || kept+dropped != 4*sent {
			t.Errorf("kept %d and dropped %d of %d, want to keep %d", kept, dropped, 4*sent, quota(2))
		}
		equal(t, r.texts("quiet", journal.Query{}), texts...)

		r.add(bundle("flood", said(5*time.Minute, "late, from a quiet minute")))
		equal(t, r.texts("flood", journal.Query{Until: noon().Add(-time.Minute)}), "late, from a quiet minute")

		r.elapsed.Store(int64(2 * periodLife))
		must(t, r.prune(t.Context()))
		if left := r.number(`SELECT COUNT(*) FROM log_periods`); left != 0 {
			t.Errorf("%d old periods are left", left)
		}
	})
}

func TestRoutineCallsLeaveRoomForOutput(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		r.plan("busy", func(p *membership.Plan) { p.LogLinesPerSecond = 2 })
		calls, _ := counting(2000, time.Millisecond)
		for i := range calls {
			calls[i].Kind, calls[i].Status = journal.Call, 200
		}
		r.add(bundle("busy", calls...))
		output, texts := counting(100, time.Millisecond)
		r.add(bundle("busy", output...))
		var kept []string
		for _, entry := range r.all("busy", journal.Query{}) {
			if entry.Kind == journal.Output {
				kept = append(kept, entry.Text)
			}
		}
		equal(t, kept, texts...)
	})
}

func TestDatabaseOff(t *testing.T) {
	r := newReplica(t, off(t), Config{})
	read, followed := r.try("acme", ""), r.try("acme", "follow=true")
	for _, err := range []error{read, followed, r.post(journal.AppendPath, journal.Batch{Source: "s"}, nil), r.post(journal.CursorPath, []string{}, nil)} {
		if p := problem.As(err); p == nil || p.Reason != "DatabaseOff" {
			t.Errorf("got %v, want DatabaseOff", err)
		}
	}
}
