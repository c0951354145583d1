package history

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/database/databasetest"
)

const (
	blockLines = 100
	hourLines  = 3600
)

// crowd stores an hour of the function "app", a line a second, among so many lines in all. A third each of the others
// are its own older lines, those of its tenant's other functions in that hour, and those of other tenants.
func (r *replica) crowd(lines int) {
	hour, _ := counting(hourLines, time.Second)
	for i := range hour {
		hour[i].Text = fmt.Sprintf("order %d of customer %d was paid", i, i*7919%1000)
	}
	r.add(bundle("acme", hour...))
	filler := &block{lines: hour[:blockLines]}
	must(r.t, r.codec.pack(filler))
	blocks := (lines - hourLines) / blockLines
	_, err := r.DB.Exec(r.t.Context(), fmt.Sprintf(`INSERT INTO log_blocks (tenant, number, subject, second, lines, plain, data)
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %[1]d)
		SELECT CASE WHEN i %% 3 = 0 THEN 'uid-' || (i %% 1000) ELSE 'uid-acme' END, i * %[2]d,
			CASE WHEN i %% 3 = 1 THEN 'fn-' || (i %% 50) ELSE 'app' END,
			CASE WHEN i %% 3 = 2 THEN %[3]d - 3601 - i ELSE %[3]d - i %% 3600 END, %[2]d, %[4]d, $1 FROM n`,
		blocks, blockLines, noon().Unix(), filler.plain), filler.data)
	must(r.t, err)
	// SQLite never has statistics, and PostgreSQL gathers them by itself.
	if r.DB.Dialect == database.Postgres {
		_, err = r.DB.Exec(r.t.Context(), `ANALYZE log_blocks`)
		must(r.t, err)
	}
}

func lastHour() journal.Query {
	return journal.Query{Function: "app", Package: "app", Since: noon().Add(-time.Hour)}
}

// explain returns how the database would run the two statements of a search, in both directions.
func (r *replica) explain(query journal.Query) (plans []string) {
	explain := "EXPLAIN "
	if r.DB.Dialect == database.SQLite {
		explain += "QUERY PLAN "
	}
	for _, query.Tail = range []bool{false, true} {
		f, err := r.newSearch("uid-acme", query, noon().UnixMicro()+hourLines)
		must(r.t, err)
		for columns, limit := range map[string]string{"second, plain": fmt.Sprint(" LIMIT ", maxSearchBlocks), "second, number, data": ""} {
			statement, args := f.statement(columns, f.end, limit)
			var plan strings.Builder
			must(r.t, r.DB.Each(r.t.Context(), func(rows *sql.Rows) error {
				var step string
				into := []any{new(any), new(any), new(any), &step}
				names, _ := rows.Columns()
				err := rows.Scan(into[len(into)-len(names):]...)
				fmt.Fprintln(&plan, step)
				return err
			}, explain+statement, args...))
			plans = append(plans, plan.String())
		}
	}
	return plans
}

func TestSQLiteSearchesByIndexAndSortsNothing(t *testing.T) {
	t.Parallel()
	r := newReplica(t, databasetest.Open(t, databasetest.SQLiteURL(t)), Config{})
	for index, query := range map[string]journal.Query{"log_blocks_by_subject": lastHour(), "log_blocks_by_time": {}} {
		for _, plan := range r.explain(query) {
			if strings.Count(plan, index) != strings.Count(plan, "SEARCH") || strings.Contains(plan, "SCAN log_blocks") || strings.Contains(plan, "TEMP") {
				t.Errorf("want only %s in:\n%s", index, plan)
			}
		}
	}
}

// BenchmarkLastHour reads one function's last hour. With -v it prints the plans.
func BenchmarkLastHour(b *testing.B) {
	for dialect, address := range map[database.Dialect]func(testing.TB) string{
		database.SQLite: databasetest.SQLiteURL, database.Postgres: databasetest.PostgresURL,
	} {
		for _, lines := range []int{100_000, 10_000_000} {
			b.Run(fmt.Sprint(dialect, "/among-", lines), func(b *testing.B) {
				r := newReplica(b, databasetest.Open(b, address(b)), Config{})
				r.crowd(lines)
				if testing.Verbose() {
					b.Log(strings.Join(r.explain(lastHour())[:2], ""))
				}
				for b.Loop() {
					if got := len(r.all("acme", lastHour())); got != hourLines {
						b.Fatalf("read %d lines, want %d", got, hourLines)
					}
				}
			})
		}
	}
}
