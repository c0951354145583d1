package web

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lodge.dev/lodge/internal/protocol/manage"
)

func TestWording(t *testing.T) {
	now := time.Date(2026, 3, 20, 12, 0, 0, 0, time.UTC)
	for _, pair := range [][2]string{
		{count(int64(1234567)), "1,234,567"}, {compact(1500), "1.5k"}, {size(870 << 20), "870 MiB"}, {millis(12.44), "12.4 ms"},
		{millis(2500), "2.5 s"}, {seconds(300), "5 min"}, {words("deployCode"), "Deploy code"}, {words("ready"), "Ready"},
		{words("BuildFailed"), "Build failed"}, {sentence("hello.js is empty"), "hello.js is empty"}, {reveal("a\u202eb\x1b\n\xff"), "a\\u202eb\\u001b\n\uFFFD"},
		{relative(now.Add(-90*time.Minute), now), "1 h ago"}, {relative(now.Add(7*24*time.Hour-time.Second), now), "in 7 days"},
		{sentence("hello cannot run"), "hello cannot run"}, {sentence("it is gone"), "It is gone"}, {words(""), ""},
		{relative(now.AddDate(0, -1, 0), now), "20 Feb 2026"}, {content([]byte(`{"a":1}`)).Text, "{\n  \"a\": 1\n}"}, {content([]byte("\x89PNG\x00")).Text, ""},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
}

func TestLatencyIsWeightedAndHasGaps(t *testing.T) {
	charts := trafficCharts(manage.Traffic{StepSeconds: 60, Points: []manage.Point{{Calls: 3, Errors: 1, LatencyMS: 10}, {}, {Calls: 1, LatencyMS: 50}, {}}})
	calls, failed, latency := charts[0], charts[1], charts[2]
	got := []string{calls.Total, calls.Levels[0].Label, failed.Note, latency.Total, latency.Columns[1].Value, latency.Dots}
	if diff := cmp.Diff([]string{"4", "4", "25% of calls", "20 ms", "no calls", "M12.50 83.33h0M62.50 16.67h0"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
