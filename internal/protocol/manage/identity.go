package manage

import (
	"net/http"
	"time"
)

// Role is what a credential may do.
type Role string

// The roles. Each may do all that the one before it may.
const (
	// Anyone is no credential's role. An operation that needs it admits every valid credential.
	Anyone Role = "any"
	// View reads a tenant, but not its code or the values of its variables.
	View Role = "view"
	// Deploy also changes it.
	Deploy Role = "deploy"
	// Operator does everything, in every tenant.
	Operator Role = "operator"
)

// Covers reports whether r may do what needs the other role.
func (r Role) Covers(needed Role) bool {
	switch needed {
	case Anyone:
		return true
	case View:
		return r == View || r.Covers(Deploy)
	case Deploy:
		return r == Deploy || r == Operator
	default:
		return r == Operator
	}
}

// The kinds of [Identity]. A session that began with a token is that token's.
const (
	KindToken  = "token"
	KindPerson = "person"
)

// Identity is who holds a credential.
type Identity struct {
	Name      string    `json:"name" doc:"The token's name, or the person's address."`
	Kind      string    `json:"kind" enum:"token,person"`
	Operator  bool      `json:"operator"`
	Grants    []Grant   `json:"tenants" nullable:"false" doc:"A tenant's token has one, and an operator's none."`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
}

// Grant is a role in one tenant.
type Grant struct {
	Tenant string `json:"tenant"`
	UID    string `json:"uid" doc:"Tells the tenant from an earlier one of the same name."`
	Role   Role   `json:"role" enum:"view,deploy"`
}

// RoleIn returns the role in a tenant, or "" if there is none.
func (i Identity) RoleIn(tenant, uid string) Role {
	if i.Operator {
		return Operator
	}
	for _, grant := range i.Grants {
		if grant.Tenant == tenant && grant.UID == uid {
			return grant.Role
		}
	}
	return ""
}

// Actor is how the audit log names the identity.
func (i Identity) Actor() string {
	if i.Operator {
		return "operator"
	}
	return i.Kind + ":" + i.Name
}

// GetIdentity tells whose token this is, and what it may do.
type GetIdentity struct {
	Returns[Identity]
}

// Op implements [Request].
func (GetIdentity) Op() Op {
	return Op{
		ID: "getIdentity", Method: http.MethodGet, Path: "/me", Needs: Anyone,
		Topic: "Tokens", Summary: "Tell whose token this is, and what it may do",
	}
}
