package problem

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestDetailIsBoundedText(t *testing.T) {
	for _, text := range []string{strings.Repeat("€", maxDetailBytes), "a\xffb"} {
		detail := New(http.StatusBadRequest, "Bad", "%s", text).Detail
		if !utf8.ValidString(detail) || len(detail) > maxDetailBytes+len("…") || detail == "" {
			t.Errorf("detail of %d bytes, valid UTF-8: %v", len(detail), utf8.ValidString(detail))
		}
	}
}

func TestRoundTrip(t *testing.T) {
	sent := New(http.StatusTooManyRequests, "LimitExceeded", "line\r\n<b>")
	sent.Limit, sent.RetryAfter = "pods", 3
	w := httptest.NewRecorder()
	w.Header().Set(HeaderRequestID, "id")
	sent.Write(w)
	resp := w.Result()
	defer resp.Body.Close()

	if resp.Header.Get("Retry-After") != "3" || resp.Header.Get("Content-Type") != ContentType {
		t.Errorf("header = %v", resp.Header)
	}
	want := *sent
	want.Title, want.RequestID = "Too Many Requests", "id"
	if got := FromResponse(resp); got == nil || *got != want {
		t.Errorf("FromResponse() = %+v, want %+v", got, want)
	}
	if sent.RequestID != "" {
		t.Error("Write changed a problem that other requests may share")
	}
}

func TestFromResponse(t *testing.T) {
	own := &http.Response{StatusCode: http.StatusNotFound, Header: http.Header{}, Body: io.NopCloser(strings.NewReader("the function's"))}
	if got := FromResponse(own); got != nil {
		t.Errorf("a function's answer became %v", got)
	}
	if body, _ := io.ReadAll(own.Body); string(body) != "the function's" {
		t.Errorf("its body is now %q", body)
	}
	head := &http.Response{StatusCode: http.StatusForbidden, Header: http.Header{HeaderReason: {"Suspended"}, "Retry-After": {"3"}}, Body: http.NoBody}
	if got := FromResponse(head); got == nil || got.Reason != "Suspended" || got.Status != http.StatusForbidden || got.RetryAfter != 3 {
		t.Errorf("an answer without a body became %v", got)
	}
}

func TestPublicHidesTheDetail(t *testing.T) {
	private := New(http.StatusBadGateway, "LoadFailed", "password")
	if public := private.Public(); public.Error() != "LoadFailed" || private.Detail != "password" {
		t.Errorf("Public() = %v, leaving %v", public, private)
	}
}

func TestAs(t *testing.T) {
	p := New(http.StatusNotFound, "Gone", "")
	if As(fmt.Errorf("step: %w", p)) != p || As(errors.New("other")) != nil || As(nil) != nil {
		t.Error("As does not follow the chain")
	}
}
