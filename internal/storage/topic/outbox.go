package topic

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/queues"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/service"
)

const (
	maxClaim      = 100
	maxClaimBytes = 2 << 20
	maxClaimWait  = 30 * time.Second
	// With pauses that double up to longestOutboxPause, a broker has about an hour to come back.
	maxOutboxAttempts  = 20
	longestOutboxPause = 5 * time.Minute
	// claimPatience is how long events wait in an outbox from which no connector takes any.
	claimPatience = 10 * time.Minute

	// Fission's words for why a letter is dead.
	reasonExhausted = "retries exhausted"
	reasonExpired   = "expired"
)

func brokers() []string {
	return slices.DeleteFunc(queues.Types(), func(kind string) bool { return kind == delivery.BuiltIn })
}

func isBroker(kind string) bool { return slices.Contains(brokers(), kind) }

// addOutgoing gives the event an id that sorts by time.
func (a *account) addOutgoing(ctx context.Context, event delivery.Event, now int64) error {
	id := fmt.Sprintf("%016x%08x", time.Now().UnixNano(), rand.Text()[:4])
	err := a.exec(ctx, `INSERT INTO outbox (tenant, id, type, topic, secret, created, due, size, content_type, body)
		VALUES ($1, $2, $3, $4, $5, $6, $6, $7, $8, $9)`, id, event.Type, event.Topic, event.Secret, now, sizeOf(event), event.ContentType, event.Body)
	if err != nil {
		return err
	}
	return a.noteOutbox(ctx)
}

// noteOutbox follows each change of the outbox, so that one query finds the tenants whose outbox has work.
func (a *account) noteOutbox(ctx context.Context) error {
	return a.exec(ctx, `UPDATE topic_accounts SET outbox_due = (SELECT min(due) FROM outbox WHERE tenant = $1) WHERE tenant = $1`)
}

func (a *account) noteAsked(ctx context.Context, now time.Time) error {
	return a.exec(ctx, `UPDATE topic_accounts SET outbox_asked = $2 WHERE tenant = $1`, now.UnixMilli())
}

// deleteOutgoing is [account.deleteEvents] for the outbox.
func (a *account) deleteOutgoing(ctx context.Context, condition string, args ...any) (int64, error) {
	var freed amount
	err := a.each(ctx, func(rows *sql.Rows) error {
		one := amount{events: 1}
		err := rows.Scan(&one.bytes)
		freed = freed.plus(one)
		return err
	}, `DELETE FROM outbox WHERE tenant = $1 AND `+condition+` RETURNING size`, args...)
	if err != nil {
		return 0, err
	}
	return freed.events, a.charge(ctx, freed.negated())
}

func (a *account) bury(ctx context.Context, id string, now time.Time, reason, message string) error {
	return a.exec(ctx, `UPDATE outbox SET due = NULL, died = $3, reason = $4, message = $5 WHERE tenant = $1 AND id = $2`, id, now.UnixMilli(), reason, message)
}

func (s *Service) postClaim(w http.ResponseWriter, r *http.Request, tenant membership.Tenant) error {
	var claim delivery.Claim
	if err := readJSON(w, r, &claim); err != nil {
		return err
	}
	if claim.Limit < 1 {
		return service.BadRequest("a claim's limit must be at least 1")
	}
	if tenant.Suspended {
		return suspended()
	}
	woken, leave := s.claims.join(tenant.UID)
	defer leave()
	timeout := time.After(min(claim.Wait, maxClaimWait))
	for {
		claimed, err := s.claim(r.Context(), tenant.UID, min(claim.Limit, maxClaim), time.Now())
		if err != nil {
			return err
		}
		if len(claimed) > 0 {
			return service.WriteJSON(w, claimed)
		}
		select {
		case <-woken:
			continue
		case <-timeout:
		case <-s.stopped:
		case <-r.Context().Done():
		}
		return service.WriteJSON(w, []delivery.Outgoing{})
	}
}

