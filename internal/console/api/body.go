package api

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"lodge.dev/lodge/internal/console/intake"
	"lodge.dev/lodge/internal/protocol/manage"
)

// maxValues is for a JSON body. Two bytes of one can take hundreds once they have been parsed and found wrong.
const maxValues = 10_000

// holdBody reads a JSON body within its tenant's share of memory, and leaves it in the request for Huma.
func holdBody(w http.ResponseWriter, r *http.Request, op manage.Op, hold *intake.Hold) error {
	if takesJSON := op.Media == "" && (op.Method == http.MethodPost || op.Method == http.MethodPut); !takesJSON {
		return nil
	}
	// Pages call in process, without a connection.
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(bodyTimeout))
	limit := cmp.Or(op.MaxBodyBytes, manage.DefaultBodyBytes)
	data, err := hold.ReadAll(io.LimitReader(r.Body, limit))
	switch _, refused := errors.AsType[*manage.Error](err); {
	case refused:
		return err
	case errors.Is(err, os.ErrDeadlineExceeded):
		return manage.Errorf(http.StatusRequestTimeout, manage.ReasonInvalid, "the body may take %.0f seconds", bodyTimeout.Seconds())
	case err != nil:
		return manage.Errorf(http.StatusBadRequest, manage.ReasonInvalid, "the body broke off")
	case int64(len(data)) == limit:
		return manage.Errorf(http.StatusRequestEntityTooLarge, manage.ReasonTooLarge, "the body is too large: it must have fewer than %d bytes", limit)
	case countValues(data) > maxValues:
		return manage.Errorf(http.StatusRequestEntityTooLarge, manage.ReasonTooLarge, "the body may have %d values", maxValues)
	}
	// The server now reads only to notice when the caller goes, which a deadline would pass for.
	_ = connection.SetReadDeadline(time.Time{})
	r.Body = io.NopCloser(bytes.NewReader(data))
	return nil
}

// countValues returns about how many there are in JSON, without parsing it.
func countValues(data []byte) (values int) {
	inText := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			inText = !inText
		case inText && c == '\\':
			i++
		case inText:
		case c == ',', c == '[', c == '{':
			values++
		}
	}
	return values
}
