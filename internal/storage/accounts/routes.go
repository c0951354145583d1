package accounts

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/storage/service"
)

const (
	maxBodyBytes = 1 << 20
	// outcomeTimeout is for the record of a change whose caller has gone.
	outcomeTimeout = 10 * time.Second

	// The audit log's names for those who change tokens without the console. The gateway learns
	// that its caller has a right in the tenant, but not who that is.
	actorOperator   = "operator"
	actorKubeconfig = "kubeconfig"
)

// caller is who asks for an owner's tokens.
type caller struct {
	owner account.Owner
	// actor is empty for the console, which writes the audit log itself.
	actor string
}

// Routes are for a tenant's own users, whom the gateway has checked.
func (s *Store) Routes() map[string]service.Handler {
	return s.tokenRoutes(delivery.TenantPrefix, func(r *http.Request) (caller, error) {
		tenant, err := s.TenantOf(r)
		switch {
		case err != nil:
		case tenant.Suspended && r.Method == http.MethodPost:
			err = tenant.Notice()
		case r.Method != http.MethodGet:
			err = s.pace("changes of tokens", string(tenant.UID))
		}
		return caller{account.Owner{Tenant: tenant.Name, UID: string(tenant.UID)}, actorKubeconfig}, err
	})
}

// ManagerRoutes are for the console and the operator alone, whom fromConsole tells apart.
func (s *Store) ManagerRoutes(fromConsole func(*http.Request) bool) map[string]service.Handler {
	routes := s.tokenRoutes(account.Prefix, func(r *http.Request) (c caller, err error) {
		if !fromConsole(r) {
			c.actor = actorOperator
		}
		c.owner, err = ownerOf(r)
		return c, err
	})
	add := func(method, path string, handler service.Handler) { routes[method+" "+account.Prefix+path] = handler }
	add("GET", "/marks", answer(func(r *http.Request, _ manage.None) (any, error) { return s.marks(r.Context()) }))
	add("POST", "/verify", answer(func(r *http.Request, in account.Proof) (any, error) { return s.verify(r.Context(), in.Secret) }))
	add("POST", "/sessions", answer(func(r *http.Request, in account.Visitor) (any, error) { return s.begin(r.Context(), in) }))
	add("POST", "/sessions/end", answer(func(r *http.Request, in account.Proof) (any, error) { return nil, s.end(r.Context(), in.Secret) }))
	add("POST", "/claims", answer(func(r *http.Request, in account.Claim) (any, error) { return nil, s.claim(r.Context(), in) }))
	add("POST", "/links", owned(func(r *http.Request, owner account.Owner, role manage.Role) (any, error) {
		return s.link(r.Context(), owner, role)
	}))
	add("POST", "/audit", owned(func(r *http.Request, owner account.Owner, entry manage.AuditEntry) (any, error) {
		return nil, s.record(r.Context(), owner, entry)
	}))
	add("GET", "/audit", owned(func(r *http.Request, owner account.Owner, _ manage.None) (any, error) {
		limit, _ := strconv.Atoi(r.URL.Query().Get("limit")) // none is the default
		return s.audit(r.Context(), owner, manage.Paging{Limit: limit, Page: r.URL.Query().Get("page")})
	}))
	return routes
}

