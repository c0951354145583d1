package database

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/storage/space"
)

const (
	checkInterval = 2 * time.Second
	// checkTimeout is how long PostgreSQL may be silent before it counts as away.
	checkTimeout = 5 * time.Second
	// fullFor is how long a write that found no room counts, since a smaller one that succeeds proves nothing.
	fullFor = time.Minute
)

// state is a stretch of time in which the database is usable, or is not.
type state struct {
	// refusal is nil while it is usable.
	refusal *problem.Problem
	// lasts ends with the stretch, and takes the statements that wait with it.
	lasts context.Context
	end   context.CancelFunc
}

func (db *DB) enter(refusal *problem.Problem) {
	next := &state{refusal: refusal}
	next.lasts, next.end = context.WithCancel(context.Background())
	if last := db.state.Swap(next); last != nil {
		last.end()
	}
}

// Usable returns the problem that keeps the database from being tried, if there is one.
func (db *DB) Usable() error {
	if p := db.state.Load().refusal; p != nil {
		return p
	}
	return nil
}

// Room refuses new work while SQLite's volume is nearly full, so that what has been accepted can still end.
func (db *DB) Room() error {
	if db.crowded.Load() {
		return full()
	}
	return nil
}

// Health returns what is amiss with the database, or nil.
func (db *DB) Health() *problem.Problem {
	if p := db.state.Load().refusal; p != nil {
		return p
	}
	if at := db.foundFull.Load(); at != nil && time.Since(*at) < fullFor {
		return full()
	}
	return problem.As(db.Room())
}

// Await waits until the database is usable. It returns false if ctx ends first.
func (db *DB) Await(ctx context.Context) bool {
	for ctx.Err() == nil {
		now := db.state.Load()
		if now.refusal == nil {
			return true
		}
		select {
		case <-now.lasts.Done():
		case <-ctx.Done():
		}
	}
	return false
}

// Watch repeats [DB.Check] until ctx ends, and logs each change.
func (db *DB) Watch(ctx context.Context, log *slog.Logger) {
	if db.Dialect == "" {
		log.WarnContext(ctx, off().Detail)
		return
	}
	for logged := ""; ; {
		switch err := db.Check(ctx); {
		case ctx.Err() != nil:
			return
		case err == nil && logged != "":
			logged = ""
			log.InfoContext(ctx, "the database is usable")
		case err != nil && err.Error() != logged:
			logged = err.Error()
			log.ErrorContext(ctx, "the database is not usable; retrying", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(checkInterval):
		}
	}
}

// Check finds out whether the database is usable, and migrates it if it is behind. While it is not, statements are refused at once.
func (db *DB) Check(ctx context.Context) error {
	current, err := db.probe(ctx)
	if err == nil && !current {
		err = db.Migrate(ctx)
	}
	if err != nil && problem.As(err) == nil && ctx.Err() == nil {
		db.enter(away())
		db.dropIdleConnections()
	}
	return err
}

// probe reports whether a usable database still has the schema that it was given.
func (db *DB) probe(ctx context.Context) (current bool, err error) {
	if db.Dialect == Postgres {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, checkTimeout)
		defer cancel()
		err = db.requireWritable(ctx)
	}
	if err != nil || db.Usable() != nil {
		return false, err
	}
	var found int64
	if err := db.control.QueryRowContext(ctx, "SELECT max(version_id) FROM "+versionTable).Scan(&found); err != nil {
		return false, fmt.Errorf("read the database's version: %w", err)
	}
	if db.Dialect == SQLite {
		err = db.measure(ctx)
	}
	return found == db.version.Load(), err
}

func (db *DB) requireWritable(ctx context.Context) error {
	var readOnly bool
	if err := db.control.QueryRowContext(ctx, `SELECT current_setting('transaction_read_only')::boolean`).Scan(&readOnly); err != nil {
		return fmt.Errorf("reach PostgreSQL: %w", err)
	}
	if readOnly {
		return errors.New("PostgreSQL is read-only, as a standby is")
	}
	return nil
}

func (db *DB) measure(ctx context.Context) error {
	var used, reusable int64
	err := db.control.QueryRowContext(ctx, `SELECT (page_count - freelist_count) * page_size, freelist_count * page_size
		FROM pragma_page_count(), pragma_freelist_count(), pragma_page_size()`).Scan(&used, &reusable)
	if err != nil {
		return fmt.Errorf("measure the database: %w", err)
	}
	volume, err := space.Of(filepath.Dir(db.file))
	db.crowded.Store(err == nil && !volume.TakesCalls(used, reusable))
	return nil
}

// dropIdleConnections is for those to a server that has gone without a word, or has become a standby.
func (db *DB) dropIdleConnections() {
	if db.Dialect != Postgres {
		return
	}
	db.writer.SetMaxIdleConns(0)
	db.control.SetMaxIdleConns(0)
	limit(db.writer, postgresConnections)
	db.control.SetMaxIdleConns(1)
}
