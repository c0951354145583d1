package storage

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

func TestUnusedArchivesGiveWayToAnUpload(t *testing.T) {
	f, quarter := newFixture(t, Config{Bucket: volume(t), PruneGrace: time.Hour}), strings.Repeat("x", 25)
	store := func(tenant string, age time.Duration) string {
		id := f.uploader(tenant).store(quarter)
		f.inventory.archives[id] = entry{size: 25, touched: time.Now().Add(-age)}
		return id
	}
	foreign, used, _ := store("acme-2", 4*time.Hour), store("acme", 3*time.Hour), store("acme", 2*time.Hour)
	later, fresh := store("acme", time.Hour), store("acme", 0)
	room, err := f.inventory.begin(t.Context(), newID("acme"), 100)
	must(t, err)

	for _, step := range []struct {
		bytes int64
		err   error
		fits  bool
		left  []string
	}{
		{25, errors.New("the API server is away"), false, f.listed()},
		{101, nil, false, f.listed()},
		{25, nil, true, []string{foreign, used, later, fresh}},
		{75, nil, false, []string{foreign, used, fresh}},
	} {
		fits := f.reclaim(t.Context(), room, step.bytes, func(context.Context, string) (sets.Set[string], error) { return sets.New(used), step.err })
		if left := f.listed(); fits != step.fits || !sets.New(left...).Equal(sets.New(step.left...)) {
			t.Fatalf("%d bytes fit: %t, with %v left; want %+v", step.bytes, fits, left, step)
		}
	}
}
