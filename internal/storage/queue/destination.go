package queue

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"k8s.io/utils/ptr"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/delivery"
)

const (
	// maxDepth ends a circle of destinations.
	maxDepth = 3
	// maxEchoBytes is the largest request that a destination is shown.
	maxEchoBytes = 64 << 10
)

// report is Fission's envelope for a destination.
type report struct {
	Version        string `json:"version"`
	RequestContext struct {
		InvocationID string `json:"invocationId"`
		FunctionRef  string `json:"functionRef"`
		Condition    string `json:"condition"`
		Attempts     int    `json:"attempts"`
		Depth        int    `json:"depth"`
	} `json:"requestContext"`
	RequestPayload        []byte `json:"requestPayload,omitempty"`
	RequestPayloadOmitted bool   `json:"requestPayloadOmitted,omitempty"`
	ResponseContext       struct {
		StatusCode int  `json:"statusCode"`
		Truncated  bool `json:"truncated,omitempty"`
	} `json:"responseContext"`
	ResponsePayload []byte `json:"responsePayload,omitempty"`
}

// reportOf leaves out both payloads if it is to be brief.
func reportOf(namespace string, c *call, o outcome, brief bool) report {
	r := report{Version: "1.0", RequestPayload: c.body}
	about := &r.RequestContext
	about.InvocationID, about.FunctionRef = c.id, namespace+"/"+c.function
	about.Attempts, about.Depth, about.Condition = o.attempts, c.Depth, conditionOf(o.reason)
	if brief || len(c.body) > maxEchoBytes {
		r.RequestPayload, r.RequestPayloadOmitted = nil, true
	}
	if o.result != nil {
		r.ResponseContext.StatusCode, r.ResponseContext.Truncated, r.ResponsePayload = o.result.StatusCode, o.result.Truncated, o.result.Body
	}
	if brief && len(r.ResponsePayload) > 0 {
		r.ResponsePayload, r.ResponseContext.Truncated = nil, true
	}
	return r
}

func conditionOf(reason string) string {
	switch reason {
	case "":
		return "Success"
	case reasonExpired:
		return "EventAgeExceeded"
	case reasonRejected:
		return "Http4xx"
	default:
		return "RetriesExhausted"
	}
}

// tellDestination stores the news of a call's end, in the transaction that ends it.
func (s *settlement) tellDestination(ctx context.Context, f *flight, a *account) error {
	p := policyOf(f.Policy)
	to := p.onFailure
	if f.outcome.state == delivery.Succeeded {
		to = p.onSuccess
	}
	if to == nil {
		return nil
	}
	// A hand-over takes its call's place, and so is never refused. It may be far larger, which this bounds.
	brief := to.Function != nil && a.open.bytes/2 > f.owner.Plan.QueuedBytes
	body, err := json.Marshal(reportOf(f.owner.Name, f.call, f.outcome, brief))
	switch {
	case err != nil:
		return err
	case to.Topic != nil:
		return s.publish(ctx, f, to.Topic, body)
	case to.Function == nil:
		return nil
	case f.Depth >= maxDepth:
		return s.drop(ctx, f, f.id, fmt.Sprintf("%d destinations have led to this call already", f.Depth))
	default:
		return s.handOver(ctx, f, a, to.Function, body)
	}
}

func (s *settlement) publish(ctx context.Context, f *flight, to *fissionv1.TopicDestination, body []byte) error {
	if s.config.Publish == nil {
		return s.drop(ctx, f, f.id, "topics are not served")
	}
	event := delivery.Event{Type: to.MessageQueueType, Topic: to.Topic, Secret: to.Secret, ContentType: "application/json", Body: body}
	err := s.config.Publish(ctx, s.tx, f.owner, event)
	if p := problem.As(err); p != nil {
		return s.drop(ctx, f, f.id, p.Error())
	}
	if s.config.Published != nil {
		s.after = append(s.after, func() { s.config.Published(f.owner) })
	}
	return err
}

func (s *settlement) handOver(ctx context.Context, f *flight, a *account, to *fissionv1.FunctionDestination, body []byte) error {
	target := to.Name
	if pin := cmp.Or(to.Alias, to.Version); pin != "" {
		target += ":" + pin
	}
	c, err := newCall(f.tenant, delivery.Submission{
		Function:  handOvers,
		Request:   delivery.Request{Method: http.MethodPost, Path: "/", Header: http.Header{"Content-Type": {"application/json"}}, Body: body},
		Policy:    &fissionv1.Invocation{MaxAge: "168h", Retry: &fissionv1.Retry{MaxAttempts: ptr.To[int32](100)}},
		RequestID: f.requestID,
		Depth:     f.Depth + 1,
	}, &handOver{To: target, From: f.id}, s.now)
	if err != nil {
		return err
	}
	a.open.add(c.size)
	s.notices = append(s.notices, notice{c.lane, f.owner.Name, c.due})
	return s.insert(ctx, s.tx, c)
}

// endHandOver keeps nothing of it: the destination has a call of its own by now, or never will.
func (s *settlement) endHandOver(ctx context.Context, f *flight, a *account) error {
	p := s.params()
	var size int64
	err := s.tx.QueryRowContext(ctx, `DELETE FROM calls WHERE `+f.held(p)+` RETURNING size`, p.Values...).Scan(&size)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	a.open.remove(size)
	if f.outcome.state == delivery.Dead && f.HandOver != nil {
		return s.drop(ctx, f, f.HandOver.From, cmp.Or(f.outcome.message, f.outcome.reason))
	}
	return nil
}

// drop says in the message of the call with this id that its destination is not told.
func (s *settlement) drop(ctx context.Context, f *flight, id, cause string) error {
	s.after = append(s.after, s.metrics.dropped.Inc)
	_, err := s.tx.ExecContext(ctx, `UPDATE calls SET message = message || CASE WHEN message = '' THEN '' ELSE '; ' END || $1
		WHERE tenant = $2 AND id = $3 AND state <> 'running'`, storable("its destination was not told: "+cause), string(f.tenant), id)
	return err
}
