package topic

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/sleep"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
)

const (
	// turnLength is how long a subscription goes on to further events before others get a chance.
	turnLength = time.Second
	// callSlack is added to the plan's timeout, for the wait for a pod. The router ends a call before that.
	callSlack = 10 * time.Minute
	// recordTries is how often a verdict is offered to a database that is away, to spare the function a repeat.
	recordTries = 30
	// farewell is how long a replica that stops has for its last write.
	farewell = 2 * time.Second
)

// step is the delivery of the event after a subscription's cursor.
type step struct {
	subscription
	lease string
	event delivery.Event
	// held is the outcome of an earlier turn, which found no room for it.
	held []byte
}

// takeTurn leases a subscription, and delivers its events for a while. It returns the pause that the next must wait.
func (s *Service) takeTurn(ctx context.Context, t turn, lease string) (time.Duration, error) {
	start := time.Now()
	taken, err := s.env.DB.Exec(ctx, `UPDATE topic_subscriptions SET lease = $3, due = $4 WHERE tenant = $1 AND uid = $2 AND due <= $5`,
		string(t.tenant), t.trigger, lease, start.Add(s.pace.lease).UnixMilli(), start.UnixMilli())
	if err != nil || taken == 0 {
		return 0, err
	}
	for {
		next, leased, err := s.nextStep(ctx, lease)
		if err != nil || !leased {
			return 0, err
		}
		tenant, v, err := s.attempt(ctx, next)
		if err != nil {
			return 0, err
		}
		last := ctx.Err() != nil || time.Since(start) > turnLength
		done, err := s.record(ctx, t, tenant.Plan, next, v, last)
		if err != nil || !done.goOn {
			return done.pause, err
		}
	}
}

func (s *Service) nextStep(ctx context.Context, lease string) (next step, leased bool, err error) {
	var subs []subscription
	if err := s.env.DB.Each(ctx, collect(&subs), selectSubscriptions+`WHERE s.lease = $1`, lease); err != nil || len(subs) == 0 {
		return step{}, false, err
	}
	next = step{subscription: subs[0], lease: lease}
	if next.idle() {
		return next, true, nil
	}
	err = s.env.DB.Each(ctx, func(rows *sql.Rows) error {
		leased = true
		return rows.Scan(&next.held, &next.event.ContentType, &next.event.Body)
	}, `SELECT s.held, e.content_type, e.body FROM topic_subscriptions s
		JOIN topic_events e ON e.tenant = s.tenant AND e.topic = s.topic AND e.seq = $2 WHERE s.lease = $1`, lease, next.acked+1)
	return next, leased, err
}

// attempt calls the function, unless there is no need to or no way to.
func (s *Service) attempt(ctx context.Context, next step) (membership.Tenant, verdict, error) {
	unchanged := verdict{attempts: next.attempts, waits: next.waits, stuck: next.stuck}
	tenant, absent := s.env.Tenant(next.namespace, next.tenantUID)
	if tenant.Suspended {
		absent = suspended()
	}
	switch {
	case next.idle():
		return tenant, unchanged, nil
	case absent != nil:
		return tenant, judge(next.subscription, delivery.Result{}, absent, s.pace.retry), nil
	case len(next.held) > 0:
		err := json.Unmarshal(next.held, &unchanged.outcome)
		return tenant, unchanged, err
	}
	result, err := s.call(ctx, tenant, next)
	if err != nil && ctx.Err() != nil {
		return tenant, unchanged, nil //nolint:nilerr // this replica stops, which is no fault of the event's
	}
	return tenant, judge(next.subscription, result, err, s.pace.retry), nil
}

func (s *Service) call(ctx context.Context, tenant membership.Tenant, next step) (delivery.Result, error) {
	trigger, header := next.trigger, http.Header{}
	header.Set(delivery.HeaderTopic, trigger.Topic)
	header.Set(delivery.HeaderResponseTopic, trigger.ResponseTopic)
	header.Set(delivery.HeaderErrorTopic, trigger.ErrorTopic)
	header.Set(delivery.HeaderEventSeq, strconv.FormatInt(next.acked+1, 10))
	if contentType := cmp.Or(next.event.ContentType, trigger.ContentType); contentType != "" {
		header.Set("Content-Type", contentType)
	}
	var keep int64
	if trigger.ResponseTopic != "" {
		keep = maxResponse
	}
	ctx, cancel := context.WithTimeout(ctx, tenant.Plan.Timeout+callSlack)
	defer cancel()
	return s.sender.Send(ctx, delivery.Target{Namespace: tenant.Name, TenantUID: string(tenant.UID), Function: trigger.Function},
		delivery.Request{Method: http.MethodPost, Path: "/", Header: header, Body: next.event.Body}, keep)
}

// recorded is what became of a verdict.
type recorded struct {
	// goOn is true if the lease is kept for the next event.
	goOn  bool
	pause time.Duration
	// result is a label of the deliveries' metric, or empty.
	result string
	// published is true if another trigger may now have work.
	published bool
}

