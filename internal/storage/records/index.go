package records

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/storage/bucket"
)

const (
	// rowsPerWrite bounds a transaction, for which all of SQLite's other writes wait.
	rowsPerWrite  = 100
	indexAttempts = 3
)

var errOvertaken = errors.New("another replica is indexing the same usage record")

// entry is what the index notes of a record. Its id is 0 if it has none.
type entry struct {
	id, revision int64
	version      string
}

// holds reports whether the index has all of this version.
func (e entry) holds(version string) bool { return version != "" && e.version == version }

// index makes the index agree with what is now in the bucket under a record's name, be it nothing.
// If it holds the object's version already, nothing is read.
func (s *Store) index(ctx context.Context, o object) (e entry, err error) {
	if err := s.indexing.Acquire(ctx, 1); err != nil {
		return entry{}, err
	}
	defer s.indexing.Release(1)
	for range indexAttempts {
		if e, err = s.indexOnce(ctx, o); !errors.Is(err, errOvertaken) {
			break
		}
	}
	return e, err
}

// indexOnce reads the entry before the record. So if the entry is unchanged at a write, the record is no older than the rows.
func (s *Store) indexOnce(ctx context.Context, o object) (e entry, err error) {
	err = s.each(ctx, func(rows *sql.Rows) error { return rows.Scan(&e.id, &e.revision, &e.version) },
		`SELECT id, revision, version FROM usage_records WHERE day = $1 AND name = $2`, o.day().Unix(), o.name)
	if err != nil || e.holds(o.version) {
		return e, err
	}
	record, err := s.get(ctx, s.config.Folder+o.name)
	gone := bucket.IsNotFound(err)
	switch {
	case gone && e.id == 0:
		return e, nil
	case gone:
	case err != nil || e.holds(record.version):
		return e, err
	case s.config.DB.Room() != nil:
		return e, s.config.DB.Room()
	}
	changes, err := s.changes(ctx, e, record.Rows)
	if err != nil {
		return e, err
	}

	// Each transaction leaves the tables in agreement with each other, so the work can stop anywhere.
	for last := false; !last && err == nil; {
		step := change{object: o, rows: changes[:min(len(changes), rowsPerWrite)], minute: minuteOf(o.hour, record.written)}
		changes = changes[len(step.rows):]
		if last = len(changes) == 0; last {
			step.complete, step.forget = record.version, gone
		}
		err = s.config.DB.Write(ctx, func(tx *sql.Tx) error { return s.apply(ctx, tx, &e, step) })
	}
	return e, err
}

// changes returns by how much a record's rows differ from the index's, leaving out those that do not.
func (s *Store) changes(ctx context.Context, e entry, rows []usage.Row) ([]usage.Row, error) {
	by, difference := usage.By{Tenant: true, Function: true, Plan: true}, make(usage.Sums, len(rows))
	for _, row := range rows {
		difference.Add(by.Of(row.Key()), row.Counts)
	}
	if e.id == 0 {
		return difference.Rows(), nil
	}
	err := s.query(ctx, rowsTable(), []int64{e.id}, selection{by: by}, func(_ int64, row usage.Row) {
		difference.Add(row.Key(), usage.Counts{}.Minus(row.Counts))
	})
	return difference.Rows(), err
}

// minuteOf places what a record has grown by: in the middle of the interval before it was written, and within its hour.
func minuteOf(hour, written time.Time) time.Time {
	into := written.Add(-usage.Interval / 2).Sub(hour)
	return hour.Add(min(max(into, 0), time.Hour-1)).Truncate(time.Minute)
}

// change is one transaction's part of the difference between a record and the index.
type change struct {
	object
	rows   []usage.Row
	minute time.Time
	// The last part has the version that it makes complete, or forgets a record that has gone.
	complete string
	forget   bool
}

func (s *Store) apply(ctx context.Context, tx *sql.Tx, e *entry, c change) error {
	if err := claim(ctx, tx, e, c); err != nil {
		return err
	}
	var called []usage.Row
	for _, row := range c.rows {
		if callsOf(row.Counts) != (usage.Counts{}) && !shrinks(row) && time.Since(c.minute) < keepMinutes {
			called = append(called, row)
		}
	}
	dialect, day := s.config.DB.Dialect, c.day().Unix()
	if err := rowsTable().add(ctx, tx, dialect, e.id, c.rows); err != nil {
		return err
	}
	if err := daysTable().add(ctx, tx, dialect, day, c.rows); err != nil {
		return err
	}
	if err := minutesTable().add(ctx, tx, dialect, c.minute.Unix(), called); err != nil {
		return err
	}
	if slices.ContainsFunc(c.rows, shrinks) {
		first, last := c.rows[0].Tenant, c.rows[len(c.rows)-1].Tenant
		if err := rowsTable().dropEmpty(ctx, tx, e.id, first, last); err != nil {
			return err
		}
		if err := daysTable().dropEmpty(ctx, tx, day, first, last); err != nil {
			return err
		}
	}
	if !c.forget {
		return nil
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM usage_records WHERE id = $1`, e.id)
	*e = entry{}
	return err
}

func shrinks(row usage.Row) bool {
	return slices.ContainsFunc(countFields(&row.Counts), func(count *int64) bool { return *count < 0 })
}

// claim moves an entry on, unless another writer has since it was read.
func claim(ctx context.Context, tx *sql.Tx, e *entry, c change) error {
	next := entry{revision: rand.Int64(), version: c.complete}
	var claimed *sql.Row
	if e.id == 0 {
		claimed = tx.QueryRowContext(ctx, `INSERT INTO usage_records (version, revision, day, name) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING id`,
			next.version, next.revision, c.day().Unix(), c.name)
	} else {
		claimed = tx.QueryRowContext(ctx, `UPDATE usage_records SET version = $1, revision = $2 WHERE id = $3 AND revision = $4 RETURNING id`,
			next.version, next.revision, e.id, e.revision)
	}
	err := claimed.Scan(&next.id)
	if errors.Is(err, sql.ErrNoRows) {
		return errOvertaken
	}
	*e = next
	return err
}
