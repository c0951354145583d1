// Package topic publishes to a tenant's topics and looks into them, through the gateway.
package topic

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/manage"
)

// maxAnswerBytes is above the largest peek, in base64.
const maxAnswerBytes = 32 << 20

// Client is for the gateway's tenant. Lodge's refusal is a *problem.Problem.
type Client struct {
	Gateway *gateway.Client
}

// List returns the built-in topics that have an event or a trigger, by name.
func (c Client) List(ctx context.Context) ([]delivery.Topic, error) {
	return ask[[]delivery.Topic](ctx, c, http.MethodGet, delivery.TopicsPath, nil, nil, nil)
}

// Publish returns once the event is committed. One for a broker is then on its way there.
func (c Client) Publish(ctx context.Context, event delivery.Event) (delivery.Published, error) {
	if err := cmp.Or(checkName(event.Type, event.Topic), event.CheckSize()); err != nil {
		return delivery.Published{}, manage.Invalidf("%v", err)
	}
	query := url.Values{"mqtype": {event.Type}, "secret": {event.Secret}}
	header := http.Header{"Content-Type": {event.ContentType}}
	return ask[delivery.Published](ctx, c, http.MethodPost, pathOf(event.Topic), query, header, bytes.NewReader(event.Body))
}

// Peek returns the newest events that a topic keeps, or the newest before a number that is not 0.
func (c Client) Peek(ctx context.Context, topic string, limit int, before int64) (delivery.Peek, error) {
	if err := delivery.CheckTopicName(topic); err != nil {
		return delivery.Peek{}, manage.Invalidf("%v", err)
	}
	query := url.Values{"limit": {strconv.Itoa(limit)}}
	if before != 0 {
		query.Set("before", strconv.FormatInt(before, 10))
	}
	return ask[delivery.Peek](ctx, c, http.MethodGet, pathOf(topic), query, nil, nil)
}

// Purge deletes a topic's events, delivered or not, and counts them.
func (c Client) Purge(ctx context.Context, topic string) (int64, error) {
	if err := delivery.CheckTopicName(topic); err != nil {
		return 0, manage.Invalidf("%v", err)
	}
	purged, err := ask[delivery.Counted](ctx, c, http.MethodDelete, pathOf(topic), nil, nil, nil)
	return purged.Count, err
}

func checkName(kind, topic string) error {
	if kind == delivery.BuiltIn {
		return delivery.CheckTopicName(topic)
	}
	if topic == "" {
		return errors.New("the topic has no name")
	}
	return nil
}

func pathOf(topic string) string { return delivery.TopicsPath + "/" + url.PathEscape(topic) }

func ask[T any](ctx context.Context, c Client, method, path string, query url.Values, header http.Header, body io.Reader) (T, error) {
	var answer T
	resp, err := c.Gateway.Do(ctx, method, path, query, header, body)
	if err != nil {
		return answer, err
	}
	defer resp.Body.Close()
	if err := json.NewDecoder(io.LimitReader(resp.Body, maxAnswerBytes)).Decode(&answer); err != nil {
		return answer, fmt.Errorf("read the gateway's answer: %w", err)
	}
	return answer, nil
}
