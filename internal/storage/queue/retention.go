package queue

import (
	"context"
	"database/sql"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/database"
)

const (
	resultLife     = 24 * time.Hour
	deadLetterLife = 14 * 24 * time.Hour
	// Even the smallest plan keeps this much of each.
	minKeptCalls = 1000
	minKeptBytes = 4 << 20

	expiryInterval = time.Minute
	maxDeletions   = 128
)

// These are spelled as in the schema, or its partial indexes would not be used.
const (
	isResult = `state IN ('succeeded', 'cancelled')`
	isDead   = `state = 'dead'`
)

func lifeOf(state delivery.State) time.Duration {
	if state == delivery.Dead {
		return deadLetterLife
	}
	return resultLife
}

// kept is how much a tenant keeps. A full queue may die without the loss of a letter.
func kept(plan membership.Plan) (results, dead sum) {
	calls := max(minKeptCalls, int64(plan.QueuedCalls))
	return sum{calls, max(minKeptBytes, plan.QueuedBytes/4)}, sum{calls, max(minKeptBytes, plan.QueuedBytes)}
}

// trim deletes the oldest of what is beyond a tenant's bounds, one batch at most.
func (q *Queue) trim(ctx context.Context, tx *sql.Tx, tenant membership.Tenant, a *account) error {
	results, dead := kept(tenant.Plan)
	for _, shelf := range []struct {
		condition  string
		has, bound sum
	}{{isResult, a.results, results}, {isDead, a.dead, dead}} {
		if !shelf.has.exceeds(shelf.bound) {
			continue
		}
		var ids []any
		err := database.Each(ctx, tx, func(rows *sql.Rows) error {
			var id string
			var size int64
			err := rows.Scan(&id, &size)
			if shelf.has.exceeds(shelf.bound) {
				shelf.has.remove(size)
				ids = append(ids, id)
			}
			return err
		}, `SELECT id, size FROM calls WHERE tenant = $1 AND `+shelf.condition+` ORDER BY ended LIMIT $2`, string(tenant.UID), maxDeletions)
		if err != nil {
			return err
		}
		if err := q.remove(ctx, tx, tenant.UID, a, ids); err != nil {
			return err
		}
		if shelf.condition == isDead {
			q.metrics.evicted.Add(float64(len(ids)))
		}
	}
	return nil
}

func (q *Queue) remove(ctx context.Context, tx *sql.Tx, tenant types.UID, a *account, ids []any) error {
	if len(ids) == 0 {
		return nil
	}
	p := q.params()
	statement := `DELETE FROM calls WHERE tenant = ` + p.Add(string(tenant)) + ` AND id IN (` + p.Add(ids...) + `) RETURNING state, size`
	return database.Each(ctx, tx, func(rows *sql.Rows) error {
		var state delivery.State
		var size int64
		err := rows.Scan(&state, &size)
		a.of(state).remove(size)
		return err
	}, statement, p.Values...)
}

// removeAll deletes a tenant's calls that meet a condition, in short transactions. Its arguments start at $2.
func (q *Queue) removeAll(ctx context.Context, tenant types.UID, name, condition string, args ...any) (total int, err error) {
	for {
		var ids []any
		err := q.transactFor(ctx, tenant, name, func(ctx context.Context, tx *sql.Tx, a *account) error {
			var bytes int64
			err := database.Each(ctx, tx, func(rows *sql.Rows) error {
				var id string
				var size int64
				err := rows.Scan(&id, &size)
				if bytes < maxBatchBytes {
					ids, bytes = append(ids, id), bytes+size
				}
				return err
			}, `SELECT id, size FROM calls WHERE tenant = $1 AND `+condition+` LIMIT `+strconv.Itoa(maxDeletions), append([]any{string(tenant)}, args...)...)
			if err != nil {
				return err
			}
			return q.remove(ctx, tx, tenant, a, ids)
		})
		if err != nil || len(ids) == 0 {
			return total, err
		}
		total += len(ids)
	}
}

// Purge deletes all of a tenant's calls.
func (q *Queue) Purge(ctx context.Context, tenant types.UID) error {
	if _, err := q.removeAll(ctx, tenant, "", "TRUE"); err != nil {
		return err
	}
	return q.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM call_pauses WHERE tenant = $1`, string(tenant)); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM call_accounts WHERE tenant = $1 AND open_calls + result_calls + dead_calls = 0`, string(tenant))
		return err
	})
}

func (q *Queue) keepExpiring(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(expiryInterval):
		}
		if err := q.expire(ctx, time.Now()); err != nil && ctx.Err() == nil {
			q.env.Log.WarnContext(ctx, "the deletion of old results is put off", "error", err)
		}
	}
}

const firstExpired = `SELECT tenant FROM calls WHERE ended > 0 AND due < $1 ORDER BY due LIMIT 1`

// expire deletes the results and dead letters whose time is up. It visits only tenants that have such.
func (q *Queue) expire(ctx context.Context, now time.Time) error {
	for {
		var tenant types.UID
		err := q.read(ctx, func(rows *sql.Rows) error { return rows.Scan(&tenant) }, firstExpired, now.UnixMicro())
		if err != nil || tenant == "" {
			return err
		}
		results, err := q.removeAll(ctx, tenant, "", isResult+` AND ended < $2`, now.Add(-resultLife).UnixMicro())
		if err != nil {
			return err
		}
		dead, err := q.removeAll(ctx, tenant, "", isDead+` AND ended < $2`, now.Add(-deadLetterLife).UnixMicro())
		if err != nil || results+dead == 0 { // another replica is at it
			return err
		}
	}
}
