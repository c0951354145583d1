package account

import (
	"context"
	"net/http"
)

// Claim ties an idempotency key to one request. Both are digests.
type Claim struct {
	Key     string `json:"key"`
	Request string `json:"request"`
}

// Claim succeeds for the first request of a key and for its repeats. Any other is a conflict.
func (c Client) Claim(ctx context.Context, claim Claim) error {
	return c.do(ctx, http.MethodPost, "/claims", nil, claim, nil)
}
