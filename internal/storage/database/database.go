// Package database is storage's SQL database: SQLite in a file, or PostgreSQL.
//
// Both take the same statements, with $1 for a parameter, and both have made a
// write durable when it returns. Storage starts and serves archives without it.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"sync/atomic"
	"time"

	_ "modernc.org/sqlite" // the driver
)

// Off stands for a URL where there is no database.
const Off = "off"

// Dialect is a kind of database. It also names the folder of its migrations.
type Dialect string

// The dialects.
const (
	SQLite   Dialect = "sqlite"
	Postgres Dialect = "postgres"
)

const sqliteReaders = 4

// DB is safe for concurrent use.
type DB struct {
	// Dialect is empty when the database is off.
	Dialect Dialect
	// URL is the one that was opened. It may hold a password.
	URL string

	// SQLite has one writer, for which Go's queue is fairer than its own polling.
	writer, reader *sql.DB
	// control is for checks and PostgreSQL's migrations, which wait for no other statement.
	control *sql.DB
	// file is SQLite's.
	file string

	state atomic.Pointer[state]
	// version is the schema's, once it has been migrated.
	version    atomic.Int64
	crowded    atomic.Bool
	foundFull  atomic.Pointer[time.Time]
	operations atomic.Int64
}

// Open takes sqlite:///file, a postgres:// URL, or [Off]. It connects to nothing until [DB.Migrate].
func Open(address string) (*DB, error) {
	db := &DB{URL: address}
	if address == Off {
		db.enter(off())
		return db, nil
	}
	db.enter(away())
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, errors.New("the database's URL does not parse; escape any punctuation in its password") // err would repeat the password
	}
	switch {
	case parsed.Scheme == "sqlite" && parsed.Host == "" && parsed.Path != "":
		return db, db.openSQLite(parsed.Path)
	case IsPostgres(address):
		return db, db.openPostgres(address)
	}
	return nil, fmt.Errorf("the database must be postgres://..., sqlite:///file or %q", Off)
}

func (db *DB) openSQLite(path string) (err error) {
	file := (&url.URL{Scheme: "file", Path: path}).String() + "?_pragma=busy_timeout(10000)&_pragma=temp_store(memory)" // the pod has no /tmp
	const writing = "&_txlock=immediate&_pragma=auto_vacuum(incremental)&_pragma=journal_mode(wal)" +
		"&_pragma=synchronous(full)&_pragma=journal_size_limit(16777216)"
	db.Dialect, db.file = SQLite, path
	if db.writer, err = sql.Open("sqlite", file+writing); err != nil {
		return err
	}
	for _, pool := range []**sql.DB{&db.reader, &db.control} {
		if *pool, err = sql.Open("sqlite", file+"&_pragma=query_only(true)"); err != nil {
			return err
		}
	}
	limit(db.writer, 1)
	limit(db.reader, sqliteReaders)
	return nil
}

func limit(pool *sql.DB, connections int) {
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
}

// Close waits for the statements that run.
func (db *DB) Close() error {
	if db.Dialect == "" {
		return nil
	}
	return errors.Join(db.control.Close(), db.reader.Close(), db.writer.Close())
}

// run is the way of every operation: it is counted and bounded, and its failure is told apart.
func (db *DB) run(ctx context.Context, operation func(context.Context) error) error {
	if err := db.Usable(); err != nil {
		return err
	}
	db.operations.Add(1)
	bounded, release := db.bounded(ctx)
	defer release()
	err := operation(bounded)
	switch {
	case err == nil, ctx.Err() != nil:
	case isFull(err):
		db.foundFull.Store(new(time.Now()))
	case db.Dialect == Postgres && brokeOff(err):
		return fmt.Errorf("%w: %w", errNoAnswer, err)
	}
	return err
}

// Write runs one transaction, and commits it unless work fails. With SQLite all other writes wait for it, so keep it short.
func (db *DB) Write(ctx context.Context, work func(*sql.Tx) error) error {
	return db.run(ctx, func(ctx context.Context) error {
		tx, err := db.writer.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer tx.Rollback() //nolint:errcheck // it fails only after a commit, or with the connection
		if err := work(tx); err != nil {
			return err
		}
		return tx.Commit()
	})
}

// Exec commits one statement, and returns how many rows it changed.
func (db *DB) Exec(ctx context.Context, statement string, args ...any) (changed int64, err error) {
	err = db.run(ctx, func(ctx context.Context) error {
		result, err := db.writer.ExecContext(ctx, statement, args...)
		if err == nil {
			changed, err = result.RowsAffected()
		}
		return err
	})
	return changed, err
}

// Each calls row for every row of a query that writes nothing.
func (db *DB) Each(ctx context.Context, row func(*sql.Rows) error, query string, args ...any) error {
	return db.run(ctx, func(ctx context.Context) error { return Each(ctx, db.reader, row, query, args...) })
}

// Querier is a pool or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Each calls row for every row that a statement returns.
func Each(ctx context.Context, q Querier, row func(*sql.Rows) error, query string, args ...any) error {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := row(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// OnPostgres returns a clause such as FOR UPDATE SKIP LOCKED, which SQLite's one writer does not need.
func (db *DB) OnPostgres(clause string) string {
	if db.Dialect == Postgres {
		return " " + clause
	}
	return ""
}
