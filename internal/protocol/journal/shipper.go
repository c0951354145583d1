package journal

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	// defaultBudget bounds the lines that wait in one process. Half of it is kept for
	// tenants that have less than smallBacklog waiting, so that floods cannot take their room.
	defaultBudget = 32 << 20
	smallBacklog  = 64 << 10
)

// Allowance is how many lines a tenant may write at once, given its lines a second.
func Allowance(rate int) int { return max(10*rate, 1000) }

// Cost is how many lines a text counts as: one, and one more for each whole KiB.
func Cost(textBytes int) int { return 1 + textBytes>>10 }

// Owner is the tenant that a line belongs to.
type Owner struct {
	Namespace, UID string
	// Rate is its plan's logLinesPerSecond.
	Rate int
}

// Verdict says what became of a line.
type Verdict uint8

// The verdicts.
const (
	// Kept lines are on their way to storage.
	Kept Verdict = iota
	// OverRate lines are beyond what the plan allows.
	OverRate
	// NoRoom means that storage has not taken the tenant's earlier lines.
	NoRoom
	// Skipped stands for the part of a flood that was not read, and Unread for all of a pod's.
	Skipped
	Unread
)

// ShipperConfig configures a [Shipper].
type ShipperConfig struct {
	// Append is [Store.Append].
	Append func(context.Context, *Batch) error
	// Patience is how long the last lines wait for storage when the shipper stops.
	Patience time.Duration
	// Budget is in bytes. Zero means the default.
	Budget  int
	Metrics prometheus.Registerer
	Log     *slog.Logger
}

// Shipper gathers a process's lines and takes them to storage in batches. It holds nothing
// for a tenant that has been quiet for a few seconds, and runs no timer while all are.
// It is safe for concurrent use, and tenants share no lock.
type Shipper struct {
	config  ShipperConfig
	metrics shipperMetrics
	// backlogs has a *backlog by tenant's UID.
	backlogs sync.Map
	held     atomic.Int64
	off      atomic.Bool
	wake     chan struct{}

	// The rest belongs to Run.
	source   string
	sequence int64
	// unsent is the batch that storage has not acknowledged.
	unsent  *Batch
	failing bool
}

// NewShipper returns a shipper, which stores nothing unless it is Run.
func NewShipper(config ShipperConfig) *Shipper {
	config.Budget, config.Log = cmp.Or(config.Budget, defaultBudget), cmp.Or(config.Log, slog.Default())
	s := &Shipper{config: config, source: rand.Text(), wake: make(chan struct{}, 1)}
	s.metrics = newShipperMetrics(config.Metrics, &s.held)
	return s
}

// Off reports whether storage's last answer was that it keeps no logs.
func (s *Shipper) Off() bool { return s.off.Load() }

// Note takes the line of a call that has just ended, whose text is given in parts, or counts it as
// dropped. It copies the text and the request id, never waits, and allocates only to grow a buffer.
// Beyond the plan's rate, the lines of failed and cold calls are kept longest. A nil Shipper notes nothing.
func (s *Shipper) Note(owner Owner, line *Line, text ...string) {
	if s == nil || s.Off() {
		return
	}
	b := s.lock(owner)
	defer b.mu.Unlock()
	if verdict := s.admit(b, owner.Rate, &entry{line: *line}, text, line.Time); verdict != Kept {
		b.lose(loss{line.Kind, line.Function, verdict}, 1)
	}
}

// Offer takes a line of a stream, with the cursor that follows it. If the line is not [Kept], it is for the
// caller to offer it again or to [Shipper.Drop] it.
func (s *Shipper) Offer(owner Owner, line *Line, stream string, cursor Cursor) Verdict {
	if s.Off() {
		return NoRoom
	}
	b := s.lock(owner)
	defer b.mu.Unlock()
	return s.admit(b, owner.Rate, &entry{line: *line, stream: stream, cursor: cursor}, []string{line.Text}, time.Now())
}

// Drop counts lines that were not kept, where 0 stands for an unknown number. The tenant is told in a [Dropped] line.
func (s *Shipper) Drop(owner Owner, kind Kind, function string, why Verdict, count int64) {
	if s.Off() {
		return
	}
	b := s.lock(owner)
	defer b.mu.Unlock()
	b.lose(loss{kind, function, why}, count)
}

func (s *Shipper) admit(b *backlog, rate int, e *entry, text []string, now time.Time) Verdict {
	line := &e.line
	for _, part := range text {
		e.textLen += len(part)
	}
	e.idLen = len(line.RequestID)
	e.bytes = entryBytes + e.idLen + e.textLen + len(line.Function) + len(line.Version) + len(line.Pod) + len(line.Container)
	switch {
	case !fits(b.bytes+e.bytes, int(s.held.Load())+e.bytes, s.config.Budget):
		return NoRoom
	case !b.pay(now, rate, e.textLen, line.Routine()):
		return OverRate
	}
	b.push(e, text)
	s.held.Add(int64(e.bytes))
	return Kept
}

// fits reports whether a tenant may hold own bytes of a total. The more is held, the less a large backlog may grow.
func fits(own, total, budget int) bool {
	if own <= smallBacklog {
		return total <= budget
	}
	return own <= budget/2-total
}

// lock returns a tenant's backlog, locked.
func (s *Shipper) lock(owner Owner) *backlog {
	for {
		found, ok := s.backlogs.Load(owner.UID)
		if !ok {
			found = s.open(owner)
		}
		b, _ := found.(*backlog)
		b.mu.Lock()
		if !b.retired {
			return b
		}
		b.mu.Unlock()
	}
}

func (s *Shipper) open(owner Owner) any {
	b, _ := s.backlogs.LoadOrStore(owner.UID, &backlog{namespace: owner.Namespace, uid: owner.UID})
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return b
}
