// Package stock is how the executor asks storage which archives have gone, and how large a tenant's are, and how the doctor asks about its database.
package stock

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"lodge.dev/lodge/internal/base/problem"
)

// Path is on storage's mesh port. It takes a JSON array of [Archive] in a POST, and answers with
// those that are missing. While storage cannot be sure, it answers with a problem.
const Path = "/v1/stock/missing"

// PathSizes is on the same port. It answers a GET with a JSON object that has
// the bytes of each archive, by id, that counts against the plan of ?tenant=.
const PathSizes = "/v1/stock/sizes"

// PathDatabase is on storage's archive port. It answers anyone's GET with a [Database].
const PathDatabase = "/v1/database"

// Database is the state of storage's database.
type Database struct {
	// Kind is sqlite or postgres, or empty while the database is off.
	Kind    string           `json:"kind,omitempty"`
	Problem *problem.Problem `json:"problem,omitempty"`
}

// AskDatabase asks the storage whose archive port has this URL.
func AskDatabase(ctx context.Context, via *http.Client, storage string) (state Database, err error) {
	err = (&Client{url: storage, http: via}).do(ctx, http.MethodGet, PathDatabase, nil, &state)
	return state, err
}

// PathHeld is on the same port. It answers the console's or the operator's GET with the [Held] of ?tenant=.
const PathHeld = "/v1/stock/held"

// Held is what counts against a tenant's plan.
type Held struct {
	ArchiveBytes int64 `json:"archiveBytes"`
	// LogBytes is nil while the database cannot say.
	LogBytes *int64 `json:"logBytes,omitempty"`
}

// AskHeld is [AskDatabase] for what a tenant holds.
func AskHeld(ctx context.Context, via *http.Client, storage, tenant string) (held Held, err error) {
	err = (&Client{url: storage, http: via}).do(ctx, http.MethodGet, PathHeld+"?tenant="+url.QueryEscape(tenant), nil, &held)
	return held, err
}

// The bounds of one question. MaxBytes holds the others even if JSON escapes every byte.
const (
	MaxArchives = 10_000
	MaxIDBytes  = 200
	MaxBytes    = 16 << 20
)

const timeout = time.Minute

// Archive is an archive as a tenant sees it: another tenant's is missing.
type Archive struct {
	Tenant string `json:"tenant"`
	ID     string `json:"id"`
}

// Client asks storage.
type Client struct {
	url  string
	http *http.Client
}

// NewClient returns a client of storage's mesh port at address.
func NewClient(address string, mesh *tls.Config) *Client {
	// Questions are rare, and no connection should outlive a storage pod.
	transport := &http.Transport{TLSClientConfig: mesh, DisableKeepAlives: true}
	return &Client{url: "https://" + address, http: &http.Client{Transport: transport, Timeout: timeout}}
}

// Missing returns those of archives that storage is sure not to have. An error says nothing of any.
func (c *Client) Missing(ctx context.Context, archives []Archive) ([]Archive, error) {
	var missing []Archive
	for batch := range slices.Chunk(archives, MaxArchives) {
		more, err := c.ask(ctx, batch)
		if err != nil {
			return nil, fmt.Errorf("ask storage for missing archives: %w", err)
		}
		missing = append(missing, more...)
	}
	return missing, nil
}

// Sizes returns the bytes of each archive, by id, that counts against a tenant's plan.
func (c *Client) Sizes(ctx context.Context, tenant string) (sizes map[string]int64, err error) {
	if err := c.do(ctx, http.MethodGet, PathSizes+"?tenant="+url.QueryEscape(tenant), nil, &sizes); err != nil {
		return nil, fmt.Errorf("ask storage for the sizes of archives: %w", err)
	}
	return sizes, nil
}

func (c *Client) ask(ctx context.Context, archives []Archive) (missing []Archive, err error) {
	body, err := json.Marshal(archives)
	if err != nil {
		return nil, err
	}
	err = c.do(ctx, http.MethodPost, Path, bytes.NewReader(body), &missing)
	return missing, err
}

func (c *Client) do(ctx context.Context, method, path string, body io.Reader, answer any) error {
	req, err := http.NewRequestWithContext(ctx, method, c.url+path, body)
	if err != nil {
		return err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if p := problem.FromResponse(resp); p != nil {
		return p
	}
	if resp.StatusCode != http.StatusOK { // as from an earlier release
		return fmt.Errorf("storage answered %s", resp.Status)
	}
	return json.NewDecoder(resp.Body).Decode(answer)
}
