// Package accounts keeps the management API's tokens, sessions and audit logs.
//
// Of a secret it keeps only the hash. Nothing is cached here, so what one replica
// revokes, the others refuse at once.
package accounts

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/sleep"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/mesh"
	"lodge.dev/lodge/internal/storage/service"
)

const (
	sweepInterval = time.Hour
	// sweepBatch keeps each statement of a sweep short, since SQLite has one writer.
	sweepBatch = 2000

	// These bound a tenant's writes that the API's own rate does not: sign-ins, and what comes through the gateway.
	writesPerSecond = 5
	writeBurst      = 200
	// remembered bounds what is kept in memory about tenants. One that is forgotten starts afresh.
	remembered = 10_000
)

// Store is safe for concurrent use, also by several replicas.
type Store struct {
	service.Env
	// Key makes the secrets of orders that have a seed.
	Key mesh.Key
	now func() time.Time

	mu sync.Mutex
	// rates has a limiter for each writer, and recorded counts each owner's audit entries.
	rates, recorded *lru.Cache
}

// New returns a Store.
func New(env service.Env) *Store {
	return &Store{Env: env, now: time.Now, rates: lru.New(remembered), recorded: lru.New(remembered)}
}

// Run deletes what has expired, until ctx ends. No read depends on that.
func (s *Store) Run(ctx context.Context) {
	for running := true; running; running = sleep.For(ctx, sweepInterval) {
		if err := s.sweep(ctx); err != nil && ctx.Err() == nil {
			s.Log.WarnContext(ctx, "the deletion of expired tokens, sessions and audit entries is put off", "error", err)
		}
	}
}

func (s *Store) sweep(ctx context.Context) error {
	now := s.now()
	if err := s.DB.Write(ctx, func(tx *sql.Tx) error {
		if err := dropTokens(ctx, tx, `expires > 0 AND expires < $1`, micros(now.Add(-keepExpired))); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM claims WHERE created < $1`, micros(now.Add(-claimAge))); err != nil {
			return err
		}
		return dropSessions(ctx, tx, `expires < $1`, micros(now))
	}); err != nil {
		return err
	}
	return s.dropEntries(ctx, `at < $1`, micros(now.Add(-auditAge)))
}

// Purge deletes all that a tenant has here.
func (s *Store) Purge(ctx context.Context, tenant types.UID) error {
	if err := s.DB.Write(ctx, func(tx *sql.Tx) error { return revokeAll(ctx, tx, string(tenant)) }); err != nil {
		return err
	}
	return s.dropEntries(ctx, `tenant = $1`, string(tenant))
}

// enrol lets a tenant's rows be purged with it.
func (s *Store) enrol(ctx context.Context, owner account.Owner) error {
	if owner.UID == "" {
		return nil
	}
	return s.Roster.Enrol(ctx, membership.Tenant{Member: membership.Member{Name: owner.Tenant, UID: types.UID(owner.UID)}})
}

// stamp is read each time, since a database may be replaced under a storage that runs.
func (s *Store) stamp(ctx context.Context) (stamp account.Stamp, err error) {
	read := func() error {
		return s.DB.Each(ctx, func(rows *sql.Rows) error { return rows.Scan(&stamp) }, `SELECT secret FROM stamp WHERE id = 1`)
	}
	if err := read(); err != nil || stamp != "" {
		return stamp, err
	}
	if _, err := s.DB.Exec(ctx, `INSERT INTO stamp (id, secret) VALUES (1, $1) ON CONFLICT DO NOTHING`, rand.Text()); err != nil {
		return "", err
	}
	err = read()
	return stamp, err
}

func (s *Store) newSecret(ctx context.Context, kind account.Kind) (string, error) {
	stamp, err := s.stamp(ctx)
	return stamp.NewSecret(kind), err
}

// pace refuses a writer that is too quick. What names the writes, in the plural.
func (s *Store) pace(what, writer string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := [2]string{what, writer}
	limiter, known := s.rates.Get(key)
	if !known {
		limiter = rate.NewLimiter(writesPerSecond, writeBurst)
		s.rates.Add(key, limiter)
	}
	if limiter.(*rate.Limiter).AllowN(s.now(), 1) {
		return nil
	}
	p := problem.New(http.StatusTooManyRequests, manage.ReasonTooMany, "there may be %d %s a second", writesPerSecond, what)
	p.RetryAfter = 1
	return p
}

// write runs a transaction while no other of the same key does, on any replica.
func (s *Store) write(ctx context.Context, key string, work func(*sql.Tx) error) error {
	return s.DB.Write(ctx, func(tx *sql.Tx) error {
		if lock := s.DB.OnPostgres(`SELECT pg_advisory_xact_lock(hashtext('accounts'), hashtext($1))`); lock != "" {
			if _, err := tx.ExecContext(ctx, lock, key); err != nil {
				return err
			}
		}
		return work(tx)
	})
}

// hashOf needs no salt and no slowness, since a secret is random.
func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

func timeOf(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}

// storable returns as much of a caller's text as is kept, without what PostgreSQL refuses.
func storable(text string, bytes int) string {
	if len(text) > bytes {
		text = text[:bytes] + "…"
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
}

func invalid(format string, args ...any) error {
	return problem.New(http.StatusUnprocessableEntity, manage.ReasonInvalid, format, args...)
}
