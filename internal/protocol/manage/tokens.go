package manage

import (
	"net/http"
	"time"
)

// Token is a credential, without its secret.
type Token struct {
	Name       string    `json:"name"`
	Role       Role      `json:"role" enum:"view,deploy,operator"`
	CreatedAt  time.Time `json:"createdAt"`
	CreatedBy  string    `json:"createdBy,omitempty"`
	ExpiresAt  time.Time `json:"expiresAt,omitzero"`
	LastUsedAt time.Time `json:"lastUsedAt,omitzero"`
}

// IssuedToken is a new token.
type IssuedToken struct {
	Token
	Secret string `json:"token" doc:"It is shown this once."`
}

// TokenSpec describes a token to be made.
type TokenSpec struct {
	Name      string    `json:"name" maxLength:"63" pattern:"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"`
	Role      Role      `json:"role,omitempty" enum:"view,deploy,operator" doc:"A tenant's token is deploy by default, and never operator."`
	ExpiresAt time.Time `json:"expiresAt,omitzero" doc:"Without it, the token lasts until it is revoked."`
}

// ListTokens lists a tenant's tokens.
type ListTokens struct {
	Returns[Page[Token]]
	InTenant
	Paging
}

// Op implements [Request].
func (ListTokens) Op() Op {
	return Op{
		ID: "listTokens", Method: http.MethodGet, Path: tenantPath + "/tokens", Needs: View,
		Topic: "Tokens", Summary: "List a tenant's tokens",
	}
}

// CreateToken creates a token for a tenant.
type CreateToken struct {
	Returns[IssuedToken]
	InTenant
	Body TokenSpec
}

// Op implements [Request].
func (CreateToken) Op() Op {
	return Op{
		ID: "createToken", Method: http.MethodPost, Path: tenantPath + "/tokens", Needs: Deploy,
		Topic: "Tokens", Summary: "Create a token for a tenant", Status: http.StatusCreated,
	}
}

// RevokeToken revokes a tenant's token.
type RevokeToken struct {
	Returns[None]
	InTenant
	Name string `path:"name"`
}

// Op implements [Request].
func (RevokeToken) Op() Op {
	return Op{
		ID: "revokeToken", Method: http.MethodDelete, Path: tenantPath + "/tokens/{name}", Needs: Deploy,
		Topic: "Tokens", Summary: "Revoke a tenant's token",
	}
}

// ListOperatorTokens lists the operator's tokens.
type ListOperatorTokens struct {
	Returns[Page[Token]]
	Paging
}

// Op implements [Request].
func (ListOperatorTokens) Op() Op {
	return Op{
		ID: "listOperatorTokens", Method: http.MethodGet, Path: "/tokens", Needs: Operator,
		Topic: "Tokens", Summary: "List the operator's tokens",
	}
}

// CreateOperatorToken creates an operator's token.
type CreateOperatorToken struct {
	Returns[IssuedToken]
	Body TokenSpec
}

// Op implements [Request].
func (CreateOperatorToken) Op() Op {
	return Op{
		ID: "createOperatorToken", Method: http.MethodPost, Path: "/tokens", Needs: Operator,
		Topic: "Tokens", Summary: "Create an operator's token", Status: http.StatusCreated,
	}
}

// RevokeOperatorToken revokes an operator's token.
type RevokeOperatorToken struct {
	Returns[None]
	Name string `path:"name"`
}

// Op implements [Request].
func (RevokeOperatorToken) Op() Op {
	return Op{
		ID: "revokeOperatorToken", Method: http.MethodDelete, Path: "/tokens/{name}", Needs: Operator,
		Topic: "Tokens", Summary: "Revoke an operator's token",
	}
}
