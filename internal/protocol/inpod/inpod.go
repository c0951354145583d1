// Package inpod is how a program in a tenant's pod finds its ports and reads
// from the API server, on a real node and on lodge-dev's.
//
// It links no Kubernetes library, because the fetcher uses it.
package inpod

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// The variables that lodge-dev's node sets, where containers are processes of one host.
const (
	// EnvRoot is the folder under which the volumes appear.
	EnvRoot = "LODGE_ROOT"
	// EnvPorts maps the container's ports to the host's.
	EnvPorts = "LODGE_PORTS"
)

// TypeAccountToken is the type of the Secrets that a tenant's settings may not name.
const TypeAccountToken = "kubernetes.io/service-account-token"

// maxObjectBytes is above the largest object that the API server stores, as JSON.
const maxObjectBytes = 8 << 20

// ErrNotFound says that an object does not exist.
var ErrNotFound = errors.New("not found")

// Port returns the real port of a container's port.
func Port(getenv func(string) string, port int) int {
	if mapped, ok := fetcherapi.MapPort(getenv(EnvPorts), port); ok {
		return mapped
	}
	return port
}

// ListenAddress returns where to listen on a real port: everywhere in a container, and on loopback on a shared host.
func ListenAddress(getenv func(string) string, port int) string {
	host := ""
	if getenv(EnvPorts) != "" {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, strconv.Itoa(port))
}

// APIServer returns the API server's URL.
func APIServer(getenv func(string) string) string {
	return "https://" + net.JoinHostPort(getenv("KUBERNETES_SERVICE_HOST"), getenv("KUBERNETES_SERVICE_PORT"))
}

// Secret is what is read of one.
type Secret struct {
	Type string
	Data map[string][]byte
}

// Reader reads objects in the pod's namespace. It holds the pod's token, which expires, so it is for brief use.
type Reader struct {
	server, namespace, token string
	transport                *http.Transport
}

// NewReader reads the pod's credentials below root, and takes over transport.
func NewReader(server, root, namespace string, transport *http.Transport) (*Reader, error) {
	token, tokenErr := os.ReadFile(filepath.Join(root, fetcherapi.DirAccount, "token"))
	authority, authorityErr := os.ReadFile(filepath.Join(root, fetcherapi.DirAccount, "ca.crt"))
	if err := errors.Join(tokenErr, authorityErr); err != nil {
		return nil, fmt.Errorf("read the pod's credentials: %w", err)
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
	transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(authority)
	return &Reader{server: server, namespace: namespace, token: string(bytes.TrimSpace(token)), transport: transport}, nil
}

// Close ends the reader's connections.
func (r *Reader) Close() { r.transport.CloseIdleConnections() }

// Get decodes one object. The group is a path such as /api/v1. Any error but [ErrNotFound]
// may pass, even a 403, since the executor repairs the grant.
func (r *Reader) Get(ctx context.Context, group, resource, name string, object any) error {
	address := fmt.Sprintf("%s%s/namespaces/%s/%s/%s", r.server, group, r.namespace, resource, url.PathEscape(name))
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return fmt.Errorf("address the API server: %w", err)
	}
	req.Header.Set("Authorization", "Bearer "+r.token)
	req.Header.Set("Accept", "application/json")
	resp, err := r.transport.RoundTrip(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body := json.NewDecoder(io.LimitReader(resp.Body, maxObjectBytes))
	switch resp.StatusCode {
	case http.StatusOK:
		return body.Decode(object)
	case http.StatusNotFound, http.StatusBadRequest: // the latter for a name that no object can have
		return ErrNotFound
	default:
		status := struct{ Message string }{resp.Status}
		_ = body.Decode(&status) // the HTTP status will do
		return errors.New(status.Message)
	}
}
