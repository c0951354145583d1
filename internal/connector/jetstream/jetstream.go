// Package jetstream consumes a subject of NATS JetStream through a durable pull consumer.
package jetstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"lodge.dev/lodge/internal/connector/queue"
)

// ours describes the consumers that a connector has made, and so may change.
const ours = "made by Lodge"

// overStreamLimit is the server's code for a message over a stream's max_msg_size.
const overStreamLimit jetstream.ErrorCode = 10054

type conn struct {
	nats             *nats.Conn
	js               jetstream.JetStream
	stream, consumer string
	ackWait          time.Duration
	concurrent       int
}

// Dial is a [queue.Dial].
func Dial(_ context.Context, s *queue.Settings) (queue.Conn, error) {
	c := &conn{stream: s.Get("stream"), consumer: s.Get("consumer"), concurrent: s.Concurrent(1)}
	var err error
	if c.ackWait, err = time.ParseDuration(cmp.Or(s.Get("ackwait"), "30s")); err != nil || c.ackWait < time.Second {
		s.Refuse("ackwait must be a duration of 1s or more, such as 30s")
	}
	servers := s.List("natsServer")
	for _, server := range servers {
		if !strings.Contains(server, "://") {
			server = "nats://" + server
		}
		s.URL("natsServer", server, "nats", "tls", "ws", "wss")
	}
	options := []nats.Option{
		nats.Name("lodge"), nats.NoReconnect(), nats.Timeout(queue.Timeout), nats.FlusherTimeout(queue.Timeout),
		nats.UserInfo(s.Get("username"), s.Get("password")), nats.Token(s.Get("token")),
		// The default handler prints. These errors are read from LastError.
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	}
	if creds := s.Get("creds"); creds != "" {
		if !strings.Contains(creds, "-----BEGIN") {
			s.Refuse("creds must hold the text of a .creds file, not its name")
		}
		options = append(options, nats.UserCredentialBytes([]byte(creds+"\n")))
	}
	if config := s.TLS(false); config != nil {
		options = append(options, nats.Secure(config))
	}
	if err := s.Err(); err != nil {
		return nil, err
	}
	if c.nats, err = nats.Connect(strings.Join(servers, ","), options...); err != nil {
		return nil, classify(err)
	}
	if c.js, err = jetstream.New(c.nats); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func classify(err error) error {
	is := func(target error) bool { return errors.Is(err, target) }
	switch {
	case slices.ContainsFunc([]error{nats.ErrAuthorization, nats.ErrAuthExpired, nats.ErrAuthRevoked, nats.ErrAccountAuthExpired, nats.ErrPermissionViolation}, is):
		return queue.Denied(err)
	case slices.ContainsFunc([]error{nats.ErrBadSubject, jetstream.ErrInvalidSubject, jetstream.ErrInvalidConsumerName, jetstream.ErrInvalidStreamName}, is):
		return queue.Bad("%v", err)
	case is(nats.ErrMaxPayload), is(&jetstream.APIError{ErrorCode: overStreamLimit}):
		return queue.Unfit(err)
	}
	return err
}

// explain looks for a refusal behind err: the server tells of one aside, and leaves the request unanswered.
func (c *conn) explain(err error) error {
	if last := classify(c.nats.LastError()); err != nil && errors.Is(last, queue.ErrDenied) {
		return last
	}
	return classify(err)
}

func (c *conn) Consume(ctx context.Context, sub queue.Subscription) error {
	consumer, err := c.findConsumer(ctx, sub)
	if err != nil {
		return c.explain(err)
	}
	ackWait := consumer.CachedInfo().Config.AckWait
	sub.Ready()
	queue.Pump(ctx, sub, c.concurrent, func() (*queue.Job, error) {
		poll, cancel := context.WithTimeout(ctx, 2*queue.Timeout)
		defer cancel()
		msg, err := consumer.Next(jetstream.FetchContext(poll))
		if errors.Is(err, nats.ErrTimeout) || errors.Is(err, context.DeadlineExceeded) {
			// Silence is also what a lost consumer gives.
			_, err = c.findConsumer(ctx, sub)
			return nil, c.explain(err)
		} else if err != nil {
			return nil, c.explain(err)
		}
		return &queue.Job{Bytes: len(msg.Data()), Run: func() error { return handle(ctx, sub, msg, ackWait) }}, nil
	})
	return nil
}

func handle(ctx context.Context, sub queue.Subscription, msg jetstream.Msg, ackWait time.Duration) error {
	verdict := sub.Holding(ctx, queue.Message{Header: http.Header(msg.Headers()), Body: msg.Data()}, ackWait, msg.InProgress)
	ctx, cancel := queue.Settling(ctx)
	defer cancel()
	switch verdict {
	case queue.Done:
		return msg.DoubleAck(ctx)
	case queue.Failed:
		return msg.Term()
	default:
		return msg.Nak()
	}
}

// findConsumer makes the durable consumer, or takes the tenant's own as it is.
func (c *conn) findConsumer(ctx context.Context, sub queue.Subscription) (consumer jetstream.Consumer, err error) {
	ctx, cancel := context.WithTimeout(ctx, queue.Timeout)
	defer cancel()
	stream, name := c.stream, cmp.Or(c.consumer, strings.ReplaceAll(sub.Name, ".", "_"))
	if stream == "" {
		if stream, err = c.js.StreamNameBySubject(ctx, sub.Topic); err != nil {
			return nil, fmt.Errorf("find the stream of subject %q: %w", sub.Topic, err)
		}
	}
	wanted := jetstream.ConsumerConfig{Durable: name, Description: ours, FilterSubject: sub.Topic, AckPolicy: jetstream.AckExplicitPolicy, AckWait: c.ackWait}
	consumer, err = c.js.Consumer(ctx, stream, name)
	switch {
	case errors.Is(err, jetstream.ErrNotPullConsumer):
		return nil, queue.Bad("consumer %q is a push consumer; delete it, or name another", name)
	case errors.Is(err, jetstream.ErrConsumerNotFound):
		return c.js.CreateConsumer(ctx, stream, wanted)
	case err != nil:
		return nil, fmt.Errorf("look up consumer %q of stream %q: %w", name, stream, err)
	}
	found := consumer.CachedInfo().Config
	sameSubject := found.FilterSubject == sub.Topic || slices.Contains(found.FilterSubjects, sub.Topic)
	outdated := !sameSubject || found.AckWait != c.ackWait
	filtered := found.FilterSubject != "" || len(found.FilterSubjects) > 0
	switch {
	case found.Description == ours && outdated:
		return c.js.UpdateConsumer(ctx, stream, wanted)
	case found.AckPolicy != jetstream.AckExplicitPolicy:
		return nil, queue.Bad("consumer %q must have explicit acknowledgements", name)
	case filtered && !sameSubject:
		return nil, queue.Bad("consumer %q is for another subject than %q", name, sub.Topic)
	}
	return consumer, nil
}

func (c *conn) Publish(ctx context.Context, topic string, message queue.Message) error {
	_, err := c.js.PublishMsg(ctx, &nats.Msg{Subject: topic, Header: nats.Header(message.Header), Data: message.Body})
	if errors.Is(err, jetstream.ErrNoStreamResponse) {
		return fmt.Errorf("no stream takes subject %q", topic)
	}
	return c.explain(err)
}

func (c *conn) Ping(ctx context.Context) error { return c.explain(c.nats.FlushWithContext(ctx)) }

func (c *conn) Close() { c.nats.Close() }
