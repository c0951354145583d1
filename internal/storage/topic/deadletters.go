package topic

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/service"
)

const (
	egressQueue    = "mq-egress-"
	defaultLetters = 100
	maxLetters     = 1000
)

// letter is an event that never reached its broker, in Fission's shape with a topic and a message added.
type letter struct {
	ID        string    `json:"id"`
	Namespace string    `json:"namespace"`
	Topic     string    `json:"topic"`
	Reason    string    `json:"reason"`
	Message   string    `json:"message"`
	Attempts  int       `json:"attempts"`
	Enqueued  time.Time `json:"enqueuedAt"`
	Died      time.Time `json:"diedAt"`
	// Envelope is left out of a list.
	Envelope *delivery.Event `json:"envelope,omitempty"`

	tenant types.UID
}

type letterPage struct {
	Messages  []letter `json:"messages"`
	NextToken string   `json:"nextToken,omitempty"`
}

// letterQueue is the dead letters that one request is about.
type letterQueue struct {
	kind string
	// tenant is empty for those of all tenants.
	tenant types.UID
}

// DeadLetters serves the routes below [delivery.DeadLetterPrefix] for the queues mq-egress-<type>.
func (s *Service) DeadLetters(w http.ResponseWriter, r *http.Request) error {
	name := r.URL.Query().Get("queue")
	kind, ok := strings.CutPrefix(name, egressQueue)
	if !ok || !isBroker(kind) {
		return service.BadRequest("queue is asyncinv, or %s followed by one of %s, not %.80q", egressQueue, strings.Join(brokers(), ", "), name)
	}
	q := letterQueue{kind: kind}
	if everyTenant := r.Header.Get(delivery.HeaderScope) == delivery.ScopeAll && r.URL.Query().Get("namespace") == ""; !everyTenant {
		tenant, err := s.tenantInScope(r)
		if err != nil {
			return err
		}
		q.tenant = tenant.UID
	}
	switch r.Method + " " + path.Base(r.URL.Path) {
	case "GET list":
		return s.listLetters(w, r, q)
	case "GET show":
		return s.showLetter(w, r, q)
	case "POST redrive":
		return s.redriveLetters(w, r, q)
	case "POST purge":
		return s.purgeLetters(w, r, q)
	}
	return service.BadRequest("dead letters take GET list, GET show, POST redrive and POST purge")
}

// letters returns those whose id compares to id by operator, oldest first.
func (s *Service) letters(ctx context.Context, q letterQueue, operator, id string, limit int64) ([]letter, error) {
	query := `SELECT o.id, o.tenant, n.name, o.topic, o.reason, o.message, o.attempts, o.created, o.died FROM outbox o JOIN tenants n ON n.uid = o.tenant
		WHERE o.due IS NULL AND o.type = $1 AND o.id ` + operator + ` $2`
	args := []any{q.kind, asLine(id), limit}
	if q.tenant != "" {
		query, args = query+` AND o.tenant = $4`, append(args, string(q.tenant))
	}
	found := []letter{}
	err := s.env.DB.Each(ctx, func(rows *sql.Rows) error {
		var l letter
		var created, died int64
		err := rows.Scan(&l.ID, &l.tenant, &l.Namespace, &l.Topic, &l.Reason, &l.Message, &l.Attempts, &created, &died)
		l.Enqueued, l.Died = time.UnixMilli(created).UTC(), time.UnixMilli(died).UTC()
		found = append(found, l)
		return err
	}, query+` ORDER BY o.id LIMIT $3`, args...)
	return found, err
}

func (s *Service) listLetters(w http.ResponseWriter, r *http.Request, q letterQueue) error {
	limit, err := number(r, "limit", defaultLetters)
	if err != nil {
		return err
	}
	limit = min(limit, maxLetters)
	found, err := s.letters(r.Context(), q, ">", r.URL.Query().Get("token"), limit+1)
	if err != nil {
		return err
	}
	page := letterPage{Messages: found}
	if int64(len(found)) > limit {
		page = letterPage{Messages: found[:limit], NextToken: found[limit-1].ID}
	}
	return service.WriteJSON(w, page)
}

