package queue

import (
	"database/sql"
	"net/http"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/service"
)

// ownQueue is Fission's name for the queue of calls.
const ownQueue = "asyncinv"

// letter is a dead call as Fission's clients read it.
type letter struct {
	ID        string    `json:"id"`
	Namespace string    `json:"namespace"`
	Function  string    `json:"function"`
	Reason    string    `json:"reason"`
	Attempts  int       `json:"attempts"`
	Enqueued  time.Time `json:"enqueuedAt"`
	Died      time.Time `json:"diedAt"`
	Envelope  *envelope `json:"envelope,omitempty"`
}

type envelope struct {
	Version   string            `json:"version"`
	Namespace string            `json:"namespace"`
	Function  string            `json:"function"`
	Method    string            `json:"method"`
	Path      string            `json:"path,omitempty"`
	Query     string            `json:"query,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`
	Body      []byte            `json:"body,omitempty"`
	Depth     int               `json:"depth"`
}

type letters struct {
	Messages  []letter `json:"messages"`
	NextToken string   `json:"nextToken,omitempty"`
}

type count struct {
	Count int `json:"count"`
}

func letterOf(r record) letter {
	l := letter{ID: r.ID, Namespace: r.namespace, Function: r.Function, Reason: r.Reason, Attempts: r.Attempts, Enqueued: r.Accepted, Died: r.Ended}
	if request := r.Request; request != nil {
		l.Envelope = &envelope{
			Version: "1.0", Namespace: r.namespace, Function: r.Function, Depth: r.depth,
			Method: request.Method, Path: request.Path, Query: request.Query, Headers: map[string]string{}, Body: request.Body,
		}
		for name, values := range request.Header {
			l.Envelope.Headers[name] = strings.Join(values, ",")
		}
	}
	return l
}

// scoped gives a handler the filter of the dead letters that its caller may see.
func (q *Queue) scoped(handler func(*http.Request, filter) (any, error)) service.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if name := r.URL.Query().Get("queue"); name != "" && name != ownQueue {
			if q.config.OtherQueues == nil {
				return service.BadRequest("there is no queue %q", name)
			}
			return q.config.OtherQueues(w, r)
		}
		tenant, err := q.scopeOf(r)
		if err != nil {
			return err
		}
		body, err := handler(r, filter{tenant: tenant, state: delivery.Dead})
		if err != nil {
			return err
		}
		return service.WriteJSON(w, body)
	}
}

// scopeOf is empty for all tenants. Only the operator's ?namespace= is read.
func (q *Queue) scopeOf(r *http.Request) (types.UID, error) {
	const noTenant = "none"
	switch scope, asked := r.Header.Get(delivery.HeaderScope), r.URL.Query().Get("namespace"); {
	case scope == "":
		return "", problem.New(http.StatusForbidden, lodgev1.ReasonStorageDenied, "the request does not say whose dead letters it may see")
	case scope != delivery.ScopeAll:
		tenant, err := q.env.Tenant(scope, r.Header.Get(delivery.HeaderTenantUID))
		return tenant.UID, err
	case asked == "":
		return "", nil
	default:
		if tenant, ok := q.env.Lookup(asked); ok {
			return tenant.UID, nil
		}
		return noTenant, nil
	}
}

func (q *Queue) listDead(r *http.Request, f filter) (any, error) {
	found, token, err := q.pageFor(r, f)
	page := letters{Messages: []letter{}, NextToken: token}
	for _, record := range found {
		page.Messages = append(page.Messages, letterOf(record))
	}
	return page, err
}

func (q *Queue) showDead(r *http.Request, f filter) (any, error) {
	if f.id = r.URL.Query().Get("id"); f.id == "" {
		return nil, service.BadRequest("the query needs an id")
	}
	record, err := q.get(r.Context(), f)
	return letterOf(record), err
}

// redriveDead does not count an id that is no dead letter, and stops at the first that a plan has no room for.
func (q *Queue) redriveDead(r *http.Request, f filter) (any, error) {
	var asked struct {
		IDs []string `json:"ids"`
	}
	if err := decode(r, &asked); err != nil {
		return nil, err
	}
	if len(asked.IDs) == 0 || len(asked.IDs) > maxPage {
		return nil, service.BadRequest("the body needs between 1 and %d ids", maxPage)
	}
	var done count
	for _, f.id = range asked.IDs {
		err := q.redriveOne(r, f)
		switch p := problem.As(err); {
		case err == nil:
			done.Count++
		case p == nil:
			return nil, err
		case p.Reason != lodgev1.ReasonCallNotFound && p.Reason != lodgev1.ReasonWrongCallState:
			told := problem.New(p.Status, p.Reason, "%s; %d of %d calls were redriven", p.Detail, done.Count, len(asked.IDs))
			told.Limit, told.RetryAfter = p.Limit, p.RetryAfter
			return nil, told
		}
	}
	return done, nil
}

func (q *Queue) redriveOne(r *http.Request, f filter) error {
	record, err := q.get(r.Context(), f)
	if err != nil {
		return err
	}
	tenant, ok := q.env.Lookup(record.namespace)
	if !ok || tenant.UID != record.tenant {
		return membership.NotATenant(record.namespace)
	}
	return q.redrive(r.Context(), tenant, record.ID)
}

func (q *Queue) purgeDead(r *http.Request, f filter) (any, error) {
	var tenants []types.UID
	err := q.read(r.Context(), func(rows *sql.Rows) error {
		var tenant types.UID
		err := rows.Scan(&tenant)
		tenants = append(tenants, tenant)
		return err
	}, `SELECT tenant FROM call_accounts WHERE dead_calls > 0 AND $1 IN ('', tenant)`, string(f.tenant))
	if err != nil {
		return nil, err
	}
	var done count
	began := time.Now().UnixMicro()
	for _, tenant := range tenants {
		removed, err := q.removeAll(r.Context(), tenant, "", isDead+` AND ended <= $2`, began)
		if err != nil {
			return nil, err
		}
		done.Count += removed
	}
	return done, nil
}
