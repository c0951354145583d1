package topic

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/service"
)

const (
	maxBacklog     = 10_000
	maxKept        = 100_000
	maxTopics      = 1000
	maxContentType = 255
	// maxResponse bounds a function's answer that goes to a response topic.
	maxResponse = 1 << 20
	// rowBytes is charged for each event beside its content, so that empty ones are not free.
	rowBytes = 128
	// maxEvicted bounds one statement that makes room.
	maxEvicted = 4096
)

// origin is how an event came to be.
type origin int

const (
	fromPublisher origin = iota
	fromResponse
	fromFailure
)

// room is what a tenant may keep.
type room struct {
	amount
	backlog, topics int64
}

// roomFor gives responses and failures more than publishers can fill. A backlog
// shrinks only as they are written, so otherwise a full tenant would stay full.
func roomFor(plan membership.Plan, from origin) room {
	r := room{amount{int64(plan.QueuedCalls), plan.QueuedBytes}, maxBacklog, min(maxTopics, int64(plan.QueuedCalls))}
	if from == fromPublisher {
		return r
	}
	return room{
		amount:  r.plus(amount{r.events/4 + 1, r.bytes/4 + maxResponse}),
		backlog: r.backlog + r.backlog/4,
		topics:  r.topics + 3*int64(plan.QueueTriggers),
	}
}

func sizeOf(event delivery.Event) int64 {
	return int64(rowBytes + len(event.Topic) + len(event.ContentType) + len(event.Body))
}

// Publish writes an event in the transaction of a caller, who has enrolled the tenant
// and calls [Service.Published] after the commit. A [problem.Problem] leaves tx usable.
func (s *Service) Publish(ctx context.Context, tx *sql.Tx, tenant membership.Tenant, event delivery.Event) error {
	if err := check(event); err != nil {
		return err
	}
	a, err := lock(ctx, tx, tenant.UID)
	if err != nil {
		return err
	}
	_, err = a.publish(ctx, tenant.Plan, event, fromPublisher)
	s.metrics.countPublish(event.Type, err)
	return err
}

// publish commits an event, and returns its number.
func (s *Service) publish(ctx context.Context, tenant membership.Tenant, event delivery.Event) (seq int64, err error) {
	if err := check(event); err != nil {
		return 0, err
	}
	if err := s.env.DB.Room(); err != nil {
		return 0, err
	}
	if err := s.env.Roster.Enrol(ctx, tenant); err != nil {
		return 0, err
	}
	var refusal error
	err = s.write(ctx, tenant.UID, func(a *account) (err error) {
		if seq, err = a.publish(ctx, tenant.Plan, event, fromPublisher); problem.As(err) != nil {
			refusal, err = err, nil // the room that was made stays
		}
		return err
	})
	if err == nil {
		err = refusal
	}
	s.metrics.countPublish(event.Type, err)
	if err == nil {
		s.Published(tenant)
	}
	return seq, err
}

func check(event delivery.Event) error {
	if !isLine(event.ContentType, maxContentType) {
		return service.BadRequest("a content type is one line of at most %d bytes", maxContentType)
	}
	if event.Type == delivery.BuiltIn {
		if err := delivery.CheckTopicName(event.Topic); err != nil {
			return service.BadRequest("%v", err)
		}
		if event.Secret != "" {
			return service.BadRequest("a secret names a broker, and a built-in topic has none")
		}
		return nil
	}
	switch {
	case !isBroker(event.Type):
		return service.BadRequest("mqtype is %s or one of %s, not %.80q", delivery.BuiltIn, strings.Join(brokers(), ", "), event.Type)
	case event.Topic == "" || !isLine(event.Topic, delivery.MaxTopicName):
		return service.BadRequest("a broker's topic is one line of 1 to %d bytes", delivery.MaxTopicName)
	case event.Secret != "" && len(validation.IsDNS1123Subdomain(event.Secret)) > 0:
		return service.BadRequest("%.80q cannot be the name of a Secret", event.Secret)
	}
	return nil
}

// isLine is true for text that fits a header and a column.
func isLine(text string, limit int) bool {
	return len(text) <= limit && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// asLine makes any text fit a column and a condition.
func asLine(text string) string {
	const limit = 512
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, ""), unicode.IsControl), " ")
}

