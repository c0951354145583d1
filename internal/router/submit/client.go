package submit

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
)

const (
	// Timeout is how long a caller waits for storage.
	Timeout = 5 * time.Second
	// MaxOpen bounds a tenant's calls that one router is reading or handing over. So many connections are
	// kept too, since a handshake for each call would cost more than its commit.
	MaxOpen = 256

	maxReceiptBytes = 4 << 10
)

// Client hands calls to storage. It is safe for concurrent use.
type Client struct {
	address   string
	transport *http.Transport
}

// NewClient takes storage's mesh address.
func NewClient(address string, mesh *tls.Config) *Client {
	return &Client{address: address, transport: &http.Transport{
		TLSClientConfig:     mesh,
		DialContext:         (&net.Dialer{Timeout: 2 * time.Second, KeepAlive: 5 * time.Second}).DialContext,
		TLSHandshakeTimeout: Timeout,
		DisableCompression:  true,
		MaxIdleConnsPerHost: MaxOpen,
		IdleConnTimeout:     30 * time.Second,
	}}
}

// Close closes the idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Submit returns once the call is committed. A refusal is a [problem.Problem].
// After any other error, the call may have been stored all the same.
func (c *Client) Submit(ctx context.Context, tenant *membership.Tenant, s *delivery.Submission) (receipt delivery.Receipt, err error) {
	if p := checkText("the query", s.Request.Query); p != nil {
		return receipt, p
	}
	body, err := json.Marshal(s)
	if err != nil {
		return receipt, err
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+c.address+delivery.TenantPath(tenant.Name)+delivery.SubmitPath, bytes.NewReader(body))
	if err != nil {
		return receipt, err
	}
	req.Header = http.Header{
		"Content-Type": {"application/json"}, delivery.HeaderTenantUID: {string(tenant.UID)}, problem.HeaderRequestID: {s.RequestID},
	}
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		return receipt, err
	}
	defer resp.Body.Close()
	if p := problem.FromResponse(resp); p != nil {
		return receipt, p
	}
	// Read to the end, or the connection is not kept.
	if body, err = io.ReadAll(io.LimitReader(resp.Body, maxReceiptBytes)); err != nil {
		return receipt, err
	}
	if resp.StatusCode >= http.StatusMultipleChoices || json.Unmarshal(body, &receipt) != nil || receipt.ID == "" {
		return receipt, fmt.Errorf("storage answered %s, with no receipt", resp.Status)
	}
	return receipt, nil
}
