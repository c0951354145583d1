package cli

import (
	"strings"
	"testing"
	"time"
)

func TestParseExpiry(t *testing.T) {
	now := time.Date(2027, 1, 31, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"720h":                      "2027-03-02T12:00:00Z",
		"30d":                       "2027-03-02T12:00:00Z",
		"2027-03-01":                "2027-03-01T00:00:00Z",
		"2027-03-01T12:00:00+01:00": "2027-03-01T11:00:00Z",
		"2027-01-31":                "not in the future",
		"-1h":                       "not in the future",
		"0":                         "not in the future",
		"30":                        "not a time",
		"01/02/2028":                "not a time",
		"":                          "not a time",
	} {
		at, err := parseExpiry(text, now)
		got := at.UTC().Format(time.RFC3339)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("parseExpiry(%q) = %s, want %s", text, got, want)
		}
	}
}
