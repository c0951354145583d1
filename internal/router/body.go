package router

import (
	"bytes"
	"io"
	"net/http"
	"time"

	"lodge.dev/lodge/internal/router/invoke"
)

const (
	smallBodyBytes = 16 << 10
	// smallBodyTime is for a small body, and for one that no function is going to read.
	smallBodyTime = 10 * time.Second
)

// prepareBody reads a small body before the call takes a slot, so a slow sender holds
// no pod. And net/http notices a hang-up only after the body, so the caller can then
// leave the queue. A larger body streams, within the time for the wait and the call.
func prepareBody(w http.ResponseWriter, r *http.Request, limits invoke.Limits) error {
	if r.ContentLength < 0 {
		r.Body = http.MaxBytesReader(nil, r.Body, limits.BodyBytes) // read on another goroutine, which must not touch w
	}
	switch {
	case r.ContentLength == 0:
		return nil
	case r.ContentLength < 0, r.ContentLength > smallBodyBytes, r.Header.Get("Expect") != "":
		setReadDeadline(w, limits.Overall())
		return nil
	}
	setReadDeadline(w, smallBodyTime)
	body := make([]byte, r.ContentLength)
	if _, err := io.ReadFull(r.Body, body); err != nil {
		return err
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
