package queue

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/storage/database"
)

const (
	// keptPauses is how many of a tenant's pauses are remembered.
	keptPauses = 64
	// maxPauseChanges bounds the tenants of one transaction.
	maxPauseChanges = 32
	// freshAge spares a call that starts at once the query for pauses.
	freshAge = time.Second
)

// pause is a time in which a tenant had calls and could not run them. It does not count towards their maxAge.
// One row stands for all of them, so that a suspension costs the same whatever the backlog.
type pause struct {
	// ended is zero while it lasts.
	began, ended time.Time
}

// pausedWithin returns how much of the time between from and to the pauses cover.
func pausedWithin(pauses []pause, from, to time.Time) (total time.Duration) {
	for _, p := range pauses {
		total += max(0, earlier(p.ended, to).Sub(later(p.began, from)))
	}
	return total
}

// excuse tells the claimed calls of a tenant how long they were paused.
func excuse(ctx context.Context, tx *sql.Tx, tenant types.UID, calls []*call, now time.Time) error {
	if !slices.ContainsFunc(calls, func(c *call) bool { return now.Sub(c.firstDue) > freshAge }) {
		return nil
	}
	var pauses []pause
	err := database.Each(ctx, tx, func(rows *sql.Rows) error {
		var began, ended int64
		err := rows.Scan(&began, &ended)
		pauses = append(pauses, pause{timeOf(began), timeOf(ended)})
		return err
	}, `SELECT began, ended FROM call_pauses WHERE tenant = $1`, string(tenant))
	for _, c := range calls {
		c.paused = pausedWithin(pauses, c.firstDue, now)
	}
	return err
}

// pausedTenants returns those whose last pause has not ended.
func (q *Queue) pausedTenants(ctx context.Context) (map[types.UID]bool, error) {
	paused := map[types.UID]bool{}
	return paused, q.read(ctx, func(rows *sql.Rows) error {
		var uid types.UID
		err := rows.Scan(&uid)
		paused[uid] = true
		return err
	}, `SELECT tenant FROM call_pauses WHERE ended = 0`)
}

// pauseChanges returns the tenants whose pause is to begin (true) or to end.
func (s *schedule) pauseChanges(paused map[types.UID]bool) map[types.UID]bool {
	changes := map[types.UID]bool{}
	for uid, t := range s.tenants {
		if !t.active && !paused[uid] {
			changes[uid] = true
		}
	}
	for uid := range paused {
		if t := s.tenants[uid]; t == nil || t.active {
			changes[uid] = false
		}
	}
	return changes
}

// notePauses stores one batch of beginnings and ends, and reports whether there are more.
func (d *dispatcher) notePauses(ctx context.Context) (more bool, err error) {
	changes := d.schedule.pauseChanges(d.paused)
	if len(changes) == 0 {
		return false, nil
	}
	// In the order of UIDs, so that two replicas never wait for each other.
	batch := slices.Sorted(maps.Keys(changes))[:min(len(changes), maxPauseChanges)]
	err = d.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		for _, uid := range batch {
			change := endPause
			if changes[uid] {
				change = beginPause
			}
			if err := change(ctx, tx, uid, time.Now()); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	for _, uid := range batch {
		if d.paused[uid] = true; !changes[uid] {
			delete(d.paused, uid)
		}
	}
	return len(changes) > len(batch), nil
}

// beginPause leaves one that another replica has begun.
func beginPause(ctx context.Context, tx *sql.Tx, tenant types.UID, now time.Time) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO call_pauses (tenant, began) VALUES ($1, $2) ON CONFLICT DO NOTHING`, string(tenant), now.UnixMicro())
	return err
}

// endPause also forgets the oldest pauses, and all of a tenant that has no call left to excuse.
func endPause(ctx context.Context, tx *sql.Tx, tenant types.UID, now time.Time) error {
	if _, err := tx.ExecContext(ctx, `UPDATE call_pauses SET ended = $2 WHERE tenant = $1 AND ended = 0`, string(tenant), now.UnixMicro()); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM call_pauses WHERE tenant = $1 AND (
		began NOT IN (SELECT began FROM call_pauses WHERE tenant = $1 ORDER BY began DESC LIMIT $2) OR
		NOT EXISTS (SELECT 1 FROM call_accounts WHERE tenant = $1 AND open_calls > 0))`, string(tenant), keptPauses)
	return err
}
