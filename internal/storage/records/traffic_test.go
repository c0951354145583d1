package records

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/usage"
)

// busy returns the calls of the steps that have any.
func busy(steps []usage.Counts) map[int]int64 {
	found := map[int]int64{}
	for i, step := range steps {
		if step.Calls != 0 {
			found[i] = step.Calls
		}
	}
	return found
}

func TestWindows(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f fixture) {
		now, earlier := march(31, 12).Add(30*time.Minute), calls("acme", "a", 5000)
		earlier.TenantUID = "earlier"
		f.put(f.writer, march(31, 12), "a", 1, calls("acme", "a", 1), calls("acme", "b", 2), calls("zeta", "a", 5000), earlier)
		f.put(f.writer, march(30, 13), "a", 1, calls("acme", "a", 10))
		f.put(f.writer, march(30, 12), "a", 1, calls("acme", "a", 100))
		f.put(f.writer, march(2, 0), "a", 1, calls("acme", "a", 1000))
		f.put(f.writer, march(1, 23), "a", 1, calls("acme", "a", 5000))
		for window, want := range map[string]struct {
			start time.Time
			steps int
			busy  map[int]int64
		}{
			"24h": {march(30, 13), 24, map[int]int64{0: 10, 23: 3}},
			"7d":  {march(24, 14), 84, map[int]int64{71: 110, 83: 3}},
			"30d": {march(2, 0), 30, map[int]int64{0: 1000, 28: 110, 29: 3}},
		} {
			for _, s := range []*Store{f.replica(), f.writer} {
				query := usage.TrafficQuery{Tenant: "acme", UID: "acme", Window: window, Each: true}
				got, err := s.Traffic(t.Context(), query, now)
				must(t, err)
				if !got.Start.Equal(want.start) || len(got.Steps) != want.steps || !cmp.Equal(busy(got.Steps), want.busy) {
					t.Errorf("%s has %d steps from %s with %v, want %+v", window, len(got.Steps), got.Start, busy(got.Steps), want)
				}
				query.Function, query.Each = "b", false
				alone, err := s.Traffic(t.Context(), query, now)
				must(t, err)
				onlyB := cmp.Equal(busy(alone.Steps), map[int]int64{want.steps - 1: 2}) && alone.Functions == nil
				if !onlyB || len(got.Functions) != 2 || !cmp.Equal(got.Functions[1], usage.Series{Function: "b", Steps: alone.Steps}) {
					t.Errorf("%s has %+v for b, and %+v for each", window, alone, got.Functions)
				}
			}
		}
	})
}

func TestLastHourHasWhatRecordsGrewBy(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f fixture) {
		s, hour := f.replica(), time.Now().Truncate(time.Hour)
		for _, n := range []int64{1, 3, 3, 2} {
			f.put(f.writer, hour, "a", n, calls("acme", "a", n), calls("zeta", "a", 10))
			f.put(f.writer, hour.Add(-5*time.Hour), "a", n, calls("acme", "a", 100*n))
			_, err := s.Recent(t.Context(), time.Now())
			must(t, err)
		}
		recent, err := s.Recent(t.Context(), time.Now())
		must(t, err)
		if diff := cmp.Diff(map[types.UID]usage.Counts{"acme": {Calls: 3}, "zeta": {Calls: 10}}, recent); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		traffic, err := s.Traffic(t.Context(), usage.TrafficQuery{Tenant: "acme", UID: "acme", Window: "1h"}, time.Now())
		must(t, err)
		var sum int64
		for _, n := range busy(traffic.Steps[50:]) {
			sum += n
		}
		if len(traffic.Steps) != 60 || sum != 3 {
			t.Errorf("%d steps have %v, want 3 calls near the end", len(traffic.Steps), busy(traffic.Steps))
		}

		if _, err := f.writer.Recent(t.Context(), time.Now()); problem.As(err) == nil || problem.As(err).Reason != lodgev1.ReasonDatabaseOff {
			t.Errorf("without a database got %v", err)
		}
		for i := range maxRepairs + 1 {
			f.put(f.writer, hour, fmt.Sprint("r", i), 1, calls("acme", "a", 1))
		}
		if got, err := s.Recent(t.Context(), time.Now()); problem.As(err) == nil || !problem.As(err).Transient() {
			t.Errorf("while the index is behind got %v, %v", got, err)
		}
	})
}

func TestOldMinutesGo(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, f fixture) {
		for _, minute := range []int64{60, 120, time.Now().Unix()} {
			f.exec(fmt.Sprintf(`INSERT INTO usage_minutes VALUES (%d, 'acme', 'acme', 'a', '', 1, 0, 0)`, minute))
		}
		f.running()
		f.await(`SELECT count(*) FROM usage_minutes`, 1)
	})
}

func TestMinuteOf(t *testing.T) {
	hour := march(1, 9)
	for after, want := range map[time.Duration]int{
		-time.Minute: 0, time.Second: 0, time.Minute + time.Second: 0, time.Minute + usage.Interval: 1, time.Hour + time.Second: 59, oneDay: 59,
	} {
		if got := minuteOf(hour, hour.Add(after)).Sub(hour); got != time.Duration(want)*time.Minute {
			t.Errorf("a record written %s into its hour counts at %s, want minute %d", after, got, want)
		}
	}
}
