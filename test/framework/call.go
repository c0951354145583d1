package framework

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

const maxBody = 64 << 20

// Request is a call through a router.
type Request struct {
	// Tenant picks that tenant's host. Without it and Host, the call goes to the shared host.
	Tenant, Host string
	// Method is GET unless set.
	Method, Path, Body string
	Header             http.Header
	// Router counts round the routers, so any number will do.
	Router int
	// Internal uses the internal listener. BaseURL, such as the gateway's, overrides both.
	Internal bool
	BaseURL  string
}

// Response is a whole answer.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Reason returns why Lodge itself refused the call, or "" if the function answered.
func (r Response) Reason() string { return r.Header.Get(problem.HeaderReason) }

// Text returns the body without the white space around it.
func (r Response) Text() string { return strings.TrimSpace(r.Body) }

func (r Response) String() string { return fmt.Sprintf("%d %s %.500q", r.Status, r.Reason(), r.Body) }

func newHTTPClient() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       Timeout,
	}
}

// NewRequest builds a call, for a test that streams.
func (c *Cluster) NewRequest(ctx context.Context, r Request) (*http.Request, error) {
	urls := c.RouterURLs
	if r.Internal {
		urls = c.InternalURLs
	}
	if r.BaseURL == "" {
		if len(urls) == 0 {
			return nil, errors.New("this cluster has no router to call")
		}
		r.BaseURL = urls[r.Router%len(urls)]
	}
	request, err := http.NewRequestWithContext(ctx, cmp.Or(r.Method, http.MethodGet), r.BaseURL+r.Path, strings.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, r.Header)
	if r.Host == "" && r.Tenant != "" && c.Domain != "" {
		r.Host = r.Tenant + "." + c.Domain
	}
	request.Host = cmp.Or(r.Host, request.Host)
	return request, nil
}

// Do makes a call. It may be used from any goroutine.
func (c *Cluster) Do(ctx context.Context, r Request) (Response, error) {
	request, err := c.NewRequest(ctx, r)
	if err != nil {
		return Response{}, err
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBody))
	return Response{Status: response.StatusCode, Header: response.Header, Body: string(body)}, err
}

// Call makes one call, and ends the test if no answer comes.
func (c *Cluster) Call(t testing.TB, r Request) Response {
	t.Helper()
	response, err := c.Do(t.Context(), r)
	Must(t, err)
	return response
}

// Get calls a path of a tenant once, through the first router.
func (c *Cluster) Get(t testing.TB, tenant, path string) Response {
	t.Helper()
	return c.Call(t, Request{Tenant: tenant, Path: path})
}

// AwaitResponse repeats a call until check accepts the answer.
func (c *Cluster) AwaitResponse(t testing.TB, r Request, check func(Response) error) Response {
	t.Helper()
	var response Response
	Eventually(t, func() (err error) {
		if response, err = c.Do(t.Context(), r); err != nil {
			return err
		}
		if err := check(response); err != nil {
			return fmt.Errorf("%s of %q on router %d answers %s: %w", r.Path, r.Tenant, r.Router, response, err)
		}
		return nil
	})
	return response
}

// AwaitBody waits until every router answers a tenant's path with 200 and this text.
func (c *Cluster) AwaitBody(t testing.TB, tenant, path, want string) {
	t.Helper()
	c.awaitEverywhere(t, tenant, path, func(r Response) error {
		if r.Status != http.StatusOK || r.Text() != want {
			return fmt.Errorf("want 200 %q", want)
		}
		return nil
	})
}

// AwaitRouted waits until the router of r has its path. It asks with a wrong method, which starts no pod and is not counted.
func (c *Cluster) AwaitRouted(t testing.TB, r Request) {
	t.Helper()
	r.Method = http.MethodDelete
	c.AwaitResponse(t, r, func(answer Response) error {
		if answer.Reason() != lodgev1.ReasonMethodNotAllowed {
			return fmt.Errorf("want %s", lodgev1.ReasonMethodNotAllowed)
		}
		return nil
	})
}

// AwaitStatus waits until every router answers a tenant's path with a status, and returns the last answer.
func (c *Cluster) AwaitStatus(t testing.TB, tenant, path string, want int) Response {
	t.Helper()
	return c.awaitEverywhere(t, tenant, path, func(r Response) error {
		if r.Status != want {
			return fmt.Errorf("want %d", want)
		}
		return nil
	})
}

func (c *Cluster) awaitEverywhere(t testing.TB, tenant, path string, check func(Response) error) (last Response) {
	t.Helper()
	for router := range max(1, len(c.RouterURLs)) {
		last = c.AwaitResponse(t, Request{Tenant: tenant, Path: path, Router: router}, check)
	}
	return last
}
