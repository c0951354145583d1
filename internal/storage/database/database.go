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

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // the driver

	"lodge.dev/lodge/internal/base/problem"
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

const (
	postgresConnections = 16
	sqliteReaders       = 4
)

// DB is safe for concurrent use.
type DB struct {
	// Dialect is empty when the database is off.
	Dialect Dialect
	// URL is the one that was opened. It may hold a password.
	URL string

	// SQLite has one writer, for which Go's queue is fairer than its own polling.
	writer, reader *sql.DB
	// unusable says why statements are refused, until the schema is current.
	unusable atomic.Pointer[problem.Problem]
	migrated chan struct{}
}

// Open takes sqlite:///file, a postgres:// URL, or [Off]. It connects to nothing until [DB.Migrate].
func Open(address string) (*DB, error) {
	db := &DB{URL: address, migrated: make(chan struct{})}
	if address == Off {
		db.unusable.Store(off())
		return db, nil
	}
	db.unusable.Store(away())
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, errors.New("the database's URL does not parse; escape any punctuation in its password") // err would repeat the password
	}
	switch parsed.Scheme {
	case "sqlite":
		return db, db.openSQLite(parsed.Path)
	case "postgres", "postgresql":
		return db, db.openPostgres(address)
	}
	return nil, fmt.Errorf("the database must be postgres://..., sqlite:///file or %q", Off)
}

func (db *DB) openSQLite(path string) (err error) {
	file := (&url.URL{Scheme: "file", Path: path}).String() + "?_pragma=busy_timeout(10000)&_pragma=temp_store(memory)" // the pod has no /tmp
	const writing = "&_txlock=immediate&_pragma=auto_vacuum(incremental)&_pragma=journal_mode(wal)" +
		"&_pragma=synchronous(full)&_pragma=journal_size_limit(16777216)"
	db.Dialect = SQLite
	if db.writer, err = sql.Open("sqlite", file+writing); err != nil {
		return err
	}
	if db.reader, err = sql.Open("sqlite", file+"&_pragma=query_only(true)"); err != nil {
		return err
	}
	limit(db.writer, 1)
	limit(db.reader, sqliteReaders)
	return nil
}

func (db *DB) openPostgres(address string) error {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return err // pgx masks the password
	}
	db.Dialect, db.writer = Postgres, stdlib.OpenDB(*config)
	db.reader = db.writer
	limit(db.writer, postgresConnections)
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
	return errors.Join(db.reader.Close(), db.writer.Close())
}

// Usable returns the problem that keeps the database from being tried, if there is one.
func (db *DB) Usable() error {
	if p := db.unusable.Load(); p != nil {
		return p
	}
	return nil
}

// Write runs one transaction, and commits it unless work fails. With SQLite all other writes wait for it, so keep it short.
func (db *DB) Write(ctx context.Context, work func(*sql.Tx) error) error {
	if err := db.Usable(); err != nil {
		return err
	}
	tx, err := db.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after a commit, or with the connection
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Exec commits one statement, and returns how many rows it changed.
func (db *DB) Exec(ctx context.Context, statement string, args ...any) (int64, error) {
	if err := db.Usable(); err != nil {
		return 0, err
	}
	result, err := db.writer.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Each calls row for every row of a query that writes nothing.
func (db *DB) Each(ctx context.Context, row func(*sql.Rows) error, query string, args ...any) error {
	if err := db.Usable(); err != nil {
		return err
	}
	return Each(ctx, db.reader, row, query, args...)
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