func (s *Service) showLetter(w http.ResponseWriter, r *http.Request, q letterQueue) error {
	id := r.URL.Query().Get("id")
	found, err := s.letters(r.Context(), q, "=", id, 1)
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return problem.New(http.StatusNotFound, lodgev1.ReasonStorageBadRequest, "the queue %s%s has no dead letter %.80q", egressQueue, q.kind, id)
	}
	l := found[0]
	err = s.env.DB.Each(r.Context(), func(rows *sql.Rows) error {
		l.Envelope = &delivery.Event{Type: q.kind, Topic: l.Topic}
		return rows.Scan(&l.Envelope.Secret, &l.Envelope.ContentType, &l.Envelope.Body)
	}, `SELECT secret, content_type, body FROM outbox WHERE id = $1`, l.ID)
	if err != nil {
		return err
	}
	return service.WriteJSON(w, l)
}

func (s *Service) redriveLetters(w http.ResponseWriter, r *http.Request, q letterQueue) error {
	var asked struct {
		IDs []string `json:"ids"`
	}
	if err := readJSON(w, r, &asked); err != nil {
		return err
	}
	if len(asked.IDs) == 0 || len(asked.IDs) > maxLetters {
		return service.BadRequest("a redrive takes 1 to %d ids", maxLetters)
	}
	var count int64
	for _, id := range asked.IDs {
		found, err := s.letters(r.Context(), q, "=", id, 1)
		if err != nil {
			return err
		}
		for _, l := range found {
			if err := s.redrive(r.Context(), l); err != nil {
				return err
			}
			count++
		}
	}
	return service.WriteJSON(w, delivery.Counted{Count: count})
}

func (s *Service) redrive(ctx context.Context, l letter) error {
	defer s.claims.wake(l.tenant)
	return s.write(ctx, l.tenant, func(a *account) error {
		err := a.exec(ctx, `UPDATE outbox SET due = $3, died = NULL, attempts = 0, reason = '', message = '' WHERE tenant = $1 AND id = $2 AND due IS NULL`,
			l.ID, time.Now().UnixMilli())
		if err != nil {
			return err
		}
		return a.noteOutbox(ctx)
	})
}

func (s *Service) purgeLetters(w http.ResponseWriter, r *http.Request, q letterQueue) (err error) {
	tenants := []types.UID{q.tenant}
	if q.tenant == "" {
		if tenants, err = s.tenants(r.Context(), `SELECT DISTINCT tenant FROM outbox WHERE died IS NOT NULL AND type = $1`, q.kind); err != nil {
			return err
		}
	} else if found, err := s.letters(r.Context(), q, ">", "", 1); err != nil {
		return err
	} else if len(found) == 0 {
		tenants = nil // it may not be enrolled
	}
	count, err := s.deleteLetters(r.Context(), tenants, `type = $2`, q.kind)
	if err != nil {
		return err
	}
	return service.WriteJSON(w, delivery.Counted{Count: count})
}

func (s *Service) expireDeadLetters(ctx context.Context, now time.Time) error {
	cutoff := now.Add(-retention).UnixMilli()
	tenants, err := s.tenants(ctx, `SELECT DISTINCT tenant FROM (SELECT tenant FROM outbox WHERE died < $1 ORDER BY died LIMIT $2) AS old`, cutoff, maxKept)
	if err != nil {
		return err
	}
	_, err = s.deleteLetters(ctx, tenants, `died < $2`, cutoff)
	return err
}

func (s *Service) deleteLetters(ctx context.Context, tenants []types.UID, condition string, arg any) (total int64, err error) {
	batch := fmt.Sprintf(`due IS NULL AND id IN (SELECT id FROM outbox WHERE tenant = $1 AND due IS NULL AND %s LIMIT %d)`, condition, deleteBatch)
	for _, tenant := range tenants {
		for count := int64(deleteBatch); count == deleteBatch; total += count {
			err := s.write(ctx, tenant, func(a *account) (err error) {
				count, err = a.deleteOutgoing(ctx, batch, arg)
				return err
			})
			if err != nil {
				return total, err
			}
		}
	}
	return total, nil
}
