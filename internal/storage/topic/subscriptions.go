package topic

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/broker"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/service"
)

// subscription is a trigger with its place in a topic.
type subscription struct {
	tenantUID, namespace string
	trigger              broker.Trigger
	// spec is trigger as it is stored.
	spec, topic       string
	paused            bool
	acked, head       int64
	delivered, failed int64
	lastFailure       string
	attempts, waits   int
	stuck             string
}

const selectSubscriptions = `SELECT s.tenant, n.name, s.spec, s.topic, s.paused, s.acked, t.head,
	s.delivered, s.failed, s.last_failure, s.attempts, s.waits, s.stuck
	FROM topic_subscriptions s JOIN tenants n ON n.uid = s.tenant JOIN topics t ON t.tenant = s.tenant AND t.name = s.topic `

// collect is the row function of selectSubscriptions.
func collect(into *[]subscription) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var sub subscription
		if err := rows.Scan(&sub.tenantUID, &sub.namespace, &sub.spec, &sub.topic, &sub.paused, &sub.acked, &sub.head,
			&sub.delivered, &sub.failed, &sub.lastFailure, &sub.attempts, &sub.waits, &sub.stuck); err != nil {
			return err
		}
		err := json.Unmarshal([]byte(sub.spec), &sub.trigger)
		*into = append(*into, sub)
		return err
	}
}

func (s *Service) subscriptionsOf(ctx context.Context, tenant membership.Tenant) (subs []subscription, err error) {
	err = s.env.DB.Each(ctx, collect(&subs), selectSubscriptions+`WHERE s.tenant = $1`, string(tenant.UID))
	return subs, err
}

func (sub subscription) idle() bool { return sub.paused || sub.acked >= sub.head }

func (sub subscription) state() broker.State {
	state := broker.State{
		Generation: sub.trigger.Generation, Reason: lodgev1.ReasonConsuming,
		Delivered: sub.delivered, Failed: sub.failed, LastFailure: sub.lastFailure,
	}
	if err := checkTrigger(sub.trigger); err != nil {
		state.Reason, state.Message = lodgev1.ReasonBadQueueSettings, err.Error()
	} else if sub.paused {
		state.Reason, state.Message = lodgev1.ReasonConnecting, "the trigger is paused, and keeps its place in the topic"
	} else if sub.stuck != "" {
		state.Reason, state.Message = lodgev1.ReasonMessageStuck, sub.stuck
	}
	return state
}

func checkTrigger(trigger broker.Trigger) error {
	if err := delivery.CheckTopicName(trigger.Topic); err != nil {
		return fmt.Errorf("topic: %w", err)
	}
	if err := delivery.CheckTopicName(trigger.ResponseTopic); err != nil && trigger.ResponseTopic != "" {
		return fmt.Errorf("respTopic: %w", err)
	}
	if err := delivery.CheckTopicName(trigger.ErrorTopic); err != nil && trigger.ErrorTopic != "" {
		return fmt.Errorf("errorTopic: %w", err)
	}
	if !isLine(trigger.ContentType, maxContentType) {
		return fmt.Errorf("contentType must be one line of at most %d bytes", maxContentType)
	}
	if trigger.MaxRetries < 0 {
		return errors.New("maxRetries must not be negative")
	}
	return nil
}

// reportOf makes Serial a checksum, so that all replicas agree on it.
func reportOf(subs []subscription) broker.Report {
	report := broker.Report{Triggers: map[string]broker.State{}}
	for _, sub := range subs {
		state := sub.state()
		report.Triggers[sub.trigger.UID] = state
		report.Serial += int64(crc32.ChecksumIEEE(fmt.Appendln(nil, sub.trigger.UID, state.Generation, state.Reason, state.Message)))
	}
	return report
}

func (s *Service) getReports(w http.ResponseWriter, r *http.Request) error {
	var subs []subscription
	if err := s.env.DB.Each(r.Context(), collect(&subs), selectSubscriptions); err != nil {
		return err
	}
	byNamespace := map[string][]subscription{}
	for _, sub := range subs {
		if _, err := s.env.Tenant(sub.namespace, sub.tenantUID); err == nil {
			byNamespace[sub.namespace] = append(byNamespace[sub.namespace], sub)
		}
	}
	reports := map[string]broker.Report{}
	for namespace, own := range byNamespace {
		reports[namespace] = reportOf(own)
	}
	return service.WriteJSON(w, reports)
}