// record commits a verdict, even as the replica stops. If it is the last of the turn, the lease is given up.
func (s *Service) record(ctx context.Context, t turn, plan membership.Plan, did step, v verdict, last bool) (done recorded, err error) {
	writing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(farewell, cancel) })()
	for range recordTries {
		err = s.write(writing, t.tenant, func(a *account) (err error) {
			done, err = s.apply(writing, a, plan, did, v, last)
			return err
		})
		if err == nil || !sleep.For(ctx, s.pace.look) {
			break
		}
	}
	if err == nil && done.result != "" {
		s.metrics.deliveries.WithLabelValues(done.result).Inc()
	}
	if done.published {
		s.wakeDispatcher()
	}
	return done, err
}

func (s *Service) apply(ctx context.Context, a *account, plan membership.Plan, did step, v verdict, last bool) (done recorded, err error) {
	var subs []subscription
	err = a.each(ctx, collect(&subs), selectSubscriptions+`WHERE s.tenant = $1 AND s.lease = $2`+s.env.DB.OnPostgres("FOR UPDATE OF s"), did.lease)
	if err != nil || len(subs) == 0 {
		return done, err // another replica has the subscription, or it has gone
	}
	sub := subs[0]
	if sub.acked != did.acked {
		v = verdict{} // the event was purged during its call
	}
	if v.outcome != nil {
		if v, done.result, err = s.conclude(ctx, a, plan, &sub, did, v); err != nil {
			return done, err
		}
		done.published = did.trigger.ResponseTopic != "" || did.trigger.ErrorTopic != ""
	} else if v.attempts > sub.attempts {
		done.result = resultRetried
	}
	if sub.spec == did.spec {
		done.pause = v.pause
	}
	done.goOn = !sub.idle() && !last && done.pause == 0

	lease := sql.Null[string]{V: did.lease, Valid: done.goOn}
	due := sql.Null[int64]{V: time.Now().Add(done.pause).UnixMilli(), Valid: !sub.idle()}
	if done.goOn {
		due.V += s.pace.lease.Milliseconds()
	}
	return done, a.exec(ctx, `UPDATE topic_subscriptions SET lease = $3, due = $4, attempts = $5, waits = $6, stuck = $7 WHERE tenant = $1 AND uid = $2`,
		sub.trigger.UID, lease, due, v.attempts, v.waits, v.stuck)
}

// conclude moves the cursor, and publishes the outcome with it. If that is refused,
// it holds the outcome instead, so that the function need not be called again.
func (s *Service) conclude(ctx context.Context, a *account, plan membership.Plan, sub *subscription, did step, v verdict) (verdict, string, error) {
	seq, result := sub.acked+1, resultDelivered
	field, from := "respTopic", fromResponse
	sequel := delivery.Event{Topic: did.trigger.ResponseTopic, ContentType: v.outcome.ContentType, Body: v.outcome.Body}
	if v.outcome.Failure != "" {
		result, field, from = resultFailed, "errorTopic", fromFailure
		sequel = delivery.Event{Topic: did.trigger.ErrorTopic, ContentType: did.event.ContentType, Body: did.event.Body}
	}
	if sequel.Type = delivery.BuiltIn; sequel.Topic != "" {
		_, err := a.publish(ctx, plan, sequel, from)
		if refusal := problem.As(err); refusal != nil {
			v.wait(s.pace.retry)
			v.stuck = asLine(fmt.Sprintf("event %d waits for room in %s %q: %s", seq, field, sequel.Topic, refusal.Detail))
			return v, "", a.hold(ctx, did, v.outcome)
		} else if err != nil {
			return v, "", err
		}
	}
	if v.outcome.Failure == "" {
		sub.delivered++
	} else {
		sub.failed++
		sub.lastFailure = asLine(fmt.Sprintf("event %d: %s", seq, v.outcome.Failure))
	}
	if sequel.Topic == sub.topic {
		sub.head++
	}
	sub.acked = seq
	err := a.exec(ctx, `UPDATE topic_subscriptions SET acked = $3, delivered = $4, failed = $5, last_failure = $6, held = NULL WHERE tenant = $1 AND uid = $2`,
		sub.trigger.UID, sub.acked, sub.delivered, sub.failed, sub.lastFailure)
	if err != nil {
		return v, "", err
	}
	return verdict{}, result, a.deleteConsumed(ctx, sub.topic, seq-1, seq)
}

func (a *account) hold(ctx context.Context, did step, o *outcome) error {
	if len(did.held) > 0 {
		return nil
	}
	held, err := json.Marshal(o)
	if err != nil {
		return err
	}
	return a.exec(ctx, `UPDATE topic_subscriptions SET held = $3 WHERE tenant = $1 AND uid = $2`, did.trigger.UID, held)
}
