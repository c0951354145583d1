package topic

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/service"
)

const (
	defaultPeek  = 10
	maxPeek      = 100
	maxPeekBytes = 8 << 20
)

func (s *Service) getEvents(w http.ResponseWriter, r *http.Request, tenant membership.Tenant) error {
	topic, badTopic := builtInTopicOf(r)
	limit, badLimit := number(r, "limit", defaultPeek)
	before, badBefore := number(r, "before", math.MaxInt64)
	if err := cmp.Or(badTopic, badLimit, badBefore); err != nil {
		return err
	}
	peek, size := delivery.Peek{Events: []delivery.Peeked{}}, 0
	err := s.env.DB.Each(r.Context(), func(rows *sql.Rows) error {
		if size >= maxPeekBytes {
			return nil
		}
		var event delivery.Peeked
		var created int64
		err := rows.Scan(&event.Seq, &created, &event.Type, &event.Payload)
		event.At, size = time.UnixMilli(created).UTC(), size+len(event.Payload)
		peek.Events = append(peek.Events, event)
		return err
	}, `SELECT seq, created, content_type, body FROM topic_events WHERE tenant = $1 AND topic = $2 AND seq < $3 ORDER BY seq DESC LIMIT $4`,
		string(tenant.UID), topic, before, min(limit, maxPeek))
	if err != nil {
		return err
	}
	slices.Reverse(peek.Events)
	if peek.Head, err = s.head(r.Context(), tenant, topic); err != nil {
		return err
	}
	return service.WriteJSON(w, peek)
}

func (s *Service) head(ctx context.Context, tenant membership.Tenant, topic string) (head int64, err error) {
	err = s.env.DB.Each(ctx, func(rows *sql.Rows) error { return rows.Scan(&head) },
		`SELECT head FROM topics WHERE tenant = $1 AND name = $2`, string(tenant.UID), topic)
	return head, err
}

func (s *Service) deleteTopic(w http.ResponseWriter, r *http.Request, tenant membership.Tenant) error {
	topic, err := builtInTopicOf(r)
	if err != nil {
		return err
	}
	head, err := s.head(r.Context(), tenant, topic)
	if err != nil {
		return err
	}
	var purged delivery.Counted
	if head > 0 {
		if purged.Count, err = s.discard(r.Context(), tenant.UID, topic, head, "events were purged undelivered"); err != nil {
			return err
		}
	}
	return service.WriteJSON(w, purged)
}

func (s *Service) getTopics(w http.ResponseWriter, r *http.Request, tenant membership.Tenant) error {
	subs, err := s.subscriptionsOf(r.Context(), tenant)
	if err != nil {
		return err
	}
	slices.SortFunc(subs, func(a, b subscription) int { return strings.Compare(a.trigger.Name, b.trigger.Name) })
	triggers := map[string][]delivery.Subscriber{}
	for _, sub := range subs {
		triggers[sub.topic] = append(triggers[sub.topic], delivery.Subscriber{
			Name: sub.trigger.Name, Backlog: sub.head - sub.acked, Paused: sub.paused,
			Delivered: sub.delivered, Failed: sub.failed, LastFailure: sub.lastFailure, Stuck: sub.stuck,
		})
	}
	topics := []delivery.Topic{}
	// A trigger that never had a valid topic is under the empty name.
	err = s.env.DB.Each(r.Context(), func(rows *sql.Rows) error {
		var t delivery.Topic
		err := rows.Scan(&t.Name, &t.Head, &t.Events, &t.Bytes, &t.Dropped)
		t.Triggers = triggers[t.Name]
		topics = append(topics, t)
		return err
	}, `SELECT name, head, events, bytes, dropped FROM topics WHERE tenant = $1 AND name <> '' ORDER BY name`, string(tenant.UID))
	if err != nil {
		return err
	}
	return service.WriteJSON(w, topics)
}
