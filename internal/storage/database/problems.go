package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// PostgreSQL's error codes, and classes of them.
const (
	diskFull             = "53100"
	readOnly             = "25006"
	idleTooLong          = "25P03"
	connectionException  = "08"
	outOfResources       = "53"
	operatorIntervention = "57" // shutdowns, and statements that timed out
	systemError          = "58"
)

// errNoAnswer marks a failure of the network as the database's, and not the bucket's or the caller's.
var errNoAnswer = errors.New("the database did not answer")

// ProblemOf returns what a caller is told of a database that is full or away. It is nil for any other error.
func ProblemOf(err error) *problem.Problem {
	switch {
	case isFull(err):
		return full()
	case isAway(err):
		return away()
	}
	return nil
}

func isFull(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code()&0xff == sqlite3.SQLITE_FULL
	}
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == diskFull
}

func isAway(err error) bool {
	if _, refused := errors.AsType[*pgconn.ConnectError](err); refused || errors.Is(err, errNoAnswer) {
		return true
	}
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return slices.Contains([]int{sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY}, failure.Code()&0xff)
	}
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.ContainsFunc([]string{readOnly, idleTooLong, connectionException, outOfResources, operatorIntervention, systemError},
		func(code string) bool { return strings.HasPrefix(failure.Code, code) })
}

// brokeOff reports whether an operation whose caller still waits has lost its connection, or has been given up.
func brokeOff(err error) bool {
	_, network := errors.AsType[net.Error](err)
	causes := []error{context.Canceled, io.EOF, io.ErrUnexpectedEOF, driver.ErrBadConn, pgconn.ErrConnClosed, sql.ErrTxDone}
	return network || slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}

func off() *problem.Problem {
	return problem.New(http.StatusNotImplemented, lodgev1.ReasonDatabaseOff,
		"tokens, asynchronous calls, topics and log history are off, because Lodge's storage has neither a volume nor PostgreSQL")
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
