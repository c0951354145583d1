// Package problem is the one shape of the errors that Lodge itself gives: a
// stable reason that anyone may see, and a detail that only the tenant may.
//
// It depends on the standard library alone, because the fetcher uses it.
package problem

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

const (
	// ContentType is that of RFC 9457.
	ContentType = "application/problem+json"
	// HeaderReason marks a response as Lodge's own. The router strips it from a function's.
	HeaderReason = "X-Lodge-Error"
	// HeaderRequestID ties a response to Lodge's logs.
	HeaderRequestID = "X-Request-Id"

	maxDetailBytes = 2048
	maxBodyBytes   = 64 << 10
)

// Problem is an error with an HTTP status and a stable reason.
type Problem struct {
	Title  string `json:"title,omitempty"`
	Status int    `json:"status"`
	Reason string `json:"reason"`
	Detail string `json:"detail,omitempty"`
	// Limit names the limit that was met.
	Limit string `json:"limit,omitempty"`
	// RetryAfter is in seconds; 0 means that waiting will not help.
	RetryAfter int    `json:"retryAfter,omitempty"`
	RequestID  string `json:"requestId,omitempty"`
}

// New returns a Problem whose detail is valid UTF-8 of bounded length, whatever users' text went into it.
func New(status int, reason, format string, args ...any) *Problem {
	detail := fmt.Sprintf(format, args...)
	if len(detail) > maxDetailBytes {
		detail = detail[:maxDetailBytes] + "…"
	}
	return &Problem{Status: status, Reason: reason, Detail: strings.ToValidUTF8(detail, "")}
}

// As returns the Problem in err's chain, or nil.
func As(err error) *Problem {
	p, _ := errors.AsType[*Problem](err)
	return p
}

func (p *Problem) Error() string {
	if p.Detail == "" {
		return p.Reason
	}
	return p.Reason + ": " + p.Detail
}

// Transient reports whether the same request may succeed later with nothing changed.
func (p *Problem) Transient() bool { return p.RetryAfter > 0 }

// Public returns the problem without what only its tenant may see.
func (p *Problem) Public() *Problem {
	public := *p
	public.Detail = ""
	return &public
}

// Write sends the problem, with the request id that w's header already has.
func (p *Problem) Write(w http.ResponseWriter) {
	body, header := *p, w.Header()
	body.Title = http.StatusText(p.Status)
	body.RequestID = header.Get(HeaderRequestID)
	header.Set("Content-Type", ContentType)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set(HeaderReason, p.Reason)
	if p.Transient() {
		header.Set("Retry-After", strconv.Itoa(p.RetryAfter))
	}
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the caller has gone
}

// FromResponse consumes and returns the problem that Lodge sent. It returns
// nil, and leaves the body alone, when the response is not one.
func FromResponse(resp *http.Response) *Problem {
	reason := resp.Header.Get(HeaderReason)
	if reason == "" {
		return nil
	}
	var p Problem
	// An answer to HEAD has no body; the header still gives the reason, and when to retry.
	_ = json.NewDecoder(io.LimitReader(resp.Body, maxBodyBytes)).Decode(&p)
	p.Status, p.Reason = resp.StatusCode, reason
	if seconds, err := strconv.Atoi(resp.Header.Get("Retry-After")); err == nil {
		p.RetryAfter = seconds
	}
	return &p
}
