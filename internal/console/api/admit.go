package api

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/console/intake"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
)

const auditTimeout = 10 * time.Second

// call is a request that has been admitted.
type call struct {
	Who manage.Identity
	// Tenant is the path's, if it has one. It may be suspended.
	Tenant membership.Tenant
	// Detail goes into the audit log, so it must have no secret.
	Detail string

	id, secret string
	// hold counts the JSON body, and what else the call reads into memory.
	hold *intake.Hold
	// body is set for an operation that takes an upload.
	body *uploadBody
	// settle records how the request has ended. Only its first use counts.
	settle func(status int)
}

type callKey struct{}

func (c *call) owner() account.Owner {
	return account.Owner{Tenant: c.Tenant.Name, UID: string(c.Tenant.UID)}
}

// actor names the caller. Which of the operator's people or tokens it was is not a tenant's business.
func (c *call) actor() string {
	if c.Who.Operator && c.Tenant.Name == "" {
		return c.Who.Actor() + ":" + c.Who.Name
	}
	return c.Who.Actor()
}

// gateway returns a client that acts as the call's tenant.
func (s *Server) gateway(c *call) (*gateway.Client, error) {
	tenant, ok := s.Tenants.Get(c.Tenant.Name, c.Tenant.Name)
	if !ok {
		return nil, unavailable("tenant %q is still being set up", c.Tenant.Name)
	}
	return gateway.New(s.Cluster, tenant, s.Gateway)
}

func (s *Server) admit(op manage.Op) func(huma.Context, func(huma.Context)) {
	return func(exchange huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(exchange)
		c := &call{id: w.Header().Get(problem.HeaderRequestID)}
		count := func(status int) { s.requests.WithLabelValues(op.ID, strconv.Itoa(status)).Inc() }
		turnAway := func(err error) {
			refusal := s.refusalOf(r.Context(), c, err)
			count(refusal.Status)
			refuse(w, refusal)
		}
		if err := s.authorize(r, op, c); err != nil {
			turnAway(err)
			return
		}
		leave, err := s.throttle.enter(c, time.Now())
		if err != nil {
			turnAway(err)
			return
		}
		defer leave()
		finish, err := s.audit(r, op, c)
		if err != nil {
			turnAway(err)
			return
		}
		var once sync.Once
		c.settle = func(status int) { once.Do(func() { count(status); finish(status) }) }
		c.hold = s.intake.Hold(c.Tenant.Name)
		defer c.hold.Close()
		if err := holdBody(w, r, op, c.hold); err != nil {
			refusal := s.refusalOf(r.Context(), c, err)
			c.settle(refusal.Status)
			refuse(w, refusal)
			return
		}
		next(huma.WithValue(exchange, callKey{}, c))
		// Only a request that Huma could not parse has not been settled.
		c.settle(exchange.Status())
	}
}

// authorize fills in who calls, and for which tenant.
func (s *Server) authorize(r *http.Request, op manage.Op, c *call) (err error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if c.secret = strings.TrimSpace(secret); !strings.EqualFold(scheme, "Bearer") || c.secret == "" {
		return manage.Errorf(http.StatusUnauthorized, manage.ReasonUnauthenticated, "give a token in the header Authorization: Bearer TOKEN")
	}
	c.Who, err = s.Identify(r.Context(), c.secret)
	if err != nil && classify(err) == nil && op.ID == (manage.GetPlatform{}).Op().ID {
		// That is the answer to the question, as far as it can be given to someone unknown.
		return unavailable("storage does not answer, so no token can be checked")
	}
	if err != nil {
		return err
	}
	if op.Needs == manage.Operator && !c.Who.Operator {
		return manage.Errorf(http.StatusForbidden, manage.ReasonForbidden, "this needs the role operator")
	}
	name := r.PathValue("tenant")
	if name == "" {
		return nil
	}
	tenant, exists := s.Directory.Lookup(name)
	role := c.Who.RoleIn(name, string(tenant.UID))
	switch {
	case !exists && c.Who.Operator && op.ID == (manage.RemoveTenant{}).Op().ID:
		return nil // a removed tenant can still be purged
	case !exists || role == "":
		return noSuchTenant()
	case !role.Covers(op.Needs):
		return manage.Errorf(http.StatusForbidden, manage.ReasonForbidden, "this needs the role %s, and this token has %s", op.Needs, role)
	}
	c.Tenant = tenant
	// A suspended customer can still look, take its code away, and end a token that has leaked.
	frozen := tenant.Suspended && role != manage.Operator
	revokes := op.ID == manage.RevokeToken{}.Op().ID || op.ID == manage.RevokeAllTokens{}.Op().ID
	if frozen && op.Method != http.MethodGet && !revokes {
		return tenant.Notice()
	}
	return nil
}

// audit records a change before it is made, so that none goes unrecorded. It returns the function that adds the outcome.
func (s *Server) audit(r *http.Request, op manage.Op, c *call) (finish func(status int), err error) {
	if !op.Changes() {
		return func(int) {}, nil
	}
	owner := c.owner()
	entry := manage.AuditEntry{ID: c.id, Time: time.Now().UTC(), Actor: c.actor(), Operation: op.ID, Path: r.URL.EscapedPath()}
	record := func(owner account.Owner) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), auditTimeout)
		defer cancel()
		return s.Accounts.Record(ctx, owner, entry)
	}
	return func(status int) {
		entry.Status, entry.Detail = status, c.Detail
		if err := record(owner); err != nil {
			s.Log.Warn("the outcome of a change is missing from the audit log", "request", c.id, "status", status, "error", err)
		}
	}, record(owner)
}
