package queue

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
)

// record is a call as its tenant or the operator is shown it.
type record struct {
	delivery.Call
	tenant    types.UID
	namespace string
	depth     int
}

// filter selects records. An empty field selects all.
type filter struct {
	tenant       types.UID
	id, function string
	state        delivery.State
	// before is the last id of the page before.
	before string
	limit  int
	// whole asks for the request and the result's body.
	whole bool
}

func (q *Queue) findQuery(f filter) (string, []any) {
	p := q.params()
	where := `function <> ''`
	for _, term := range [][2]string{{"tenant = ", string(f.tenant)}, {"id = ", f.id}, {"function = ", f.function}, {"id < ", f.before}} {
		if term[1] != "" {
			where += " AND " + term[0] + p.Add(term[1])
		}
	}
	switch f.state {
	case delivery.Queued, delivery.Running, delivery.Succeeded, delivery.Cancelled, delivery.Dead:
		where += ` AND state = '` + string(f.state) + `'` // a partial index needs the literal
	}
	large := `NULL, NULL, NULL`
	if f.whole {
		large = `terms, body, result`
	}
	return `SELECT tenant, coalesce((SELECT namespace FROM call_accounts a WHERE a.tenant = calls.tenant), ''), id, function, version, request_id,
		state, reason, message, attempts, max_attempts, accepted, due, ended, status, content_type, truncated, ` + large + `
		FROM calls WHERE ` + where + ` ORDER BY id DESC LIMIT ` + p.Add(f.limit), p.Values
}

// find returns the newest first.
func (q *Queue) find(ctx context.Context, f filter) (found []record, err error) {
	query, args := q.findQuery(f)
	err = q.read(ctx, func(rows *sql.Rows) error {
		r, err := scanRecord(rows)
		found = append(found, r)
		return err
	}, query, args...)
	return found, err
}

func scanRecord(rows *sql.Rows) (r record, err error) {
	var accepted, due, ended int64
	var result delivery.Result
	var encoded, body []byte
	err = rows.Scan(&r.tenant, &r.namespace, &r.ID, &r.Function, &r.Version, &r.RequestID, &r.State, &r.Reason, &r.Message, &r.Attempts, &r.MaxAttempts,
		&accepted, &due, &ended, &result.StatusCode, &result.ContentType, &result.Truncated, &encoded, &body, &result.Body)
	r.Accepted, r.Ended = timeOf(accepted), timeOf(ended)
	if r.State == delivery.Queued {
		r.Due = timeOf(due)
	}
	if r.State == delivery.Running {
		r.Attempts++
	}
	if result.StatusCode != 0 {
		r.Result = &result
	}
	if t := (terms{}); json.Unmarshal(encoded, &t) == nil {
		t.Request.Body = body
		r.Request, r.depth = &t.Request, t.Depth
	}
	return r, err
}

// page also returns the token of the next page, if there is one.
func (q *Queue) page(ctx context.Context, f filter) (found []record, token string, err error) {
	f.limit++
	err = q.scan(ctx, f.tenant, func() (err error) {
		found, err = q.find(ctx, f)
		return err
	})
	if err != nil || len(found) < f.limit {
		return found, "", err
	}
	found = found[:len(found)-1]
	return found, found[len(found)-1].ID, nil
}

// get returns the whole call with the filter's id.
func (q *Queue) get(ctx context.Context, f filter) (record, error) {
	if !isName(f.id) {
		return record{}, notFound(f.id)
	}
	f.limit, f.whole = 1, true
	found, err := q.find(ctx, f)
	if err != nil {
		return record{}, err
	}
	if len(found) == 0 {
		return record{}, notFound(f.id)
	}
	return found[0], nil
}

func notFound(id string) error {
	return problem.New(http.StatusNotFound, lodgev1.ReasonCallNotFound, "no call has the id %q, or it is no longer kept", id)
}

func wrongState(format string, args ...any) error {
	return problem.New(http.StatusConflict, lodgev1.ReasonWrongCallState, format, args...)
}

// locked is a call that a transaction is about to change.
type locked struct {
	function string
	state    delivery.State
	size     int64
	encoded  []byte
}