func (a *account) publish(ctx context.Context, plan membership.Plan, event delivery.Event, from origin) (int64, error) {
	limits, size, now := roomFor(plan, from), sizeOf(event), time.Now().UnixMilli()
	if event.Type != delivery.BuiltIn {
		if err := a.reserve(ctx, plan, limits, size); err != nil {
			return 0, err
		}
		return 0, a.addOutgoing(ctx, event, now)
	}
	head, subscribed, err := a.admit(ctx, event.Topic, limits)
	if err != nil {
		return 0, err
	}
	if err := a.reserve(ctx, plan, limits, size); err != nil {
		return 0, err
	}
	// The error topic has the only copy of a failed event, which therefore never gives way.
	seq, spare := head+1, !subscribed && from != fromFailure
	if err := a.exec(ctx, `INSERT INTO topics (tenant, name, head, events, bytes) VALUES ($1, $2, $3, 1, $4)
		ON CONFLICT (tenant, name) DO UPDATE SET head = $3, events = topics.events + 1, bytes = topics.bytes + $4`, event.Topic, seq, size); err != nil {
		return 0, err
	}
	if err := a.exec(ctx, `INSERT INTO topic_events (tenant, topic, seq, created, size, spare, content_type, body)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`, event.Topic, seq, now, size, spare, event.ContentType, event.Body); err != nil {
		return 0, err
	}
	if seq > maxKept {
		if _, err := a.deleteEvents(ctx, dropped, `topic = $2 AND seq = $3`, event.Topic, seq-maxKept); err != nil {
			return 0, err
		}
	}
	if !subscribed {
		return seq, nil
	}
	return seq, a.exec(ctx, `UPDATE topic_subscriptions SET due = $3 WHERE tenant = $1 AND topic = $2 AND due IS NULL AND NOT paused`, event.Topic, now)
}

// admit refuses a topic that is too far behind, or one too many.
func (a *account) admit(ctx context.Context, topic string, limits room) (head int64, subscribed bool, err error) {
	var slowest sql.Null[int64]
	err = a.row(ctx, `SELECT head, (SELECT min(acked) FROM topic_subscriptions WHERE tenant = $1 AND topic = $2)
		FROM topics WHERE tenant = $1 AND name = $2`, topic).Scan(&head, &slowest)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, false, a.admitNewTopic(ctx, limits)
	}
	if backlog := head - slowest.V; slowest.Valid && backlog >= limits.backlog {
		return 0, false, full("backlog", "a trigger of the topic %q has %d events yet to take; lodge topic list shows which", topic, backlog)
	}
	return head, slowest.Valid, err
}

func (a *account) admitNewTopic(ctx context.Context, limits room) error {
	if err := a.forgetEmptyTopics(ctx); err != nil {
		return err
	}
	var count int64
	if err := a.row(ctx, `SELECT count(*) FROM topics WHERE tenant = $1`).Scan(&count); err != nil {
		return err
	}
	if count >= limits.topics {
		return full("topics", "the tenant has %d topics, which is as many as it may; lodge topic purge empties one", count)
	}
	return nil
}

func (a *account) forgetEmptyTopics(ctx context.Context) error {
	return a.exec(ctx, `DELETE FROM topics WHERE tenant = $1 AND events = 0
		AND name NOT IN (SELECT topic FROM topic_subscriptions WHERE tenant = $1)`)
}

// reserve charges the tenant for one event, for which spare events give way, oldest first.
func (a *account) reserve(ctx context.Context, plan membership.Plan, limits room, size int64) error {
	one := amount{1, size}
	for batch := 1; batch <= maxEvicted && one.within(limits.amount) && !a.used.plus(one).within(limits.amount); batch *= 2 {
		evicted, err := a.deleteEvents(ctx, dropped, `(topic, seq) IN
			(SELECT topic, seq FROM topic_events WHERE tenant = $1 AND spare ORDER BY created, seq LIMIT $2)`, batch)
		if err != nil {
			return err
		}
		if evicted == 0 {
			break
		}
	}
	const where = "in topics, on their way to a broker or dead on that way"
	switch wanted := a.used.plus(one); {
	case wanted.events > limits.events:
		return full("queuedCalls", "the plan's queuedCalls is %d, and the tenant has %d events %s", plan.QueuedCalls, a.used.events, where)
	case wanted.bytes > limits.bytes:
		return full("queuedBytes", "the plan's queuedBytes is %d, and the tenant has %d bytes %s", plan.QueuedBytes, a.used.bytes, where)
	}
	return a.charge(ctx, one)
}

func full(limit, format string, args ...any) error {
	p := problem.New(http.StatusTooManyRequests, lodgev1.ReasonLimitExceeded, format, args...)
	p.Limit, p.RetryAfter = limit, 1
	return p
}
