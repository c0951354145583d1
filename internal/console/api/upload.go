package api

import (
	"errors"
	"io"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/manage"
)

// stallTimeout ends an upload of which nothing arrives.
const stallTimeout = time.Minute

// uploadBody is a request's body within its bounds. Each of its errors is a refusal.
type uploadBody struct {
	source     io.Reader
	connection *http.ResponseController
	deadline   time.Time
	refusal    error
	ended      atomic.Bool
}

func newUploadBody(w http.ResponseWriter, r *http.Request, limit int64) *uploadBody {
	body := &uploadBody{source: http.MaxBytesReader(w, r.Body, limit), connection: http.NewResponseController(w), deadline: time.Now().Add(uploadTimeout)}
	if r.ContentLength > limit {
		body.refusal = &http.MaxBytesError{Limit: limit}
	}
	return body
}

// arriving reports whether there is a body, and more of it to come.
func (b *uploadBody) arriving() bool { return b != nil && !b.ended.Load() }

func (b *uploadBody) Read(buffer []byte) (int, error) {
	if b.refusal != nil {
		return 0, b.refusal
	}
	if b.ended.Load() {
		return 0, io.EOF
	}
	// Pages call in process, without a connection.
	_ = b.connection.SetReadDeadline(time.Now().Add(min(stallTimeout, time.Until(b.deadline))))
	n, err := b.source.Read(buffer)
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case errors.Is(err, io.EOF):
		// The server now reads only to notice when the caller goes, which a deadline would pass for.
		_ = b.connection.SetReadDeadline(time.Time{})
		b.ended.Store(true)
	case errors.Is(err, os.ErrDeadlineExceeded):
		b.refusal = manage.Errorf(http.StatusRequestTimeout, lodgev1.ReasonUploadBroken,
			"an upload may take %.0f minutes, and pause for %.0f seconds", uploadTimeout.Minutes(), stallTimeout.Seconds())
	case tooLarge:
		b.refusal = err
	case err != nil:
		b.refusal = manage.Errorf(http.StatusBadRequest, lodgev1.ReasonUploadBroken, "the upload broke off")
	}
	if b.refusal != nil {
		return n, b.refusal
	}
	return n, err
}
