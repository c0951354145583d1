// Package redis consumes a list of Redis or Valkey, at least once.
//
// A message is moved to a list of the trigger's own for as long as it is being
// delivered. What is found there at the start goes back to the head of the list.
package redis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"lodge.dev/lodge/internal/connector/queue"
)

// pollWait is how long a stop waits for the poll. Cutting one off could strand a message until the next start.
const pollWait = time.Second

type conn struct {
	client     *redis.Client
	concurrent int
}

// Dial is a [queue.Dial].
func Dial(ctx context.Context, s *queue.Settings) (queue.Conn, error) {
	c := &conn{concurrent: s.Concurrent(1)}
	text := s.Get("address")
	if text == "" && s.Get("host") != "" {
		text = net.JoinHostPort(s.Get("host"), cmp.Or(s.Get("port"), "6379"))
	} else {
		text = s.Need("address")
	}
	if !strings.Contains(text, "://") {
		text = "redis://" + text
	}
	address := s.URL("address", text, "redis", "rediss")
	password, _ := address.User.Password()
	database, err := strconv.Atoi(cmp.Or(s.Get("databaseIndex"), strings.Trim(address.Path, "/"), "0"))
	if err != nil || database < 0 {
		s.Refuse("databaseIndex must be a number")
	}
	options := &redis.Options{
		Network: "tcp", Addr: net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "6379")), DB: database,
		Username: cmp.Or(s.Get("username"), address.User.Username()), Password: cmp.Or(s.Get("password"), password),
		TLSConfig: s.TLS(address.Scheme == "rediss"),
		// A move that was tried again in silence would leave its first message unseen.
		MaxRetries: -1, DialerRetries: 1,
		PoolSize: c.concurrent + 2, ReadTimeout: queue.Timeout, WriteTimeout: queue.Timeout, Protocol: 2, DisableIdentity: true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}
	if err := s.Err(); err != nil {
		return nil, err
	}
	c.client = redis.NewClient(options)
	if err := c.Ping(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func classify(err error) error {
	switch {
	case redis.IsAuthError(err), redis.IsPermissionError(err):
		return queue.Denied(err)
	case redis.HasErrorPrefix(err, "WRONGTYPE"):
		return queue.Bad("a topic must be a list: %v", err)
	}
	return err
}

func (c *conn) Consume(ctx context.Context, sub queue.Subscription) error {
	taken := sub.Topic + ":" + sub.Name
	if err := c.giveBack(ctx, taken, sub.Topic); err != nil {
		return err
	}
	// This shows a key of another type, which an empty list of our own does not.
	if err := c.client.LLen(ctx, sub.Topic).Err(); err != nil {
		return classify(err)
	}
	sub.Ready()
	// The client's own timeouts bound each command.
	lasting := context.WithoutCancel(ctx)
	queue.Pump(ctx, sub, c.concurrent, func() (*queue.Job, error) {
		body, err := c.client.BLMove(lasting, sub.Topic, taken, "LEFT", "RIGHT", pollWait).Bytes()
		if errors.Is(err, redis.Nil) {
			return nil, nil
		} else if err != nil {
			return nil, classify(err)
		}
		return &queue.Job{Bytes: len(body), Run: func() error {
			if sub.Handle(ctx, queue.Message{Body: body}) == queue.Unfinished {
				return nil
			}
			return classify(c.client.LRem(lasting, taken, 1, body).Err())
		}}, nil
	})
	ctx, cancel := queue.Settling(ctx)
	defer cancel()
	return c.giveBack(ctx, taken, sub.Topic)
}

// giveBack keeps the messages' order.
func (c *conn) giveBack(ctx context.Context, taken, topic string) error {
	for {
		if err := c.client.LMove(ctx, taken, topic, "RIGHT", "LEFT").Err(); errors.Is(err, redis.Nil) {
			return nil
		} else if err != nil {
			return classify(fmt.Errorf("give back unfinished messages: %w", err))
		}
	}
}

func (c *conn) Publish(ctx context.Context, topic string, message queue.Message) error {
	return classify(c.client.RPush(ctx, topic, message.Body).Err())
}

func (c *conn) Ping(ctx context.Context) error { return classify(c.client.Ping(ctx).Err()) }

func (c *conn) Close() { _ = c.client.Close() }
