package topic

import (
	"errors"
	"fmt"
	"slices"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/delivery"
)

const (
	longestPause = 15 * time.Second
	// patience is how many times an event waits for its function before it is called stuck.
	patience = 4
)

// outcome is how an event's delivery has ended. It is stored while the topic that it goes to is full.
type outcome struct {
	// Failure is empty for a success, which alone has the others.
	Failure     string `json:"failure,omitempty"`
	ContentType string `json:"contentType,omitempty"`
	Body        []byte `json:"body,omitempty"`
}

// verdict is what follows from a call: an outcome, or else another call after a pause.
type verdict struct {
	outcome         *outcome
	pause           time.Duration
	attempts, waits int
	stuck           string
}

// judge takes what [Sender.Send] returned for the event after sub's cursor.
func judge(sub subscription, result delivery.Result, err error, retry time.Duration) verdict {
	v := verdict{attempts: sub.attempts, waits: sub.waits, stuck: sub.stuck}
	if notReached(err) {
		v.wait(retry)
		if p := problem.As(err); p != nil {
			v.pause = max(v.pause, min(time.Duration(p.RetryAfter)*time.Second, longestPause))
		}
		if v.waits > patience {
			v.stuck = asLine(fmt.Sprintf("event %d waits for its function: %s", sub.acked+1, describe(err)))
		}
		return v
	}
	v.attempts++
	failure := fmt.Sprintf("the function answered %d", result.StatusCode)
	if err != nil {
		failure = describe(err)
	}
	succeeded := err == nil && result.StatusCode/100 == 2
	switch {
	case succeeded && result.Truncated && sub.trigger.ResponseTopic != "":
		v.outcome = &outcome{Failure: "the function's answer is over 1 MiB, which is too much for respTopic"}
	case succeeded:
		v.outcome = &outcome{Body: result.Body}
		if isLine(result.ContentType, maxContentType) {
			v.outcome.ContentType = result.ContentType
		}
	case v.attempts <= sub.trigger.MaxRetries:
		v.pause, v.stuck = retry, ""
	case err == nil || sub.trigger.ErrorTopic != "":
		v.outcome = &outcome{Failure: failure}
	default:
		v.wait(retry)
		v.stuck = asLine(fmt.Sprintf("event %d got no answer from its function, and there is no errorTopic to take it: %s", sub.acked+1, failure))
	}
	return v
}

func (v *verdict) wait(first time.Duration) {
	v.pause = doubled(first, v.waits, longestPause)
	v.waits++
}

// notReached is true for a refusal that says nothing about the event. A router may not yet know what the executor does.
func notReached(err error) bool {
	p := problem.As(err)
	if p == nil {
		return errors.Is(err, delivery.ErrNotSent)
	}
	return p.Transient() || slices.Contains([]string{
		lodgev1.ReasonSuspended, lodgev1.ReasonNotATenant, lodgev1.ReasonTenantNotReady,
		lodgev1.ReasonFunctionNotFound, lodgev1.ReasonAliasNotFound, lodgev1.ReasonVersionNotFound,
	}, p.Reason)
}

// describe keeps the addresses of Lodge's servers from the tenant.
func describe(err error) string {
	if p := problem.As(err); p != nil {
		return p.Error()
	}
	if errors.Is(err, delivery.ErrNotSent) {
		return delivery.ErrNotSent.Error()
	}
	return "the connection to the router broke before the answer was whole"
}
