package journal

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

const storeTimeout = 15 * time.Second

var (
	// ErrOff means that storage has no database, or is too old to keep logs.
	ErrOff = errors.New("storage keeps no logs")
	// ErrRefused means that storage will never take this very request.
	ErrRefused = errors.New("storage has refused the logs")
)

// Store is the client of storage's mesh port.
type Store struct {
	url    string
	client *http.Client
}

// NewStore returns a client of the storage at address.
func NewStore(address string, mesh *tls.Config) *Store {
	return &Store{url: "https://" + address, client: &http.Client{Timeout: storeTimeout, Transport: &http.Transport{
		TLSClientConfig: mesh,
		DialContext:     (&net.Dialer{Timeout: 3 * time.Second}).DialContext,
		IdleConnTimeout: 5 * time.Second,
	}}}
}

// Append stores a batch.
func (s *Store) Append(ctx context.Context, batch *Batch) error {
	return s.post(ctx, AppendPath, batch, nil)
}

// Cursors returns how far each of the streams that storage knows has been stored.
func (s *Store) Cursors(ctx context.Context, streams []string) (map[string]Cursor, error) {
	var cursors map[string]Cursor
	err := s.post(ctx, CursorPath, streams, &cursors)
	return cursors, err
}

// Close ends the connections that are idle.
func (s *Store) Close() { s.client.CloseIdleConnections() }

func (s *Store) post(ctx context.Context, path string, request, answer any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := s.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if err := storeError(resp); err != nil || answer == nil {
		return err
	}
	return json.NewDecoder(resp.Body).Decode(answer)
}

func storeError(resp *http.Response) error {
	if resp.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	p := problem.FromResponse(resp)
	if p == nil {
		p = &problem.Problem{Status: resp.StatusCode, Reason: resp.Status}
	}
	switch {
	case p.Reason == lodgev1.ReasonDatabaseOff, p.Status == http.StatusNotFound:
		return fmt.Errorf("%w: %w", ErrOff, p)
	case p.Status == http.StatusBadRequest, p.Status == http.StatusRequestEntityTooLarge:
		return fmt.Errorf("%w: %w", ErrRefused, p)
	default:
		return p
	}
}