func (s *Store) tokenRoutes(prefix string, callerOf func(*http.Request) (caller, error)) map[string]service.Handler {
	path := prefix + account.PathTokens
	return map[string]service.Handler{
		"GET " + path: answer(func(r *http.Request, _ manage.None) (any, error) {
			c, err := callerOf(r)
			if err != nil {
				return nil, err
			}
			return s.tokens(r.Context(), c.owner)
		}),
		"POST " + path: answer(func(r *http.Request, order account.Order) (any, error) {
			c, err := callerOf(r)
			if err != nil {
				return nil, err
			}
			if c.actor == actorKubeconfig {
				// A tenant neither names the maker, nor revokes by way of Replace, which the log would not show.
				order = account.Order{TokenSpec: order.TokenSpec}
			}
			order.CreatedBy = cmp.Or(order.CreatedBy, c.actor)
			var issued manage.IssuedToken
			err = s.audited(r.Context(), c, manage.CreateToken{}.Op(), manage.CreateOperatorToken{}.Op(), "", func() (detail string, err error) {
				if issued, err = s.issue(r.Context(), c.owner, order); err != nil {
					return order.Name, err
				}
				return issued.Describe(), nil
			})
			return issued, err
		}),
		"DELETE " + path + "/{name}": answer(func(r *http.Request, _ manage.None) (any, error) {
			c, err := callerOf(r)
			if err != nil {
				return nil, err
			}
			name := r.PathValue("name")
			return nil, s.audited(r.Context(), c, manage.RevokeToken{}.Op(), manage.RevokeOperatorToken{}.Op(), name, func() (string, error) {
				return "", s.revoke(r.Context(), c.owner, name)
			})
		}),
		"DELETE " + path: answer(func(r *http.Request, _ manage.None) (any, error) {
			c, err := callerOf(r)
			if err != nil {
				return nil, err
			}
			return nil, s.audited(r.Context(), c, manage.RevokeAllTokens{}.Op(), manage.RevokeAllOperatorTokens{}.Op(), "", func() (string, error) {
				return "", s.write(r.Context(), c.owner.UID, func(tx *sql.Tx) error { return revokeAll(r.Context(), tx, c.owner.UID) })
			})
		}),
	}
}

// audited makes a change, and records it as the API would its own operation: before it is made, and again with its outcome.
func (s *Store) audited(ctx context.Context, c caller, tenants, operators manage.Op, name string, change func() (detail string, err error)) error {
	if c.actor == "" {
		_, err := change()
		return err
	}
	op := tenants
	if c.owner.UID == "" {
		op = operators
	}
	path := strings.NewReplacer("{tenant}", c.owner.Tenant, "{name}", url.PathEscape(name)).Replace(op.Path)
	entry := manage.AuditEntry{ID: rand.Text(), Time: s.now(), Actor: c.actor, Operation: op.ID, Path: manage.Prefix + path}
	if err := s.record(ctx, c.owner, entry); err != nil {
		return err
	}
	detail, err := change()
	switch entry.Detail = detail; {
	case problem.As(err) != nil:
		entry.Status = problem.As(err).Status
	case err != nil:
		entry.Status = http.StatusServiceUnavailable
	case op.Status != 0:
		entry.Status = op.Status
	default:
		entry.Status = http.StatusNoContent
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), outcomeTimeout)
	defer cancel()
	if err := s.record(ctx, c.owner, entry); err != nil {
		s.Log.WarnContext(ctx, "the outcome of a change is missing from the audit log", "entry", entry.ID, "status", entry.Status, "error", err)
	}
	return err
}

// ownerOf does not take half an owner for the operator.
func ownerOf(r *http.Request) (account.Owner, error) {
	owner := account.Owner{Tenant: r.URL.Query().Get("tenant"), UID: r.URL.Query().Get("uid")}
	if (owner.Tenant == "") != (owner.UID == "") {
		return owner, service.BadRequest("give both tenant and uid, or neither")
	}
	return owner, nil
}

// answer reads the body of a POST, and writes what do returns.
func answer[In any](do func(*http.Request, In) (any, error)) service.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		var in In
		if r.Method == http.MethodPost {
			if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&in); err != nil {
				return service.BadRequest("read the body: %v", err)
			}
		}
		out, err := do(r, in)
		if err != nil {
			return err
		}
		return service.WriteJSON(w, out)
	}
}

// owned is [answer] for a request that names its owner.
func owned[In any](do func(*http.Request, account.Owner, In) (any, error)) service.Handler {
	return answer(func(r *http.Request, in In) (any, error) {
		owner, err := ownerOf(r)
		if err != nil {
			return nil, err
		}
		return do(r, owner, in)
	})
}
