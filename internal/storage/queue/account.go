package queue

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/database"
)

// sum is an amount of calls.
type sum struct{ calls, bytes int64 }

func (s *sum) add(size int64)    { s.calls, s.bytes = s.calls+1, s.bytes+size }
func (s *sum) remove(size int64) { s.calls, s.bytes = s.calls-1, s.bytes-size }

func (s sum) exceeds(bound sum) bool { return s.calls > bound.calls || s.bytes > bound.bytes }

// account has the sums of a tenant's calls.
type account struct {
	namespace           string
	open, results, dead sum
}

const accountColumns = `tenant, namespace, open_calls, open_bytes, result_calls, result_bytes, dead_calls, dead_bytes`

func scanAccount(rows *sql.Rows) (uid types.UID, a account, err error) {
	err = rows.Scan(&uid, &a.namespace, &a.open.calls, &a.open.bytes, &a.results.calls, &a.results.bytes, &a.dead.calls, &a.dead.bytes)
	return uid, a, err
}

// of returns the sum that counts a call in this state.
func (a *account) of(state delivery.State) *sum {
	switch state {
	case delivery.Queued, delivery.Running:
		return &a.open
	case delivery.Dead:
		return &a.dead
	default:
		return &a.results
	}
}

// refusal returns the limit that one more call would exceed, or nil.
func refusal(plan membership.Plan, open sum, size int64) *problem.Problem {
	switch {
	case open.calls >= int64(plan.QueuedCalls):
		return membership.OverLimit("queuedCalls", int64(plan.QueuedCalls))
	case open.bytes+size > plan.QueuedBytes:
		return membership.OverLimit("queuedBytes", plan.QueuedBytes)
	default:
		return nil
	}
}

// accounts are locked for the rest of a transaction.
type accounts map[types.UID]*account

// transact runs work with the accounts of tenants, which are given with their names if those are known, and stores what it makes of them.
func (q *Queue) transact(ctx context.Context, tenants map[types.UID]string, work func(context.Context, *sql.Tx, accounts) error) error {
	return q.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		held, err := q.lock(ctx, tx, tenants)
		if err != nil {
			return err
		}
		if err := work(ctx, tx, held); err != nil {
			return err
		}
		_, err = q.upsert(ctx, tx, held, `open_calls = excluded.open_calls, open_bytes = excluded.open_bytes,
			result_calls = excluded.result_calls, result_bytes = excluded.result_bytes,
			dead_calls = excluded.dead_calls, dead_bytes = excluded.dead_bytes`)
		return err
	})
}

// lock opens the accounts that are missing.
func (q *Queue) lock(ctx context.Context, tx *sql.Tx, tenants map[types.UID]string) (accounts, error) {
	empty := accounts{}
	for uid, name := range tenants {
		empty[uid] = &account{namespace: name}
	}
	return q.upsert(ctx, tx, empty, `namespace = coalesce(nullif(excluded.namespace, ''), call_accounts.namespace)`)
}

// upsert goes in the order of UIDs, so that two replicas never wait for each other.
func (q *Queue) upsert(ctx context.Context, tx *sql.Tx, given accounts, set string) (accounts, error) {
	p := q.params()
	var values []string
	for _, uid := range slices.Sorted(maps.Keys(given)) {
		a := given[uid]
		values = append(values, p.Add(string(uid), a.namespace, a.open.calls, a.open.bytes, a.results.calls, a.results.bytes, a.dead.calls, a.dead.bytes))
	}
	stored := accounts{}
	err := database.Each(ctx, tx, func(rows *sql.Rows) error {
		uid, a, err := scanAccount(rows)
		stored[uid] = &a
		return err
	}, `INSERT INTO call_accounts (`+accountColumns+`) VALUES (`+strings.Join(values, "),(")+`)
		ON CONFLICT (tenant) DO UPDATE SET `+set+` RETURNING `+accountColumns, p.Values...)
	return stored, err
}

// transactFor is [Queue.transact] for one tenant.
func (q *Queue) transactFor(ctx context.Context, uid types.UID, name string, work func(context.Context, *sql.Tx, *account) error) error {
	return q.transact(ctx, map[types.UID]string{uid: name}, func(ctx context.Context, tx *sql.Tx, held accounts) error {
		return work(ctx, tx, held[uid])
	})
}
