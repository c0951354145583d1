package fetcher

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// announceTimeout is short because by then the kubelet has told the executor.
const announceTimeout = 3 * time.Second

// announce tells the executor that this fetcher listens. Nothing depends on its success.
func announce(ctx context.Context, config Config, port int) {
	ctx, cancel := context.WithTimeout(ctx, announceTimeout)
	defer cancel()
	body, _ := json.Marshal(fetcherapi.Announcement{ // strings and numbers only
		Namespace: config.Namespace, Name: config.Name, Token: config.Token,
		RuntimePort: config.RuntimePort, FetcherPort: port,
	})
	address := strings.TrimSuffix(config.Announce, fetcherapi.PathAnnounce) + fetcherapi.PathAnnounce
	transport := newTransport()
	transport.DisableKeepAlives = true
	err := retry(ctx, func() error {
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
		if err != nil {
			return err
		}
		req.Header.Set("Content-Type", "application/json")
		resp, err := transport.RoundTrip(req)
		if err != nil {
			return transient(reasonLoadFailed, "%v", err)
		}
		return resp.Body.Close()
	})
	if err != nil {
		config.Log.Info("Could not announce the pod; the executor will learn of it from the kubelet", "error", failureOf(err, "").Detail)
	}
}
