// Package calls asks about a tenant's asynchronous calls, with that tenant's rights.
package calls

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"

	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/manage"
)

// plainID cannot be read as another path.
var plainID = regexp.MustCompile(`^[\w-]{1,128}$`)

// Client is one tenant's. Lodge's refusals are a *problem.Problem.
type Client struct{ Gateway *gateway.Client }

// Filter selects calls. An empty field selects all.
type Filter struct {
	Function string
	State    delivery.State
}

// Page returns at most limit calls, newest first, after those that gave token.
func (c Client) Page(ctx context.Context, f Filter, limit int, token string) (delivery.Page, error) {
	query := url.Values{"function": {f.Function}, "state": {string(f.State)}, "limit": {strconv.Itoa(limit)}}
	if token != "" {
		query.Set("token", token)
	}
	return ask[delivery.Page](ctx, c, http.MethodGet, delivery.CallsPath, query)
}

// Pager has a tenant's calls page by page, as a [Client] does.
type Pager interface {
	Page(ctx context.Context, f Filter, limit int, token string) (delivery.Page, error)
}

// List returns the newest calls, at most limit of them, and whether there are more.
func List(ctx context.Context, from Pager, f Filter, limit int) (found []delivery.Call, more bool, err error) {
	found = []delivery.Call{}
	for token := ""; len(found) < limit; {
		page, err := from.Page(ctx, f, limit-len(found), token)
		if err != nil {
			return nil, false, err
		}
		if found, token = append(found, page.Calls...), page.NextToken; token == "" || len(page.Calls) == 0 {
			return found, false, nil
		}
	}
	return found, true, nil
}

// Summary returns how many calls there are in each state.
func (c Client) Summary(ctx context.Context) (delivery.Summary, error) {
	return ask[delivery.Summary](ctx, c, http.MethodGet, delivery.SummaryPath, nil)
}

// Get returns a call with its request and its result.
func (c Client) Get(ctx context.Context, id string) (delivery.Call, error) {
	return c.one(ctx, http.MethodGet, id, "")
}

// Cancel keeps a call from being tried any more.
func (c Client) Cancel(ctx context.Context, id string) (delivery.Call, error) {
	return c.one(ctx, http.MethodPost, id, "/cancel")
}

// Redrive queues a dead letter again.
func (c Client) Redrive(ctx context.Context, id string) (delivery.Call, error) {
	return c.one(ctx, http.MethodPost, id, "/redrive")
}

func (c Client) one(ctx context.Context, method, id, action string) (delivery.Call, error) {
	path := delivery.CallsPath + "/" + id
	if !plainID.MatchString(id) || path == delivery.SummaryPath {
		return delivery.Call{}, manage.Invalidf("%.80q is not a call's id", id)
	}
	return ask[delivery.Call](ctx, c, method, path+action, nil)
}

func ask[T any](ctx context.Context, c Client, method, path string, query url.Values) (answer T, err error) {
	resp, err := c.Gateway.Do(ctx, method, path, query, nil, nil)
	if err != nil {
		return answer, err
	}
	defer resp.Body.Close()
	if err := json.NewDecoder(resp.Body).Decode(&answer); err != nil {
		return answer, fmt.Errorf("read the gateway's answer: %w", err)
	}
	return answer, nil
}
