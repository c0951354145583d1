// Package gateway calls the router's gateway, which lets a user who has rights
// in one namespace alone invoke its functions, upload its archives and ask for what it has stored.
package gateway

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/rights"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/headers"
)

const (
	// tokenSeconds is the shortest life that Kubernetes gives a token.
	tokenSeconds = 600

	maxReplyBytes = 64 << 10
)

// Location says where the gateway is.
type Location struct {
	// URL wins over the Tenant's status.gatewayURL.
	URL string
	// LodgeNamespace has the Service that is reached through the API server when neither URL is set.
	LodgeNamespace string
}

// Client calls the gateway for one tenant. It follows no redirect, so its tokens go nowhere else.
type Client struct {
	cluster   *cluster.Cluster
	namespace string
	base      string
	transport http.RoundTripper
	proxied   bool
	// audience is the usual one if empty.
	audience string
}

// New returns a tenant's client.
func New(c *cluster.Cluster, tenant *lodgev1.Tenant, at Location) (*Client, error) {
	g := &Client{cluster: c, namespace: tenant.Namespace, base: cmp.Or(at.URL, tenant.Status.GatewayURL), transport: http.DefaultTransport}
	if g.base == "" {
		transport, err := rest.TransportFor(c.REST)
		if err != nil {
			return nil, err
		}
		g.transport, g.proxied = transport, true
		g.base = c.Core.RESTClient().Get().Namespace(cmp.Or(at.LodgeNamespace, cluster.DefaultLodgeNamespace)).
			Resource("services").Name("router-gateway:http").SubResource("proxy").URL().String()
	}
	if err := cluster.CheckURL("gateway", g.base); err != nil {
		return nil, err
	}
	g.base = strings.TrimRight(g.base, "/") + "/v1/namespaces/" + url.PathEscape(g.namespace)
	return g, nil
}

// For returns a client whose tokens have another audience, as some paths need.
func (g *Client) For(audience string) *Client {
	other := *g
	other.audience = audience
	return &other
}

// Call is a request to a function.
type Call struct {
	Function, Method string
	// Path is what the function sees, and may have a query.
	Path   string
	Header http.Header
	Body   io.Reader
}

// Invoke returns the function's answer, whatever its status. Lodge's own refusal is a *problem.Problem.
func (g *Client) Invoke(ctx context.Context, call Call) (*http.Response, error) {
	if g.proxied && call.Header.Get("Authorization") != "" {
		return nil, advice.GiveGateway.Errorf("the API server's proxy does not pass an Authorization header on")
	}
	target, err := url.Parse(g.base + "/functions/" + url.PathEscape(call.Function) + "/" + strings.TrimPrefix(call.Path, "/"))
	if err != nil {
		return nil, err
	}
	target.RawQuery = strings.ReplaceAll(target.RawQuery, " ", "%20")
	req, err := http.NewRequestWithContext(ctx, call.Method, target.String(), call.Body)
	if err != nil {
		return nil, err
	}
	if call.Header != nil {
		req.Header = call.Header.Clone()
	}
	return g.sendAsTenant(req)
}

// Do sends a request to one of storage's paths below the tenant's, such as "/calls". Path is escaped.
// It returns a 2xx answer, whose body may stream. Lodge's own refusal is a *problem.Problem.
func (g *Client) Do(ctx context.Context, method, path string, query url.Values, header http.Header, body io.Reader) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, g.base+path, body)
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = query.Encode()
	if header != nil {
		req.Header = header.Clone()
	}
	resp, err := g.sendAsTenant(req)
	if err == nil && resp.StatusCode >= http.StatusMultipleChoices {
		resp.Body.Close()
		return nil, foreignAnswer(req, resp)
	}
	return resp, err
}

func foreignAnswer(req *http.Request, resp *http.Response) error {
	return fmt.Errorf("%s answered %s, and not as Lodge's gateway does", req.URL.Host, resp.Status)
}

func (g *Client) sendAsTenant(req *http.Request) (*http.Response, error) {
	token, err := g.cluster.Core.ServiceAccounts(g.namespace).CreateToken(req.Context(), string(rights.Fetcher), &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{Audiences: []string{cmp.Or(g.audience, account.Audience)}, ExpirationSeconds: new(int64(tokenSeconds))},
	}, metav1.CreateOptions{})
	if err != nil {
		return nil, fmt.Errorf("get a token for the gateway: %w", err)
	}
	return g.send(req, token.Status.Token)
}

// Archive is stored code.
type Archive struct {
	URL    string `json:"url"`
	SHA256 string `json:"sha256"`
}

// Upload stores code for a Package whose upload annotation holds the digest of token.
func (g *Client) Upload(ctx context.Context, pkg, token string, body io.Reader, size int64) (Archive, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, g.base+"/packages/"+url.PathEscape(pkg)+"/archive", body)
	if err != nil {
		return Archive{}, err
	}
	req.ContentLength = size
	req.Header.Set("Content-Type", "application/octet-stream")
	resp, err := g.send(req, token)
	if err != nil {
		return Archive{}, err
	}
	defer resp.Body.Close()
	var archive Archive
	if resp.StatusCode >= http.StatusMultipleChoices || json.NewDecoder(io.LimitReader(resp.Body, maxReplyBytes)).Decode(&archive) != nil {
		return Archive{}, foreignAnswer(req, resp)
	}
	return archive, nil
}

func (g *Client) send(req *http.Request, token string) (*http.Response, error) {
	req.Header.Set(headers.Token, token)
	resp, err := g.transport.RoundTrip(req)
	if err != nil {
		return nil, fmt.Errorf("reach the gateway at %s: %w", req.URL.Host, err)
	}
	if p := problem.FromResponse(resp); p != nil {
		resp.Body.Close()
		return nil, p
	}
	if g.proxied && resp.StatusCode >= http.StatusBadRequest {
		if refusal := apiRefusal(resp); refusal != "" {
			resp.Body.Close()
			return nil, advice.GiveGateway.Errorf("reach the gateway through the API server: %s", refusal)
		}
	}
	return resp, nil
}

// apiRefusal returns the message of an answer that is the API server's own, and leaves any other to be read.
func apiRefusal(resp *http.Response) string {
	if resp.Header.Get("Content-Type") != "application/json" {
		return ""
	}
	var seen bytes.Buffer
	var refusal metav1.Status
	err := json.NewDecoder(io.TeeReader(io.LimitReader(resp.Body, maxReplyBytes), &seen)).Decode(&refusal)
	resp.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(&seen, resp.Body), resp.Body}
	if err != nil || refusal.Kind != "Status" || refusal.APIVersion != "v1" {
		return ""
	}
	return refusal.Message
}
