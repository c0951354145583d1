package storage

import (
	"net/http"

	"lodge.dev/lodge/internal/storage/accounts"
	"lodge.dev/lodge/internal/storage/service"
)

// serveAccounts makes the part that keeps tokens. The console has no mesh key, so it comes by the archive port.
func (s *server) serveAccounts(env service.Env, archivePort *http.ServeMux) *accounts.Store {
	store := accounts.New(env)
	store.Key = s.key
	for pattern, handler := range store.ManagerRoutes(s.claimsConsole) {
		archivePort.Handle(pattern, s.handle(func(w http.ResponseWriter, r *http.Request) error {
			if err := s.requireManager(r); err != nil {
				return err
			}
			return handler(w, r)
		}))
	}
	return store
}
