// Package service is what the parts of storage that live in the database have in common.
package service

import (
	"encoding/json"
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/database"
)

// Env is what each part is given.
type Env struct {
	DB     *database.DB
	Roster *Roster
	// Lookup is [membership.Directory.Lookup].
	Lookup func(namespace string) (membership.Tenant, bool)
	// OnChange is [membership.Directory.OnChange].
	OnChange func(changed func(namespace string)) error
	Log      *slog.Logger
	Metrics  prometheus.Registerer
}

// Handler answers a request, or returns why it cannot. Callers see a [problem.Problem]; any other error goes to the log.
type Handler func(http.ResponseWriter, *http.Request) error

// TenantOf returns the tenant for which a request under [delivery.TenantPrefix] is made. It may be suspended.
func (e Env) TenantOf(r *http.Request) (membership.Tenant, error) {
	return e.Tenant(r.PathValue("namespace"), r.Header.Get(delivery.HeaderTenantUID))
}

// Tenant returns the tenant that another of Lodge's servers knows by this name and UID.
func (e Env) Tenant(namespace, uid string) (membership.Tenant, error) {
	tenant, ok := e.Lookup(namespace)
	if !ok || string(tenant.UID) != uid {
		// One of the two caches is behind.
		p := problem.New(http.StatusServiceUnavailable, lodgev1.ReasonTenantNotReady, "storage does not know the tenant %q yet", namespace)
		p.RetryAfter = 1
		return membership.Tenant{}, p
	}
	return tenant, nil
}

// BadRequest is the problem of a request that lacks a part, or has a malformed one.
func BadRequest(format string, args ...any) error {
	return problem.New(http.StatusBadRequest, lodgev1.ReasonStorageBadRequest, format, args...)
}

// WriteJSON answers with body. Its result is nil, for a [Handler] to return.
func WriteJSON(w http.ResponseWriter, body any) error {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // fails only when the caller has gone
	return nil
}
