// Package token manages the management API's tokens, by whichever way a user can reach them.
package token

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
)

// maxReplyBytes is far above what a list of all of an owner's tokens takes.
const maxReplyBytes = 1 << 20

// Keeper has the tokens of one tenant, or the operator's.
type Keeper interface {
	Create(ctx context.Context, spec manage.TokenSpec) (manage.IssuedToken, error)
	List(ctx context.Context) ([]manage.Token, error)
	Revoke(ctx context.Context, name string) error
	// RevokeAll also ends every session.
	RevokeAll(ctx context.Context) error
}

// OfTenant reaches a tenant's tokens through the API.
func OfTenant(api manage.Client, in manage.InTenant) Keeper { return ofTenant{api, in} }

type ofTenant struct {
	api manage.Client
	in  manage.InTenant
}

func (k ofTenant) Create(ctx context.Context, spec manage.TokenSpec) (manage.IssuedToken, error) {
	return manage.Call(ctx, k.api, manage.CreateToken{InTenant: k.in, Body: spec})
}

func (k ofTenant) List(ctx context.Context) ([]manage.Token, error) {
	return manage.All(ctx, k.api, &manage.ListTokens{InTenant: k.in})
}

func (k ofTenant) Revoke(ctx context.Context, name string) error {
	_, err := manage.Call(ctx, k.api, manage.RevokeToken{InTenant: k.in, Name: name})
	return err
}

func (k ofTenant) RevokeAll(ctx context.Context) error {
	_, err := manage.Call(ctx, k.api, manage.RevokeAllTokens{InTenant: k.in})
	return err
}

// OfOperator reaches the operator's tokens through the API.
func OfOperator(api manage.Client) Keeper { return ofOperator{api} }

type ofOperator struct{ api manage.Client }

func (k ofOperator) Create(ctx context.Context, spec manage.TokenSpec) (manage.IssuedToken, error) {
	return manage.Call(ctx, k.api, manage.CreateOperatorToken{Body: spec})
}

func (k ofOperator) List(ctx context.Context) ([]manage.Token, error) {
	return manage.All(ctx, k.api, &manage.ListOperatorTokens{})
}

func (k ofOperator) Revoke(ctx context.Context, name string) error {
	_, err := manage.Call(ctx, k.api, manage.RevokeOperatorToken{Name: name})
	return err
}

func (k ofOperator) RevokeAll(ctx context.Context) error {
	_, err := manage.Call(ctx, k.api, manage.RevokeAllOperatorTokens{})
	return err
}

// InStorage reaches the operator's tokens at storage's archive port, with no console.
func InStorage(address string) Keeper {
	return inStorage{account.Client{URL: address, HTTP: http.DefaultClient}}
}

type inStorage struct{ accounts account.Client }

func (k inStorage) Create(ctx context.Context, spec manage.TokenSpec) (manage.IssuedToken, error) {
	return k.accounts.Issue(ctx, account.Owner{}, account.Order{TokenSpec: spec})
}

func (k inStorage) List(ctx context.Context) ([]manage.Token, error) {
	return k.accounts.Tokens(ctx, account.Owner{})
}

func (k inStorage) Revoke(ctx context.Context, name string) error {
	return k.accounts.Revoke(ctx, account.Owner{}, name)
}

func (k inStorage) RevokeAll(ctx context.Context) error {
	return k.accounts.RevokeAll(ctx, account.Owner{})
}

// BehindGateway reaches a tenant's tokens with rights in its namespace alone, and with no console.
func BehindGateway(g *gateway.Client) Keeper { return behindGateway{g.For(account.TokensAudience)} }

type behindGateway struct{ gateway *gateway.Client }

func (k behindGateway) Create(ctx context.Context, spec manage.TokenSpec) (issued manage.IssuedToken, err error) {
	body, err := json.Marshal(account.Order{TokenSpec: spec})
	if err == nil {
		err = k.do(ctx, http.MethodPost, "", bytes.NewReader(body), &issued)
	}
	return issued, err
}

func (k behindGateway) List(ctx context.Context) (tokens []manage.Token, err error) {
	err = k.do(ctx, http.MethodGet, "", nil, &tokens)
	return tokens, err
}

func (k behindGateway) Revoke(ctx context.Context, name string) error {
	return k.do(ctx, http.MethodDelete, "/"+url.PathEscape(name), nil, &manage.None{})
}

func (k behindGateway) RevokeAll(ctx context.Context) error {
	return k.do(ctx, http.MethodDelete, "", nil, &manage.None{})
}

func (k behindGateway) do(ctx context.Context, method, path string, body io.Reader, out any) error {
	resp, err := k.gateway.Do(ctx, method, account.PathTokens+path, nil, nil, body)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if err := json.NewDecoder(io.LimitReader(resp.Body, maxReplyBytes)).Decode(out); err != nil {
		return fmt.Errorf("read the gateway's answer: %w", err)
	}
	return nil
}
