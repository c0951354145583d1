package topic

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/broker"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/transfer"
	"lodge.dev/lodge/internal/storage/service"
)

// maxID bounds the id of an outgoing event, and a trigger's UID.
const maxID = 64

// Tables are what a backup has of topics and outboxes. Delivery goes on while they are read, so their order matters:
// with heads before events and cursors after them, no event between a cursor and its head can have been passed over.
func (s *Service) Tables() []service.Table {
	return []service.Table{
		{Name: "topics", Export: s.exportTopics, Import: importRows(s, (*account).importTopic)},
		{Name: "events", Export: s.exportEvents, Import: importRows(s, (*account).importEvent)},
		{Name: transfer.TableSubscriptions, Export: s.exportSubscriptions, Import: importRows(s, (*account).importSubscription)},
		{Name: "outbox", Export: s.exportOutbox, Import: importRows(s, (*account).importOutgoing)},
	}
}

// importRows makes one transaction of a page. It does not hold a tenant to its plan: it had these events before.
func importRows[Row any](s *Service, add func(*account, context.Context, Row) error) service.Import {
	return func(ctx context.Context, owner transfer.Owner, encoded []json.RawMessage) ([]string, error) {
		rows, err := service.DecodeRows[Row](encoded)
		if err != nil {
			return nil, err
		}
		if owner.UID == "" {
			return nil, service.BadRequest("topics and events belong to a tenant")
		}
		return nil, s.write(ctx, owner.UID, func(a *account) error {
			for _, row := range rows {
				if err := add(a, ctx, row); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

// insert runs a statement that may give way to a row which is there, and reports whether it added one.
func (a *account) insert(ctx context.Context, statement string, args ...any) (bool, error) {
	result, err := a.tx.ExecContext(ctx, statement+` ON CONFLICT DO NOTHING`, append([]any{a.tenant}, args...)...)
	if err != nil {
		return false, err
	}
	added, err := result.RowsAffected()
	return added > 0, err
}

type topicRow struct {
	Name    string `json:"name"`
	Head    int64  `json:"head"`
	Dropped int64  `json:"dropped"`
}

func (s *Service) exportTopics(ctx context.Context, owner transfer.Owner, after string) ([]json.RawMessage, string, error) {
	// A trigger whose topic has never had a valid name has its place in the one without a name, which this leaves out.
	return service.ExportRows(ctx, s.env.DB, owner, after, `SELECT name, head, dropped FROM topics WHERE tenant = $1 AND name > $2 ORDER BY name LIMIT $3`,
		func(t *topicRow) (*string, []any) { return &t.Name, []any{&t.Head, &t.Dropped} })
}

// importTopic never moves a head back.
func (a *account) importTopic(ctx context.Context, t topicRow) error {
	if err := delivery.CheckTopicName(t.Name); err != nil || t.Head < 0 {
		return service.BadRequest("topic %.100q has a name or a number that Lodge cannot have given it", t.Name)
	}
	return a.exec(ctx, `INSERT INTO topics (tenant, name, head, dropped) VALUES ($1, $2, $3, $4)
		ON CONFLICT (tenant, name) DO UPDATE SET head = $3 WHERE topics.head < $3`, t.Name, t.Head, t.Dropped)
}

type eventRow struct {
	Topic string `json:"topic"`
	Seq   int64  `json:"seq"`
	// Age is in milliseconds. It stands for a time, so that the days in a backup do not count towards retention.
	Age         int64  `json:"age"`
	Spare       bool   `json:"spare"`
	ContentType string `json:"contentType"`
	Body        []byte `json:"body"`

	// key is the number, a space and the topic.
	key string
}

func (s *Service) exportEvents(ctx context.Context, owner transfer.Owner, after string) ([]json.RawMessage, string, error) {
	number, topic, _ := strings.Cut(after, " ")
	seq, _ := strconv.ParseInt(number, 10, 64) // 0 at the start
	return service.ExportRows(ctx, s.env.DB, owner, topic, `SELECT CAST(seq AS TEXT) || ' ' || topic, topic, seq, $5 - created, spare, content_type, body
		FROM topic_events WHERE tenant = $1 AND (topic, seq) > ($2, $4) ORDER BY topic, seq LIMIT $3`,
		func(e *eventRow) (*string, []any) {
			return &e.key, []any{&e.Topic, &e.Seq, &e.Age, &e.Spare, &e.ContentType, &e.Body}
		}, seq, time.Now().UnixMilli())
}

func (a *account) importEvent(ctx context.Context, e eventRow) error {
	event := delivery.Event{Type: delivery.BuiltIn, Topic: e.Topic, ContentType: e.ContentType, Body: e.Body}
	if err := checkSaved(event); err != nil {
		return err
	}
	if err := a.importTopic(ctx, topicRow{Name: e.Topic, Head: e.Seq}); err != nil {
		return err
	}
	size := sizeOf(event)
	added, err := a.insert(ctx, `INSERT INTO topic_events (tenant, topic, seq, created, size, spare, content_type, body) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		e.Topic, e.Seq, time.Now().UnixMilli()-max(e.Age, 0), size, e.Spare, e.ContentType, e.Body)
	if !added {
		return err
	}
	if err := a.exec(ctx, `UPDATE topics SET events = events + 1, bytes = bytes + $3 WHERE tenant = $1 AND name = $2`, e.Topic, size); err != nil {
		return err
	}
	return a.charge(ctx, amount{1, size})
}

func checkSaved(event delivery.Event) error {
	if len(event.Body) > maxResponse {
		return service.BadRequest("an event of topic %.100q is larger than any that Lodge keeps", event.Topic)
	}
	return check(event)
}

// subscriptionRow is only a place in a topic. What the trigger calls is the executor's to say.
type subscriptionRow struct {
	// Trigger is the field that [transfer.Page.Retrigger] replaces.
	Trigger     string `json:"trigger"`
	Topic       string `json:"topic"`
	Acked       int64  `json:"acked"`
	Delivered   int64  `json:"delivered"`
	Failed      int64  `json:"failed"`
	LastFailure string `json:"lastFailure"`
}

func (s *Service) exportSubscriptions(ctx context.Context, owner transfer.Owner, after string) ([]json.RawMessage, string, error) {
	return service.ExportRows(ctx, s.env.DB, owner, after, `SELECT uid, topic, acked, delivered, failed, last_failure
		FROM topic_subscriptions WHERE tenant = $1 AND uid > $2 AND topic <> '' ORDER BY uid LIMIT $3`,
		func(sub *subscriptionRow) (*string, []any) {
			return &sub.Trigger, []any{&sub.Topic, &sub.Acked, &sub.Delivered, &sub.Failed, &sub.LastFailure}
		})
}

// importSubscription leaves it paused until the executor assigns it. The executor may have
// been first, with a paused one at the topic's head, but one that runs has its place already.
func (a *account) importSubscription(ctx context.Context, sub subscriptionRow) error {
	if sub.Trigger == "" || !isLine(sub.Trigger, maxID) {
		return service.BadRequest("%.100q is no trigger's UID", sub.Trigger)
	}
	if err := a.importTopic(ctx, topicRow{Name: sub.Topic}); err != nil {
		return err
	}
	// Delivery would stop for good at a number that has no event, so the cursor is put in the unbroken run that ends at the head.
	var earliest, head int64
	if err := a.row(ctx, `SELECT head, CASE WHEN EXISTS (SELECT 1 FROM topic_events WHERE tenant = $1 AND topic = $2 AND seq = head)
		THEN (SELECT max(e.seq) - 1 FROM topic_events e WHERE e.tenant = $1 AND e.topic = $2
			AND NOT EXISTS (SELECT 1 FROM topic_events WHERE tenant = $1 AND topic = $2 AND seq = e.seq - 1))
		ELSE head END FROM topics WHERE tenant = $1 AND name = $2`, sub.Topic).Scan(&head, &earliest); err != nil {
		return err
	}
	spec, err := json.Marshal(broker.Trigger{UID: sub.Trigger, Topic: sub.Topic, Paused: true})
	if err != nil {
		return err
	}
	return a.exec(ctx, `INSERT INTO topic_subscriptions (tenant, uid, topic, spec, paused, acked, delivered, failed, last_failure)
		VALUES ($1, $2, $3, $4, TRUE, $5, $6, $7, $8) ON CONFLICT (tenant, uid) DO UPDATE SET acked = $5, delivered = $6, failed = $7, last_failure = $8
		WHERE topic_subscriptions.paused AND topic_subscriptions.topic = $3`,
		sub.Trigger, sub.Topic, string(spec), min(max(sub.Acked, earliest), head), sub.Delivered, sub.Failed, asLine(sub.LastFailure))
}

type outgoingRow struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Topic    string `json:"topic"`
	Secret   string `json:"secret"`
	Created  int64  `json:"created"`
	Attempts int    `json:"attempts"`
	// Died is 0 unless it is a dead letter.
	Died        int64  `json:"died"`
	Reason      string `json:"reason"`
	Message     string `json:"message"`
	ContentType string `json:"contentType"`
	Body        []byte `json:"body"`
}

func (s *Service) exportOutbox(ctx context.Context, owner transfer.Owner, after string) ([]json.RawMessage, string, error) {
	return service.ExportRows(ctx, s.env.DB, owner, after, `SELECT id, type, topic, secret, created, attempts, coalesce(died, 0), reason, message, content_type, body
		FROM outbox WHERE tenant = $1 AND id > $2 ORDER BY id LIMIT $3`,
		func(o *outgoingRow) (*string, []any) {
			return &o.ID, []any{&o.Type, &o.Topic, &o.Secret, &o.Created, &o.Attempts, &o.Died, &o.Reason, &o.Message, &o.ContentType, &o.Body}
		})
}

// importOutgoing makes an event due now, so that a connector has its whole time to come for it.
func (a *account) importOutgoing(ctx context.Context, o outgoingRow) error {
	event := delivery.Event{Type: o.Type, Topic: o.Topic, Secret: o.Secret, ContentType: o.ContentType, Body: o.Body}
	if o.ID == "" || !isLine(o.ID, maxID) || !isBroker(o.Type) {
		return service.BadRequest("event %.100q has an id or a type that Lodge cannot have given it", o.ID)
	}
	if err := checkSaved(event); err != nil {
		return err
	}
	size := sizeOf(event)
	due, died := sql.Null[int64]{V: time.Now().UnixMilli(), Valid: o.Died == 0}, sql.Null[int64]{V: o.Died, Valid: o.Died != 0}
	added, err := a.insert(ctx, `INSERT INTO outbox (tenant, id, type, topic, secret, created, size, attempts, due, died, reason, message, content_type, body)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`,
		o.ID, o.Type, o.Topic, o.Secret, o.Created, size, max(o.Attempts, 0), due, died, asLine(o.Reason), asLine(o.Message), o.ContentType, o.Body)
	switch {
	case err != nil:
		return err
	case !added:
		return a.requireOwn(ctx, o.ID)
	}
	if err := a.charge(ctx, amount{1, size}); err != nil {
		return err
	}
	return a.noteOutbox(ctx)
}

// requireOwn is needed because the ids of outgoing events are unique across tenants.
func (a *account) requireOwn(ctx context.Context, id string) error {
	var own int64
	if err := a.row(ctx, `SELECT count(*) FROM outbox WHERE tenant = $1 AND id = $2`, id).Scan(&own); err != nil {
		return fmt.Errorf("look for event %q: %w", id, err)
	}
	if own == 0 {
		return problem.New(http.StatusConflict, manage.ReasonConflict, "event %q is another tenant's; if that tenant has just been deleted, try again in a minute", id)
	}
	return nil
}
