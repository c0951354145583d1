package storage

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"lodge.dev/lodge/internal/storage/service"
)

// shortGrace is how long an upload has to get into a Package while its tenant is out of room.
const shortGrace = 2 * time.Minute

// reclaim prunes a tenant's unused archives before their time, least recently
// touched first, until so many more bytes fit. It reports whether they do.
func (s *server) reclaim(ctx context.Context, room *claim, bytes int64, usedIn func(context.Context, string) (sets.Set[string], error)) bool {
	tenant, settled := ownerOf(room.id), time.Now().Add(-shortGrace)
	idle := s.inventory.of(tenant)
	maps.DeleteFunc(idle, func(_ string, e entry) bool { return e.touched.After(settled) })
	if s.PruneGrace == 0 || len(idle) == 0 || bytes > room.limit {
		return false
	}
	used, err := usedIn(ctx, tenant)
	if err != nil {
		s.Log.WarnContext(ctx, "pruning is put off", "tenant", tenant, "error", err)
		return false
	}
	for _, id := range slices.SortedFunc(maps.Keys(idle), func(a, b string) int { return idle[a].touched.Compare(idle[b].touched) }) {
		if !used.Has(id) && !room.fits(bytes) && s.remove(ctx, id) == nil {
			s.metrics.pruned.Inc()
			s.Log.InfoContext(ctx, "pruned an unused archive to make room", "id", id)
		}
	}
	return room.fits(bytes)
}

// reportSizes answers how much each of a tenant's archives counts against its plan.
func (s *server) reportSizes(w http.ResponseWriter, r *http.Request) error {
	tenant, sizes := r.URL.Query().Get("tenant"), map[string]int64{}
	if _, err := s.catchUp(r.Context(), tenant); err != nil {
		return err
	}
	for id, e := range s.inventory.of(tenant) {
		sizes[id] = e.size
	}
	return service.WriteJSON(w, sizes)
}

// of returns a copy of the entries of an owner's archives.
func (inv *inventory) of(owner string) map[string]entry {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	own, prefix := map[string]entry{}, idPrefix(owner)
	for id, e := range inv.archives {
		if strings.HasPrefix(id, prefix) {
			own[id] = e
		}
	}
	return own
}
