package queue

import (
	"database/sql"
	"strings"
	"testing"

	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/database"
)

// The dispatcher's statements must not read a backlog, whether or not the database has statistics.
func TestQueryPlans(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		r := w.replica()
		w.exec(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
			INSERT INTO calls (tenant, id, function, state, due, first_due, accepted, max_attempts, size, version, request_id, terms)
			SELECT 't', 'id' || i, 'f', 'queued', i, 1, 1, 3, 1, '', '', '' FROM n`)
		allDead, deadArgs := r.findQuery(filter{state: delivery.Dead, limit: 100})
		statements := []struct {
			text  string
			args  []any
			index string
		}{
			{r.claimStatement(), []any{"c", 1, "t", "f", 5000, 32}, "calls_queued"},
			{nextDue, []any{"t", "f"}, "calls_queued"},
			{r.surveyQuery(), nil, "calls_queued"},
			{countRunning, nil, "calls_running"},
			{`SELECT 1 ` + lapsed + ` LIMIT 1`, []any{1}, "calls_running"},
			{firstExpired, []any{1}, "calls_ended"},
			{allDead, deadArgs, "calls_dead"},
		}
		check := func() {
			for _, s := range statements {
				plan := planOf(w, s.text, s.args...)
				scans := strings.Contains(plan, "Seq Scan on calls") || strings.Contains(plan, "SCAN calls\n") || strings.Contains(plan, "TEMP B-TREE")
				if scans || !strings.Contains(plan, s.index) {
					t.Errorf("%s\nshould use %s, and is planned as\n%s", s.text, s.index, plan)
				}
			}
		}
		check()
		if w.db.Dialect == database.Postgres {
			w.exec(`ANALYZE calls`)
			check()
		}
	})
}

func planOf(w *world, statement string, args ...any) (plan string) {
	var line string
	explain, columns := "EXPLAIN ", []any{&line}
	if w.db.Dialect == database.SQLite {
		explain, columns = "EXPLAIN QUERY PLAN ", []any{new(int), new(int), new(int), &line}
	}
	w.must(w.db.Write(w.t.Context(), func(tx *sql.Tx) error {
		return database.Each(w.t.Context(), tx, func(rows *sql.Rows) error {
			err := rows.Scan(columns...)
			plan += line + "\n"
			return err
		}, explain+statement, args...)
	}))
	return plan
}
