package router

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
)

const (
	smallBodyBytes = 16 << 10
	// smallBodyTime is for a small body, and for one that no function is going to read.
	smallBodyTime = 10 * time.Second
)

func limitBody(r *http.Request, limit int64) *problem.Problem {
	switch {
	case r.ContentLength > limit:
		return tooLarge(limit)
	case r.ContentLength < 0:
		r.Body = http.MaxBytesReader(nil, r.Body, limit) // read on another goroutine, which must not touch w
	}
	return nil
}

// readSmallBody reads a small body before the call takes a slot, so a slow sender holds
// no pod. And net/http notices a hang-up only after the body, so the caller can then
// leave the queue. A larger body streams, within the time for the wait and the call.
func readSmallBody(w http.ResponseWriter, r *http.Request, timeout time.Duration) *problem.Problem {
	switch {
	case r.ContentLength == 0:
		return nil
	case r.ContentLength < 0, r.ContentLength > smallBodyBytes, r.Header.Get("Expect") != "":
		setReadDeadline(w, 2*timeout+passMargin)
		return nil
	}
	setReadDeadline(w, smallBodyTime)
	body := make([]byte, r.ContentLength)
	if _, err := io.ReadFull(r.Body, body); err != nil {
		return badBody(err)
	}
	r.Body = readBody{bytes.NewReader(body)}
	return nil
}

// readBody is a body that has left the connection.
type readBody struct{ *bytes.Reader }

func (readBody) Close() error { return nil }

// limitUnreadBody keeps net/http from waiting for ever for the rest of a body that it only discards.
func limitUnreadBody(w http.ResponseWriter, r *http.Request) {
	if _, read := r.Body.(readBody); r.ContentLength != 0 && !read {
		w.Header().Set("Connection", "close")
		setReadDeadline(w, smallBodyTime)
	}
}

// setReadDeadline bounds the reading of the body. The server lifts it at the body's end.
func setReadDeadline(w http.ResponseWriter, limit time.Duration) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(limit)) // fails only on a closed connection
}

func badBody(err error) *problem.Problem {
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge(large.Limit)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return problem.New(http.StatusRequestTimeout, lodgev1.ReasonInvalidRequest, "the request's body did not arrive in time")
	}
	return problem.New(http.StatusBadRequest, lodgev1.ReasonInvalidRequest, "the request cannot be read: %v", err)
}

// tooLarge is not a 429, because sending the same body later will not help.
func tooLarge(limit int64) *problem.Problem {
	p := membership.OverLimit("requestBytes", limit)
	p.Status, p.RetryAfter = http.StatusRequestEntityTooLarge, 0
	return p
}
