package usage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
)

// store keeps the last record of each hour, by the hour of the day.
type store struct {
	mu     sync.Mutex
	away   bool
	writes int
	hours  map[int]Counts
}

func (s *store) put(_ context.Context, record Record) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.away {
		return errors.New("away")
	}
	var sum Counts
	for _, row := range record.Rows {
		sum = sum.Plus(row.Counts)
	}
	s.writes++
	s.hours[record.Hour.Hour()] = sum
	return nil
}

func (s *store) setAway(away bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.away = away
}

func (s *store) want(t *testing.T, writes int, hours map[int]Counts) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if diff := cmp.Diff(hours, s.hours); diff != "" || s.writes != writes {
		t.Errorf("%d writes, want %d; hours (-want +got):\n%s", s.writes, writes, diff)
	}
}

// running starts a meter. In a synctest bubble it is midnight then.
func running(t *testing.T) (m *Meter, s *store, stop func()) {
	s = &store{hours: map[int]Counts{}}
	m = NewMeter(Config{Sink: s.put, Log: slog.New(slog.DiscardHandler)})
	ctx, cancel := context.WithCancel(t.Context())
	var run sync.WaitGroup
	run.Go(func() { m.Run(ctx) })
	stop = func() { cancel(); run.Wait() }
	t.Cleanup(stop)
	return m, s, stop
}

func TestWritesOnlyWhatChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, s, stop := running(t)
		c := m.For("acme", "1", "hello")
		time.Sleep(2*time.Hour - time.Second)
		s.want(t, 0, map[int]Counts{})

		c.Call(time.Millisecond, true, 3, 4)
		time.Sleep(2 * time.Second)
		c.ColdStart()
		c.PodTime(2*time.Second, 512<<20)
		time.Sleep(5 * time.Hour)
		stop()
		s.want(t, 2, map[int]Counts{
			1: {Calls: 1, Errors: 1, BusyMicros: 1000, BytesIn: 3, BytesOut: 4},
			2: {ColdStarts: 1, PodMillis: 2000, MiBMillis: 1024 * 1000},
		})
		if got := s.hours[2].GiBSeconds(); got != 1 {
			t.Errorf("GiBSeconds() = %v, want 1", got)
		}
	})
}

func TestKeepsHoursWhileStorageIsAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, s, stop := running(t)
		s.setAway(true)
		time.Sleep(time.Second)
		for range 3 {
			m.For("acme", "1", "hello").ColdStart()
			time.Sleep(time.Hour)
		}
		m.For("acme", "1", "hello").ColdStart()
		time.AfterFunc(5*time.Second, func() { s.setAway(false) })
		stop()
		one := Counts{ColdStarts: 1}
		s.want(t, 4, map[int]Counts{0: one, 1: one, 2: one, 3: one})
	})
}

func TestBacklogAndShutdownAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, s, stop := running(t)
		s.setAway(true)
		for range maxUnsentHours + 10 {
			m.For("acme", "1", "hello").ColdStart()
			time.Sleep(time.Hour)
		}
		start := time.Now()
		stop()
		if waited := time.Since(start); waited != defaultPatience || len(m.hours) > maxUnsentHours+1 {
			t.Errorf("stopped after %v with %d hours", waited, len(m.hours))
		}
	})
}

func TestCountsEachCallOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, s, stop := running(t)
		shared := m.For("acme", "1", "hello")
		var callers sync.WaitGroup
		for range 8 {
			callers.Go(func() {
				for i := range 10_000 {
					shared.Call(0, false, 0, 0)
					if i%100 == 0 {
						_ = m.Flush(t.Context())
					}
				}
			})
		}
		callers.Wait()
		shared.Call(0, false, 0, 0)
		stop()
		if got := s.hours[0].Calls; got != 80_001 {
			t.Errorf("calls = %d, want 80001", got)
		}
	})
}

func scrape(t *testing.T, m *Meter) map[string]float64 {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(m)
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	samples := map[string]float64{}
	for _, family := range families {
		for _, sample := range family.GetMetric() {
			labels := sample.GetLabel()
			samples[fmt.Sprintf("%s %s/%s", family.GetName(), labels[1].GetValue(), labels[0].GetValue())] = sample.GetCounter().GetValue()
		}
	}
	return samples
}

func TestSeriesGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		deleted := ""
		m := NewMeter(Config{Exists: func(fn Function) bool { return fn.Name != deleted }})
		want := func(samples map[string]float64) {
			t.Helper()
			if diff := cmp.Diff(samples, scrape(t, m)); diff != "" {
				t.Errorf("metrics (-want +got):\n%s", diff)
			}
		}
		a := m.For("acme", "1", "a")
		a.Call(0, false, 0, 0)
		m.For("acme", "2", "a").Call(0, false, 0, 0)
		m.For("acme", "2", "b").ColdStart()
		want(map[string]float64{"lodge_usage_calls_total acme/a": 2, "lodge_usage_cold_starts_total acme/b": 1})

		deleted = "a"
		a.Call(0, false, 0, 0)
		want(map[string]float64{"lodge_usage_cold_starts_total acme/b": 1})
		if got := m.hours[0].sums[Key{Function: a.fn}].Calls; got != 2 {
			t.Errorf("recorded %d calls, want also the one that outlived its function", got)
		}

		time.Sleep(seriesIdle + time.Second)
		want(map[string]float64{})
	})
}

func TestSeriesAreBounded(t *testing.T) {
	m := NewMeter(Config{})
	for i := range maxSeries + 5 {
		m.For("acme", "1", strconv.Itoa(i)).ColdStart()
	}
	if samples := scrape(t, m); len(samples) != maxSeries+1 || samples["lodge_usage_cold_starts_total acme/"] != 5 {
		t.Errorf("%d series, and %v for the rest", len(samples), samples["lodge_usage_cold_starts_total acme/"])
	}
}

func TestNilMeter(t *testing.T) {
	var m *Meter
	c := m.For("acme", "1", "hello")
	c.Call(time.Second, true, 1, 1)
	c.ColdStart()
	c.PodTime(time.Second, 1)
	m.Run(t.Context())
	if samples := scrape(t, m); len(samples) > 0 || m.Flush(t.Context()) != nil {
		t.Errorf("a nil meter reports %v", samples)
	}
}

func BenchmarkCall(b *testing.B) {
	c := NewMeter(Config{}).For("acme", "1", "hello")
	for b.Loop() {
		c.Call(time.Millisecond, false, 100, 100)
	}
}

func TestRowsHaveThePlanOfTheirTime(t *testing.T) {
	var plan string
	var got []Row
	m := NewMeter(Config{
		Plan: func(Function) string { return plan },
		Sink: func(_ context.Context, record Record) error { got = record.Rows; return nil },
	})
	// The open hour must outlast the test.
	m.hours[0].start = m.hours[0].start.Add(time.Hour)
	// The last call is counted after its tenant has gone.
	for _, plan = range []string{"free", "pro", ""} {
		m.For("acme", "1", "hello").Call(0, false, 0, 0)
		if err := m.Flush(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	fn := Function{"acme", "1", "hello"}
	want := []Row{{Function: fn, Plan: "free", Counts: Counts{Calls: 1}}, {Function: fn, Plan: "pro", Counts: Counts{Calls: 2}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
