package router

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/membership"
)

func TestStreaming(t *testing.T) {
	// ticks sends a dot ten times a second, and then ends or falls silent.
	ticks := func(count int, ends bool) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			for i := 0; i < count && r.Context().Err() == nil; i++ {
				_, _ = io.WriteString(w, ".")
				_ = http.NewResponseController(w).Flush()
				time.Sleep(100 * time.Millisecond)
			}
			if !ends {
				<-r.Context().Done()
			}
		}
	}
	// upgraded stays silent for longer than the idle time, and then sends a dot.
	upgraded := func(ends bool) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			conn, buffered, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\n")
			if !ends {
				_, _ = io.Copy(io.Discard, buffered)
				return
			}
			time.Sleep(1500 * time.Millisecond)
			_, _ = io.WriteString(conn, ".")
		}
	}
	for name, tt := range map[string]struct {
		streaming fissionv1.Streaming
		plan      time.Duration
		function  http.HandlerFunc
		reason    string
		body      string
		cut       bool
	}{
		"outlasts functionTimeout":  {function: ticks(15, true), body: strings.Repeat(".", 15)},
		"silent from the start":     {streaming: fissionv1.Streaming{IdleTimeoutSeconds: 1}, function: ticks(0, false), reason: "StreamIdle"},
		"falls silent":              {streaming: fissionv1.Streaming{IdleTimeoutSeconds: 2}, function: ticks(25, false), body: strings.Repeat(".", 25), cut: true},
		"maximum before the header": {streaming: fissionv1.Streaming{MaxDurationSeconds: 1}, function: ticks(0, false), reason: "FunctionTimeout"},
		"the plan's limit":          {streaming: fissionv1.Streaming{MaxDurationSeconds: 3600}, plan: 2 * time.Second, function: ticks(9000, true), body: ".", cut: true},
		"a quiet WebSocket":         {streaming: fissionv1.Streaming{IdleTimeoutSeconds: 1}, function: upgraded(true), body: "."},
		"a WebSocket's maximum":     {streaming: fissionv1.Streaming{MaxDurationSeconds: 1}, function: upgraded(false)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bothWays(t, func(t *testing.T, entry, holder *rig) {
				entry.setTenant("acme", func(plan *membership.Plan) {
					if tt.plan > 0 {
						plan.Timeout = tt.plan
					}
				})
				entry.table.SetFunction(&fissionv1.Function{ObjectMeta: meta("acme", "fn"), Spec: fissionv1.FunctionSpec{FunctionTimeout: 1, Streaming: &tt.streaming}})
				holder.serve(tt.function)
				upgrade := ""
				if strings.Contains(name, "WebSocket") {
					upgrade = "Connection: Upgrade\r\nUpgrade: echo\r\n"
				}
				conn := bufio.NewReader(entry.send("GET /fn HTTP/1.1\r\nHost: a\r\n" + upgrade + "\r\n"))
				resp, err := http.ReadResponse(conn, nil)
				if err != nil {
					t.Fatal(err)
				}
				defer resp.Body.Close()
				var from io.Reader = resp.Body
				if resp.StatusCode == http.StatusSwitchingProtocols {
					from = conn
				}
				body, err := io.ReadAll(from)
				cut := err == io.ErrUnexpectedEOF //nolint:errorlint // net/http returns it as it is
				if resp.Header.Get("X-Lodge-Error") != tt.reason || !strings.HasPrefix(string(body), tt.body) || cut != tt.cut || cut != (err != nil) {
					t.Errorf("answer %s %q: %v", resp.Status, body, err)
				}
			})
		})
	}
}
