package fetcher

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// maxObjectBytes is above the largest object that the API server stores, as JSON.
const maxObjectBytes = 8 << 20

var errNotFound = errors.New("not found")

// apiClient reads objects in the pod's namespace with the pod's token.
type apiClient struct {
	config    Config
	token     string
	transport *http.Transport
	// reason is given when the API server fails.
	reason string
}

func (c Config) newAPIClient(reason string) (*apiClient, error) {
	token, tokenErr := os.ReadFile(c.path(fetcherapi.DirAccount, "token"))
	authority, authorityErr := os.ReadFile(c.path(fetcherapi.DirAccount, "ca.crt"))
	if err := errors.Join(tokenErr, authorityErr); err != nil {
		return nil, fmt.Errorf("read the pod's credentials: %w", err)
	}
	transport := newTransport()
	transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
	transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(authority)
	return &apiClient{config: c, token: string(bytes.TrimSpace(token)), transport: transport, reason: reason}, nil
}

func (a *apiClient) close() { a.transport.CloseIdleConnections() }

// get decodes one object. The group is a path such as /api/v1.
func (a *apiClient) get(ctx context.Context, group, resource, name string, object any) error {
	address := fmt.Sprintf("%s%s/namespaces/%s/%s/%s", a.config.API, group, a.config.Namespace, resource, url.PathEscape(name))
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return fmt.Errorf("address the API server: %w", err)
	}
	req.Header.Set("Authorization", "Bearer "+a.token)
	req.Header.Set("Accept", "application/json")
	fail := func(cause any) error {
		return transient(a.reason, "get %s/%s from the API server: %v", resource, name, cause)
	}
	return retry(ctx, func() error {
		resp, err := a.transport.RoundTrip(req)
		if err != nil {
			return fail(causeOf(ctx, err))
		}
		defer resp.Body.Close()
		body := json.NewDecoder(io.LimitReader(resp.Body, maxObjectBytes))
		switch resp.StatusCode {
		case http.StatusOK:
			if err := body.Decode(object); err != nil {
				return fail(err)
			}
			return nil
		case http.StatusNotFound, http.StatusBadRequest: // the latter for a name that no object can have
			return errNotFound
		default:
			// Even a 403 passes, since the executor repairs the grant.
			status := struct{ Message string }{resp.Status}
			_ = body.Decode(&status) // the HTTP status will do
			return fail(status.Message)
		}
	})
}
