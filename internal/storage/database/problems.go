package database

import (
	"database/sql/driver"
	"errors"
	"net/http"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// PostgreSQL's error codes.
const (
	diskFull         = "53100"
	adminShutdown    = "57P01"
	cannotConnectNow = "57P03"
)

// ProblemOf returns what a caller is told of a database that is full or away. It is nil for any other error.
func ProblemOf(err error) *problem.Problem {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code()&0xff == sqlite3.SQLITE_FULL {
		return full()
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch failure.Code {
		case diskFull:
			return full()
		case adminShutdown, cannotConnectNow:
			return away()
		}
	}
	if _, refused := errors.AsType[*pgconn.ConnectError](err); refused || errors.Is(err, driver.ErrBadConn) {
		return away()
	}
	return nil
}

func off() *problem.Problem {
	return problem.New(http.StatusNotImplemented, lodgev1.ReasonDatabaseOff,
		"asynchronous calls, topics and log history are off, because Lodge's storage has neither a volume nor PostgreSQL")
}

func away() *problem.Problem {
	p := problem.New(http.StatusServiceUnavailable, lodgev1.ReasonDatabaseAway, "Lodge's database does not answer; storage's log has the cause")
	p.RetryAfter = 1
	return p
}

func full() *problem.Problem {
	return problem.New(http.StatusInsufficientStorage, lodgev1.ReasonStorageFull, "Lodge's database is full")
}

func tooNew(found, known int64) *problem.Problem {
	return problem.New(http.StatusServiceUnavailable, lodgev1.ReasonDatabaseTooNew,
		"the database has schema version %d, and this Lodge knows only up to %d; run the release that wrote it, or a later one", found, known)
}
