package connector

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/connector/queue"
	"lodge.dev/lodge/internal/protocol/headers"
)

const (
	// maxAnswerBytes bounds what goes to a response topic, and maxQuotedBytes what an error topic is told of an answer.
	maxAnswerBytes = 1 << 20
	maxQuotedBytes = 16 << 10
	maxHeaderBytes = 16 << 10
)

// ending is how far a call came.
type ending int

const (
	// answered: the function gave a whole answer, good or bad.
	answered ending = iota
	// unanswered: it timed out or crashed on this message, or the message is too large. That uses an attempt.
	unanswered
	// deferred: the router is busy or away, which passes by itself. No attempt is used.
	deferred
	// refused: no message would get through, as when the function is missing or the tenant suspended. No attempt is used.
	refused
)

// outcome is that of one call. Only a success has no err.
type outcome struct {
	ending     ending
	err        error
	retryAfter time.Duration
	status     int
	header     http.Header
	// body is one byte longer than maxAnswerBytes if the answer was.
	body []byte
}

func (d *deliverer) call(ctx context.Context, message queue.Message) outcome {
	if len(message.Body) > queue.MaxMessageBytes {
		return outcome{ending: unanswered, err: fmt.Errorf("the message has %d bytes, and at most %d are delivered", len(message.Body), queue.MaxMessageBytes)}
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, d.address, bytes.NewReader(message.Body))
	if err != nil {
		return outcome{ending: refused, err: err}
	}
	req.Header = message.Header
	// Not through a client: a redirect is the function's answer.
	resp, err := d.routers.RoundTrip(req)
	if err != nil {
		return outcome{ending: deferred, err: fmt.Errorf("call the router: %w", err)}
	}
	defer resp.Body.Close()
	if p := problem.FromResponse(resp); p != nil {
		return outcome{ending: endingOf(p), err: p, retryAfter: time.Duration(p.RetryAfter) * time.Second}
	}

	result := outcome{status: resp.StatusCode, header: resp.Header}
	keep := int64(maxQuotedBytes)
	if d.ResponseTopic != "" {
		keep = maxAnswerBytes + 1
	}
	if result.body, err = io.ReadAll(io.LimitReader(resp.Body, keep)); err == nil {
		_, err = io.Copy(io.Discard, resp.Body)
	}
	if err != nil {
		return outcome{ending: unanswered, err: fmt.Errorf("the answer of function %q broke off: %w", d.Function, err)}
	}
	if !succeeded(d.Trigger, resp.StatusCode) {
		result.err = fmt.Errorf("function %q answered with status %d", d.Function, resp.StatusCode)
	}
	return result
}

func endingOf(p *problem.Problem) ending {
	ran := slices.Contains([]string{lodgev1.ReasonFunctionTimeout, lodgev1.ReasonStreamIdle, lodgev1.ReasonNoAnswer}, p.Reason)
	switch {
	case ran, p.Status == http.StatusRequestEntityTooLarge:
		return unanswered
	case p.Transient():
		return deferred
	}
	return refused
}

// requestHeader is the message's own, under the trigger's.
func (d *deliverer) requestHeader(own http.Header) http.Header {
	header := portable(own)
	for name, value := range triggerHeaders(d.Trigger) {
		header.Set(name, value)
	}
	header.Set("Content-Type", cmp.Or(d.ContentType, header.Get("Content-Type"), "application/json"))
	return header
}

// portable returns the fields that may cross between a message and a call: those that are
// text, and that steer neither HTTP nor Lodge.
func portable(header http.Header) http.Header {
	steering := []string{"Connection", "Content-Length", "Expect", "Host", "Keep-Alive", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade"}
	kept, room := http.Header{}, maxHeaderBytes
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if !httpguts.ValidHeaderFieldName(name) || headers.Reserved(name) || slices.Contains(steering, http.CanonicalHeaderKey(name)) {
			continue
		}
		for _, value := range header[name] {
			if size := len(name) + len(value); size <= room && utf8.ValidString(value) && httpguts.ValidHeaderFieldValue(value) {
				kept.Add(name, value)
				room -= size
			}
		}
	}
	return kept
}
