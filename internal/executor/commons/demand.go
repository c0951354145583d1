package commons

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	// window is about how long a spare takes to be replaced on a busy node, twice over.
	window = 5 * time.Second
	// A pool keeps the size that its busiest window called for during peakFor.
	peakFor = 5 * time.Minute
	// weight is the most that one tenant adds to a pool's size, so that its flood does not spend the budget.
	weight = 2
)

// demand is who has lately asked a pool for spares. Its methods read no clock.
type demand struct {
	// askers has the tenants of the last window.
	askers map[string]asker
	peak   int
	peakAt time.Time
}

type asker struct {
	since time.Time
	taken int
}

// allows gives every tenant one spare in a window. More it gets only from the better half of a pool, so that none can empty it.
func (d *demand) allows(tenant string, ready, target int, now time.Time) bool {
	d.expire(now)
	taken, half := d.askers[tenant].taken, (target+1)/2
	withinShare := ready > half && taken < half
	return taken == 0 || withinShare
}

func (d *demand) take(tenant string, now time.Time) {
	d.note(tenant, 1, now)
}

// miss notes a tenant that found the pool empty, and reports whether that is news.
func (d *demand) miss(tenant string, now time.Time) bool {
	d.expire(now)
	_, known := d.askers[tenant]
	d.note(tenant, 0, now)
	return !known
}

func (d *demand) note(tenant string, taken int, now time.Time) {
	d.expire(now)
	a, known := d.askers[tenant]
	if !known {
		a.since = now
	}
	if a.taken += taken; d.askers == nil {
		d.askers = map[string]asker{}
	}
	d.askers[tenant] = a
	load := 0
	for _, a := range d.askers {
		load += min(max(a.taken, 1), weight)
	}
	if load >= d.peak {
		d.peak, d.peakAt = load, now
	}
}

func (d *demand) expire(now time.Time) {
	maps.DeleteFunc(d.askers, func(_ string, a asker) bool { return now.Sub(a.since) >= window })
	if now.Sub(d.peakAt) >= peakFor {
		d.peak = 0
	}
}

// size returns how many spares the pool should have. One asker in a window is what its least size is for.
func (d *demand) size(least int, now time.Time) int {
	d.expire(now)
	return least + max(d.peak-1, 0)
}

// allot shares a budget between pools: each gets what it wants, or as much as any other that wants more.
func allot(wants map[Key]int, budget int) map[Key]int {
	keys := slices.SortedFunc(maps.Keys(wants), func(a, b Key) int {
		return cmp.Or(cmp.Compare(wants[a], wants[b]), cmp.Compare(a.Plan, b.Plan), cmp.Compare(a.Image, b.Image))
	})
	given := make(map[Key]int, len(keys))
	for i, key := range keys {
		given[key] = min(wants[key], budget/(len(keys)-i))
		budget -= given[key]
	}
	return given
}
