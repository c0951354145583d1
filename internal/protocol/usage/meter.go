package usage

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	// Interval is how often records go to storage, and so the most that a crash loses.
	Interval = 15 * time.Second

	// maxUnsentHours bounds what is kept while storage is away.
	maxUnsentHours = 7 * 24
	// maxPending bounds the counters that wait to be emptied.
	maxPending = 1 << 16

	defaultPatience = 15 * time.Second
	lastRetry       = 250 * time.Millisecond
)

// Sink stores a record in place of the last one with its hour and source.
type Sink func(context.Context, Record) error

// Config configures a Meter.
type Config struct {
	// Component is "router" or "executor".
	Component string
	// Sink is nil for a meter that only serves metrics.
	Sink Sink
	// Exists reports whether a function is still there, in a namespace that is
	// still a tenant. When it is not, its metrics go. It must not use the Meter.
	Exists func(Function) bool
	// Plan returns the name of the plan of a function's tenant, or "" once the tenant has gone. It must not use the Meter.
	Plan func(Function) string
	// Patience is how long the last flush waits for storage: 15 s if zero.
	Patience time.Duration
	Log      *slog.Logger
}

// Meter gathers a process's usage. It is a Prometheus collector. A nil Meter counts nothing.
type Meter struct {
	config Config
	source string

	mu      sync.Mutex
	pending []*Counter
	// hours is never empty. The last is being counted; the others wait for storage.
	hours  []*hour
	series map[Function]series
	// plans has those last seen in this hour, and earlierPlans in the one before.
	plans, earlierPlans map[types.UID]string
}

type hour struct {
	start          time.Time
	sums           Sums
	sequence, sent int64
}

// NewMeter returns a meter, which stores nothing unless it is Run.
func NewMeter(config Config) *Meter {
	config.Log = cmp.Or(config.Log, slog.Default())
	config.Patience = cmp.Or(config.Patience, defaultPatience)
	return &Meter{
		config: config,
		source: cmp.Or(config.Component, "lodge") + "-" + strings.ToLower(rand.Text()),
		hours:  []*hour{newHour(time.Now())},
		series: map[Function]series{},
		plans:  map[types.UID]string{},
	}
}

func newHour(now time.Time) *hour {
	return &hour{start: now.UTC().Truncate(time.Hour), sums: Sums{}}
}

// For returns a counter for a function. Any number of them may exist for one
// function; a busy path keeps one rather than asking for each call.
func (m *Meter) For(tenant string, tenantUID types.UID, function string) *Counter {
	if m == nil {
		return nil
	}
	return &Counter{meter: m, fn: Function{Tenant: tenant, TenantUID: tenantUID, Name: function}}
}

// Run sends changed records to storage until ctx ends, and then once more. End
// ctx only after the last call has been counted.
func (m *Meter) Run(ctx context.Context) {
	if m == nil {
		return
	}
	for failing := false; ; {
		// Ticks fall on the hour, so that counts land in the hour in which they were made.
		next := time.Now().Truncate(Interval).Add(Interval)
		select {
		case <-ctx.Done():
			m.finish(context.WithoutCancel(ctx))
			return
		case <-time.After(time.Until(next)):
		}
		limited, cancel := context.WithDeadline(ctx, next.Add(Interval))
		err := m.Flush(limited)
		cancel()
		if err != nil && !failing && ctx.Err() == nil {
			m.config.Log.WarnContext(ctx, "cannot store usage; keeping it and retrying", "error", err)
		}
		failing = err != nil
	}
}

func (m *Meter) finish(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, m.config.Patience)
	defer cancel()
	for {
		err := m.Flush(ctx)
		if err == nil {
			return
		}
		select {
		case <-ctx.Done():
			m.config.Log.ErrorContext(ctx, "the last usage could not be stored, and is lost", "error", err)
			return
		case <-time.After(lastRetry):
		}
	}
}

// Flush sends each record that has changed since storage last took it.
func (m *Meter) Flush(ctx context.Context) error {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	m.collect()
	m.expireSeries()
	hours := slices.Clone(m.hours)
	m.mu.Unlock()

	for _, h := range hours {
		record, changed := m.snapshot(h)
		if !changed {
			continue
		}
		if m.config.Sink != nil {
			if err := m.config.Sink(ctx, record); err != nil {
				return err
			}
		}
		m.mu.Lock()
		h.sent = max(h.sent, record.Sequence)
		m.mu.Unlock()
	}
	return nil
}

func (m *Meter) snapshot(h *hour) (record Record, changed bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if h.sent == h.sequence {
		return Record{}, false
	}
	return Record{Version: FormatVersion, Hour: h.start, Source: m.source, Sequence: h.sequence, Rows: h.sums.Rows()}, true
}

func (m *Meter) enlist(c *Counter) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.pending = append(m.pending, c); len(m.pending) >= maxPending {
		m.collect()
	}
}

// collect empties the pending counters into the open hour, and then opens the
// next if it is due. The caller holds mu.
func (m *Meter) collect() {
	now, open := time.Now(), m.hours[len(m.hours)-1]
	for _, c := range m.pending {
		if counts := c.take(); counts != (Counts{}) {
			open.sums.Add(Key{Function: c.fn, Plan: m.planOf(c.fn)}, counts)
			open.sequence++
			m.addToSeries(c.fn, counts, now)
		}
	}
	m.pending = nil

	// A clock that steps back reopens no hour: its new record would replace the full one.
	if now.Before(open.start.Add(time.Hour)) {
		return
	}
	m.hours = slices.DeleteFunc(m.hours, func(h *hour) bool { return h.sent == h.sequence })
	if len(m.hours) > maxUnsentHours {
		m.config.Log.Error("storage has been away too long; an hour of usage is lost", "hour", m.hours[0].start)
		m.hours = slices.Delete(m.hours, 0, 1)
	}
	m.hours = append(m.hours, newHour(now))
	m.plans, m.earlierPlans = map[types.UID]string{}, m.plans
}

// planOf charges what a tenant that has gone still uses to its last plan. The caller holds mu.
func (m *Meter) planOf(fn Function) string {
	if m.config.Plan == nil {
		return ""
	}
	uid := fn.TenantUID
	m.plans[uid] = cmp.Or(m.config.Plan(fn), m.plans[uid], m.earlierPlans[uid])
	return m.plans[uid]
}