// claim writes nothing when nothing is due.
func (s *Service) claim(ctx context.Context, tenant types.UID, limit int, now time.Time) (claimed []delivery.Outgoing, err error) {
	due, err := s.tenants(ctx, `SELECT tenant FROM topic_accounts WHERE tenant = $1 AND outbox_due <= $2`, string(tenant), now.UnixMilli())
	if err != nil || len(due) == 0 {
		return nil, err
	}
	var buried int
	err = s.write(ctx, tenant, func(a *account) error {
		offers, err := a.dueOutgoing(ctx, limit, now)
		if err != nil {
			return err
		}
		for _, o := range offers {
			if o.attempts >= maxOutboxAttempts {
				buried++
				err = a.bury(ctx, o.id, now, reasonExhausted, "a connector took the event, and never said whether the broker has it")
			} else {
				out := delivery.Outgoing{ID: o.id}
				err = a.row(ctx, `UPDATE outbox SET attempts = attempts + 1, due = $3 WHERE tenant = $1 AND id = $2 RETURNING type, topic, secret, content_type, body`,
					o.id, now.Add(delivery.ClaimLife).UnixMilli()).Scan(&out.Type, &out.Topic, &out.Secret, &out.ContentType, &out.Body)
				claimed = append(claimed, out)
			}
			if err != nil {
				return err
			}
		}
		return errors.Join(a.noteAsked(ctx, now), a.noteOutbox(ctx))
	})
	if err == nil {
		s.metrics.outbox.WithLabelValues(resultDead).Add(float64(buried))
	}
	return claimed, err
}

type offer struct {
	id, kind string
	attempts int
}

// dueOutgoing returns the events that have waited longest, as far as they fit one claim.
func (a *account) dueOutgoing(ctx context.Context, limit int, now time.Time) (offers []offer, err error) {
	var total int64
	err = a.each(ctx, func(rows *sql.Rows) error {
		var o offer
		var size int64
		err := rows.Scan(&o.id, &o.kind, &o.attempts, &size)
		if total < maxClaimBytes {
			offers, total = append(offers, o), total+size
		}
		return err
	}, `SELECT id, type, attempts, size FROM outbox WHERE tenant = $1 AND due <= $2 ORDER BY due, id LIMIT $3`, now.UnixMilli(), limit)
	return offers, err
}

func (s *Service) postSettlements(w http.ResponseWriter, r *http.Request, tenant membership.Tenant) error {
	var settlements []delivery.Settlement
	if err := readJSON(w, r, &settlements); err != nil {
		return err
	}
	if len(settlements) > maxClaim {
		return service.BadRequest("one request settles at most %d events", maxClaim)
	}
	if err := s.env.Roster.Enrol(r.Context(), tenant); err != nil {
		return err
	}
	if err := s.settle(r.Context(), tenant.UID, settlements, time.Now()); err != nil {
		return err
	}
	return service.WriteJSON(w, struct{}{})
}

func (s *Service) settle(ctx context.Context, tenant types.UID, settlements []delivery.Settlement, now time.Time) error {
	var results []string
	err := s.write(ctx, tenant, func(a *account) error {
		for _, settlement := range settlements {
			var attempts int
			err := a.row(ctx, `SELECT attempts FROM outbox WHERE tenant = $1 AND id = $2 AND due IS NOT NULL AND attempts > 0`, asLine(settlement.ID)).Scan(&attempts)
			if errors.Is(err, sql.ErrNoRows) {
				continue // settled before
			} else if err != nil {
				return err
			}
			result, err := a.settle(ctx, settlement, attempts, now, 2*s.pace.retry)
			if err != nil {
				return err
			}
			results = append(results, result)
		}
		return a.noteOutbox(ctx)
	})
	if err != nil {
		return err
	}
	for _, result := range results {
		s.metrics.outbox.WithLabelValues(result).Inc()
	}
	return nil
}

func (a *account) settle(ctx context.Context, settlement delivery.Settlement, attempts int, now time.Time, firstPause time.Duration) (string, error) {
	id, message := asLine(settlement.ID), asLine(settlement.Error)
	switch {
	case settlement.Error == "":
		_, err := a.deleteOutgoing(ctx, `id = $2`, id)
		return resultDelivered, err
	case attempts >= maxOutboxAttempts:
		return resultDead, a.bury(ctx, id, now, reasonExhausted, message)
	}
	due := now.Add(doubled(firstPause, attempts-1, longestOutboxPause))
	return resultRetried, a.exec(ctx, `UPDATE outbox SET due = $3, message = $4 WHERE tenant = $1 AND id = $2`, id, due.UnixMilli(), message)
}

// wakeClaims finds what other replicas stored, and what has become due.
func (s *Service) wakeClaims(ctx context.Context, now time.Time) error {
	if s.claims.empty() {
		return nil
	}
	due, err := s.tenants(ctx, `SELECT tenant FROM topic_accounts WHERE outbox_due <= $1`, now.UnixMilli())
	for _, tenant := range due {
		s.claims.wake(tenant)
	}
	return err
}

// tenants runs a query whose rows are tenants.
func (s *Service) tenants(ctx context.Context, query string, args ...any) (found []types.UID, err error) {
	err = s.env.DB.Each(ctx, func(rows *sql.Rows) error {
		var tenant types.UID
		err := rows.Scan(&tenant)
		found = append(found, tenant)
		return err
	}, query, args...)
	return found, err
}
