package storage

import (
	"net/http"

	"lodge.dev/lodge/internal/protocol/stock"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/service"
)

// reportDatabase tells anyone what any refused call would: no address, path or tenant.
func reportDatabase(db *database.DB) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		_ = service.WriteJSON(w, stock.Database{Kind: string(db.Dialect), Problem: db.Health()})
	}
}
