package storage

import (
	"net/http"
	"testing"
	"time"

	"lodge.dev/lodge/internal/protocol/stock"
	"lodge.dev/lodge/internal/storage/database/databasetest"
)

func TestDatabaseOnTheVolumeIsNoArchive(t *testing.T) {
	t.Parallel()
	config := Config{Bucket: volume(t)}
	databasetest.Open(t, databaseURL(config))
	f := newFixture(t, config)
	if files(config.Bucket)[sqliteFile] == 0 {
		t.Fatalf("the volume has only %v", files(config.Bucket))
	}
	if ids := f.listed(); len(ids) > 0 {
		t.Errorf("listed are %v", ids)
	}
	f.get(sqliteFile).want(t, http.StatusNotFound)
	if lost, err := f.missing(t.Context(), []stock.Archive{{ID: newID(operator)}}, time.Now()); err == nil {
		t.Errorf("%v counts as lost on a volume that has never held an archive", lost)
	}
}
