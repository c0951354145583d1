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

// List returns the newest calls, at most limit of them, and whether there are more.
func (c Client) List(ctx context.Context, f Filter, limit int) (found []delivery.Call, more bool, err error) {
	found = []delivery.Call{}
	query := url.Values{"function": {f.Function}, "state": {string(f.State)}}
	for len(found) < limit {
		query.Set("limit", strconv.Itoa(limit-len(found)))
		page, err := ask[delivery.Page](ctx, c, http.MethodGet, delivery.CallsPath, query)
		if err != nil {
			return nil, false, err
		}
		if found = append(found, page.Calls...); page.NextToken == "" || len(page.Calls) == 0 {
			return found, false, nil
		}
		query.Set("token", page.NextToken)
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
		return delivery.Call{}, fmt.Errorf("%.80q is not a call's id", id)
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
