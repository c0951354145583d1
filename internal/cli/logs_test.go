package cli

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"lodge.dev/lodge/internal/client/logs"
	"lodge.dev/lodge/internal/protocol/journal"
)

func TestLogTextStaysText(t *testing.T) {
	const text = "\x1b[2J \u009b \u202e \x7f \\u001b <b>"
	for _, asJSON := range []bool{false, true} {
		var out strings.Builder
		p := logPrinter{out: &out, notes: &out, json: asJSON}
		p.print(logs.Line{Line: journal.Line{Kind: journal.Output, Pod: text, Text: text}})
		first := out.String()
		p.print(logs.Line{Line: journal.Line{Kind: journal.Call, RequestID: text, Text: text}})
		p.print(logs.Incident{Message: text})
		p.print(logs.BuildFailed{Log: text})
		if strings.ContainsAny(out.String(), "\x1b\u009b\u202e\x7f") {
			t.Errorf("printed %q", out.String())
		}
		var line journal.Line
		if err := json.Unmarshal([]byte(first), &line); asJSON && line.Text != text {
			t.Errorf("JSON gives back %q: %v", line.Text, err)
		}
	}
}

func TestCallsStayOutOfScriptsWay(t *testing.T) {
	var out, notes strings.Builder
	p := logPrinter{out: &out, notes: &notes}
	p.print(logs.Line{Line: journal.Line{Kind: journal.Output, Pod: "p", RequestID: "r1", Text: "hello"}})
	p.print(logs.Line{Line: journal.Line{Kind: journal.Call, RequestID: "r1", Status: 200, Text: "GET /", DurationMS: 1.26, Cold: true}})
	p.print(logs.Line{Line: journal.Line{Kind: journal.Dropped, Count: 7, Text: "too many"}})
	p.print(logs.Line{Line: journal.Line{Kind: journal.Dropped, Text: "uncounted"}})
	if out.String() != "[p] hello\n" || notes.String() != "[call] r1 200 GET / 1.3 ms cold\n[dropped] 7 lines: too many\n[dropped] uncounted\n" {
		t.Errorf("output %q, notes %q", out.String(), notes.String())
	}
}

func TestSince(t *testing.T) {
	var at time.Time
	since := instant{at: &at, zeroIsNone: true}
	for text, want := range map[string]time.Time{
		"0":                         {},
		"2025-06-01T11:00:00+02:00": time.Date(2025, 6, 1, 9, 0, 0, 0, time.UTC),
		"2025-06-01 09:00":          time.Date(2025, 6, 1, 9, 0, 0, 0, time.Local),
	} {
		if err := since.Set(text); err != nil || !at.Equal(want) {
			t.Errorf("%s gives %v and %v, want %v", text, at, err, want)
		}
	}
	if err := since.Set("yesterday"); err == nil {
		t.Error("yesterday is accepted")
	}
}
