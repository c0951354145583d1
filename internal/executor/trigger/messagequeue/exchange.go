package messagequeue

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"lodge.dev/lodge/internal/base/problem"
)

// peer is storage or a connector.
type peer struct {
	http *http.Client
	url  string
	// limit bounds an answer's bytes.
	limit int64
}

// exchange sends body, if there is one, and reads the answer. The peer's refusal is a [problem.Problem].
func (p peer) exchange(ctx context.Context, method, path string, header http.Header, body, answer any) error {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, p.url+path, &encoded)
	if err != nil {
		return err
	}
	req.Header = header
	req.Header.Set("Content-Type", "application/json")
	resp, err := p.http.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if refusal := problem.FromResponse(resp); refusal != nil {
		return refusal
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("it answers with status %d", resp.StatusCode)
	}
	return json.NewDecoder(io.LimitReader(resp.Body, p.limit)).Decode(answer)
}
