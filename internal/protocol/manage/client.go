package manage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"

	"lodge.dev/lodge/internal/base/problem"
)

const (
	maxErrorBytes = 256 << 10
	// maxPages ends a list that a faulty server never would.
	maxPages = 10_000
)

// Client calls one console with one token. It follows no redirect, so the token goes nowhere else.
type Client struct {
	// URL is the console's origin.
	URL, Token string
	// Transport is the default one if nil.
	Transport http.RoundTripper
}

// Call sends a request and returns its answer. A refusal is an [*Error].
func Call[Out any](ctx context.Context, c Client, in Request[Out]) (out Out, err error) {
	resp, err := c.send(ctx, in.Op(), in)
	if err != nil {
		return out, err
	}
	if file, ok := any(&out).(*File); ok {
		_, params, _ := mime.ParseMediaType(resp.Header.Get("Content-Disposition"))
		*file = File{Name: params["filename"], Body: resp.Body}
		return out, nil
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusNoContent {
		return out, nil
	}
	if err := json.NewDecoder(resp.Body).Decode(&out); err != nil {
		return out, fmt.Errorf("read the answer of %s: %w", c.URL, err)
	}
	return out, nil
}

// All returns the items of every page of a list.
func All[T any](ctx context.Context, c Client, in interface {
	Request[Page[T]]
	Paged() *Paging
}) ([]T, error) {
	items := []T{}
	for range maxPages {
		page, err := Call(ctx, c, in)
		if items = append(items, page.Items...); err != nil || page.Next == "" {
			return items, err
		}
		in.Paged().Page = page.Next
	}
	return items, fmt.Errorf("the list has more than %d pages", maxPages)
}

// Follow hands each item of a stream to take, until the stream or ctx ends.
func Follow[T any](ctx context.Context, c Client, in Request[Stream[T]], take func(T)) error {
	resp, err := c.send(ctx, in.Op(), in)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	for lines := json.NewDecoder(resp.Body); ; {
		var line Line[T]
		switch err := lines.Decode(&line); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			return fmt.Errorf("%w: %w", ErrCutOff, err)
		case line.Error != nil:
			return line.Error
		case line.Done:
			return nil
		case line.Item != nil:
			take(*line.Item)
		}
	}
}

// ErrCutOff means that a stream ended without its last line.
var ErrCutOff = errors.New("the connection to the API was lost")

func (c Client) send(ctx context.Context, op Op, in any) (*http.Response, error) {
	req, err := encode(ctx, c.URL, op, in)
	if err != nil {
		return nil, err
	}
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	resp, err := cmp.Or(c.Transport, http.DefaultTransport).RoundTrip(req)
	if err != nil {
		return nil, fmt.Errorf("reach the API at %s: %w", c.URL, err)
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		return resp, nil
	}
	defer resp.Body.Close()
	var refusal Error
	if resp.Header.Get(problem.HeaderReason) == "" || json.NewDecoder(io.LimitReader(resp.Body, maxErrorBytes)).Decode(&refusal) != nil {
		return nil, fmt.Errorf("%s answered %s, and not as Lodge's API does", c.URL, resp.Status)
	}
	return nil, &refusal
}
