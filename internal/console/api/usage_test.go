package api

import (
	"testing"
	"time"

	"lodge.dev/lodge/internal/protocol/manage"
)

func TestUsagePeriod(t *testing.T) {
	// It is still February in UTC.
	now := time.Date(2026, 3, 1, 0, 30, 0, 0, time.FixedZone("", 3600))
	for name, tt := range map[string]struct {
		period manage.Period
		want   string
	}{
		"this month":          {manage.Period{}, "2026-02-01T00:00:00Z 2026-02-28T23:30:00Z"},
		"the longest":         {manage.Period{Since: now.AddDate(0, 0, -400)}, "2025-01-24T23:30:00Z 2026-02-28T23:30:00Z"},
		"too long":            {manage.Period{Since: now.AddDate(0, 0, -401)}, ""},
		"from the future":     {manage.Period{Since: now.Add(time.Second)}, ""},
		"until an old moment": {manage.Period{Until: now.AddDate(0, -2, 0)}, ""},
	} {
		since, until, err := usagePeriod(tt.period, now)
		got := ""
		if err == nil {
			got = since.Format(time.RFC3339) + " " + until.Format(time.RFC3339)
		}
		if got != tt.want {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, tt.want)
		}
	}
}
