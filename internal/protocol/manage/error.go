package manage

import (
	"net/http"

	"lodge.dev/lodge/internal/base/problem"
)

// The reasons that only the management API gives. It also passes on those of Lodge's other servers.
const (
	ReasonUnauthenticated = "Unauthenticated"
	ReasonForbidden       = "Forbidden"
	ReasonNotFound        = "NotFound"
	ReasonConflict        = "Conflict"
	ReasonInvalid         = "InvalidRequest"
	ReasonTooLarge        = "BodyTooLarge"
	ReasonTooMany         = "TooManyRequests"
	ReasonUnavailable     = "Unavailable"
	ReasonFailed          = "Failed"
)

// Error is the body of every refusal.
type Error struct {
	problem.Problem
	Advice   string `json:"advice,omitempty" doc:"What the caller can do about it, as a stable word such as GiveEntrypoint."`
	Function string `json:"function,omitempty" doc:"The function that the advice is about."`
	Log      string `json:"log,omitempty" doc:"The end of a failed build's output."`
}

func (e *Error) Unwrap() error { return &e.Problem }

// Error is the detail alone where there is one, since the API words that for people.
func (e *Error) Error() string {
	if e.Detail != "" {
		return e.Detail
	}
	return e.Reason
}

// Errorf returns a refusal.
func Errorf(status int, reason, format string, args ...any) *Error {
	return &Error{Problem: *problem.New(status, reason, format, args...)}
}

// Invalidf refuses a request that cannot work as it is.
func Invalidf(format string, args ...any) *Error {
	return Errorf(http.StatusUnprocessableEntity, ReasonInvalid, format, args...)
}

// NotFoundf refuses a request for something that does not exist.
func NotFoundf(format string, args ...any) *Error {
	return Errorf(http.StatusNotFound, ReasonNotFound, format, args...)
}

// Conflictf refuses a request that something else stands in the way of.
func Conflictf(format string, args ...any) *Error {
	return Errorf(http.StatusConflict, ReasonConflict, format, args...)
}
