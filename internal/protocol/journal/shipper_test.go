package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// depot is a storage that fails while it has an error.
type depot struct {
	mu        sync.Mutex
	err       error
	sequences []int64
	lines     map[string][]Line
	cursors   map[string]Cursor
}

func (d *depot) fail(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.err = err
}

// shipping runs a shipper until stop is called, after which the depot may be read.
func shipping(t *testing.T) (s *Shipper, d *depot, stop func()) {
	d = &depot{lines: map[string][]Line{}}
	s = NewShipper(ShipperConfig{Patience: time.Second, Budget: 4 << 20, Log: slog.New(slog.DiscardHandler), Append: func(_ context.Context, batch *Batch) error {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.sequences = append(d.sequences, batch.Sequence); d.err != nil {
			return d.err
		}
		if encoded, _ := json.Marshal(batch); len(encoded) > MaxBatchBytes {
			t.Errorf("a batch of %d bytes", len(encoded))
		}
		for _, bundle := range batch.Tenants {
			d.lines[bundle.UID], d.cursors = append(d.lines[bundle.UID], bundle.Lines...), bundle.Cursors
		}
		return nil
	}})
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.Run(ctx) })
	return s, d, func() { cancel(); running.Wait() }
}

func noteCalls(s *Shipper, owner Owner, count, status int) {
	for n := range count {
		s.Note(owner, &Line{Time: time.Now(), Kind: Call, Function: "fn", RequestID: strconv.Itoa(n), Status: status}, "GET", " /")
	}
}

func keptAndDropped(lines []Line) (kept, dropped int) {
	for _, line := range lines {
		if dropped += int(line.Count); line.Kind != Dropped {
			kept++
		}
	}
	return kept, dropped
}

func TestShipsSoonAndForgetsAnIdleTenant(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, d, stop := shipping(t)
		defer stop()
		cursor := Cursor{Time: time.Now(), Lines: 2}
		line := Line{Kind: Output, Function: "fn", RequestID: "id", Text: "hello"}
		s.Offer(Owner{UID: "a", Rate: 10}, &line, "stream", cursor)
		time.Sleep(200 * time.Millisecond)
		d.mu.Lock()
		if !slices.Equal(d.lines["a"], []Line{line}) || d.cursors["stream"] != cursor {
			t.Errorf("stored %+v and %+v", d.lines, d.cursors)
		}
		d.mu.Unlock()
		time.Sleep(2 * linger)
		if len(s.all()) > 0 || s.held.Load() > 0 {
			t.Errorf("%d backlogs with %d bytes are left", len(s.all()), s.held.Load())
		}
	})
}

func TestSamplingCountsAndPrefersFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, d, stop := shipping(t)
		owner := Owner{UID: "a", Rate: 10}
		noteCalls(s, owner, 5000, 200)
		noteCalls(s, owner, 100, 502)
		stop()
		if kept, dropped := keptAndDropped(d.lines["a"]); kept != 600 || dropped != 4500 {
			t.Errorf("kept %d and dropped %d", kept, dropped)
		}
	})
}

func TestFloodsCostOthersNoLineWhileStorageIsAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, d, stop := shipping(t)
		d.fail(errors.New("away"))
		for n := range 20 {
			noteCalls(s, Owner{UID: fmt.Sprint("loud", n), Rate: 1e6}, 10_000, 200)
			time.Sleep(time.Second)
		}
		noteCalls(s, Owner{UID: "quiet", Rate: 10}, 100, 200)
		if held := int(s.held.Load()); held > s.config.Budget {
			t.Errorf("%d bytes are held", held)
		}
		d.mu.Lock()
		if tried := slices.Compact(slices.Clone(d.sequences)); len(d.sequences) < 2 || !slices.Equal(tried, []int64{1}) {
			t.Errorf("tried the sequences %v", d.sequences)
		}
		d.mu.Unlock()
		d.fail(nil)
		stop()
		if kept, dropped := keptAndDropped(d.lines["quiet"]); kept != 100 || dropped != 0 {
			t.Errorf("of the quiet tenant, kept %d and dropped %d", kept, dropped)
		}
		if kept, dropped := keptAndDropped(d.lines["loud7"]); kept+dropped != 10_000 || dropped == 0 {
			t.Errorf("of a loud tenant, kept %d and dropped %d", kept, dropped)
		}
	})
}

func TestBatchesFitWhateverTheText(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, d, stop := shipping(t)
		s.config.Budget = defaultBudget
		for range 200 {
			s.Offer(Owner{UID: "a", Rate: 1e6}, &Line{Kind: Output, Text: strings.Repeat("\x01", MaxTextBytes)}, "", Cursor{})
		}
		stop()
		if len(d.lines["a"]) != 200 {
			t.Errorf("%d lines were stored", len(d.lines["a"]))
		}
	})
}

func TestBundleMakesFewRows(t *testing.T) {
	s := NewShipper(ShipperConfig{})
	const lines = 10 * maxGroups
	for n := range int64(lines) {
		s.Offer(Owner{UID: "a", Rate: 1e6}, &Line{Time: time.Unix(n, 0), Kind: Output}, "stream", Cursor{Time: time.Unix(n, 0)})
	}
	for taken := maxGroups; taken <= lines; taken += maxGroups {
		batch, more := s.gather(time.Now(), false)
		bundle := batch.Tenants[0]
		if at := bundle.Cursors["stream"].Time.Unix(); len(bundle.Lines) != maxGroups || at != int64(taken-1) || more != (taken < lines) {
			t.Fatalf("a bundle has %d lines up to %d, and more is %v", len(bundle.Lines), at, more)
		}
	}
}

func TestLeavesAloneAStorageThatKeepsNoLogs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, d, stop := shipping(t)
		d.fail(ErrOff)
		for range 20 {
			noteCalls(s, Owner{UID: "a", Rate: 10}, 1, 200)
			time.Sleep(time.Second)
		}
		d.fail(nil)
		time.Sleep(offRetry)
		stop()
		if !slices.Equal(d.sequences, []int64{1, 1}) || s.Off() {
			t.Errorf("tried %v, and off is %v", d.sequences, s.Off())
		}
	})
}

func TestStoresRefusals(t *testing.T) {
	for p, want := range map[*problem.Problem]error{
		problem.New(http.StatusNotImplemented, lodgev1.ReasonDatabaseOff, ""): ErrOff,
		problem.New(http.StatusNotFound, "", ""):                              ErrOff,
		problem.New(http.StatusBadRequest, lodgev1.ReasonInvalidRequest, ""):  ErrRefused,
	} {
		w := httptest.NewRecorder()
		p.Write(w)
		if err := storeError(w.Result()); !errors.Is(err, want) {
			t.Errorf("%d gives %v, want %v", p.Status, err, want)
		}
	}
}

func BenchmarkNoteBeyondTheRate(b *testing.B) {
	s, line := NewShipper(ShipperConfig{}), Line{Time: time.Now(), Kind: Call, Function: "fn"}
	b.ReportAllocs()
	for b.Loop() {
		s.Note(Owner{UID: "a", Rate: 500}, &line, "GET", " ", "/")
	}
}
