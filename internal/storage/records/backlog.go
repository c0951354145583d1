package records

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// maxBacklog bounds the names that wait. Beyond it their days are noted, and gone through whole.
const maxBacklog = 1024

// backlog is what the index may lack. Losing it costs only time, since reports check for themselves.
type backlog struct {
	wake chan struct{}

	mu    sync.Mutex
	names map[string]bool
	// days are in seconds since 1970.
	days map[int64]bool
}

func newBacklog() *backlog {
	return &backlog{wake: make(chan struct{}, 1), names: map[string]bool{}, days: map[int64]bool{}}
}

func (b *backlog) add(name string) {
	b.change(func() {
		if len(b.names) < maxBacklog {
			b.names[name] = true
		} else if o, ok := objectNamed(name); ok {
			b.days[o.day().Unix()] = true
		}
	})
}

func (b *backlog) addDays(days ...time.Time) {
	b.change(func() {
		for _, day := range days {
			b.days[day.Unix()] = true
		}
	})
}

func (b *backlog) change(edit func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	edit()
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

func (b *backlog) takeNames() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer clear(b.names)
	return slices.Sorted(maps.Keys(b.names))
}

// takeDay returns the latest, which is the one that most pages show.
func (b *backlog) takeDay() (day time.Time, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.days) == 0 {
		return day, false
	}
	latest := slices.Max(slices.Collect(maps.Keys(b.days)))
	delete(b.days, latest)
	return time.Unix(latest, 0).UTC(), true
}
