package collector

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/protocol/journal"
)

const stamp = "2026-01-02T03:04:05.000000006Z "

func TestPieces(t *testing.T) {
	almost := strings.Repeat("x", journal.MaxTextBytes-1)
	for name, tt := range map[string]struct {
		log    string
		broken bool
		want   []string
	}{
		"plain":             {log: stamp + "a b\n" + stamp + "\n" + stamp + "c\r\n", want: []string{"|a b", "|", "|c"}},
		"marked":            {log: stamp + "[call 7]] a\n", want: []string{"7]|a"}},
		"unfit mark":        {log: stamp + "[call me now] a\n", want: []string{"|[call me now] a"}},
		"the kubelet's own": {log: "unable to retrieve container logs\n" + stamp + "a\n", want: []string{"|a"}},
		"no end":            {log: stamp + "a", want: []string{"|a"}},
		"cut short":         {log: stamp + "a\n" + stamp + "b", broken: true, want: []string{"|a"}},
		"long":              {log: stamp + "[call 7] " + almost + "é!\n", want: []string{"7|" + almost, "7|é!"}},
		"no text":           {log: stamp + "a\xffb\n", want: []string{"|a\ufffdb"}},
	} {
		t.Run(name, func(t *testing.T) {
			var log io.Reader = strings.NewReader(tt.log)
			if tt.broken {
				log = io.MultiReader(log, iotest.ErrReader(io.ErrUnexpectedEOF))
			}
			var got []string
			var failed bool
			for p, err := range pieces(log) {
				if failed = err != nil; !failed {
					got = append(got, p.requestID+"|"+p.text)
				}
			}
			if !slices.Equal(got, tt.want) || failed != tt.broken {
				t.Errorf("got %.40q, failed %v", got, failed)
			}
		})
	}
}

// bench is a Collector of one pod, whose logs open gives.
type bench struct {
	*Collector
	away  atomic.Bool
	lines []journal.Line
	stop  func()
}

func newBench(t *testing.T, cursor journal.Cursor, open func(*corev1.PodLogOptions) io.Reader) *bench {
	b := &bench{}
	ctx, cancel := context.WithCancel(t.Context())
	log := slog.New(slog.DiscardHandler)
	shipper := journal.NewShipper(journal.ShipperConfig{Budget: 1 << 20, Patience: time.Second, Log: log, Append: func(_ context.Context, batch *journal.Batch) error {
		if b.away.Load() {
			return errors.New("away")
		}
		b.lines = append(b.lines, batch.Tenants[0].Lines...)
		return nil
	}})
	b.Collector = newCollector(ctx, Config{
		Shipper: shipper, Log: log,
		Open: func(_ context.Context, _ client.ObjectKey, options *corev1.PodLogOptions) (io.ReadCloser, error) {
			return io.NopCloser(open(options)), nil
		},
		Cursors: func(_ context.Context, streams []string) (map[string]journal.Cursor, error) {
			return map[string]journal.Cursor{streams[0]: cursor}, nil
		},
	})
	var shipping sync.WaitGroup
	shipping.Go(func() { shipper.Run(ctx) })
	b.stop = func() { cancel(); b.tasks.Wait(); shipping.Wait() }
	return b
}

func (b *bench) followEnded(restarts int32) *followed {
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app"}}}}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
		Name: "app", RestartCount: restarts, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}},
	}}
	return b.follow(pod, subject{owner: journal.Owner{UID: "a", Rate: 100}, kind: journal.Output, function: "fn"}, true)
}

func (b *bench) texts() (texts []string) {
	time.Sleep(10 * time.Minute)
	b.stop()
	for _, line := range b.lines {
		texts = append(texts, line.Text)
	}
	return texts
}

// numbered is a log of count lines, the last of which was written just now.
func numbered(count int, apart time.Duration) string {
	var log strings.Builder
	for n := range count {
		fmt.Fprintln(&log, time.Now().Add(time.Duration(n-count)*apart).Format(time.RFC3339Nano), n)
	}
	return log.String()
}

func TestResumesAcrossARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		at, _ := time.Parse(time.RFC3339, strings.TrimSpace(stamp))
		b := newBench(t, journal.Cursor{Time: at, Lines: 1}, func(options *corev1.PodLogOptions) io.Reader {
			if options.Previous {
				return strings.NewReader("2026-01-02T03:04:05Z old\n" + stamp + "stored\n" + stamp + "last\n")
			}
			return strings.NewReader("2026-01-02T03:04:06Z next\n")
		})
		b.followEnded(1)
		if got := b.texts(); !slices.Equal(got, []string{"last", "next"}) {
			t.Errorf("got %q", got)
		}
	})
}

func TestReadsARunThatEndedBeforeItsStatusSaidSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, journal.Cursor{}, func(options *corev1.PodLogOptions) io.Reader {
			if options.Previous && options.SinceTime == nil {
				return strings.NewReader(stamp + "crash\n")
			}
			return strings.NewReader("2026-01-02T03:04:06Z next\n")
		})
		f := b.followEnded(0)
		time.Sleep(time.Minute)
		v := f.view.Load()
		restarted := v.pod.DeepCopy()
		restarted.Status.ContainerStatuses[0].RestartCount++
		f.update(restarted, v.subject)
		if got := b.texts(); !slices.Equal(got, []string{"next", "crash"}) {
			t.Errorf("got %q", got)
		}
	})
}

func TestWaitsWhileStorageIsAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := numbered(10_000, 20*time.Millisecond)
		b := newBench(t, journal.Cursor{}, func(*corev1.PodLogOptions) io.Reader { return strings.NewReader(log) })
		b.away.Store(true)
		b.followEnded(0)
		time.Sleep(time.Minute)
		b.away.Store(false)
		if got := b.texts(); len(got) != 10_000 || got[9999] != "9999" {
			t.Errorf("got %d lines", len(got))
		}
	})
}

func TestSkipsAFloodButKeepsItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		flood := strings.NewReader(numbered(100_000, time.Microsecond))
		b := newBench(t, journal.Cursor{}, func(options *corev1.PodLogOptions) io.Reader {
			if options.TailLines != nil {
				return strings.NewReader(time.Now().Format(time.RFC3339Nano) + " last words\n")
			}
			return flood
		})
		b.followEnded(0)
		got := b.texts()
		told := slices.ContainsFunc(got, func(text string) bool { return strings.Contains(text, "skipped") })
		if !told || !slices.Contains(got, "last words") || flood.Len() < int(flood.Size())/2 {
			t.Errorf("%d bytes are unread, and the lines end with %q", flood.Len(), got[len(got)-4:])
		}
	})
}

func TestSkippedLinesAreEstimated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const written = 100_000
		log := numbered(written, time.Microsecond)
		b := newBench(t, journal.Cursor{}, func(options *corev1.PodLogOptions) io.Reader {
			if options.TailLines != nil {
				return strings.NewReader(strings.Join(strings.SplitAfter(log, "\n")[written-skipTail:], ""))
			}
			return strings.NewReader(log)
		})
		b.followEnded(0)
		b.texts()
		var told int64
		for _, line := range b.lines {
			if told += line.Count; line.Kind != journal.Dropped {
				told++
			}
		}
		if told < written*0.99 || told > written*1.01 {
			t.Errorf("%d of %d lines are kept or counted", told, written)
		}
	})
}

func TestHoldsAPodUntilItsLogIsOpenButNotForLong(t *testing.T) {
	for _, opens := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			answer := make(chan struct{})
			b := newBench(t, journal.Cursor{}, func(*corev1.PodLogOptions) io.Reader { <-answer; return strings.NewReader("") })
			defer b.stop()
			f := b.followEnded(0)
			if !f.holds(time.Now()) {
				t.Error("an unread pod is not held")
			}
			if opens {
				close(answer)
				synctest.Wait()
			} else {
				defer close(answer)
				time.Sleep(maxHold)
			}
			if f.holds(time.Now()) {
				t.Errorf("still held, with the log open: %v", opens)
			}
		})
	}
}
