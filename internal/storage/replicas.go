package storage

import (
	"context"
	"fmt"
	"strings"
	"time"

	"lodge.dev/lodge/internal/storage/bucket"
)

// Replicas learn of each other's archives from the bucket alone, so that archives need no database.

const (
	// longestMarkGap is how long one mark stands for further downloads, which then write none.
	longestMarkGap = 30 * time.Second
	markTimeout    = 2 * time.Second
	undoTimeout    = 30 * time.Second
)

func (s *server) markGap() time.Duration { return min(s.PruneGrace/4, longestMarkGap) }

// markDownload tells other replicas of a download, so that they start the archive's grace period again too.
func (s *server) markDownload(ctx context.Context, id string) {
	if !s.shared || s.PruneGrace == 0 || !ownID.MatchString(id) {
		return
	}
	if last, ok := s.marked.Swap(id, time.Now()); ok && time.Since(last.(time.Time)) < s.markGap() {
		s.marked.Store(id, last)
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), markTimeout)
	defer cancel()
	if err := s.bucket.Put(ctx, markFolder+id, strings.NewReader("\n")); err != nil {
		s.marked.Delete(id)
		s.Log.WarnContext(ctx, "other replicas will not know of a download", "owner", ownerOf(id), "error", err)
	}
}

// takeStock reads the archives whose ids start with prefix into the inventory, and returns their bytes.
func (s *server) takeStock(ctx context.Context, prefix string) (total int64, err error) {
	asOf, marks := time.Now(), map[string]listed{}
	if s.shared {
		// Marks come first: one whose archive is not in the later list has then outlived it.
		if marks, err = listOwn(ctx, s.bucket, markFolder, prefix); err != nil {
			return 0, err
		}
	}
	archives, err := listOwn(ctx, s.bucket, archiveFolder, prefix)
	if err != nil {
		return 0, err
	}
	for id, archive := range archives {
		total += archive.size
		if mark, ok := marks[id]; ok && mark.at.Add(s.markGap()).After(archive.at) {
			archive.at = mark.at.Add(s.markGap())
		}
		if !s.shared {
			// The last process may have served it a moment ago.
			archive.at = time.Time{}
		}
		archives[id] = archive
		delete(marks, id)
	}
	s.inventory.update(prefix, archives, asOf)
	for id := range marks {
		_ = s.bucket.Delete(ctx, markFolder+id) // or else the next time
	}
	for id, at := range s.marked.Range {
		if time.Since(at.(time.Time)) > longestMarkGap {
			s.marked.Delete(id)
		}
	}
	return total, nil
}

// listed is an object's size, and when it was last written or used.
type listed struct {
	size int64
	at   time.Time
}

func listOwn(ctx context.Context, b *bucket.Bucket, folder, prefix string) (map[string]listed, error) {
	found := map[string]listed{}
	for object, err := range b.Below(ctx, folder+prefix) {
		if err != nil {
			return nil, fmt.Errorf("list archives: %w", err)
		}
		if id := strings.TrimPrefix(object.Key, folder); ownID.MatchString(id) {
			found[id] = listed{object.Size, object.ModTime}
		}
	}
	return found, nil
}

// catchUp learns what other replicas have done to a tenant's archives. It returns their bytes, or 0 if there is nothing to learn.
func (s *server) catchUp(ctx context.Context, owner string) (int64, error) {
	if !s.shared || owner == operator {
		return 0, nil
	}
	return s.takeStock(ctx, idPrefix(owner))
}

// confirm takes a stored upload back if, with those that other replicas took meanwhile, it passes the plan. Each
// looks after it has written, so at least one sees the other. An archive that was there before has been acknowledged, and stays.
func (s *server) confirm(ctx context.Context, in *intake) error {
	total, err := s.catchUp(ctx, ownerOf(in.room.id))
	if err == nil && total > in.room.limit {
		err = in.overPlan()
	}
	if err == nil || in.room.replaces() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
	defer cancel()
	if err := s.bucket.Delete(ctx, archiveFolder+in.room.id); err != nil {
		s.Log.WarnContext(ctx, "a refused upload stays until it is pruned", "id", in.room.id, "error", err)
	}
	return err
}
