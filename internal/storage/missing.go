package storage

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/stock"
	"lodge.dev/lodge/internal/storage/service"
)

// mountPatience is how long a volume that shows no sign of use is taken for one
// that is not mounted yet. After that it is a new one, and what it lacks is lost.
const mountPatience = 10 * time.Minute

// reportMissing answers which of the archives in a request do not exist.
func (s *server) reportMissing(w http.ResponseWriter, r *http.Request) error {
	var asked []stock.Archive
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, stock.MaxBytes)).Decode(&asked); err != nil {
		return service.BadRequest("read the list of archives: %v", err)
	}
	missing, err := s.missing(r.Context(), asked, time.Now())
	if err != nil {
		return err
	}
	return service.WriteJSON(w, missing)
}

// missing looks in the bucket, since the inventory may be a quarter of an hour old.
func (s *server) missing(ctx context.Context, asked []stock.Archive, now time.Time) ([]stock.Archive, error) {
	exists, err := s.lookup(ctx, asked)
	if err != nil {
		return nil, fmt.Errorf("list archives: %w", err)
	}
	missing := []stock.Archive{}
	for _, archive := range asked {
		key, found := keyOf(archive.ID)
		if found = found && visibleTo(archive.Tenant, archive.ID); found {
			if found, err = exists(key); err != nil {
				return nil, fmt.Errorf("look for an archive: %w", err)
			}
		}
		if !found {
			missing = append(missing, archive)
		}
	}
	// The folder comes with the first upload, and outlasts its archives.
	blank := s.bucket.IsVolume() && len(missing) == len(asked) && !s.bucket.HasFolder(archiveFolder)
	if !blank {
		s.blankSince.Store(nil)
		return missing, nil
	}
	s.blankSince.CompareAndSwap(nil, &now)
	if since := s.blankSince.Load(); since == nil || now.Sub(*since) < mountPatience {
		return nil, problem.New(http.StatusServiceUnavailable, lodgev1.ReasonStorageFailed,
			"storage's volume has never held an archive, so it may not be mounted yet; after %s its archives count as lost", mountPatience)
	}
	return missing, nil
}

// lookup returns a test of whether a key exists. S3 is listed, which takes one request for
// a thousand archives. A volume is not, since its listing skips what it cannot read.
func (s *server) lookup(ctx context.Context, asked []stock.Archive) (func(key string) (bool, error), error) {
	if s.bucket.IsVolume() {
		return func(key string) (bool, error) { return s.bucket.Exists(ctx, key) }, nil
	}
	keys := sets.New[string]()
	if slices.ContainsFunc(asked, func(a stock.Archive) bool { return isFissionID(a.ID) }) {
		ids, err := s.ids(ctx)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			key, _ := keyOf(id)
			keys.Insert(key)
		}
	} else {
		for object, err := range s.bucket.Below(ctx, archiveFolder) {
			if err != nil {
				return nil, err
			}
			keys.Insert(object.Key)
		}
	}
	return func(key string) (bool, error) { return keys.Has(key), nil }, nil
}
