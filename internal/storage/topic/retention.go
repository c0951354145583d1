package topic

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	retention     = 7 * 24 * time.Hour
	sweepInterval = time.Minute
	// deleteBatch bounds the rows of one transaction.
	deleteBatch = 200
)

// sweep applies the limits of time, in a few queries for all tenants.
func (s *Service) sweep(ctx context.Context, now time.Time) error {
	return errors.Join(s.expireEvents(ctx, now), s.buryUnclaimed(ctx, now), s.expireDeadLetters(ctx, now))
}

func (s *Service) expireEvents(ctx context.Context, now time.Time) error {
	type old struct {
		tenant  types.UID
		topic   string
		through int64
	}
	var found []old
	err := s.env.DB.Each(ctx, func(rows *sql.Rows) error {
		var o old
		err := rows.Scan(&o.tenant, &o.topic, &o.through)
		found = append(found, o)
		return err
	}, `SELECT tenant, topic, max(seq) FROM (SELECT tenant, topic, seq FROM topic_events WHERE created < $1 ORDER BY created LIMIT $2) AS expired
		GROUP BY tenant, topic`, now.Add(-retention).UnixMilli(), maxKept)
	if err != nil {
		return err
	}
	for _, o := range found {
		count, err := s.discard(ctx, o.tenant, o.topic, o.through, "events were dropped undelivered after 7 days")
		s.metrics.expired.Add(float64(count))
		if err != nil {
			return err
		}
	}
	return nil
}

// discard drops a topic's events up to a number. Each counts as failed for a trigger that has not had it.
func (s *Service) discard(ctx context.Context, tenant types.UID, topic string, through int64, why string) (total int64, err error) {
	for {
		var count int64
		err := s.write(ctx, tenant, func(a *account) (err error) {
			var last sql.Null[int64]
			err = a.row(ctx, `SELECT max(seq) FROM (SELECT seq FROM topic_events WHERE tenant = $1 AND topic = $2 AND seq <= $3 ORDER BY seq LIMIT $4) AS batch`,
				topic, through, deleteBatch).Scan(&last)
			if err != nil {
				return err
			}
			if !last.Valid {
				return a.forgetEmptyTopics(ctx)
			}
			if count, err = a.deleteEvents(ctx, dropped, `topic = $2 AND seq <= $3`, topic, last.V); err != nil {
				return err
			}
			return a.exec(ctx, `UPDATE topic_subscriptions SET failed = failed + $3 - acked, acked = $3, last_failure = $4,
				attempts = 0, waits = 0, stuck = '', held = NULL, due = CASE WHEN lease IS NULL THEN $5 ELSE due END
				WHERE tenant = $1 AND topic = $2 AND acked < $3`, topic, last.V, why, time.Now().UnixMilli())
		})
		if err != nil || count == 0 {
			s.wakeDispatcher()
			return total, err
		}
		total += count
	}
}

// Purge deletes all of a tenant's topics, subscriptions and outbox.
func (s *Service) Purge(ctx context.Context, tenant types.UID) error {
	for _, table := range []struct{ name, key string }{
		{"topic_subscriptions", "uid"}, {"topic_events", "topic, seq"}, {"topics", "name"}, {"outbox", "id"}, {"topic_accounts", "tenant"},
	} {
		statement := fmt.Sprintf(`DELETE FROM %[1]s WHERE tenant = $1 AND (%[2]s) IN (SELECT %[2]s FROM %[1]s WHERE tenant = $1 LIMIT $2)`, table.name, table.key)
		for deleted := int64(1); deleted > 0; {
			var err error
			if deleted, err = s.env.DB.Exec(ctx, statement, string(tenant), deleteBatch); err != nil {
				return fmt.Errorf("purge %s: %w", table.name, err)
			}
		}
	}
	return nil
}
