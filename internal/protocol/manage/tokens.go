package manage

import (
	"fmt"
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

// Describe gives the token's name, role and end in a line.
func (t Token) Describe() string {
	if t.ExpiresAt.IsZero() {
		return fmt.Sprintf("%s (%s, no expiry)", t.Name, t.Role)
	}
	return fmt.Sprintf("%s (%s, until %s)", t.Name, t.Role, t.ExpiresAt.UTC().Format(time.RFC3339))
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
	ExpiresAt time.Time `json:"expiresAt,omitzero" doc:"It cannot be later than that of the token that asks, which is also the default."`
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

// RevokeAllTokens revokes all of a tenant's tokens, and signs everybody out of it.
type RevokeAllTokens struct {
	Returns[None]
	InTenant
}

// Op implements [Request].
func (RevokeAllTokens) Op() Op {
	return Op{
		ID: "revokeAllTokens", Method: http.MethodDelete, Path: tenantPath + "/tokens", Needs: Deploy,
		Topic: "Tokens", Summary: "Revoke all of a tenant's tokens, and sign everybody out of it",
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

// RevokeAllOperatorTokens revokes all of the operator's tokens, and signs every operator out.
type RevokeAllOperatorTokens struct {
	Returns[None]
}

// Op implements [Request].
func (RevokeAllOperatorTokens) Op() Op {
	return Op{
		ID: "revokeAllOperatorTokens", Method: http.MethodDelete, Path: "/tokens", Needs: Operator,
		Topic: "Tokens", Summary: "Revoke all of the operator's tokens, and sign every operator out",
	}
}
