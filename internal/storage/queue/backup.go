package queue

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/transfer"
	"lodge.dev/lodge/internal/storage/service"
)

// Tables are what a backup has of the queue. Pauses follow calls, since those of a tenant without calls are forgotten.
func (q *Queue) Tables() []service.Table {
	return []service.Table{
		{Name: "calls", Export: q.exportCalls, Import: q.importCalls},
		{Name: "pauses", Export: q.exportPauses, Import: q.importPauses},
	}
}

// callRow has no dedup key, which is a digest of the tenant's UID.
type callRow struct {
	ID          string         `json:"id"`
	Function    string         `json:"function"`
	State       delivery.State `json:"state"`
	Due         int64          `json:"due"`
	FirstDue    int64          `json:"firstDue"`
	Accepted    int64          `json:"accepted"`
	Ended       int64          `json:"ended"`
	Attempts    int            `json:"attempts"`
	MaxAttempts int            `json:"maxAttempts"`
	Cuts        int            `json:"cuts"`
	Size        int64          `json:"size"`
	Version     string         `json:"version"`
	RequestID   string         `json:"requestId"`
	Reason      string         `json:"reason"`
	Message     string         `json:"message"`
	Status      int            `json:"status"`
	ContentType string         `json:"contentType"`
	Truncated   bool           `json:"truncated"`
	Terms       []byte         `json:"terms"`
	Body        []byte         `json:"body"`
	Result      []byte         `json:"result"`
}

const savedColumns = `id, function, state, due, first_due, accepted, ended, attempts, max_attempts, cuts, size,
	version, request_id, reason, message, status, content_type, truncated, terms, body, result`

func (q *Queue) exportCalls(ctx context.Context, owner transfer.Owner, after string) ([]json.RawMessage, string, error) {
	return service.ExportRows(ctx, q.env.DB, owner, after, `SELECT `+savedColumns+` FROM calls WHERE tenant = $1 AND id > $2 ORDER BY id LIMIT $3`,
		func(c *callRow) (*string, []any) {
			return &c.ID, []any{&c.Function, &c.State, &c.Due, &c.FirstDue, &c.Accepted, &c.Ended, &c.Attempts, &c.MaxAttempts, &c.Cuts, &c.Size,
				&c.Version, &c.RequestID, &c.Reason, &c.Message, &c.Status, &c.ContentType, &c.Truncated, &c.Terms, &c.Body, &c.Result}
		})
}

// check holds a call that may yet be sent to the rules of a submission, so that it can reach no other tenant.
func (c callRow) check() error {
	ended := []delivery.State{delivery.Succeeded, delivery.Dead, delivery.Cancelled}
	consistent := c.State == delivery.Queued && c.Ended == 0
	if slices.Contains(ended, c.State) {
		consistent = c.Ended > 0
	}
	if !consistent || !isName(c.ID) || c.Size < 0 {
		return service.BadRequest("its id, state or size is none that Lodge gives")
	}
	if c.State == delivery.Succeeded || c.State == delivery.Cancelled {
		return nil
	}
	var t terms
	if json.Unmarshal(c.Terms, &t) != nil {
		return nil // it is never sent, here as where it came from
	}
	given := delivery.Submission{Function: c.Function, Version: c.Version, Request: t.Request}
	if t.HandOver != nil {
		given.Function, given.Version, _ = strings.Cut(t.HandOver.To, ":")
	}
	return check(given)
}

func (q *Queue) importCalls(ctx context.Context, owner transfer.Owner, encoded []json.RawMessage) ([]string, error) {
	calls, err := service.DecodeRows[callRow](encoded)
	if err != nil {
		return nil, err
	}
	if owner.UID == "" {
		return nil, service.BadRequest("calls belong to a tenant")
	}
	var notices []notice
	for i := range calls {
		c := &calls[i]
		if c.State == delivery.Running {
			c.State = delivery.Queued
		}
		if err := c.check(); err != nil {
			return nil, service.BadRequest("call %.100q: %v", c.ID, err)
		}
		if c.State == delivery.Queued {
			notices = append(notices, notice{lane{owner.UID, c.Function}, owner.Tenant, timeOf(c.Due)})
		}
	}
	err = q.transactFor(ctx, owner.UID, owner.Tenant, func(ctx context.Context, tx *sql.Tx, held *account) error {
		for _, c := range calls {
			p := q.params()
			values := p.Add(string(owner.UID), c.ID, c.Function, string(c.State), c.Due, c.FirstDue, c.Accepted, c.Ended, c.Attempts, c.MaxAttempts, c.Cuts, c.Size,
				c.Version, c.RequestID, c.Reason, c.Message, c.Status, c.ContentType, c.Truncated, c.Terms, c.Body, c.Result)
			result, err := tx.ExecContext(ctx, `INSERT INTO calls (tenant, `+savedColumns+`) VALUES (`+values+`) ON CONFLICT DO NOTHING`, p.Values...)
			if err != nil {
				return err
			}
			if added, err := result.RowsAffected(); err != nil {
				return err
			} else if added > 0 {
				held.of(c.State).add(c.Size)
			}
		}
		return nil
	})
	if err == nil {
		q.inbox.post(notices...)
	}
	return nil, err
}

type pauseRow struct {
	Began int64 `json:"began"`
	// Ended is 0 for the pause that lasts until the restore.
	Ended int64 `json:"ended"`
}

// exportPauses ends with a pause that lasts, so that the time in a backup does not count towards maxAge.
func (q *Queue) exportPauses(ctx context.Context, owner transfer.Owner, _ string) (rows []json.RawMessage, next string, err error) {
	err = q.read(ctx, func(found *sql.Rows) error {
		var p pauseRow
		if err := found.Scan(&p.Began, &p.Ended); err != nil {
			return err
		}
		encoded, err := json.Marshal(p)
		rows = append(rows, encoded)
		return err
	}, `SELECT began, ended FROM call_pauses WHERE tenant = $1 UNION ALL
		SELECT CAST($2 AS BIGINT), 0 FROM call_accounts WHERE tenant = $1 AND open_calls > 0
		AND NOT EXISTS (SELECT 1 FROM call_pauses WHERE tenant = $1 AND ended = 0)`, string(owner.UID), time.Now().UnixMicro())
	return rows, "", err
}

func (q *Queue) importPauses(ctx context.Context, owner transfer.Owner, encoded []json.RawMessage) ([]string, error) {
	pauses, err := service.DecodeRows[pauseRow](encoded)
	if err != nil {
		return nil, err
	}
	return nil, q.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		for _, p := range pauses {
			if p.Ended == 0 {
				p.Ended = time.Now().UnixMicro()
			}
			if _, err := tx.ExecContext(ctx, `INSERT INTO call_pauses (tenant, began, ended) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
				string(owner.UID), p.Began, p.Ended); err != nil {
				return err
			}
		}
		return nil
	})
}
