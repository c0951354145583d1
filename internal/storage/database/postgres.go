package database

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	postgresConnections = 16
	// connectionLife lets connections follow a name that has moved to another server.
	connectionLife = 30 * time.Minute
	connectTimeout = 5 * time.Second
	// statementTimeout also bounds a transaction, and so how long a lost replica holds its locks.
	statementTimeout = 30 * time.Second
)

// IsPostgres reports whether [Open] takes address for PostgreSQL's.
func IsPostgres(address string) bool {
	return strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")
}

func (db *DB) openPostgres(address string) error {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return err // pgx masks the password
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	db.Dialect, db.control = Postgres, stdlib.OpenDB(*config)

	config.Tracer = statementBound{db}
	db.writer = stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		// Not as parameters of the connection, which PgBouncer refuses.
		// A statement's plan is cached, and one that was made for a small table must not read all of it once it has grown.
		// A scan that cannot be avoided then looks costly enough to compile.
		_, err := conn.Exec(ctx, fmt.Sprintf(`SET statement_timeout = %[1]d; SET idle_in_transaction_session_timeout = %[1]d;
			SET enable_seqscan = off; SET jit = off`, statementTimeout.Milliseconds()))
		return err
	}))
	db.reader = db.writer
	limit(db.writer, postgresConnections)
	for _, pool := range []*sql.DB{db.writer, db.control} {
		pool.SetConnMaxLifetime(connectionLife)
	}
	return nil
}

// bounded ends ctx after statementTimeout, or as soon as PostgreSQL is found to be away.
func (db *DB) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if db.Dialect != Postgres {
		return ctx, func() {}
	}
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	stop := context.AfterFunc(db.state.Load().lasts, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// statementBound reaches the statements inside a transaction, which come with their caller's context.
type statementBound struct{ db *DB }

type releaseKey struct{}

func (b statementBound) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	ctx, release := b.db.bounded(ctx)
	return context.WithValue(ctx, releaseKey{}, release)
}

func (statementBound) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryEndData) {
	if release, ok := ctx.Value(releaseKey{}).(context.CancelFunc); ok {
		release()
	}
}
