// Package rabbitmq consumes an existing queue, and publishes to queues through the default exchange.
package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"lodge.dev/lodge/internal/connector/queue"
)

type conn struct {
	amqp       *amqp.Connection
	concurrent int
	// turn guards publisher and returns: with one message under way, a return is known to be that message's.
	turn      chan struct{}
	publisher *amqp.Channel
	returns   chan amqp.Return
}

// Dial is a [queue.Dial].
func Dial(_ context.Context, s *queue.Settings) (queue.Conn, error) {
	c := &conn{concurrent: s.Concurrent(10), turn: make(chan struct{}, 1)}
	address := s.URL("host", s.Need("host"), "amqp", "amqps")
	for _, name := range []string{"certfile", "keyfile", "cacertfile"} {
		if address.Query().Has(name) {
			s.Refuse("host may not name a file with %s; put the PEM into ca, cert and key", name)
		}
	}
	config := amqp.Config{
		Vhost: s.Get("vhostName"), TLSClientConfig: s.TLS(address.Scheme == "amqps"),
		Heartbeat: queue.Timeout, Locale: "en_US", Dial: amqp.DefaultDial(queue.Timeout),
	}
	if config.TLSClientConfig != nil {
		address.Scheme, config.TLSClientConfig.ServerName = "amqps", address.Query().Get("server_name_indication")
	}
	if user, password := s.Get("username"), s.Get("password"); user != "" || password != "" {
		inURL, _ := address.User.Password()
		config.SASL = []amqp.Authentication{&amqp.PlainAuth{Username: cmp.Or(user, address.User.Username()), Password: cmp.Or(password, inURL)}}
	}
	if _, err := amqp.ParseURI(address.String()); err != nil {
		s.Refuse("host is not a valid AMQP URI")
	}
	if err := s.Err(); err != nil {
		return nil, err
	}
	var err error
	if c.amqp, err = amqp.DialConfig(address.String(), config); err != nil {
		return nil, classify(err)
	}
	return c, nil
}

func classify(err error) error {
	if known, ok := errors.AsType[*amqp.Error](err); ok && known.Code == amqp.AccessRefused {
		return queue.Denied(err)
	}
	return err
}

// watch closes the connection unless the function that it returns is called in time. The library's calls have no deadline.
func (c *conn) watch() (done func() bool) { return time.AfterFunc(2*queue.Timeout, c.Close).Stop }

func (c *conn) subscribe(name string) (*amqp.Channel, <-chan amqp.Delivery, error) {
	defer c.watch()()
	channel, err := c.amqp.Channel()
	if err != nil {
		return nil, nil, err
	}
	if err := channel.Qos(c.concurrent, 0, false); err != nil {
		return nil, nil, err
	}
	deliveries, err := channel.Consume(name, "", false, false, false, false, nil)
	return channel, deliveries, err
}

// Consume leaves an unfinished message alone: the broker takes it back when the connection closes.
func (c *conn) Consume(ctx context.Context, sub queue.Subscription) error {
	channel, deliveries, err := c.subscribe(sub.Topic)
	if err != nil {
		return classify(fmt.Errorf("consume queue %q: %w", sub.Topic, err))
	}
	closed := channel.NotifyClose(make(chan *amqp.Error, 1))
	go func() {
		if err := <-closed; err != nil {
			sub.Fail(classify(err))
		}
	}()
	sub.Ready()
	queue.Pump(ctx, sub, c.concurrent, func() (*queue.Job, error) {
		select {
		case <-ctx.Done():
			return nil, nil
		case delivery, ok := <-deliveries:
			if !ok {
				return nil, fmt.Errorf("the broker has ended the subscription to queue %q", sub.Topic)
			}
			return &queue.Job{Bytes: len(delivery.Body), Run: func() error { return handle(ctx, sub, delivery) }}, nil
		}
	})
	return nil
}

func handle(ctx context.Context, sub queue.Subscription, delivery amqp.Delivery) error {
	header := http.Header{}
	for name, value := range delivery.Headers {
		if text, ok := value.(string); ok {
			header[name] = []string{text}
		}
	}
	if delivery.ContentType != "" {
		header.Set("Content-Type", delivery.ContentType)
	}
	switch sub.Handle(ctx, queue.Message{Header: header, Body: delivery.Body}) {
	case queue.Done:
		return delivery.Ack(false)
	case queue.Failed:
		return delivery.Reject(false) // to the queue's dead-letter exchange, if it has one
	default:
		return nil
	}
}

func (c *conn) Publish(ctx context.Context, topic string, message queue.Message) error {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	defer c.watch()()
	if c.publisher == nil {
		channel, err := c.amqp.Channel()
		if err == nil {
			err = channel.Confirm(false)
		}
		if err != nil {
			return err
		}
		c.publisher, c.returns = channel, channel.NotifyReturn(make(chan amqp.Return, 1))
	}
	err := c.publish(ctx, topic, message)
	if err != nil {
		// A late return must not be taken for the next message's.
		_ = c.publisher.Close()
		c.publisher = nil
	}
	return classify(err)
}

func (c *conn) publish(ctx context.Context, topic string, message queue.Message) error {
	confirmation, err := c.publisher.PublishWithDeferredConfirmWithContext(ctx, "", topic, true, false,
		amqp.Publishing{ContentType: message.Header.Get("Content-Type"), DeliveryMode: amqp.Persistent, Body: message.Body})
	if err != nil {
		return err
	}
	if taken, err := confirmation.WaitContext(ctx); err != nil {
		return err
	} else if !taken {
		return errors.New("the broker did not take the message; the queue may be full, or the user may not write to it")
	}
	// A return comes before its confirmation.
	if len(c.returns) > 0 {
		return fmt.Errorf("queue %q does not exist", topic)
	}
	return nil
}

// Ping relies on the connection's heartbeats.
func (c *conn) Ping(context.Context) error {
	if c.amqp.IsClosed() {
		return amqp.ErrClosed
	}
	return nil
}

func (c *conn) Close() { _ = c.amqp.CloseDeadline(time.Now().Add(queue.Timeout / 2)) }
