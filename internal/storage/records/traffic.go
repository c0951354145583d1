package records

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/storage/service"
)

// keepMinutes is how long counts by the minute stay. Only the last hour is read from them.
const keepMinutes = 2 * time.Hour

// window is a number of steps, of which the last is under way.
type window struct {
	step  time.Duration
	steps int
}

func lastHour() window { return window{time.Minute, 60} }

func windowNamed(name string) (w window, ok bool) {
	w, ok = map[string]window{"1h": lastHour(), "24h": {time.Hour, 24}, "7d": {2 * time.Hour, 84}, "30d": {oneDay, 30}}[name]
	return w, ok
}

func (w window) span(now time.Time) (start, end time.Time) {
	end = now.UTC().Truncate(w.step).Add(w.step)
	return end.Add(-time.Duration(w.steps) * w.step), end
}

// Traffic returns a tenant's calls over time.
func (s *Store) Traffic(ctx context.Context, query usage.TrafficQuery, now time.Time) (usage.Traffic, error) {
	w, ok := windowNamed(query.Window)
	if !ok || query.Tenant == "" || query.UID == "" {
		return usage.Traffic{}, service.BadRequest("traffic needs a tenant, its UID, and a window of 1h, 24h, 7d or 30d")
	}
	sel := selection{tenant: query.Tenant, uid: string(query.UID), function: query.Function, by: usage.By{Function: query.Each}}
	start, end := w.span(now)
	if w == lastHour() {
		c := newChart(w, start, query.Each)
		err := s.readMinutes(ctx, now, sel, w.steps, c.add)
		return c.traffic(), err
	}
	return withRange(ctx, s, start, end, func(days []day) (usage.Traffic, error) {
		c := newChart(w, start, query.Each)
		for _, d := range days {
			if err := s.read(ctx, d, sel, w.step < oneDay, c.add); err != nil {
				return usage.Traffic{}, err
			}
		}
		return c.traffic(), nil
	})
}

// Recent returns the calls of each tenant that had any in the last hour.
func (s *Store) Recent(ctx context.Context, now time.Time) (map[types.UID]usage.Counts, error) {
	recent := map[types.UID]usage.Counts{}
	err := s.readMinutes(ctx, now, selection{by: usage.By{Tenant: true}}, 1, func(_ time.Time, row usage.Row) {
		recent[row.TenantUID] = recent[row.TenantUID].Plus(row.Counts)
	})
	return recent, err
}

// readMinutes reads the last hour, so many minutes at once. Records do not have them, so it fails rather than give too few.
func (s *Store) readMinutes(ctx context.Context, now time.Time, sel selection, atOnce int, take taker) error {
	if err := s.config.DB.Usable(); err != nil {
		return err
	}
	start, end := lastHour().span(now)
	since, until := usage.Query{Since: start, Until: end}.Hours(now)
	days, err := s.survey(ctx, since, until)
	if err != nil {
		return err
	}
	for _, d := range days {
		if slices.ContainsFunc(d.objects, func(o object) bool { return o.id == 0 }) {
			behind := problem.New(http.StatusServiceUnavailable, lodgev1.ReasonStorageFailed, "the calls of the last hour are still being added up")
			behind.RetryAfter = 2
			return behind
		}
	}
	var minutes []int64
	for minute := start; minute.Before(end); minute = minute.Add(time.Minute) {
		minutes = append(minutes, minute.Unix())
	}
	for some := range slices.Chunk(minutes, atOnce) {
		if err := s.query(ctx, minutesTable(), some, sel, func(minute int64, row usage.Row) { take(time.Unix(minute, 0), row) }); err != nil {
			return err
		}
	}
	return nil
}

// chart gathers calls into the steps of a window.
type chart struct {
	usage.Traffic
	each   bool
	series map[string][]usage.Counts
	calls  map[string]int64
}

func newChart(w window, start time.Time, each bool) *chart {
	return &chart{
		Traffic: usage.Traffic{Start: start, Step: w.step, Steps: make([]usage.Counts, w.steps)},
		each:    each, series: map[string][]usage.Counts{}, calls: map[string]int64{},
	}
}

func (c *chart) add(at time.Time, row usage.Row) {
	i, counts := at.Sub(c.Start)/c.Step, callsOf(row.Counts)
	c.Steps[i] = c.Steps[i].Plus(counts)
	if !c.each || counts == (usage.Counts{}) {
		return
	}
	if c.series[row.Name] == nil {
		c.series[row.Name] = make([]usage.Counts, len(c.Steps))
	}
	c.series[row.Name][i] = c.series[row.Name][i].Plus(counts)
	c.calls[row.Name] += counts.Calls
}

func (c *chart) traffic() usage.Traffic {
	names := slices.SortedFunc(maps.Keys(c.series), func(a, b string) int { return cmp.Or(cmp.Compare(c.calls[b], c.calls[a]), cmp.Compare(a, b)) })
	traffic := c.Traffic
	for _, name := range names[:min(len(names), usage.MaxSeries)] {
		traffic.Functions = append(traffic.Functions, usage.Series{Function: name, Steps: c.series[name]})
	}
	return traffic
}
