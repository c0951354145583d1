package storage

import (
	"net/http"
	"strings"
)

// reportSizes answers how much each of a tenant's archives counts against its plan.
func (s *server) reportSizes(w http.ResponseWriter, r *http.Request) error {
	sizes := map[string]int64{}
	for id, e := range s.inventory.of(r.URL.Query().Get("tenant")) {
		sizes[id] = e.size
	}
	return writeJSON(w, sizes)
}

// of returns a copy of the entries of an owner's archives.
func (inv *inventory) of(owner string) map[string]entry {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	own, prefix := map[string]entry{}, "lodge_"+owner+"_"
	for id, e := range inv.archives {
		if strings.HasPrefix(id, prefix) {
			own[id] = e
		}
	}
	return own
}
