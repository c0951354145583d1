package fetcherapi

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

const (
	dialTimeout    = 2 * time.Second
	statusTimeout  = 5 * time.Second
	idleTimeout    = 30 * time.Second
	maxAnswerBytes = 64 << 10
)

// ErrWrongPod means that something else answers at the pod's address.
var ErrWrongPod = errors.New("another pod answers at this address")

// ErrOutdated means that the order was not sent, because the fetcher would carry out only a part of it.
var ErrOutdated = errors.New("the pod's fetcher is too old for variables, a command or a mountPath")

// Client talks to fetchers. It trusts nothing that they send beyond its proof.
type Client struct {
	// Used without an http.Client, so that redirects are never followed.
	transport *http.Transport
}

// NewClient returns a Client, which keeps connections for a short while.
func NewClient() *Client {
	return &Client{transport: &http.Transport{
		DialContext:            (&net.Dialer{Timeout: dialTimeout}).DialContext,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: maxAnswerBytes,
		DisableCompression:     true,
	}}
}

// Close drops idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Status returns a pod's state.
func (c *Client) Status(ctx context.Context, pod Pod) (Status, error) {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	return c.exchange(ctx, pod, http.MethodGet, PathStatus, nil, http.Header{})
}

// Confirm returns nil if the pod is still at its address and takes calls. Called
// after a connection to the runtime has been made, it proves where that leads.
func (c *Client) Confirm(ctx context.Context, pod Pod) error {
	status, err := c.Status(ctx, pod)
	if err == nil && status.State != Loaded {
		return fmt.Errorf("the pod is in state %s", status.State)
	}
	return err
}

// Load sends an order and waits for the outcome. The order was accepted only if
// the status carries its assignment. After an error it is safe to call again.
func (c *Client) Load(ctx context.Context, pod Pod, order Order, key ed25519.PrivateKey) (Status, error) {
	status, err := c.Status(ctx, pod)
	if err != nil {
		return Status{}, err
	}
	return c.Deliver(ctx, pod, status, order, key)
}

// Deliver is [Client.Load] for a caller that has just had the pod's status. That
// proof must come first: the order holds a tenant's code, which no other pod may see.
func (c *Client) Deliver(ctx context.Context, pod Pod, status Status, order Order, key ed25519.PrivateKey) (Status, error) {
	if order.Extended() && status.Key == "" {
		return Status{}, ErrOutdated
	}
	order.PodUID = pod.UID
	if err := order.encrypt(status.Key); err != nil {
		return Status{}, fmt.Errorf("encrypt variables: %w", err)
	}
	body, err := json.Marshal(order)
	if err != nil {
		return Status{}, fmt.Errorf("encode order: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, order.Timeout+statusTimeout)
	defer cancel()
	signature := base64.StdEncoding.EncodeToString(ed25519.Sign(key, body))
	return c.exchange(ctx, pod, http.MethodPost, PathLoad, body, http.Header{HeaderSignature: {signature}})
}

func (c *Client) exchange(ctx context.Context, pod Pod, method, path string, body []byte, header http.Header) (Status, error) {
	req, err := http.NewRequestWithContext(ctx, method, "http://"+pod.Fetcher+path, bytes.NewReader(body))
	if err != nil {
		return Status{}, fmt.Errorf("address fetcher: %w", err)
	}
	nonce := rand.Text()
	req.Header = header
	header.Set(HeaderNonce, nonce)
	header.Set(HeaderProof, RequestProof(pod.Token, pod.UID, nonce))
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		return Status{}, fmt.Errorf("call fetcher: %w", err)
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes))
	if err != nil {
		return Status{}, fmt.Errorf("read fetcher's answer: %w", err)
	}
	if !hmac.Equal([]byte(resp.Header.Get(HeaderProof)), []byte(ResponseProof(pod.Token, pod.UID, nonce, answer))) {
		return Status{}, ErrWrongPod
	}
	if resp.StatusCode != http.StatusOK {
		return Status{}, fmt.Errorf("fetcher answered %d: %q", resp.StatusCode, answer)
	}
	var status Status
	if err := json.Unmarshal(answer, &status); err != nil {
		return Status{}, fmt.Errorf("decode fetcher's answer: %w", err)
	}
	return status, nil
}
