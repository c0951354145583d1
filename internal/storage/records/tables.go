package records

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/storage/database"
)

const (
	keyColumns  = "tenant, uid, function, plan"
	callColumns = "calls, errors, busy_micros"
	allColumns  = callColumns + ", cold_starts, pod_millis, mib_millis, bytes_in, bytes_out"
)

// table is one of the three that hold counts. Each is keyed by a slot, which is a number, and then by keyColumns.
type table struct{ name, slot, counts string }

func rowsTable() table    { return table{"usage_rows", "record", allColumns} }
func daysTable() table    { return table{"usage_days", "day", allColumns} }
func minutesTable() table { return table{"usage_minutes", "minute", callColumns} }

func (t table) columns() []string { return strings.Split(t.counts, ", ") }

// countFields are in the order of allColumns.
func countFields(c *usage.Counts) []*int64 {
	return []*int64{&c.Calls, &c.Errors, &c.BusyMicros, &c.ColdStarts, &c.PodMillis, &c.MiBMillis, &c.BytesIn, &c.BytesOut}
}

// callsOf returns the counts of callColumns.
func callsOf(c usage.Counts) usage.Counts {
	return usage.Counts{Calls: c.Calls, Errors: c.Errors, BusyMicros: c.BusyMicros}
}

// each formats every column, and joins the results.
func (t table) each(format, separator string) string {
	parts := t.columns()
	for i, column := range parts {
		parts[i] = strings.ReplaceAll(format, "%", column)
	}
	return strings.Join(parts, separator)
}

// add adds rows to a slot. They must be in the order of their keys, so that two replicas cannot deadlock.
func (t table) add(ctx context.Context, tx *sql.Tx, dialect database.Dialect, slot int64, rows []usage.Row) error {
	if len(rows) == 0 {
		return nil
	}
	p, tuples, width := database.Params{Dialect: dialect}, make([]string, len(rows)), len(t.columns())
	for i, row := range rows {
		values := []any{slot, row.Tenant, string(row.TenantUID), row.Name, row.Plan}
		for _, count := range countFields(&row.Counts)[:width] {
			values = append(values, *count)
		}
		tuples[i] = "(" + p.Add(values...) + ")"
	}
	upsert := func(tuples string) string {
		return fmt.Sprintf(`INSERT INTO %[1]s (%[2]s, %[3]s, %[4]s) VALUES %[5]s ON CONFLICT (%[2]s, %[3]s) DO UPDATE SET %[6]s`,
			t.name, t.slot, keyColumns, t.counts, tuples, t.each("% = "+t.name+".% + excluded.%", ", "))
	}
	if dialect == database.Postgres {
		_, err := tx.ExecContext(ctx, upsert(strings.Join(tuples, ",")), p.Values...)
		return err
	}
	// SQLite has no round trips to save, and its driver takes quadratic time to bind a long statement.
	one, err := tx.PrepareContext(ctx, upsert(tuples[0]))
	if err != nil {
		return err
	}
	defer one.Close()
	for values := range slices.Chunk(p.Values, len(p.Values)/len(rows)) {
		// A context that can end would cost a goroutine for each row. The transaction still ends with ctx.
		if _, err := one.ExecContext(context.WithoutCancel(ctx), values...); err != nil {
			return err
		}
	}
	return nil
}

// dropEmpty deletes a slot's rows that have come to nothing, among the tenants from first to last.
func (t table) dropEmpty(ctx context.Context, tx *sql.Tx, slot int64, first, last string) error {
	_, err := tx.ExecContext(ctx, fmt.Sprintf(`DELETE FROM %s WHERE %s = $1 AND tenant BETWEEN $2 AND $3 AND %s`,
		t.name, t.slot, t.each("% = 0", " AND ")), slot, first, last)
	return err
}

// selection picks rows, and says which of their fields are wanted.
type selection struct {
	// tenant, uid and function each match all when empty.
	tenant, uid, function string
	// from is the first tenant, and to, unless empty, the one after the last.
	from, to string
	by       usage.By
}

// has is the condition of [Store.query], for a row of a record.
func (sel selection) has(row usage.Row) bool {
	matches := func(want, got string) bool { return want == "" || want == got }
	beyond := sel.to != "" && row.Tenant >= sel.to
	return row.Tenant >= sel.from && !beyond &&
		matches(sel.tenant, row.Tenant) && matches(sel.uid, string(row.TenantUID)) && matches(sel.function, row.Name)
}

// query adds up the selected rows of each of some slots. With a tenant, it reads no row of another.
func (s *Store) query(ctx context.Context, t table, slots []int64, sel selection, take func(slot int64, row usage.Row)) error {
	numbers := make([]string, len(slots))
	for i, slot := range slots {
		numbers[i] = strconv.FormatInt(slot, 10)
	}
	if sel.tenant != "" {
		// A planner might prefer the range to the one name.
		sel.from, sel.to = "", ""
	}
	p, where := database.Params{Dialect: s.config.DB.Dialect}, t.slot+" IN ("+strings.Join(numbers, ",")+")"
	for _, test := range [][2]string{{"tenant =", sel.tenant}, {"uid =", sel.uid}, {"function =", sel.function}, {"tenant >=", sel.from}, {"tenant <", sel.to}} {
		if test[1] != "" {
			where += " AND " + test[0] + " " + p.Add(test[1])
		}
	}

	var slot int64
	var row usage.Row
	groups, targets := t.slot, []any{&slot}
	if sel.by.Tenant {
		groups, targets = groups+", tenant, uid", append(targets, &row.Tenant, (*string)(&row.TenantUID))
	}
	if sel.by.Function {
		groups, targets = groups+", function", append(targets, &row.Name)
	}
	if sel.by.Plan {
		groups, targets = groups+", plan", append(targets, &row.Plan)
	}
	for _, count := range countFields(&row.Counts)[:len(t.columns())] {
		targets = append(targets, count)
	}
	return s.each(ctx, func(rows *sql.Rows) error {
		err := rows.Scan(targets...)
		if err == nil {
			take(slot, row)
		}
		return err
	}, fmt.Sprintf(`SELECT %[1]s, %[2]s FROM %[3]s WHERE %[4]s GROUP BY %[1]s`, groups, t.each("CAST(sum(%) AS BIGINT)", ", "), t.name, where), p.Values...)
}

// each runs a query when it is its turn. Turns are by the statement, so a long report does not hold up a short one.
func (s *Store) each(ctx context.Context, row func(*sql.Rows) error, query string, args ...any) error {
	if err := s.queries.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.queries.Release(1)
	if err := s.config.DB.Each(ctx, row, query, args...); err != nil {
		return indexError{err}
	}
	return nil
}

// indexError is a failure to read the index, as opposed to the bucket.
type indexError struct{ error }

func (e indexError) Unwrap() error { return e.error }
