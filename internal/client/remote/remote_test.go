package remote

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/protocol/manage"
)

func TestOrigin(t *testing.T) {
	for address, want := range map[string]string{
		"https://Console.example/":       "https://console.example",
		"\thttp://127.0.0.1:8/api/v1/\n": "http://127.0.0.1:8",
		"console.example":                "",
		"ftp://console.example":          "",
		"https://console.example/t/a":    "",
		"https://me:pw@console.example":  "",
	} {
		if got, err := Origin(address); got != want || (err == nil) != (want != "") {
			t.Errorf("Origin(%q) = %q, %v; want %q", address, got, err, want)
		}
	}
}

func TestToken(t *testing.T) {
	for input, want := range map[string]string{
		"ab\n": "ab", "\ufeffab\r\n": "ab", "\xff\xfea\x00b\x00\r\x00\n\x00": "ab",
		"": "", "Bearer ab": "", "ab\ncd": "", strings.Repeat("a", MaxTokenBytes+1): "",
	} {
		if got, err := Token([]byte(input)); got != want || (err == nil) != (want != "") {
			t.Errorf("Token(%.20q) = %q, %v; want %q", input, got, err, want)
		}
	}
}

func TestExposed(t *testing.T) {
	for url, want := range map[string]bool{
		"https://console.example": false, "http://127.0.0.1:8": false, "http://[::1]:8": false, "http://localhost": false, "http://a.localhost:8": false,
		"http://console.example": true, "http://192.0.2.1": true, "http://notlocalhost": true,
	} {
		if got := (Login{URL: url}).Exposed(); got != want {
			t.Errorf("%s is exposed: %v", url, got)
		}
	}
}

func TestFile(t *testing.T) {
	homeless := FileIn(func(string) string { return "" })
	if login, err := homeless.Load(); login != (Login{}) || err != nil || homeless.Save(login) == nil {
		t.Errorf("without a home, the login is %v, %v", login, err)
	}
	folder := t.TempDir()
	file := FileIn(func(name string) string { return map[string]string{"XDG_CONFIG_HOME": folder}[name] })
	if err := file.Save(Login{URL: "https://a.example", Token: "t"}); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(string(file), []byte(`{"url":`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := file.Load(); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("half a file gives %v", err)
	}
}

func TestThrottleIsWaitedOut(t *testing.T) {
	for name, tt := range map[string]struct {
		reason, pause    string
		refusals         int32
		requests, status int
	}{
		"briefly":           {manage.ReasonTooMany, "0", 2, 3, http.StatusOK},
		"for ever":          {manage.ReasonTooMany, "0", 100, maxAttempts, http.StatusTooManyRequests},
		"for long":          {manage.ReasonTooMany, "60", 1, 1, http.StatusTooManyRequests},
		"by a plan's limit": {"LimitExceeded", "0", 1, 1, http.StatusTooManyRequests},
	} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); string(body) != "whole" {
				t.Errorf("%s: the body is %q", name, body)
			}
			if requests.Add(1) <= tt.refusals {
				w.Header().Set(problem.HeaderReason, tt.reason)
				w.Header().Set("Retry-After", tt.pause)
				w.WriteHeader(http.StatusTooManyRequests)
			}
		}))
		resp, err := (&http.Client{Transport: patient{http.DefaultTransport}}).Post(server.URL, "text/plain", strings.NewReader("whole"))
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		server.Close()
		if resp.StatusCode != tt.status || int(requests.Load()) != tt.requests {
			t.Errorf("%s: %s after %d requests", name, resp.Status, requests.Load())
		}
	}
}

func TestBookmarkIsBounded(t *testing.T) {
	b, start := &bookmark{shown: map[mark]int{}}, time.Unix(1e9, 0)
	line := func(n int) manage.LogEvent {
		return manage.LogEvent{Line: &journal.Line{Time: start.Add(time.Duration(n) * time.Microsecond)}}
	}
	const last = 2 * maxRemembered
	for n := range last + 1 {
		b.isNew(line(n), nil)
	}
	from := b.resume()
	if len(b.shown) > maxRemembered || !from.After(start) || !from.Before(line(last).Line.Time) {
		t.Fatalf("it remembers %d lines, from %v", len(b.shown), from)
	}
	repeats := map[mark]int{{nanos: line(last).Line.Time.UnixNano()}: 1}
	if b.isNew(line(last), repeats) || !b.isNew(line(last), repeats) {
		t.Error("of two lines of one moment, only the one that was shown must be left out")
	}
}
