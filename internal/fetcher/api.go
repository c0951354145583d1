package fetcher

import (
	"context"
	"errors"

	"lodge.dev/lodge/internal/protocol/inpod"
)

// apiClient reads objects in the pod's namespace, and tries again when that fails.
type apiClient struct {
	reader *inpod.Reader
	// reason is given when the API server fails.
	reason string
}

func (c Config) newAPIClient(reason string) (*apiClient, error) {
	reader, err := inpod.NewReader(c.API, c.Root, c.Namespace, newTransport())
	if err != nil {
		return nil, err
	}
	return &apiClient{reader: reader, reason: reason}, nil
}

func (a *apiClient) close() { a.reader.Close() }

// get decodes one object. The group is a path such as /api/v1.
func (a *apiClient) get(ctx context.Context, group, resource, name string, object any) error {
	return retry(ctx, func() error {
		err := a.reader.Get(ctx, group, resource, name, object)
		if err == nil || errors.Is(err, inpod.ErrNotFound) {
			return err
		}
		return transient(a.reason, "get %s/%s from the API server: %v", resource, name, causeOf(ctx, err))
	})
}