func (s *Service) putSubscriptions(w http.ResponseWriter, r *http.Request, tenant membership.Tenant) error {
	var assignment broker.Assignment
	if err := readJSON(w, r, &assignment); err != nil {
		return err
	}
	subs, err := s.assign(r.Context(), tenant, assignment.Triggers)
	if err != nil {
		return err
	}
	return service.WriteJSON(w, reportOf(subs))
}

// assign makes triggers the tenant's only ones. It writes nothing if they are already.
func (s *Service) assign(ctx context.Context, tenant membership.Tenant, triggers []broker.Trigger) ([]subscription, error) {
	wanted := map[string]string{}
	for _, trigger := range triggers {
		if _, twice := wanted[trigger.UID]; twice || trigger.UID == "" {
			return nil, service.BadRequest("the trigger %q has no UID of its own", trigger.Name)
		}
		spec, err := json.Marshal(trigger)
		if err != nil {
			return nil, err
		}
		wanted[trigger.UID] = string(spec)
	}
	subs, err := s.subscriptionsOf(ctx, tenant)
	if err != nil || maps.Equal(specsOf(subs), wanted) {
		return subs, err
	}
	if err := s.env.Roster.Enrol(ctx, tenant); err != nil {
		return nil, err
	}
	if err := s.write(ctx, tenant.UID, func(a *account) error { return a.assign(ctx, triggers, wanted) }); err != nil {
		return nil, err
	}
	s.wakeDispatcher()
	return s.subscriptionsOf(ctx, tenant)
}

func specsOf(subs []subscription) map[string]string {
	specs := map[string]string{}
	for _, sub := range subs {
		specs[sub.trigger.UID] = sub.spec
	}
	return specs
}

func (a *account) assign(ctx context.Context, triggers []broker.Trigger, specs map[string]string) error {
	var subs []subscription
	if err := a.each(ctx, collect(&subs), selectSubscriptions+`WHERE s.tenant = $1`); err != nil {
		return err
	}
	present := map[string]subscription{}
	for _, sub := range subs {
		present[sub.trigger.UID] = sub
	}
	for _, trigger := range triggers {
		old := present[trigger.UID]
		delete(present, trigger.UID)
		if old.spec == specs[trigger.UID] {
			continue
		}
		if err := a.subscribe(ctx, old, trigger, specs[trigger.UID]); err != nil {
			return err
		}
	}
	for _, old := range present {
		if err := a.unsubscribe(ctx, old); err != nil {
			return err
		}
	}
	return a.forgetEmptyTopics(ctx)
}

// subscribe keeps the place of old, which may be zero, unless the trigger has moved to another topic.
func (a *account) subscribe(ctx context.Context, old subscription, trigger broker.Trigger, spec string) error {
	topic, known := trigger.Topic, old.spec != ""
	if delivery.CheckTopicName(topic) != nil {
		topic = old.topic // a slip of the pen costs no event
	}
	paused := trigger.Paused || checkTrigger(trigger) != nil
	if known && topic == old.topic {
		// The change may be the cure for a stuck event, so it is tried at once. A turn that finds no work ends.
		return a.exec(ctx, `UPDATE topic_subscriptions SET spec = $3, paused = $4, waits = 0,
			due = CASE WHEN lease IS NULL THEN $5 ELSE due END WHERE tenant = $1 AND uid = $2`, trigger.UID, spec, paused, time.Now().UnixMilli())
	}
	if known {
		if err := a.unsubscribe(ctx, old); err != nil {
			return err
		}
	}
	if err := a.exec(ctx, `INSERT INTO topics (tenant, name) VALUES ($1, $2) ON CONFLICT DO NOTHING`, topic); err != nil {
		return err
	}
	return a.exec(ctx, `INSERT INTO topic_subscriptions (tenant, uid, topic, spec, paused, acked)
		VALUES ($1, $2, $3, $4, $5, (SELECT head FROM topics WHERE tenant = $1 AND name = $3))`, trigger.UID, topic, spec, paused)
}

// unsubscribe also deletes the events that waited for this trigger alone.
func (a *account) unsubscribe(ctx context.Context, sub subscription) error {
	if err := a.exec(ctx, `DELETE FROM topic_subscriptions WHERE tenant = $1 AND uid = $2`, sub.trigger.UID); err != nil {
		return err
	}
	return a.deleteConsumed(ctx, sub.topic, sub.acked, sub.head)
}
