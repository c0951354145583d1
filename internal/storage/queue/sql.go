package queue

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/storage/database"
)

// write runs a transaction that a silent database cannot hold up for long.
func (q *Queue) write(ctx context.Context, work func(context.Context, *sql.Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, q.pace.patience)
	defer cancel()
	return q.explain(ctx, q.env.DB.Write(ctx, func(tx *sql.Tx) error {
		if q.env.DB.Dialect == database.Postgres {
			if _, err := tx.ExecContext(ctx, postgresSettings, strconv.FormatInt(q.pace.patience.Milliseconds(), 10)); err != nil {
				return err
			}
		}
		return work(ctx, tx)
	}))
}

// postgresSettings hold for one transaction. The first frees the accounts that a replica has locked when its node is lost.
// The others keep a plan that was cached while the queue was empty from reading all of a flood.
const postgresSettings = `SELECT set_config('idle_in_transaction_session_timeout', $1, true),
	set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`

// read is as patient as write. With PostgreSQL it has a transaction too, for the sake of [postgresSettings].
func (q *Queue) read(ctx context.Context, row func(*sql.Rows) error, query string, args ...any) error {
	if q.env.DB.Dialect == database.Postgres {
		return q.write(ctx, func(ctx context.Context, tx *sql.Tx) error { return database.Each(ctx, tx, row, query, args...) })
	}
	ctx, cancel := context.WithTimeout(ctx, q.pace.patience)
	defer cancel()
	return q.explain(ctx, q.env.DB.Each(ctx, row, query, args...))
}

func (q *Queue) explain(ctx context.Context, err error) error {
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return q.tooSlow()
	}
	return err
}

func (q *Queue) tooSlow() error {
	p := problem.New(http.StatusServiceUnavailable, lodgev1.ReasonDatabaseAway, "Lodge's database has not answered within %s", q.pace.patience)
	p.RetryAfter = 1
	return p
}

// outage tells a database that is away or full from one that refuses a statement.
func outage(err error) bool {
	return problem.As(err) != nil || database.ProblemOf(err) != nil
}

func (q *Queue) params() *database.Params { return &database.Params{Dialect: q.env.DB.Dialect} }

// timeOf reads a column, in which 0 is no time.
func timeOf(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}

const maxTextBytes = 1024

// storable bounds a user's text, and takes out what PostgreSQL refuses.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), maxTextBytes)], "\x00", ""), "\uFFFD")
}
