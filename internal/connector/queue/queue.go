// Package queue is what the connector asks of a broker, and what the brokers' packages share.
//
// A broker's package moves messages and holds no rule of delivery. It does not
// reconnect either: it says that it has failed, and the connector dials again.
package queue

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

const (
	// Timeout bounds one exchange with a broker.
	Timeout = 10 * time.Second
	// MaxConcurrent bounds a trigger's calls in flight.
	MaxConcurrent = 64
	// MaxMessageBytes bounds a message that is given to a function.
	MaxMessageBytes = 4 << 20
)

// An error that wraps none of these means that the broker is away.
var (
	// ErrDenied marks a refusal of the credentials, or of their rights.
	ErrDenied = errors.New("the broker refuses the credentials")
	// ErrSettings marks what only a change of the trigger or its Secret can mend.
	ErrSettings = errors.New("bad settings")
	// ErrUnfit marks a message that the broker will never take.
	ErrUnfit = errors.New("the broker cannot take this message")
	// ErrEmpty is from a broker that has no messages without a body.
	ErrEmpty = fmt.Errorf("%w: it is empty", ErrUnfit)
)

// Bad returns an [ErrSettings]. It must not quote a value that could be a credential.
func Bad(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrSettings, fmt.Sprintf(format, args...))
}

// Denied marks err as an [ErrDenied].
func Denied(err error) error { return fmt.Errorf("%w: %w", ErrDenied, err) }

// Unfit marks err as an [ErrUnfit].
func Unfit(err error) error { return fmt.Errorf("%w: %w", ErrUnfit, err) }

// Message is one from a broker, or for one.
type Message struct {
	// Key is Kafka's.
	Key    []byte
	Header http.Header
	Body   []byte
}

// Verdict is what should become of a message.
type Verdict int

const (
	// Unfinished gives the message back to the broker. It is the verdict only once the handler's context has ended.
	Unfinished Verdict = iota
	// Done acknowledges it: the function has succeeded, or the error topic has it.
	Done
	// Failed rejects it, in the broker's own way: the function has failed, and no error topic takes it.
	Failed
)

// Subscription is a trigger's wish for messages.
type Subscription struct {
	Topic string
	// Name is for what the broker keeps about the trigger. A trigger that is made again has the same.
	Name string
	// Ready is called once no new message can be missed.
	Ready func()
	// Fail ends the subscription's context, so that the fault shows while calls are still finishing.
	Fail func(error)
	// Handle may take any time. Once ctx has ended, it only finishes the call in flight.
	Handle func(ctx context.Context, message Message) Verdict
}

// Conn is a connection to a broker.
type Conn interface {
	// Consume returns an error if it cannot begin. Otherwise it returns when ctx has ended and every message is settled.
	Consume(ctx context.Context, sub Subscription) error
	// Publish returns once the broker has the message.
	Publish(ctx context.Context, topic string, message Message) error
	// Ping asks whether the broker is still there.
	Ping(ctx context.Context) error
	Close()
}

// Dial connects to a broker.
type Dial func(ctx context.Context, settings *Settings) (Conn, error)

// Holding handles a message, and meanwhile renews the claim on it well within each life.
func (s Subscription) Holding(ctx context.Context, message Message, life time.Duration, renew func() error) Verdict {
	verdict := make(chan Verdict)
	go func() { verdict <- s.Handle(ctx, message) }()
	ticker := time.NewTicker(max(life/3, 100*time.Millisecond))
	defer ticker.Stop()
	for {
		select {
		case v := <-verdict:
			return v
		case <-ticker.C:
			if err := renew(); err != nil {
				s.Fail(fmt.Errorf("keep a message during its call: %w", err))
			}
		}
	}
}

// Settling returns a context for one exchange that must take place even though ctx has ended.
func Settling(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), Timeout)
}
