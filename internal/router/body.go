package router

import (
	"bytes"
	"io"
	"net/http"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/router/invoke"
)

const (
	smallBodyBytes = 16 << 10
	// smallBodyTime is for a small body, and for one that no function is going to read.
	smallBodyTime = 10 * time.Second
)

// prepareBody reads a small body before the call takes a slot, so a slow sender holds
// no pod. And a hang-up is noticed only after the body, so the caller can then
// leave the queue. A larger body streams, within the time for the wait and the call.
func prepareBody(w http.ResponseWriter, r *http.Request, limits invoke.Limits) (streamed bool, err error) {
	if r.ContentLength < 0 {
		r.Body = http.MaxBytesReader(nil, r.Body, limits.BodyBytes) // read on another goroutine, which must not touch w
	}
	switch {
	case r.ContentLength == 0:
		return false, nil
	case r.ContentLength < 0, r.ContentLength > smallBodyBytes, r.Header.Get("Expect") != "":
		setReadDeadline(w, limits.Overall())
		return true, nil
	}
	setReadDeadline(w, smallBodyTime)
	body := make([]byte, r.ContentLength)
	if _, err := io.ReadFull(r.Body, body); err != nil {
		return false, err
	}
	r.Body = readBody{bytes.NewReader(body)}
	return false, nil
}

// readWhole reads a body that goes to storage, which a slow sender is not to hold up.
func readWhole(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, *problem.Problem) {
	tooLarge := func() *problem.Problem {
		return problem.New(http.StatusRequestEntityTooLarge, lodgev1.ReasonInvalidRequest, "the body is larger than the %d bytes that can be stored", limit)
	}
	switch {
	case r.ContentLength == 0:
		return nil, nil
	case r.ContentLength > limit:
		return nil, tooLarge()
	}
	setReadDeadline(w, storageTimeout)
	body, err := io.ReadAll(io.LimitReader(r.Body, limit+1))
	switch {
	case err != nil:
		return nil, invoke.BadBody(err)
	case int64(len(body)) > limit:
		return nil, tooLarge()
	}
	r.Body, r.ContentLength = readBody{bytes.NewReader(body)}, int64(len(body))
	delete(r.Header, "Expect")
	return body, nil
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
