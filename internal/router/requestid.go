package router

import (
	"crypto/rand"
	"encoding/hex"
	"net/http"

	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/headers"
)

const (
	idBytes    = 16
	idsAtATime = 64
)

// requestIDs is a stock of new ids. They are made many at a time, so that a call allocates none.
type requestIDs []string

// assign leaves r with one fit id, the caller's or a new one, and returns it as a header's values.
func (ids *requestIDs) assign(r *http.Request) []string {
	id := givenID(r)
	if id == nil {
		id = ids.next()
	}
	r.Header[problem.HeaderRequestID] = id
	return id
}

func (ids *requestIDs) next() []string {
	if len(*ids) == 0 {
		var random [idBytes * idsAtATime]byte
		_, _ = rand.Read(random[:]) // never fails
		text := hex.EncodeToString(random[:])
		*ids = make([]string, idsAtATime)
		for i := range *ids {
			(*ids)[i], text = text[:2*idBytes], text[2*idBytes:]
		}
	}
	id := (*ids)[:1:1]
	*ids = (*ids)[1:]
	return id
}

// givenID returns the id that a request has under either name, if that is fit for a header and a log.
func givenID(r *http.Request) []string {
	for _, name := range [...]string{problem.HeaderRequestID, headers.RequestID} {
		if values := r.Header[name]; len(values) > 0 && ops.IsRequestID(values[0]) {
			return values[:1:1]
		}
	}
	return nil
}

// identify puts the request's id on one of Lodge's own answers.
func identify(w http.ResponseWriter, r *http.Request) string {
	id := givenID(r)
	if id == nil {
		id = []string{ops.RequestID(r)}
	}
	w.Header()[problem.HeaderRequestID], w.Header()[headers.RequestID] = id, id
	return id[0]
}