func (q *Queue) change(ctx context.Context, tenant membership.Tenant, id string, work func(context.Context, *sql.Tx, *account, locked) error) error {
	if !isName(id) {
		return notFound(id)
	}
	return q.transactFor(ctx, tenant.UID, tenant.Name, func(ctx context.Context, tx *sql.Tx, a *account) error {
		var c locked
		err := tx.QueryRowContext(ctx, `SELECT function, state, size, terms FROM calls WHERE tenant = $1 AND id = $2 AND function <> ''`+
			q.env.DB.OnPostgres("FOR UPDATE"), string(tenant.UID), id).Scan(&c.function, &c.state, &c.size, &c.encoded)
		if errors.Is(err, sql.ErrNoRows) {
			return notFound(id)
		} else if err != nil {
			return err
		}
		return work(ctx, tx, a, c)
	})
}

// cancel ends a call at once. A replica that delivers it hangs up when it next renews its leases.
func (q *Queue) cancel(ctx context.Context, tenant membership.Tenant, id string) error {
	changed := false
	err := q.change(ctx, tenant, id, func(ctx context.Context, tx *sql.Tx, a *account, c locked) error {
		switch c.state {
		case delivery.Cancelled:
			return nil
		case delivery.Succeeded, delivery.Dead:
			return wrongState("the call has already ended as %s", c.state)
		case delivery.Queued, delivery.Running:
		}
		var t terms
		_ = json.Unmarshal(c.encoded, &t) // a call that cannot be read can still be cancelled
		p := q.params()
		statement := `UPDATE calls SET attempts = attempts + CASE WHEN state = 'running' THEN 1 ELSE 0 END, state = 'cancelled', claim = ''` +
			ending(p, delivery.Cancelled, t.Once, time.Now()) + ` WHERE tenant = ` + p.Add(string(tenant.UID)) + ` AND id = ` + p.Add(id)
		if _, err := tx.ExecContext(ctx, statement, p.Values...); err != nil {
			return err
		}
		a.open.remove(c.size)
		a.results.add(c.size)
		changed = true
		return q.trim(ctx, tx, tenant, a)
	})
	if err == nil && changed {
		q.metrics.ended.WithLabelValues(string(delivery.Cancelled)).Inc()
	}
	return err
}

// redrive queues a dead call again, with all of its attempts and its maxAge before it.
func (q *Queue) redrive(ctx context.Context, tenant membership.Tenant, id string) error {
	n := notice{namespace: tenant.Name, due: time.Now()}
	err := q.change(ctx, tenant, id, func(ctx context.Context, tx *sql.Tx, a *account, c locked) error {
		if c.state != delivery.Dead {
			return wrongState("the call is %s, and only a dead one can be redriven", c.state)
		}
		var size int64
		err := tx.QueryRowContext(ctx, `UPDATE calls SET state = 'queued', due = $1, first_due = $1, ended = 0, attempts = 0, cuts = 0, reason = '', message = '',
			status = 0, content_type = '', truncated = FALSE, size = size - coalesce(length(result), 0), result = NULL
			WHERE tenant = $2 AND id = $3 RETURNING size`, n.due.UnixMicro(), string(tenant.UID), id).Scan(&size)
		if err != nil {
			return err
		}
		if p := refusal(tenant.Plan, a.open, size); p != nil {
			return p
		}
		a.dead.remove(c.size)
		a.open.add(size)
		n.lane = lane{tenant.UID, c.function}
		return nil
	})
	if err == nil {
		q.inbox.post(n)
	}
	return err
}

func (q *Queue) summarize(ctx context.Context, tenant types.UID) (s delivery.Summary, err error) {
	err = q.read(ctx, func(rows *sql.Rows) error {
		var open, due int64
		err := rows.Scan(&open, &s.QueuedBytes, &s.Results, &s.ResultBytes, &s.Dead, &s.DeadBytes, &s.Running, &due)
		s.Queued, s.OldestDue = open-s.Running, timeOf(due)
		return err
	}, `SELECT open_calls, open_bytes, result_calls, result_bytes, dead_calls, dead_bytes,
		(SELECT count(*) FROM calls WHERE state = 'running' AND tenant = $1),
		(SELECT coalesce(min(due), 0) FROM calls WHERE state = 'queued' AND tenant = $1)
		FROM call_accounts WHERE tenant = $1`, string(tenant))
	return s, err
}
