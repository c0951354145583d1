package topic

import (
	"context"
	"database/sql"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/storage/database"
)

// account is a transaction that holds the lock on one tenant's topics and outbox.
type account struct {
	tx     *sql.Tx
	tenant string
	// used is what the tenant keeps, in topics and in its outbox.
	used amount
}

type amount struct{ events, bytes int64 }

func (a amount) plus(b amount) amount { return amount{a.events + b.events, a.bytes + b.bytes} }
func (a amount) negated() amount      { return amount{-a.events, -a.bytes} }
func (a amount) within(b amount) bool { return a.events <= b.events && a.bytes <= b.bytes }

func lock(ctx context.Context, tx *sql.Tx, tenant types.UID) (*account, error) {
	a := &account{tx: tx, tenant: string(tenant)}
	return a, a.row(ctx, `INSERT INTO topic_accounts (tenant) VALUES ($1)
		ON CONFLICT (tenant) DO UPDATE SET events = topic_accounts.events RETURNING events, bytes`).Scan(&a.used.events, &a.used.bytes)
}

// write runs work in a transaction of its own.
func (s *Service) write(ctx context.Context, tenant types.UID, work func(*account) error) error {
	s.writers.LockKey(string(tenant))
	defer s.writers.UnlockKey(string(tenant)) //nolint:errcheck // it is always nil
	return s.env.DB.Write(ctx, func(tx *sql.Tx) error {
		a, err := lock(ctx, tx, tenant)
		if err != nil {
			return err
		}
		return work(a)
	})
}

// exec, row and each give their statement the tenant as $1.
func (a *account) exec(ctx context.Context, statement string, args ...any) error {
	_, err := a.tx.ExecContext(ctx, statement, append([]any{a.tenant}, args...)...)
	return err
}

func (a *account) row(ctx context.Context, query string, args ...any) *sql.Row {
	return a.tx.QueryRowContext(ctx, query, append([]any{a.tenant}, args...)...)
}

func (a *account) each(ctx context.Context, row func(*sql.Rows) error, query string, args ...any) error {
	return database.Each(ctx, a.tx, row, query, append([]any{a.tenant}, args...)...)
}

func (a *account) charge(ctx context.Context, change amount) error {
	a.used = a.used.plus(change)
	return a.exec(ctx, `UPDATE topic_accounts SET events = $2, bytes = $3 WHERE tenant = $1`, a.used.events, a.used.bytes)
}

// fate is why an event leaves its topic.
type fate bool

const (
	consumed fate = false
	dropped  fate = true
)

// deleteEvents deletes the tenant's events that meet a condition, gives their room back, and counts them.
func (a *account) deleteEvents(ctx context.Context, why fate, condition string, args ...any) (int64, error) {
	var total amount
	topics := map[string]amount{}
	err := a.each(ctx, func(rows *sql.Rows) error {
		name, one := "", amount{events: 1}
		err := rows.Scan(&name, &one.bytes)
		topics[name], total = topics[name].plus(one), total.plus(one)
		return err
	}, `DELETE FROM topic_events WHERE tenant = $1 AND `+condition+` RETURNING topic, size`, args...)
	if err != nil || total.events == 0 {
		return 0, err
	}
	for name, freed := range topics {
		var lost int64
		if why == dropped {
			lost = freed.events
		}
		err := a.exec(ctx, `UPDATE topics SET events = events - $3, bytes = bytes - $4, dropped = dropped + $5 WHERE tenant = $1 AND name = $2`,
			name, freed.events, freed.bytes, lost)
		if err != nil {
			return 0, err
		}
	}
	return total.events, a.charge(ctx, total.negated())
}

// deleteConsumed deletes the events after one number and up to another, as far as every trigger has had them.
func (a *account) deleteConsumed(ctx context.Context, topic string, after, through int64) error {
	_, err := a.deleteEvents(ctx, consumed, `topic = $2 AND seq > $3
		AND seq <= (SELECT coalesce(min(acked), $4) FROM topic_subscriptions WHERE tenant = $1 AND topic = $2 AND acked < $4)`, topic, after, through)
	return err
}
