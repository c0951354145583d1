package storage

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"lodge.dev/lodge/internal/protocol/stock"
)

func TestMissing(t *testing.T) {
	onBothBuckets(t, func(t *testing.T, address string) {
		const fissionKey = "fission-functions/0b9d3c1e-7a52-4c1f-9f7e-2d6a8b4c5e10"
		f := newFixture(t, Config{Bucket: address})
		own, deleted, others := f.uploader("acme").store("a"), f.uploader("acme").store("b"), f.uploader("globex").store("c")
		must(t, f.bucket.Delete(t.Context(), archiveFolder+deleted))
		must(t, f.bucket.Put(t.Context(), fissionKey, strings.NewReader("d")))

		lost := ofAcme(deleted, others, "no id")
		for _, present := range [][]stock.Archive{nil, ofAcme(own, f.store("e")), ofAcme(own, fissionKey, fissionMount+fissionKey)} {
			got, err := f.missing(t.Context(), slices.Concat(present, lost), time.Now())
			if err != nil || !slices.Equal(got, lost) {
				t.Errorf("beside %v, missing are %v, %v; want %v", present, got, err, lost)
			}
		}
	})
}

func TestAVolumeThatIsNotThereProvesNoLoss(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	f := newFixture(t, Config{Bucket: "file://" + dir})
	asked := ofAcme(newID("acme"))
	for _, after := range []time.Duration{0, mountPatience - time.Second} {
		if got, err := f.missing(t.Context(), asked, now.Add(after)); err == nil {
			t.Errorf("after %s, a blank volume reports %v as missing", after, got)
		}
	}
	if got, err := f.missing(t.Context(), asked, now.Add(mountPatience)); err != nil || !slices.Equal(got, asked) {
		t.Errorf("a volume that stays blank reports %v, %v; want %v", got, err, asked)
	}

	must(t, os.WriteFile(filepath.Join(dir, ownFolder, "archives"), nil, 0o600))
	if got, err := f.missing(t.Context(), asked, now.Add(mountPatience)); err == nil {
		t.Errorf("a volume that cannot be read reports %v as missing", got)
	}
}

func ofAcme(ids ...string) (archives []stock.Archive) {
	for _, id := range ids {
		archives = append(archives, stock.Archive{Tenant: "acme", ID: id})
	}
	return archives
}
