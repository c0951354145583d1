package records

import (
	"context"
	"database/sql"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/storage/bucket"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/database/databasetest"
)

const folder = "usage/"

func march(day, hour int) time.Time { return time.Date(2020, time.March, day, hour, 0, 0, 0, time.UTC) }

// fixture is a volume with a database.
type fixture struct {
	testing.TB
	bucket *bucket.Bucket
	db     *database.DB
	// writer stores records without the database, as if it crashed after each, and reads the records alone.
	writer *Store
}

func newFixture(t testing.TB, db *database.DB) fixture {
	b, err := bucket.Open(t.Context(), "file://"+t.TempDir())
	must(t, err)
	off, err := database.Open(database.Off)
	must(t, err)
	f := fixture{TB: t, bucket: b, db: off}
	f.writer, f.db = f.replica(), db
	return f
}

func onEachDatabase(t *testing.T, test func(t *testing.T, f fixture)) {
	t.Parallel()
	databasetest.Each(t, func(t *testing.T, db *database.DB) { test(t, newFixture(t, db)) })
}

func (f fixture) replica() *Store {
	return New(Config{Bucket: f.bucket, Folder: folder, DB: f.db, Log: slog.New(slog.NewTextHandler(f.Output(), nil))})
}

func (f fixture) running() *Store {
	s := f.replica()
	ctx, stop := context.WithCancel(f.Context())
	var run sync.WaitGroup
	run.Go(func() { s.Run(ctx) })
	f.Cleanup(func() { stop(); run.Wait() })
	return s
}

func (f fixture) put(s *Store, hour time.Time, source string, sequence int64, rows ...usage.Row) {
	f.Helper()
	must(f, s.Put(f.Context(), usage.Record{Version: usage.FormatVersion, Hour: hour, Source: source, Sequence: sequence, Rows: rows}))
}

func (f fixture) removeDay(day time.Time) {
	must(f, os.RemoveAll(filepath.Join(f.bucket.Folder(), folder, day.Format(dayLayout))))
	f.writer.sequences = map[string]int64{}
}

func (f fixture) exec(statement string) {
	f.Helper()
	_, err := f.db.Exec(f.Context(), statement)
	must(f, err)
}

func (f fixture) number(query string) (n int64) {
	f.Helper()
	must(f, f.db.Each(f.Context(), func(rows *sql.Rows) error { return rows.Scan(&n) }, query))
	return n
}

func (f fixture) await(query string, want int64) {
	f.Helper()
	err := wait.PollUntilContextTimeout(f.Context(), 10*time.Millisecond, time.Minute, true,
		func(context.Context) (bool, error) { return f.number(query) == want, nil })
	if err != nil {
		f.Fatalf("%s stays at %d, want %d", query, f.number(query), want)
	}
}

func (f fixture) wantReport(s *Store, want ...usage.Row) {
	f.Helper()
	report, err := s.Report(f.Context(), usage.Query{}, time.Now())
	must(f, err)
	if diff := cmp.Diff(want, report.Rows, cmpopts.EquateEmpty()); diff != "" {
		f.Fatalf("(-want +got):\n%s", diff)
	}
}

// pages returns the rows of every page.
func (f fixture) pages(s *Store, query usage.SumsQuery) (rows []usage.Row) {
	f.Helper()
	for range 10_000 {
		page, err := s.Sums(f.Context(), query, time.Now())
		must(f, err)
		if rows = append(rows, page.Rows...); !page.More {
			return rows
		}
		if len(page.Rows) != query.Limit {
			f.Fatalf("a page has %d rows, want %d", len(page.Rows), query.Limit)
		}
		query.After = new(rows[len(rows)-1].Key())
	}
	f.Fatal("the pages do not end")
	return nil
}

// calls is a row of the tenant whose UID is its name.
func calls(tenant, function string, n int64) usage.Row {
	return usage.Row{Function: usage.Function{Tenant: tenant, TenantUID: types.UID(tenant), Name: function}, Counts: usage.Counts{Calls: n}}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
