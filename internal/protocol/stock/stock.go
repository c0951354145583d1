// Package stock is how the executor asks storage which archives have gone.
package stock

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"lodge.dev/lodge/internal/base/problem"
)

// Path is on storage's mesh port. It takes a JSON array of [Archive] in a POST, and answers with
// those that are missing. While storage cannot be sure, it answers with a problem.
const Path = "/v1/stock/missing"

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
	return &Client{url: "https://" + address + Path, http: &http.Client{Transport: transport, Timeout: timeout}}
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

func (c *Client) ask(ctx context.Context, archives []Archive) (missing []Archive, err error) {
	body, err := json.Marshal(archives)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if p := problem.FromResponse(resp); p != nil {
		return nil, p
	}
	if resp.StatusCode != http.StatusOK { // as from an earlier release
		return nil, fmt.Errorf("storage answered %s", resp.Status)
	}
	err = json.NewDecoder(resp.Body).Decode(&missing)
	return missing, err
}
