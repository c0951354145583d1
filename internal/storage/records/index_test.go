package records

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lodge.dev/lodge/internal/protocol/usage"
)

const (
	indexedCalls   = `SELECT CAST(coalesce(sum(calls), 0) AS BIGINT) FROM usage_days`
	indexedRecords = `SELECT count(*) FROM usage_records WHERE version <> ''`
)

func TestReportComesFromTheIndex(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, f fixture) {
		s := f.running()
		f.put(s, march(1, 0), "a", 1, calls("acme", "hello", 1))
		f.await(indexedCalls, 1)
		f.exec(`UPDATE usage_days SET calls = 42`)
		f.wantReport(s, calls("acme", "hello", 42))
	})
}

func TestNewDatabaseIsFilledAndIsNeverTooLow(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f fixture) {
		const many = maxRepairs + 1
		for i := range many {
			f.put(f.writer, march(1, i%24), fmt.Sprint("r", i), 1, calls("acme", "hello", 1))
		}
		f.put(f.writer, march(2, 0), "r", 1, calls("acme", "hello", 1))
		f.wantReport(f.replica(), calls("acme", "hello", many+1))
		if n := f.number(indexedRecords); n > 1 {
			t.Errorf("a report has indexed %d records, which is the background's work", n)
		}
		f.running()
		f.await(indexedRecords, many+1)
		f.await(indexedCalls, many+1)
	})
}

func TestIndexingResumesAfterAFailure(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, f fixture) {
		var rows []usage.Row
		for i := range rowsPerWrite {
			rows = append(rows, calls("acme", fmt.Sprintf("f%04d", i), 1))
		}
		rows = append(rows, calls("zeta", "a", 1), calls("zeta", "b", 1))
		// The first transaction commits, and the second cannot.
		f.exec(`CREATE UNIQUE INDEX obstacle ON usage_rows (record) WHERE tenant = 'zeta'`)
		s := f.running()
		f.put(s, march(1, 0), "a", 1, rows...)
		f.await(indexedCalls, rowsPerWrite)
		f.wantReport(f.replica(), rows...)
		f.await(indexedRecords, 0)

		f.exec(`DROP INDEX obstacle`)
		f.await(indexedRecords, 1)
		f.await(indexedCalls, rowsPerWrite+2)
		f.wantReport(s, rows...)
	})
}

func TestOvertakenWriterChangesNothing(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f fixture) {
		s, stale := f.replica(), entry{}
		o, _ := objectNamed("2020-03-01/00.a.json.gz")
		for n := int64(1); n <= 2; n++ {
			f.put(f.writer, march(1, 0), "a", n, calls("acme", "hello", n))
			current, err := f.replica().index(t.Context(), o)
			must(t, err)
			err = f.db.Write(t.Context(), func(tx *sql.Tx) error {
				return s.apply(t.Context(), tx, &stale, change{object: o, rows: []usage.Row{calls("acme", "hello", 1)}})
			})
			if got := f.number(indexedCalls); !errors.Is(err, errOvertaken) || got != n {
				t.Fatalf("got %v and %d calls, want it overtaken and %d", err, got, n)
			}
			stale = current
		}
	})
}

func TestOnlyChangedRowsAreWritten(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f fixture) {
		s := f.replica()
		o, _ := objectNamed("2020-03-01/00.a.json.gz")
		f.put(s, march(1, 0), "a", 1, calls("acme", "a", 1), calls("acme", "b", 1))
		e, err := s.index(t.Context(), o)
		must(t, err)
		got, err := s.changes(t.Context(), e, []usage.Row{calls("acme", "a", 1), calls("acme", "b", 3), calls("zeta", "a", 1)})
		must(t, err)
		if diff := cmp.Diff([]usage.Row{calls("acme", "b", 2), calls("zeta", "a", 1)}, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

func TestRemovedDayLeavesTheIndex(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, f fixture) {
		f.put(f.writer, march(1, 0), "a", 1, calls("acme", "hello", 1))
		f.put(f.writer, march(2, 0), "a", 1, calls("acme", "hello", 10))
		f.wantReport(f.replica(), calls("acme", "hello", 11))
		f.removeDay(march(1, 0))
		f.wantReport(f.replica(), calls("acme", "hello", 10))
		f.running()
		for _, table := range []string{"usage_records", "usage_rows", "usage_days"} {
			f.await(`SELECT count(*) FROM `+table, 1)
		}
	})
}

func TestDamagedRecordFailsOnlyItsHour(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f fixture) {
		const damaged = folder + "2020-03-01/05.a.json.gz"
		f.put(f.writer, march(1, 0), "a", 1, calls("acme", "hello", 1))
		must(t, f.bucket.Put(t.Context(), damaged, strings.NewReader("damaged")))
		s := f.running()
		f.await(indexedRecords, 1)
		if _, err := s.Report(t.Context(), usage.Query{}, time.Now()); err == nil || !strings.Contains(err.Error(), damaged) {
			t.Errorf("got %v, want an error that names the record", err)
		}
		if report, err := s.Report(t.Context(), usage.Query{Until: march(1, 5)}, time.Now()); err != nil || len(report.Rows) != 1 {
			t.Errorf("the hours before it give %+v, %v", report, err)
		}
	})
}

func TestReportSurvivesTheIndexFailingMidway(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, f fixture) {
		f.put(f.writer, march(1, 0), "a", 1, calls("acme", "hello", 1))
		f.wantReport(f.replica(), calls("acme", "hello", 1))
		f.exec(`DROP TABLE usage_days`)
		f.wantReport(f.replica(), calls("acme", "hello", 1))
	})
}
