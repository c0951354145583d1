package topic

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/service"
)

const (
	defaultPeek  = 10
	maxPeek      = 100
	maxPeekBytes = 8 << 20
	maxJSONBytes = 4 << 20
)

// tenantHandler answers for the tenant that the router has settled on.
type tenantHandler func(http.ResponseWriter, *http.Request, membership.Tenant) error

// Routes are served on the mesh port.
func (s *Service) Routes() map[string]service.Handler {
	const topics, outbox = delivery.TenantPrefix + delivery.TopicsPath, delivery.TenantPrefix + delivery.OutboxPath
	own := func(handler tenantHandler) service.Handler { return s.serve(s.env.TenantOf, handler) }
	return map[string]service.Handler{
		"GET " + topics:                 own(s.getTopics),
		"POST " + topics + "/{topic}":   own(s.postEvent),
		"GET " + topics + "/{topic}":    own(s.getEvents),
		"DELETE " + topics + "/{topic}": own(s.deleteTopic),

		"POST " + outbox:             own(s.postClaim),
		"POST " + outbox + "/settle": own(s.postSettlements),

		"PUT " + delivery.TenantPrefix + delivery.SubscriptionsPath: own(s.putSubscriptions),
		"GET /v1" + delivery.SubscriptionsPath:                      s.getReports,

		"POST " + delivery.TopicPrefix + "/publish": s.serve(s.tenantInScope, s.postEvent),
		"GET " + delivery.TopicPrefix + "/peek":     s.serve(s.tenantInScope, s.getEvents),
	}
}

func (s *Service) serve(tenantOf func(*http.Request) (membership.Tenant, error), handler tenantHandler) service.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		tenant, err := tenantOf(r)
		if err != nil {
			return err
		}
		return handler(w, r, tenant)
	}
}

// tenantInScope is for Fission's paths, on which only the operator's ?namespace= counts.
func (s *Service) tenantInScope(r *http.Request) (membership.Tenant, error) {
	scope, namespace := r.Header.Get(delivery.HeaderScope), r.URL.Query().Get("namespace")
	switch {
	case scope == "":
		return membership.Tenant{}, problem.New(http.StatusForbidden, lodgev1.ReasonStorageDenied, "the request is made for no tenant")
	case scope != delivery.ScopeAll:
		return s.env.Tenant(scope, r.Header.Get(delivery.HeaderTenantUID))
	case namespace == "":
		return membership.Tenant{}, service.BadRequest("namespace is required of a caller who is not a tenant")
	}
	tenant, ok := s.env.Lookup(namespace)
	if !ok {
		return tenant, problem.New(http.StatusNotFound, lodgev1.ReasonNotATenant, "the namespace %.80q is not a tenant", namespace)
	}
	return tenant, nil
}

func topicOf(r *http.Request) string { return cmp.Or(r.PathValue("topic"), r.URL.Query().Get("topic")) }

func builtInTopicOf(r *http.Request) (string, error) {
	if kind := r.URL.Query().Get("mqtype"); kind != "" && kind != delivery.BuiltIn {
		return "", service.BadRequest("Lodge keeps only built-in topics; ask the broker for its own")
	}
	if err := delivery.CheckTopicName(topicOf(r)); err != nil {
		return "", service.BadRequest("%v", err)
	}
	return topicOf(r), nil
}

func (s *Service) postEvent(w http.ResponseWriter, r *http.Request, tenant membership.Tenant) error {
	if tenant.Suspended {
		return suspended()
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, delivery.MaxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return problem.New(http.StatusRequestEntityTooLarge, lodgev1.ReasonLimitExceeded, "an event has at most %d KiB", delivery.MaxBodyBytes>>10)
	} else if err != nil {
		return service.BadRequest("the event did not arrive whole")
	}
	query := r.URL.Query()
	seq, err := s.publish(r.Context(), tenant, delivery.Event{
		Type: cmp.Or(query.Get("mqtype"), delivery.BuiltIn), Topic: topicOf(r), Secret: query.Get("secret"),
		ContentType: r.Header.Get("Content-Type"), Body: body,
	})
	if err != nil {
		return err
	}
	return service.WriteJSON(w, delivery.Published{Published: true, Seq: seq})
}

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
	var purged delivery.Purged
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

func number(r *http.Request, name string, unset int64) (int64, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return unset, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 1 {
		return 0, service.BadRequest("%s must be a whole number above 0, not %.80q", name, text)
	}
	return n, nil
}

func readJSON(w http.ResponseWriter, r *http.Request, into any) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxJSONBytes))
	if err == nil {
		err = json.Unmarshal(body, into)
	}
	if err != nil {
		return service.BadRequest("the body is not the JSON that this route takes: %v", err)
	}
	return nil
}

func suspended() error {
	return problem.New(http.StatusForbidden, lodgev1.ReasonSuspended, "the tenant is suspended")
}
