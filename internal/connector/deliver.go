package connector

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/net/http/httpguts"

	"lodge.dev/lodge/internal/connector/queue"
	"lodge.dev/lodge/internal/protocol/broker"
)

// deliverer holds the rules of delivery, which are the same for every broker. It serves one session of one trigger.
type deliverer struct {
	broker.Trigger
	kind    kind
	conn    queue.Conn
	state   *state
	pace    pace
	routers http.RoundTripper
	address string
	// calls has an element for each call in flight.
	calls chan struct{}
}

func (c *connector) runTrigger(ctx context.Context, trigger broker.Trigger, state *state) {
	kind, err := kindOf(trigger.Type)
	if err == nil {
		err = check(trigger)
	}
	if err != nil {
		state.broken(err)
		return
	}
	l := link{Connection: trigger.Connection, state: state}
	if trigger.Classic {
		l.defaults = map[string]string{"consumerGroup": trigger.UID}
	}
	l.use = func(ctx context.Context, conn queue.Conn, fail func(error)) error {
		d := &deliverer{
			Trigger: trigger, kind: kind, conn: conn, state: state, pace: c.pace, routers: c.routers,
			address: fmt.Sprintf("%s/fission-function/%s/%s", c.router, c.namespace, url.PathEscape(trigger.Function)),
			calls:   make(chan struct{}, queue.MaxConcurrent),
		}
		return conn.Consume(ctx, queue.Subscription{
			Topic:  trigger.Topic,
			Name:   fmt.Sprintf("lodge_%s_%s", c.namespace, trigger.Name),
			Ready:  func() { state.connected(ctx) },
			Fail:   fail,
			Handle: d.handle,
		})
	}
	c.keep(ctx, l)
}

func check(t broker.Trigger) error {
	switch {
	case t.Topic == "" || t.Function == "":
		return queue.Bad("a trigger needs a topic and a function")
	case t.ErrorTopic == t.Topic:
		return queue.Bad("errorTopic must differ from topic, or a failed message would come back for ever")
	case !httpguts.ValidHeaderFieldValue(t.Topic + t.ResponseTopic + t.ErrorTopic + t.ContentType):
		return queue.Bad("topics and contentType may hold no control characters")
	}
	return nil
}

// handle keeps at a message until it has a verdict, or ctx ends.
func (d *deliverer) handle(ctx context.Context, message queue.Message) queue.Verdict {
	finishing, cancel := outlasting(ctx, d.pace.grace)
	defer cancel()
	t := &task{deliverer: d, ctx: ctx, finishing: finishing}
	defer d.state.unstick(&t.snag)
	original := message
	message.Header = d.requestHeader(message.Header)

	last, ok := t.attempt(message)
	if ok && last.err == nil && d.ResponseTopic != "" {
		ok = t.respond(message, &last)
	}
	if !ok {
		return queue.Unfinished
	}
	verdict := queue.Done
	if last.err != nil && d.ErrorTopic == "" {
		verdict = queue.Failed
	} else if last.err != nil {
		verdict = t.report(original, message, last)
	}
	if verdict != queue.Unfinished {
		d.state.count(last.err)
	}
	return verdict
}

// task is the delivery of one message. Nothing is tried again once ctx has ended,
// but what is under way may go on until finishing has.
type task struct {
	*deliverer
	ctx, finishing context.Context
	snag           snag
}

// attempt calls the function until there is an outcome on which the message may be settled.
func (t *task) attempt(message queue.Message) (outcome, bool) {
	// Without a place that keeps it, a message that got no answer must not be let go.
	needsAnswer := t.ErrorTopic == "" && !t.kind.keepsFailures
	pauses, began := t.pace.backoff(), time.Now()
	for used := 0; t.ctx.Err() == nil; pauses.wait(t.ctx) {
		select {
		case t.calls <- struct{}{}:
		case <-t.ctx.Done():
			return outcome{}, false
		}
		last := t.call(t.finishing, message)
		<-t.calls
		if last.err == nil {
			return last, true
		}
		if t.finishing.Err() != nil {
			break
		}
		switch last.ending {
		case answered, unanswered:
			if used++; used <= t.MaxRetries {
				t.state.unstick(&t.snag)
			} else if last.ending == answered || !needsAnswer {
				return last, true
			} else {
				t.state.stick(&t.snag, fmt.Errorf("a message gets no answer, and there is no errorTopic: %w", last.err))
			}
		case deferred, refused:
			if last.ending == refused || time.Since(began) > t.pace.patience {
				t.state.stick(&t.snag, fmt.Errorf("a message waits for function %q: %w", t.Function, last.err))
			}
			pauses.next = max(pauses.next, min(last.retryAfter, t.pace.longestPause))
		}
	}
	return outcome{}, false
}

// respond publishes an answer. One that can never be published becomes a failure. It is false if ctx ends first.
func (t *task) respond(message queue.Message, answer *outcome) bool {
	if len(answer.body) > maxAnswerBytes {
		answer.err = fmt.Errorf("the answer is over the %d bytes that respTopic may get", maxAnswerBytes)
		return true
	}
	response := queue.Message{Key: message.Key, Body: answer.body}
	if t.kind.answerHeaders {
		response.Header = portable(answer.header)
	}
	for pauses := t.pace.backoff(); ; {
		switch err := t.publish("respTopic", t.ResponseTopic, response); {
		case err == nil, errors.Is(err, queue.ErrEmpty):
			return true
		case errors.Is(err, queue.ErrUnfit):
			answer.err = errors.New(t.state.describe(err))
			return true
		default:
			t.state.stick(&t.snag, err)
		}
		if !pauses.wait(t.ctx) {
			return false
		}
	}
}

// report gives the failure to the error topic. If that can never take the report, a broker that keeps
// failures gets the message back, and with any other the topic gets the message itself.
func (t *task) report(original, sent queue.Message, last outcome) queue.Verdict {
	for pauses := t.pace.backoff(); ; {
		report, err := t.errorMessage(sent, last)
		if err == nil {
			err = t.publish("errorTopic", t.ErrorTopic, report)
		}
		if errors.Is(err, queue.ErrUnfit) && t.kind.keepsFailures {
			return queue.Failed
		}
		for _, smaller := range standIns(original, t.state.describe(last.err)) {
			if errors.Is(err, queue.ErrUnfit) {
				err = t.publish("errorTopic", t.ErrorTopic, smaller)
			}
		}
		if err == nil {
			return queue.Done
		}
		t.state.stick(&t.snag, err)
		if !pauses.wait(t.ctx) {
			return queue.Unfinished
		}
	}
}

func (t *task) publish(field, topic string, message queue.Message) error {
	ctx, cancel := context.WithTimeout(t.finishing, queue.Timeout)
	defer cancel()
	if err := t.conn.Publish(ctx, topic, message); err != nil {
		return fmt.Errorf("publish to %s %q: %w", field, topic, err)
	}
	return nil
}
