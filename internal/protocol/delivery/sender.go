package delivery

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"lodge.dev/lodge/internal/base/problem"
)

const idleConnections = 256

// ErrNotSent marks a call that cannot have reached its function.
var ErrNotSent = errors.New("no router can be reached")

// Sender calls functions through the routers' mesh port, so that plans, leases and usage apply as to any call.
type Sender struct {
	routers   []string
	transport http.RoundTripper
}

// NewSender takes the routers' mesh addresses, or that of their Service.
func NewSender(routers []string, mesh *tls.Config) *Sender {
	return &Sender{routers: routers, transport: &http.Transport{
		TLSClientConfig:     mesh,
		DialContext:         (&net.Dialer{Timeout: 2 * time.Second, KeepAlive: 5 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		DisableCompression:  true,
		MaxIdleConnsPerHost: idleConnections,
		IdleConnTimeout:     30 * time.Second,
	}}
}

// Target is a tenant's function, which may have an alias or a version after a colon.
type Target struct {
	Namespace, TenantUID, Function string
}

// Send returns the function's answer, with at most keep bytes of its body. Its error
// is a router's [problem.Problem], or [ErrNotSent], or else that of a call that may have run.
func (s *Sender) Send(ctx context.Context, to Target, call Request, keep int64) (Result, error) {
	if len(s.routers) == 0 {
		return Result{}, ErrNotSent
	}
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	address := fmt.Sprintf("https://%s/fission-function/%s/%s%s", s.routers[rand.N(len(s.routers))], to.Namespace, to.Function, call.Path)
	req, err := http.NewRequestWithContext(ctx, call.Method, address, bytes.NewReader(call.Body))
	if err != nil {
		return Result{}, err
	}
	req.URL.RawQuery, req.Host = call.Query, call.Host
	maps.Copy(req.Header, call.Header)
	req.Header.Set(HeaderTenantUID, to.TenantUID)

	// Not through a client: a function's redirect must not be followed with Lodge's identity.
	resp, err := s.transport.RoundTrip(req)
	if err != nil && !connected.Load() {
		return Result{}, fmt.Errorf("%w: %w", ErrNotSent, err)
	} else if err != nil {
		return Result{}, err
	}
	defer resp.Body.Close()
	if p := problem.FromResponse(resp); p != nil {
		return Result{}, p
	}
	result := Result{StatusCode: resp.StatusCode, ContentType: resp.Header.Get("Content-Type")}
	if result.Body, err = io.ReadAll(io.LimitReader(resp.Body, keep)); err != nil {
		return Result{}, err
	}
	rest, err := io.Copy(io.Discard, resp.Body)
	result.Truncated = rest > 0
	return result, err
}
