package storage

import (
	"net/http"

	"lodge.dev/lodge/internal/protocol/stock"
	"lodge.dev/lodge/internal/storage/history"
	"lodge.dev/lodge/internal/storage/service"
)

// reportHeld answers how much of its plan a tenant's archives and logs take.
func (s *server) reportHeld(logs *history.Store) service.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := s.requireManager(r); err != nil {
			return err
		}
		tenant, why := s.active(r.URL.Query().Get("tenant"))
		if tenant.Name == "" {
			return why
		}
		if _, err := s.catchUp(r.Context(), tenant.Name); err != nil {
			return err
		}
		var held stock.Held
		for _, archive := range s.inventory.of(tenant.Name) {
			held.ArchiveBytes += archive.size
		}
		// Archives need no database.
		if bytes, err := logs.Held(r.Context(), tenant.UID); err == nil {
			held.LogBytes = &bytes
		}
		return service.WriteJSON(w, held)
	}
}
