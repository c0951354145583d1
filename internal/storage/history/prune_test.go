package history

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/storage/database/databasetest"
)

// noise returns lines, a second apart, that take about so many KiB each once compressed.
func noise(count, kib int) []journal.Line {
	lines, _ := counting(count, time.Second)
	for i := range lines {
		var text strings.Builder
		for range 60 * kib {
			text.WriteString(rand.Text())
		}
		lines[i].Text += " " + text.String()
	}
	return lines
}

func (r *replica) held(namespace string) int64 {
	return r.number(`SELECT COALESCE(SUM(LENGTH(data) + $2), 0) FROM log_blocks WHERE tenant = $1`, "uid-"+namespace, rowBytes)
}

func TestRetention(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		lines := []journal.Line{said(100*time.Hour, "expired on arrival"), said(50*time.Minute, "old"), said(0, "new")}
		r.plan("brief", func(p *membership.Plan) { p.LogRetention = time.Hour })
		r.plan("none", func(p *membership.Plan) { p.LogRetention = 0 })
		r.add(bundle("brief", lines...), bundle("usual", lines...), bundle("none", lines...))
		r.elapsed.Store(int64(30 * time.Minute))
		equal(t, r.texts("brief", journal.Query{}), "new")

		must(t, r.prune(t.Context()))
		equal(t, r.texts("usual", journal.Query{}), "old", "new")
		if got := r.number(`SELECT SUM(lines) FROM log_blocks`); got != 3 {
			t.Errorf("%d lines are stored, want 3", got)
		}
		if losses := r.page("brief", journal.Query{}).Losses; losses != nil {
			t.Errorf("expiry counts as a loss: %v", losses)
		}
	})
}

func TestOldestGiveWayToThePlansBytes(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		const sent, room = 2 * rowsPerDelete, 20_000
		lines, texts := counting(sent, time.Second)
		r.plan("acme", func(p *membership.Plan) { p.LogBytes = room })
		r.add(bundle("acme", lines...))
		must(t, r.prune(t.Context()))

		page := r.page("acme", journal.Query{})
		if held := r.held("acme"); held > room || held < room/2 || len(page.Losses) != 1 {
			t.Fatalf("%d bytes are held, with the losses %v", held, page.Losses)
		}
		equal(t, r.texts("acme", journal.Query{}), texts[page.Losses[0].Count:]...)
		if losses := r.page("acme", journal.Query{Since: noon().Add(-5 * time.Second)}).Losses; losses != nil {
			t.Errorf("a time that is whole has the losses %v", losses)
		}
	})
}

func TestLargestGiveWayToTheBudget(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		r.Bytes = 100 << 10
		r.add(bundle("small", said(time.Hour, "the oldest of all")))
		r.add(bundle("large", noise(20, 8)...), bundle("larger", noise(40, 8)...))
		must(t, r.prune(t.Context()))

		equal(t, r.texts("small", journal.Query{}), "the oldest of all")
		if a, b := r.held("large"), r.held("larger"); a+b > r.Bytes || min(a, b) < r.Bytes/3 {
			t.Errorf("they hold %d and %d of %d bytes", a, b, r.Bytes)
		}
	})
}

func TestLogsLeaveTheVolumeToOthers(t *testing.T) {
	t.Parallel()
	const size = 16 << 20
	folder := t.TempDir()
	r := newReplica(t, databasetest.Open(t, "sqlite://"+filepath.Join(folder, "lodge.db")), Config{Space: Volume(folder, size)})
	must(t, r.prune(t.Context()))
	r.add(bundle("acme", noise(200, 8)...))
	before := r.number(`PRAGMA page_count`)

	archive := filepath.Join(folder, "archive")
	must(t, os.WriteFile(archive, nil, 0o600))
	must(t, os.Truncate(archive, size-size/8))
	must(t, r.prune(t.Context()))
	if after := r.number(`PRAGMA page_count`); r.held("acme") != 0 || after > before/2 {
		t.Errorf("logs hold %d bytes, and the database went from %d pages to %d", r.held("acme"), before, after)
	}
	r.add(bundle("acme", said(0, "no room")))
	if page := r.page("acme", journal.Query{}); len(page.Lines) != 0 || len(page.Losses) != 2 || page.Losses[1].Count != 1 {
		t.Errorf("on a full volume the page is %+v", page)
	}

	must(t, os.Remove(archive))
	must(t, r.prune(t.Context()))
	r.add(bundle("acme", said(0, "room again")))
	equal(t, r.texts("acme", journal.Query{}), "room again")
}

func TestPurge(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		gone := bundle("gone", noise(3, 1)...)
		gone.Cursors = map[string]journal.Cursor{"pod": {Time: noon()}}
		r.add(gone, bundle("stays", said(0, "here")))
		for range 2 {
			must(t, r.Purge(t.Context(), "uid-gone"))
		}
		for _, table := range []string{"log_blocks", "log_cursors", "log_periods", "log_tenants"} {
			if rows := r.number(`SELECT COUNT(*) FROM ` + table + ` WHERE tenant = 'uid-gone'`); rows != 0 {
				t.Errorf("%s keeps %d rows", table, rows)
			}
		}
		equal(t, r.texts("stays", journal.Query{}), "here")
	})
}

func TestLevel(t *testing.T) {
	for name, tt := range map[string]struct {
		sizes        []int64
		budget, want int64
	}{
		"all fit":                  {[]int64{10, 20}, 100, 100},
		"the largest alone yields": {[]int64{500, 10, 20}, 100, 70},
		"two share the rest":       {[]int64{500, 10, 60}, 100, 45},
		"no room":                  {[]int64{1}, 0, 0},
	} {
		if got := level(tt.sizes, tt.budget); got != tt.want {
			t.Errorf("%s: level() = %d, want %d", name, got, tt.want)
		}
	}
}
