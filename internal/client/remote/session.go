// Package remote is a user's way to the management API: where it is, the token, and the login that keeps both.
package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"lodge.dev/lodge/internal/protocol/manage"
)

// Session is a token that the API has accepted.
type Session struct {
	manage.Client
	Who manage.Identity
	// Tenant is the one that was asked for, else the credential's only one, else empty.
	Tenant string
}

// Open asks the API whose token this is. The tenant may be empty.
func Open(ctx context.Context, login Login, tenant string) (*Session, error) {
	s := &Session{Client: manage.Client{URL: login.URL, Token: login.Token, Transport: patient{http.DefaultTransport}}, Tenant: tenant}
	var err error
	if s.Who, err = manage.Call(ctx, s.Client, manage.GetIdentity{}); err != nil {
		return nil, err
	}
	if s.Who.Kind == "" {
		return nil, fmt.Errorf("%s answered, but not as Lodge's API does", login.URL)
	}
	if tenant == "" && len(s.Who.Grants) == 1 {
		s.Tenant = s.Who.Grants[0].Tenant
	}
	return s, nil
}

// Tenants returns the names of those in which the credential has a role. An operator's has none by name.
func (s *Session) Tenants() (names []string) {
	for _, grant := range s.Who.Grants {
		names = append(names, grant.Tenant)
	}
	return names
}

// In returns the part of a request that names the tenant.
func (s *Session) In() (manage.InTenant, error) {
	switch {
	case s.Tenant != "":
		return manage.InTenant{Tenant: s.Tenant}, nil
	case s.Who.Operator:
		return manage.InTenant{}, errors.New("an operator's token is for every tenant, so name one with -n")
	default:
		return manage.InTenant{}, fmt.Errorf("name one of this token's tenants with -n: %s", strings.Join(s.Tenants(), ", "))
	}
}
