package journal

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const (
	// shipEvery is how long lines gather for a batch.
	shipEvery = 100 * time.Millisecond
	// batchBytes keeps a batch within MaxBatchBytes even if JSON makes six bytes of each.
	batchBytes = 1 << 20
	// leastShare is what a tenant may put in a batch, however many others have lines.
	leastShare = 8 << 10

	longestRetry = 2 * time.Second
	offRetry     = 30 * time.Second
)

// Run ships lines until ctx ends, and then what is left.
func (s *Shipper) Run(ctx context.Context) {
	// A request under way when ctx ends gets its answer, so that it is known what was stored.
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	context.AfterFunc(ctx, func() { time.AfterFunc(s.config.Patience, cancel) })

	for pause := shipEvery; s.rest(ctx, pause); {
		switch err := s.ship(lasting, false); {
		case err == nil:
			pause = shipEvery
		case errors.Is(err, ErrOff):
			pause = offRetry
		default:
			pause = min(2*pause, longestRetry)
		}
	}
	for !s.Off() {
		err := s.ship(lasting, true)
		if err == nil {
			return
		}
		if !s.rest(lasting, shipEvery) {
			s.config.Log.WarnContext(lasting, "the last lines of logs could not be stored", "error", err)
			return
		}
	}
}

// rest waits until there is something to do, and then for pause. It reports false once ctx has ended.
func (s *Shipper) rest(ctx context.Context, pause time.Duration) bool {
	if s.unsent == nil && len(s.all()) == 0 {
		select {
		case <-ctx.Done():
		case <-s.wake:
		}
	}
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
	return ctx.Err() == nil
}

// ship sends batches until one fails or little is left. With last set, nothing is.
func (s *Shipper) ship(ctx context.Context, last bool) error {
	for more := true; more; {
		if s.unsent == nil {
			if s.unsent, more = s.gather(time.Now(), last); s.unsent == nil {
				return nil
			}
		}
		if err := s.send(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *Shipper) send(ctx context.Context) error {
	err := s.config.Append(ctx, s.unsent)
	s.off.Store(errors.Is(err, ErrOff))
	outcome := "stored"
	switch {
	case errors.Is(err, ErrRefused):
		// Sending it again would hold up every later line.
		s.config.Log.ErrorContext(ctx, "a batch of logs is lost", "error", err)
		outcome = "refused"
	case err != nil:
		if !s.failing && ctx.Err() == nil {
			s.config.Log.WarnContext(ctx, "cannot store logs; retrying", "error", err)
		}
		s.failing = true
		s.metrics.failures.Inc()
		return err
	}
	s.metrics.count(s.unsent, outcome)
	s.unsent, s.failing = nil, false
	return nil
}

// gather makes the next batch, in which each tenant has an equal share. It is nil if there are no lines.
func (s *Shipper) gather(now time.Time, last bool) (batch *Batch, more bool) {
	backlogs := s.all()
	rand.Shuffle(len(backlogs), func(i, j int) { backlogs[i], backlogs[j] = backlogs[j], backlogs[i] }) //nolint:gosec // turns need no secrecy
	share, room := max(batchBytes/max(len(backlogs), 1), leastShare), batchBytes
	var bundles []Bundle
	for _, b := range backlogs {
		if room <= 0 {
			more = true
			break
		}
		bundle, bytes, left := s.draw(b, now, min(share, room), last)
		if room, more = room-bytes, more || left; len(bundle.Lines) > 0 {
			bundles = append(bundles, bundle)
		}
	}
	if bundles == nil {
		return nil, false
	}
	s.sequence++
	return &Batch{Source: s.source, Sequence: s.sequence, Tenants: bundles}, more
}

// draw takes one tenant's share, and retires a backlog that has nothing more to do.
func (s *Shipper) draw(b *backlog, now time.Time, share int, last bool) (bundle Bundle, bytes int, left bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spent(now) {
		b.retired = true
		s.backlogs.Delete(b.uid)
		return Bundle{}, 0, false
	}
	bundle, bytes = b.take(share)
	s.held.Add(-int64(bytes))
	if left = len(b.entries) > 0; last || now.Sub(b.told) >= tellEvery {
		lines, size := b.confess(now, leastShare)
		bundle.Lines, bytes, left = append(bundle.Lines, lines...), bytes+size, left || len(b.losses) > 0
	}
	return bundle, bytes, left
}

func (s *Shipper) all() (backlogs []*backlog) {
	for _, found := range s.backlogs.Range {
		b, _ := found.(*backlog)
		backlogs = append(backlogs, b)
	}
	return backlogs
}

type shipperMetrics struct {
	lines    *prometheus.CounterVec
	failures prometheus.Counter
}

func newShipperMetrics(registry prometheus.Registerer, held *atomic.Int64) shipperMetrics {
	factory := promauto.With(registry)
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "lodge_log_shipper_waiting_bytes", Help: "Lines of logs that wait for storage.",
	}, func() float64 { return float64(held.Load()) })
	return shipperMetrics{
		lines: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "lodge_log_shipper_lines_total", Help: "Lines of logs that were stored, dropped before they were sent, or refused by storage.",
		}, []string{"outcome"}),
		failures: factory.NewCounter(prometheus.CounterOpts{
			Name: "lodge_log_shipper_failures_total", Help: "Attempts to store a batch of logs that failed.",
		}),
	}
}

func (m shipperMetrics) count(batch *Batch, outcome string) {
	var sent, dropped int64
	for _, bundle := range batch.Tenants {
		for i := range bundle.Lines {
			if line := &bundle.Lines[i]; line.Kind == Dropped {
				dropped += line.Count
			} else {
				sent++
			}
		}
	}
	m.lines.WithLabelValues(outcome).Add(float64(sent))
	m.lines.WithLabelValues("dropped").Add(float64(dropped))
}
