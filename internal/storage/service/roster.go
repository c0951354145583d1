package service

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/storage/database"
)

const (
	// sweepInterval is also how long a tenant stays listed after its purge, for the sake of writes that were under way.
	sweepInterval = 10 * time.Minute
	sweepRetry    = 5 * time.Second
)

// Purge deletes all that a part holds for a tenant. It may be called again, and by several replicas at once.
type Purge func(ctx context.Context, tenant types.UID) error

// Exists reports whether the Namespace with this UID is still there and not being deleted, be it a tenant or not.
type Exists func(ctx context.Context, namespace string, uid types.UID) (bool, error)

// Roster lists the tenants that have anything in the database, and purges those whose namespace has been deleted.
type Roster struct {
	db       *database.DB
	exists   Exists
	enrolled sync.Map
	wake     chan struct{}
	// purged has the time of each listed tenant's first purge. Only Sweep uses it.
	purged map[types.UID]time.Time
}

// NewRoster returns a Roster that does nothing until it is run.
func NewRoster(db *database.DB, exists Exists) *Roster {
	return &Roster{db: db, exists: exists, wake: make(chan struct{}, 1), purged: map[types.UID]time.Time{}}
}

// Enrol must succeed before a tenant's rows are written, and outside of any transaction. It costs a statement only the first time.
func (r *Roster) Enrol(ctx context.Context, tenant membership.Tenant) error {
	if _, known := r.enrolled.Load(tenant.UID); known {
		return nil
	}
	if _, err := r.db.Exec(ctx, `INSERT INTO tenants (uid, name) VALUES ($1, $2) ON CONFLICT DO NOTHING`, string(tenant.UID), tenant.Name); err != nil {
		return err
	}
	r.enrolled.Store(tenant.UID, struct{}{})
	return nil
}

// Exists reports whether a sweep would leave a tenant's rows alone.
func (r *Roster) Exists(ctx context.Context, namespace string, uid types.UID) (bool, error) {
	return r.exists(ctx, namespace, uid)
}

// Wake asks for a sweep, because a namespace may have gone.
func (r *Roster) Wake() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Run sweeps until ctx ends. The first sweep finds what was deleted while storage was down.
func (r *Roster) Run(ctx context.Context, log *slog.Logger, purges ...Purge) {
	for ctx.Err() == nil {
		pause := sweepInterval
		if err := r.Sweep(ctx, time.Now(), purges...); err != nil && ctx.Err() == nil {
			log.WarnContext(ctx, "the purge of deleted tenants is put off", "error", err)
			pause = sweepRetry
		}
		select {
		case <-ctx.Done():
		case <-r.wake:
		case <-time.After(pause):
		}
	}
}

// Sweep purges every listed tenant whose namespace has gone.
func (r *Roster) Sweep(ctx context.Context, now time.Time, purges ...Purge) error {
	listed := map[types.UID]string{}
	err := r.db.Each(ctx, func(rows *sql.Rows) error {
		var uid, name string
		err := rows.Scan(&uid, &name)
		listed[types.UID(uid)] = name
		return err
	}, `SELECT uid, name FROM tenants`)
	if err != nil {
		return err
	}
	var failures []error
	for uid, name := range listed {
		if err := r.sweepOne(ctx, now, name, uid, purges); err != nil {
			failures = append(failures, fmt.Errorf("purge tenant %q: %w", name, err))
		}
	}
	return errors.Join(failures...)
}

func (r *Roster) sweepOne(ctx context.Context, now time.Time, name string, uid types.UID, purges []Purge) error {
	first, again := r.purged[uid]
	if again && now.Sub(first) < sweepInterval {
		return nil
	}
	if exists, err := r.exists(ctx, name, uid); exists || err != nil {
		return err
	}
	for _, purge := range purges {
		if err := purge(ctx, uid); err != nil {
			return err
		}
	}
	if !again {
		r.purged[uid] = now
		return nil
	}
	if _, err := r.db.Exec(ctx, `DELETE FROM tenants WHERE uid = $1`, string(uid)); err != nil {
		return err
	}
	delete(r.purged, uid)
	r.enrolled.Delete(uid)
	return nil
}
