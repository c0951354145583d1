// Package account is how the console and the command line ask storage for tokens, sessions and the audit log.
package account

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	// Prefix is that of every path, on storage's archive port.
	Prefix = "/v1/accounts"
	// PathTokens follows Prefix, or a tenant's path on the gateway.
	PathTokens = "/tokens"
	// Audience is that of the ServiceAccount tokens which routers and storage take. It makes them worthless at the API server, and the API server's own worthless here.
	Audience = "lodge"
	// TokensAudience is what the gateway asks for at PathTokens. So what is sent with every call cannot make a token.
	TokensAudience = "lodge-tokens"
)

// Owner is the tenant that tokens and an audit log belong to. The zero Owner is the operator.
type Owner struct{ Tenant, UID string }

// Client calls storage.
type Client struct {
	URL string
	// HTTP adds the caller's credential.
	HTTP *http.Client
}

// Proof is a secret to be checked.
type Proof struct {
	Secret string `json:"secret"`
}

// Verify returns who holds a secret.
func (c Client) Verify(ctx context.Context, secret string) (who manage.Identity, err error) {
	err = c.do(ctx, http.MethodPost, "/verify", nil, Proof{secret}, &who)
	return who, err
}

// Marks returns what tells storage's secrets from made-up ones.
func (c Client) Marks(ctx context.Context) (marks Marks, err error) {
	err = c.do(ctx, http.MethodGet, "/marks", nil, nil, &marks)
	return marks, err
}

// Visitor is who asks for a session: the holder of a token or a link, or else a person whom the console vouches for.
type Visitor struct {
	Secret string          `json:"secret,omitempty"`
	Person manage.Identity `json:"person,omitzero"`
}

// Session is a browser's credential.
type Session struct {
	Secret    string    `json:"secret"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// Begin makes a session.
func (c Client) Begin(ctx context.Context, visitor Visitor) (session Session, err error) {
	err = c.do(ctx, http.MethodPost, "/sessions", nil, visitor, &session)
	return session, err
}

// End ends a session, if it has not ended.
func (c Client) End(ctx context.Context, secret string) error {
	return c.do(ctx, http.MethodPost, "/sessions/end", nil, Proof{secret}, nil)
}

// Link makes the code of a link that signs in whoever opens it within a day.
func (c Client) Link(ctx context.Context, owner Owner, role manage.Role) (code string, err error) {
	err = c.do(ctx, http.MethodPost, "/links", owner.values(), role, &code)
	return code, err
}

// Order asks for a token.
type Order struct {
	manage.TokenSpec
	CreatedBy string `json:"createdBy,omitempty"`
	// Replace revokes a token of the same name, which is otherwise a conflict.
	Replace bool `json:"replace,omitempty"`
	// Seed lets the order be repeated: while the token lasts, an order with the same name and seed returns it again.
	Seed string `json:"seed,omitempty"`
}

// Issue makes a token.
func (c Client) Issue(ctx context.Context, owner Owner, order Order) (issued manage.IssuedToken, err error) {
	err = c.do(ctx, http.MethodPost, PathTokens, owner.values(), order, &issued)
	return issued, err
}

// Tokens lists an owner's tokens, by name.
func (c Client) Tokens(ctx context.Context, owner Owner) (tokens []manage.Token, err error) {
	err = c.do(ctx, http.MethodGet, PathTokens, owner.values(), nil, &tokens)
	return tokens, err
}

// Revoke ends a token, and the sessions that began with it.
func (c Client) Revoke(ctx context.Context, owner Owner, name string) error {
	return c.do(ctx, http.MethodDelete, PathTokens+"/"+url.PathEscape(name), owner.values(), nil, nil)
}

// RevokeAll ends all of an owner's tokens and sessions.
func (c Client) RevokeAll(ctx context.Context, owner Owner) error {
	return c.do(ctx, http.MethodDelete, PathTokens, owner.values(), nil, nil)
}

// Record adds an entry to an audit log, or replaces the one that has its ID.
func (c Client) Record(ctx context.Context, owner Owner, entry manage.AuditEntry) error {
	return c.do(ctx, http.MethodPost, "/audit", owner.values(), entry, nil)
}

// Audit returns a page of an audit log.
func (c Client) Audit(ctx context.Context, owner Owner, paging manage.Paging) (page manage.Page[manage.AuditEntry], err error) {
	query := owner.values()
	query.Set("limit", strconv.Itoa(paging.Limit))
	query.Set("page", paging.Page)
	err = c.do(ctx, http.MethodGet, "/audit", query, nil, &page)
	return page, err
}

func (o Owner) values() url.Values { return url.Values{"tenant": {o.Tenant}, "uid": {o.UID}} }

func (c Client) do(ctx context.Context, method, path string, query url.Values, in, out any) error {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.URL+Prefix+path+"?"+query.Encode(), &body)
	if err != nil {
		return err
	}
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return fmt.Errorf("reach storage: %w", err)
	}
	defer resp.Body.Close()
	switch refusal := problem.FromResponse(resp); {
	case refusal != nil && refusal.Reason == lodgev1.ReasonStorageDenied:
		// It is about this program's credential, and must not pass for a verdict on a customer's.
		return fmt.Errorf("storage does not admit this caller: %s", refusal.Detail)
	case refusal != nil:
		return refusal
	case resp.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("storage answered %s; it may be older than this program", resp.Status)
	case out == nil:
		return nil
	default:
		return json.NewDecoder(resp.Body).Decode(out)
	}
}
