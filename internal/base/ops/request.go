package ops

import (
	"crypto/rand"
	"net/http"
	"strings"

	"lodge.dev/lodge/internal/base/problem"
)

const maxRequestID = 128

// RequestID is the caller's, if it is plain, so that one id runs through an ingress's log and ours.
func RequestID(r *http.Request) string {
	id := r.Header.Get(problem.HeaderRequestID)
	if !IsRequestID(id) {
		return rand.Text()
	}
	return id
}

// IsRequestID reports whether a caller's id is short and plain enough to be used.
func IsRequestID(id string) bool {
	unfit := func(c rune) bool { return c <= ' ' || c > '~' }
	return id != "" && len(id) <= maxRequestID && !strings.ContainsFunc(id, unfit)
}
