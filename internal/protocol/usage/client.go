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

	"lodge.dev/lodge/internal/base/problem"
)

// Path takes records on storage's mesh port, and answers queries on its archive port.
const Path = "/v1/usage"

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

// Query selects the hours that overlap the time from Since up to Until.
type Query struct {
	// Tenant is empty for all.
	Tenant string
	// Since is zero for the first record, and Until for now.
	Since, Until time.Time
}

// Report is the answer to a Query.
type Report struct {
	// Since and Until are the query's, widened to whole hours.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until"`
	// Rows are in order of tenant and function.
	Rows []Row `json:"rows"`
}

// Client reads usage, which only the operator may.
type Client struct {
	// URL is that of storage's archive port, such as the near end of a port-forward.
	URL string
	// HTTP is the default client if nil.
	HTTP *http.Client
}

// Report returns the sums by tenant and function.
func (c Client) Report(ctx context.Context, query Query) (Report, error) {
	values := url.Values{}
	if query.Tenant != "" {
		values.Set("tenant", query.Tenant)
	}
	for name, t := range map[string]time.Time{"since": query.Since, "until": query.Until} {
		if !t.IsZero() {
			values.Set(name, t.UTC().Format(time.RFC3339Nano))
		}
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(c.URL, "/")+Path+"?"+values.Encode(), nil)
	if err != nil {
		return Report{}, err
	}
	resp, err := cmp.Or(c.HTTP, http.DefaultClient).Do(req)
	if err != nil {
		return Report{}, fmt.Errorf("read usage: %w", err)
	}
	defer resp.Body.Close()
	var report Report
	if err = refusal(resp); err == nil {
		err = json.NewDecoder(resp.Body).Decode(&report)
	}
	if err != nil {
		return Report{}, fmt.Errorf("read usage: %w", err)
	}
	return report, nil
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
