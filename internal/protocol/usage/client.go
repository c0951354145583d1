package usage

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/base/problem"
)

// Path takes records on storage's mesh port. It and the others answer queries on its archive port.
const (
	Path        = "/v1/usage"
	PathSums    = Path + "/sums"
	PathTraffic = Path + "/traffic"
	PathRecent  = Path + "/recent"
)

// StorageSink sends records to storage's mesh port at address. It is nil if address is empty.
func StorageSink(address string, mesh *tls.Config) Sink {
	if address == "" {
		return nil
	}
	// A connection for each record is cheap, and none outlives a storage pod.
	client := &http.Client{Transport: &http.Transport{
		TLSClientConfig:   mesh,
		DialContext:       (&net.Dialer{Timeout: 3 * time.Second}).DialContext,
		DisableKeepAlives: true,
	}}
	return func(ctx context.Context, record Record) error {
		body, err := json.Marshal(record)
		if err != nil {
			return err
		}
		req, err := http.NewRequestWithContext(ctx, http.MethodPut, "https://"+address+Path, bytes.NewReader(body))
		if err != nil {
			return err
		}
		resp, err := client.Do(req)
		if err != nil {
			return fmt.Errorf("store usage: %w", err)
		}
		defer resp.Body.Close()
		if err := refusal(resp); err != nil {
			return fmt.Errorf("store usage: %w", err)
		}
		return nil
	}
}

// Client reads usage, which only the operator and the console may.
type Client struct {
	// URL is that of storage's archive port, such as the near end of a port-forward.
	URL string
	// HTTP is the default client if nil.
	HTTP *http.Client
}

// Report returns the sums by tenant and function, all at once. Only the operator may ask for it.
func (c Client) Report(ctx context.Context, query Query) (report Report, err error) {
	values := url.Values{}
	if query.Tenant != "" {
		values.Set("tenant", query.Tenant)
	}
	for name, t := range map[string]time.Time{"since": query.Since, "until": query.Until} {
		if !t.IsZero() {
			values.Set(name, t.UTC().Format(time.RFC3339Nano))
		}
	}
	err = c.ask(ctx, http.MethodGet, Path+"?"+values.Encode(), nil, &report)
	return report, err
}

// Sums returns a page of sums.
func (c Client) Sums(ctx context.Context, query SumsQuery) (report Report, err error) {
	err = c.ask(ctx, http.MethodPost, PathSums, query, &report)
	return report, err
}

// Traffic returns a tenant's calls over time.
func (c Client) Traffic(ctx context.Context, query TrafficQuery) (traffic Traffic, err error) {
	err = c.ask(ctx, http.MethodPost, PathTraffic, query, &traffic)
	return traffic, err
}

// Recent returns the calls, errors and busy time of each tenant that was called in the last hour.
func (c Client) Recent(ctx context.Context) (recent map[types.UID]Counts, err error) {
	err = c.ask(ctx, http.MethodGet, PathRecent, nil, &recent)
	return recent, err
}

func (c Client) ask(ctx context.Context, method, path string, question, answer any) error {
	var body bytes.Buffer
	if question != nil {
		if err := json.NewEncoder(&body).Encode(question); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path, &body)
	if err != nil {
		return err
	}
	resp, err := cmp.Or(c.HTTP, http.DefaultClient).Do(req)
	if err != nil {
		return fmt.Errorf("read usage: %w", err)
	}
	defer resp.Body.Close()
	if err = refusal(resp); err == nil {
		err = json.NewDecoder(resp.Body).Decode(answer)
	}
	if err != nil {
		return fmt.Errorf("read usage: %w", err)
	}
	return nil
}

func refusal(resp *http.Response) error {
	if p := problem.FromResponse(resp); p != nil {
		return p
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("storage answered %s", resp.Status)
	}
	return nil
}
