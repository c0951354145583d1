package topic

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// buryUnclaimed makes dead letters of the events that no connector comes for.
func (s *Service) buryUnclaimed(ctx context.Context, now time.Time) error {
	cutoff, neglected := now.Add(-claimPatience), map[types.UID]string{}
	err := s.env.DB.Each(ctx, func(rows *sql.Rows) error {
		var uid, name string
		err := rows.Scan(&uid, &name)
		neglected[types.UID(uid)] = name
		return err
	}, `SELECT a.tenant, n.name FROM topic_accounts a JOIN tenants n ON n.uid = a.tenant WHERE a.outbox_due < $1`, cutoff.UnixMilli())
	if err != nil {
		return err
	}
	for uid, name := range neglected {
		if tenant, absent := s.env.Tenant(name, string(uid)); absent != nil || tenant.Suspended {
			// It can have no connector now, and gets the whole time once it can.
			err = s.write(ctx, uid, func(a *account) error { return a.noteAsked(ctx, now) })
		} else {
			err = s.buryAll(ctx, uid, now, cutoff)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) buryAll(ctx context.Context, tenant types.UID, now, cutoff time.Time) error {
	const why = "no connector took the event in %d minutes; one takes them only while a function has a topic destination of type %s, and lodge doctor says if it cannot start"
	for {
		var offers []offer
		err := s.write(ctx, tenant, func(a *account) (err error) {
			var asked int64
			if err := a.row(ctx, `SELECT outbox_asked FROM topic_accounts WHERE tenant = $1`).Scan(&asked); err != nil || asked >= cutoff.UnixMilli() {
				return err // the connector is only behind
			}
			if offers, err = a.dueOutgoing(ctx, deleteBatch, cutoff); err != nil {
				return err
			}
			for _, o := range offers {
				if err := a.bury(ctx, o.id, now, reasonExpired, fmt.Sprintf(why, claimPatience/time.Minute, o.kind)); err != nil {
					return err
				}
			}
			return a.noteOutbox(ctx)
		})
		if err != nil || len(offers) == 0 {
			return err
		}
		s.metrics.outbox.WithLabelValues(resultDead).Add(float64(len(offers)))
	}
}
