package timetable

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestCronFields(t *testing.T) {
	created := time.Date(2026, time.March, 6, 10, 0, 7, 0, time.UTC)
	now := created.Add(100 * time.Second)
	for line, want := range map[string][]string{
		"5 * * * *":                            {"03-06 10:05:00", "03-06 11:05:00"},
		"5 * * * * *":                          {"03-06 10:02:05", "03-06 10:03:05"},
		"0 9 * * MON":                          {"03-09 09:00:00", "03-16 09:00:00"},
		"@hourly":                              {"03-06 11:00:00", "03-06 12:00:00"},
		"@every 1m30s":                         {"03-06 10:03:07", "03-06 10:04:37"},
		" @every \t 24h ":                      {"03-07 10:00:07", "03-08 10:00:07"},
		"CRON_TZ=Asia/Tokyo 0 9 * * *":         {"03-07 00:00:00", "03-08 00:00:00"},
		"TZ=America/New_York\t0 9 * * *":       {"03-06 14:00:00", "03-07 14:00:00", "03-08 13:00:00"},
		"CRON_TZ=America/New_York 30 2 * * *":  {"03-07 07:30:00", "03-09 06:30:00"},
		"CRON_TZ=America/New_York 30 1 1 11 *": {"11-01 05:30:00", "11-01 06:30:00"},
	} {
		schedule, p := ParseSchedule(line, created, now)
		if p != nil {
			t.Errorf("%q: %v", line, p)
			continue
		}
		var got []string
		for occurrence := now; len(got) < len(want); {
			occurrence = schedule.Next(occurrence)
			got = append(got, occurrence.Format("01-02 15:04:05"))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", line, diff)
		}
	}
}

func TestBadCronIsNamed(t *testing.T) {
	for line, want := range map[string]string{
		" ":                           "empty",
		"* * * *":                     "5 to 6 fields",
		"* * * * * * *":               "5 to 6 fields",
		"61 * * * *":                  "above maximum",
		"*/0 * * * *":                 "positive",
		", * * * * *":                 "no value",
		"* , * * *":                   "no value",
		"0 0 30 2 *":                  "no such time",
		"CRON_TZ=UTC":                 "must follow",
		"CRON_TZ=UTC\t":               "must follow",
		"CRON_TZ=Mars/Base 0 9 * * *": "Mars/Base",
		"@every -1h":                  "positive",
		"@every soon":                 "duration",
		"@fortnightly":                "descriptor",
	} {
		if _, p := ParseSchedule(line, time.Now(), time.Now()); p == nil || !strings.Contains(p.Detail, want) {
			t.Errorf("%q: got %v, want a problem with %q", line, p, want)
		}
	}
}

func FuzzCron(f *testing.F) {
	for _, seed := range []string{"*/5 1-3,7 ? JAN MON", "TZ=UTC @every 1s", ", * * * *", "CRON_TZ= @daily"} {
		f.Add(seed)
	}
	now := time.Date(2026, time.March, 6, 10, 0, 7, 0, time.UTC)
	f.Fuzz(func(t *testing.T, line string) {
		if schedule, p := ParseSchedule(line, now, now); p == nil && !schedule.Next(now).After(now) {
			t.Errorf("%q is next due at %v", line, schedule.Next(now))
		}
	})
}

func TestSubpath(t *testing.T) {
	for subpath, want := range map[string]string{
		"":                  "/",
		"/":                 "/",
		"2":                 "/2",
		"/a b/é?x=1&y=%20":  "/a%20b/%C3%A9?x=1&y=%20",
		"/a%2Fb/":           "/a%2Fb/",
		"/../../zeta/f":     "",
		"/%2e%2e/f":         "",
		"/..%2f..%2fzeta/f": "",
		"//host/":           "",
		"/v2/specialize":    "",
		"/?a HTTP/1.1":      "",
		"/a\r\nHost: b":     "",
		"/%zz":              "",
	} {
		if got, p := ParseSubpath(subpath); got != want || (p == nil) != (want != "") {
			t.Errorf("ParseSubpath(%q) = %q, %v; want %q", subpath, got, p, want)
		}
	}
}
