package submit

import (
	"net/http"
	"strings"
	"unicode/utf8"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/headers"
)

// Keep returns the fields that are stored with a call, from a header that has been rid of what its caller may not say.
// Credentials in Authorization and Cookie are not among them.
func Keep(header http.Header) (http.Header, *problem.Problem) {
	stored := http.Header{}
	for name, values := range header {
		if !kept(name) {
			continue
		}
		value := strings.Join(values, ",")
		if p := checkText(name, value); p != nil {
			return nil, p
		}
		stored[name] = []string{value}
	}
	return stored, nil
}

func kept(name string) bool {
	switch name {
	case "Content-Type", "Content-Encoding", "Accept", "Forwarded", "Traceparent", "Tracestate":
		return true
	case headers.InvokeMode, headers.DedupKey, headers.Delay, headers.Once, headers.RequestID,
		headers.InvocationID, headers.InvocationAttempt, headers.InvocationDepth:
		return false
	}
	return strings.HasPrefix(name, "X-")
}

// checkText refuses what JSON would silently change.
func checkText(what, text string) *problem.Problem {
	if utf8.ValidString(text) {
		return nil
	}
	return bad("%s is not UTF-8, and so cannot be stored", what)
}
