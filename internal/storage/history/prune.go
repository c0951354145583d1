package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/storage/database"
)

const (
	pruneInterval = 30 * time.Second
	// Pruning also runs after so many bytes have come, or this part of the budget if that is less.
	pruneAfterBytes = 16 << 20
	pruneAfterPart  = 32
	// slackPart is the part of a limit that is freed beyond need, so that the next line does not call for pruning again.
	slackPart = 20

	// One transaction deletes no more than this, and gives back no more pages.
	rowsPerDelete  = 256
	bytesPerDelete = 1 << 20
	pagesPerVacuum = 256
)

// holding is what one tenant has, and what its plan lets it have.
type holding struct {
	tenant              types.UID
	bytes, oldest       int64
	maxBytes, retention int64
}

// prune deletes what has expired or has no room. It makes no statement for a tenant that has nothing to delete.
func (s *Store) prune(ctx context.Context) error {
	s.untilPrune.Store(min(s.Bytes/pruneAfterPart, pruneAfterBytes))
	holdings, err := s.holdings(ctx)
	if err != nil {
		return err
	}
	var held int64
	sizes := make([]int64, len(holdings))
	for i, h := range holdings {
		held, sizes[i] = held+h.bytes, min(h.bytes, h.maxBytes)
	}
	budget := s.Bytes
	if s.Space != nil {
		space, err := s.measure(ctx)
		if err != nil {
			return err
		}
		budget = min(budget, space.budget(held))
		s.untilPrune.Store(min(budget/pruneAfterPart, pruneAfterBytes))
	} else {
		s.spare.Store(math.MaxInt64)
	}
	s.metrics.bytes.Set(float64(held))
	s.metrics.budget.Set(float64(budget))

	share, now := level(sizes, budget), s.now().Unix()
	var failures []error
	var trimmed bool
	for _, h := range holdings {
		keep, expiry := int64(math.MaxInt64), now-h.retention
		if limit := min(h.maxBytes, share); h.bytes > limit {
			keep = limit - limit/slackPart
		}
		if h.bytes > keep || h.oldest < expiry {
			trimmed = true
			failures = append(failures, s.trim(ctx, h.tenant, keep, expiry))
		}
	}
	failures = append(failures,
		s.deleteAll(ctx, "log_cursors", "stream", "expires < $1", now),
		s.deleteAll(ctx, "log_periods", "tenant, period", "expires < $1", now),
		s.deleteAll(ctx, "log_sources", "source", "expires < $1", now))
	if trimmed && s.Space != nil {
		_, err := s.measure(ctx)
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func (s *Store) holdings(ctx context.Context) ([]holding, error) {
	var holdings []holding
	err := s.DB.Each(ctx, func(rows *sql.Rows) error {
		h := holding{maxBytes: math.MaxInt64}
		var namespace string
		err := rows.Scan(&h.tenant, &namespace, &h.bytes, &h.oldest, &h.retention)
		if tenant, ok := s.Lookup(namespace); ok && tenant.UID == h.tenant {
			h.maxBytes, h.retention = tenant.Plan.LogBytes, int64(tenant.Plan.LogRetention/time.Second)
		}
		holdings = append(holdings, h)
		return err
	}, `SELECT tenant, namespace, bytes, oldest, retention FROM log_tenants WHERE bytes > 0`)
	return holdings, err
}

// measure gives the database's free pages back to the volume, and notes how much room that has.
func (s *Store) measure(ctx context.Context) (Space, error) {
	var pages int64
	if err := s.DB.Each(ctx, func(rows *sql.Rows) error { return rows.Scan(&pages) }, `PRAGMA freelist_count`); err != nil {
		return Space{}, err
	}
	var failure error
	for left := pages; left >= pagesPerVacuum && failure == nil; left -= pagesPerVacuum {
		failure = s.DB.Write(ctx, func(tx *sql.Tx) error {
			// Each row is one page.
			return database.Each(ctx, tx, func(*sql.Rows) error { return nil }, fmt.Sprintf(`PRAGMA incremental_vacuum(%d)`, pagesPerVacuum))
		})
	}
	if failure == nil && pages >= pagesPerVacuum {
		// The file shrinks at a checkpoint.
		_, failure = s.DB.Exec(ctx, `PRAGMA wal_checkpoint(PASSIVE)`)
	}
	if failure != nil && ctx.Err() == nil {
		// A full volume must not keep logs from stopping and shrinking.
		s.Log.WarnContext(ctx, "the database keeps its free pages for now", "error", failure)
	}
	space, err := s.Space()
	if err == nil {
		s.spare.Store(space.spare())
	}
	return space, err
}

// trim deletes a tenant's first blocks, until it holds no more than keep and the first is not from before expiry.
func (s *Store) trim(ctx context.Context, tenant types.UID, keep, expiry int64) error {
	for {
		var cut trimming
		if err := s.DB.Write(ctx, func(tx *sql.Tx) error { return cut.run(ctx, tx, s.DB, string(tenant), keep, expiry) }); err != nil {
			return fmt.Errorf("trim the logs of tenant %s: %w", tenant, err)
		}
		s.metrics.count(outcomeEvicted, cut.evicted)
		s.metrics.count(outcomeExpired, cut.expired)
		if !cut.more {
			return nil
		}
	}
}

// trimming is one transaction of a trim.
type trimming struct {
	evicted, expired int64
	more             bool
}

func (t *trimming) run(ctx context.Context, tx *sql.Tx, db *database.DB, tenant string, keep, expiry int64) error {
	var floor, held, oldest, evictedUntil, blocks, freed int64
	err := tx.QueryRowContext(ctx, `SELECT floor, bytes, evicted_until FROM log_tenants WHERE tenant = $1`+db.OnPostgres("FOR UPDATE"), tenant).
		Scan(&floor, &held, &evictedUntil)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	err = database.Each(ctx, tx, func(rows *sql.Rows) error {
		var number, lines, size int64
		if err := rows.Scan(&number, &oldest, &lines, &size); err != nil {
			return err
		}
		expired := oldest < expiry
		if !expired && held-freed <= keep {
			return errEnough
		}
		if t.more = blocks == rowsPerDelete || freed >= bytesPerDelete; t.more {
			return errEnough
		}
		if expired {
			t.expired += lines
		} else {
			t.evicted, evictedUntil = t.evicted+lines, max(evictedUntil, oldest)
		}
		floor, blocks, freed = number+lines-1, blocks+1, freed+rowBytes+size
		return nil
	}, `SELECT number, second, lines, LENGTH(data) FROM log_blocks WHERE tenant = $1 AND number > $2 ORDER BY number LIMIT $3`, tenant, floor, rowsPerDelete+1)
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM log_blocks WHERE tenant = $1 AND number <= $2`, tenant, floor); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE log_tenants SET floor = $2, bytes = $3, oldest = $4, evicted = evicted + $5, evicted_until = $6 WHERE tenant = $1`,
		tenant, floor, held-freed, oldest, t.evicted, evictedUntil)
	return err
}

// deleteAll deletes a table's rows that meet a condition, some at a time. It passes over those that are being written.
func (s *Store) deleteAll(ctx context.Context, table, key, condition string, arg any) error {
	statement := fmt.Sprintf(`DELETE FROM %[1]s WHERE (%[2]s) IN (SELECT %[2]s FROM %[1]s WHERE %[3]s LIMIT %[4]d%[5]s)`,
		table, key, condition, rowsPerDelete, s.DB.OnPostgres("FOR UPDATE SKIP LOCKED"))
	for {
		if deleted, err := s.DB.Exec(ctx, statement, arg); err != nil || deleted < rowsPerDelete {
			return err
		}
	}
}

// Purge deletes all of a tenant's logs.
func (s *Store) Purge(ctx context.Context, tenant types.UID) error {
	if err := s.trim(ctx, tenant, 0, math.MaxInt64); err != nil {
		return err
	}
	if err := s.deleteAll(ctx, "log_cursors", "stream", "tenant = $1", string(tenant)); err != nil {
		return err
	}
	if err := s.deleteAll(ctx, "log_periods", "tenant, period", "tenant = $1", string(tenant)); err != nil {
		return err
	}
	// The row stays with lines that have come meanwhile, for the next purge to find them.
	_, err := s.DB.Exec(ctx, `DELETE FROM log_tenants WHERE tenant = $1 AND bytes = 0`, string(tenant))
	return err
}
