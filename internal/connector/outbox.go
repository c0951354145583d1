package connector

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/connector/queue"
	"lodge.dev/lodge/internal/protocol/broker"
	"lodge.dev/lodge/internal/protocol/delivery"
)

const (
	claimLimit = 16
	// maxClaimBytes leaves room for base64.
	maxClaimBytes = 2 * claimLimit * delivery.MaxBodyBytes
	// maxShipments bounds the outlets' batches in flight, and so the events in memory.
	maxShipments = 8
)

// parcel is an event that is handed to an outlet.
type parcel struct {
	event  delivery.Event
	result chan<- error
}

func (c *connector) runOutlet(ctx context.Context, outlet broker.Outlet, p *part) {
	c.keep(ctx, link{Connection: outlet.Connection, state: p.state, use: func(ctx context.Context, conn queue.Conn, _ func(error)) error {
		p.state.connected(ctx)
		var failing snag
		defer p.state.unstick(&failing)
		for {
			select {
			case <-ctx.Done():
				return nil
			case next := <-p.parcels:
				err := publishEvent(ctx, conn, next.event)
				if p.state.count(err); err == nil {
					p.state.unstick(&failing)
				} else if !errors.Is(err, queue.ErrUnfit) {
					p.state.stick(&failing, err)
				}
				next.result <- err
			}
		}
	}})
}

func publishEvent(ctx context.Context, conn queue.Conn, event delivery.Event) error {
	ctx, cancel := queue.Settling(ctx)
	defer cancel()
	message := queue.Message{Body: event.Body}
	if event.ContentType != "" {
		message.Header = portable(http.Header{"Content-Type": {event.ContentType}})
	}
	if err := conn.Publish(ctx, event.Topic, message); err != nil {
		return fmt.Errorf("publish to %q: %w", event.Topic, err)
	}
	return nil
}

// runOutbox claims events until ctx ends. Each outlet's share is shipped apart, so that a slow broker delays no other.
func (c *connector) runOutbox(ctx context.Context) {
	var shipments sync.WaitGroup
	defer shipments.Wait()
	room := make(chan struct{}, maxShipments)
	// latest has each outlet's last shipment, which its next one follows.
	latest := map[string]chan struct{}{}
	for pauses := c.pace.backoff(); ctx.Err() == nil; {
		var events []delivery.Outgoing
		if err := c.askOutbox(ctx, "", delivery.Claim{Limit: claimLimit, Wait: longestWait}, &events); err != nil {
			if ctx.Err() == nil {
				c.log.Warn("the outbox cannot be read", "cause", err)
			}
			pauses.wait(ctx)
			continue
		}
		if pauses = c.pace.backoff(); len(events) == 0 {
			pauses.wait(ctx) // an outbox that does not wait must not be asked in a spin
		}
		// After this, an event could be published while it is offered again.
		deadline := time.Now().Add(delivery.ClaimLife - 2*queue.Timeout)
		shares := map[string][]delivery.Outgoing{}
		for _, event := range events {
			key := broker.Outlet{Name: event.Secret, Connection: broker.Connection{Type: event.Type}}.Key()
			shares[key] = append(shares[key], event)
		}
		for key, share := range shares {
			room <- struct{}{}
			before, done := latest[key], make(chan struct{})
			latest[key] = done
			shipments.Go(func() {
				defer func() { close(done); <-room }()
				if before != nil {
					<-before
				}
				ctx, cancel := context.WithDeadline(ctx, deadline)
				defer cancel()
				c.ship(ctx, key, share)
			})
		}
	}
}

// ship publishes events in their order, and settles them. What it leaves unsettled is offered again.
func (c *connector) ship(ctx context.Context, key string, events []delivery.Outgoing) {
	var settlements []delivery.Settlement
	for _, event := range events {
		refusal, tried := c.handOver(ctx, key, event.Event)
		if !tried {
			break
		}
		settlements = append(settlements, delivery.Settlement{ID: event.ID, Error: refusal})
	}
	if len(settlements) == 0 {
		return
	}
	ctx, cancel := queue.Settling(ctx)
	defer cancel()
	for pauses := c.pace.backoff(); ; {
		err := c.askOutbox(ctx, "/settle", settlements, nil)
		if err == nil {
			return
		}
		if !pauses.wait(ctx) {
			c.log.Warn("events could not be settled, and will be published again", "cause", err)
			return
		}
	}
}

// handOver returns why the broker does not have the event, or nothing if it has.
func (c *connector) handOver(ctx context.Context, key string, event delivery.Event) (refusal string, tried bool) {
	for ctx.Err() == nil {
		c.mu.Lock()
		outlet := c.outlets[key]
		c.mu.Unlock()
		if outlet == nil {
			return fmt.Sprintf("no broker of type %q is known by the Secret %q", event.Type, event.Secret), true
		}
		switch state := outlet.state.read(); state.Reason {
		case lodgev1.ReasonBrokerAway, lodgev1.ReasonBrokerDenied, lodgev1.ReasonBadQueueSettings:
			return state.Reason + ": " + state.Message, true
		}
		result := make(chan error, 1)
		select {
		case outlet.parcels <- parcel{event: event, result: result}:
			if err := <-result; err != nil {
				return outlet.state.describe(err), true
			}
			return "", true
		case <-time.After(c.pace.firstPause): // it is connecting, or has been replaced
		case <-ctx.Done():
		}
	}
	return "", false
}

func (c *connector) askOutbox(ctx context.Context, path string, question, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, longestWait+queue.Timeout)
	defer cancel()
	body, err := json.Marshal(question)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.router+delivery.TenantPath(c.namespace)+delivery.OutboxPath+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := c.routers.RoundTrip(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if p := problem.FromResponse(resp); p != nil {
		return p
	}
	if resp.StatusCode/100 != 2 {
		return fmt.Errorf("the router answered %s", resp.Status)
	}
	if answer == nil {
		return nil
	}
	return json.NewDecoder(io.LimitReader(resp.Body, maxClaimBytes)).Decode(answer)
}
