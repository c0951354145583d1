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

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/manage"
)

// Prefix is that of every path, on storage's archive port.
const Prefix = "/v1/accounts"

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

// Verify returns who holds a token or a session.
func (c Client) Verify(ctx context.Context, secret string) (who manage.Identity, err error) {
	err = c.do(ctx, http.MethodPost, "/verify", nil, Proof{secret}, &who)
	return who, err
}

// Order asks for a token.
type Order struct {
	manage.TokenSpec
	CreatedBy string `json:"createdBy,omitempty"`
	// Replace revokes a token of the same name, which is otherwise a conflict.
	Replace bool `json:"replace,omitempty"`
}

// Issue makes a token.
func (c Client) Issue(ctx context.Context, owner Owner, order Order) (issued manage.IssuedToken, err error) {
	err = c.do(ctx, http.MethodPost, "/tokens", owner.values(), order, &issued)
	return issued, err
}

// Tokens lists an owner's tokens, by name.
func (c Client) Tokens(ctx context.Context, owner Owner) (tokens []manage.Token, err error) {
	err = c.do(ctx, http.MethodGet, "/tokens", owner.values(), nil, &tokens)
	return tokens, err
}

// Revoke ends a token, and the sessions that began with it.
func (c Client) Revoke(ctx context.Context, owner Owner, name string) error {
	return c.do(ctx, http.MethodDelete, "/tokens/"+url.PathEscape(name), owner.values(), nil, nil)
}

// RevokeAll ends all of an owner's tokens and sessions.
func (c Client) RevokeAll(ctx context.Context, owner Owner) error {
	return c.do(ctx, http.MethodDelete, "/tokens", owner.values(), nil, nil)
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
