package history

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/storage/service"
)

const (
	// A transaction ends after the bundle that takes it past one of these, so that calls get SQLite's writer in between.
	rowsPerWrite  = 64
	bytesPerWrite = 256 << 10
	// sourceLife is how long a batch that is sent again is still known.
	sourceLife = 7 * 24 * time.Hour
	// askPatience is how long a batch waits to learn whether the tenants that the cache lacks have been deleted.
	askPatience = 250 * time.Millisecond
)

// parcel is a bundle made ready outside of the transaction.
type parcel struct {
	// index is the bundle's place in its batch.
	index   int
	tenant  owner
	blocks  []*block
	cursors map[string]journal.Cursor
	// unkept are lines that the plan's retention has no place for. They are still exported.
	unkept []journal.Line

	// These say what the transaction did.
	taken, overPlan          bool
	bytes, overRate, refused int64
}

func (s *Store) serveAppend(w http.ResponseWriter, r *http.Request) error {
	var batch journal.Batch
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, journal.MaxBatchBytes)).Decode(&batch); err != nil {
		return service.BadRequest("the body is no batch of logs: %v", err)
	}
	if batch.Source = key(batch.Source); batch.Source == "" {
		return service.BadRequest("the batch names no source")
	}
	if err := s.append(r.Context(), batch); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// append stores what is new in a batch. After a failure, the same batch goes on where it stopped.
func (s *Store) append(ctx context.Context, batch journal.Batch) error {
	if s.relaying() {
		s.pass(batch)
		return nil
	}
	if err := s.DB.Usable(); err != nil {
		return err
	}
	// Replicas lock tenants in this order, and so never wait for each other in a ring.
	slices.SortStableFunc(batch.Tenants, func(a, b journal.Bundle) int { return strings.Compare(a.UID, b.UID) })
	asking, stop := context.WithTimeout(ctx, askPatience)
	defer stop()
	var parcels []*parcel
	var rows, bytes int
	for i, bundle := range batch.Tenants {
		tenant, exists := s.ownerOf(asking, bundle)
		if !exists {
			s.metrics.count(outcomeNoTenant, int64(len(bundle.Lines)))
			continue
		}
		p, err := s.prepare(ctx, i, tenant, bundle)
		if err != nil {
			return err
		}
		parcels = append(parcels, p)
		rows += 1 + len(p.blocks) + len(p.cursors)
		for _, b := range p.blocks {
			bytes += len(b.data)
		}
		if rows >= rowsPerWrite || bytes >= bytesPerWrite {
			if err := s.commit(ctx, batch, parcels); err != nil {
				return err
			}
			parcels, rows, bytes = nil, 0, 0
		}
	}
	return s.commit(ctx, batch, parcels)
}

// owner is the tenant of a bundle.
type owner struct {
	membership.Tenant
	// assumed is set if its plan is not known, and the built-in one stands in.
	assumed bool
}

// ownerOf reports false only for a namespace that is known to be deleted. The sender's cache may be ahead of this one, and
// to refuse its batch would hold up all other tenants. What is kept by mistake goes with the roster's next sweep.
func (s *Store) ownerOf(ctx context.Context, bundle journal.Bundle) (owner, bool) {
	tenant, err := s.Tenant(bundle.Namespace, bundle.UID)
	if err == nil {
		return owner{Tenant: tenant}, true
	}
	tenant.Name, tenant.UID, tenant.Plan = bundle.Namespace, types.UID(bundle.UID), membership.PlanOf(nil)
	exists, err := s.Roster.Exists(ctx, tenant.Name, tenant.UID)
	return owner{Tenant: tenant, assumed: true}, exists || err != nil
}

func (s *Store) prepare(ctx context.Context, index int, tenant owner, bundle journal.Bundle) (*parcel, error) {
	p := &parcel{index: index, tenant: tenant, cursors: bundle.Cursors}
	now, plan := s.now(), tenant.Plan
	var kept []journal.Line
	for _, line := range bundle.Lines {
		tidy(&line, now)
		switch age := max(now.Sub(line.Time), 0); {
		case age < plan.LogRetention:
			kept = append(kept, line)
		case age < cursorLife(plan):
			p.unkept = append(p.unkept, line)
		}
	}
	p.blocks = cut(kept)
	for _, b := range p.blocks {
		if err := s.codec.pack(b); err != nil {
			return nil, err
		}
	}
	return p, s.Roster.Enrol(ctx, tenant.Tenant)
}

// commit stores parcels in one transaction, with the note that they have been taken.
func (s *Store) commit(ctx context.Context, batch journal.Batch, parcels []*parcel) error {
	if len(parcels) == 0 {
		return nil
	}
	err := s.DB.Write(ctx, func(tx *sql.Tx) error {
		var sequence int64
		var taken int
		err := tx.QueryRowContext(ctx, `INSERT INTO log_sources (source, sequence, taken, expires) VALUES ($1, $2, 0, $3)
			ON CONFLICT (source) DO UPDATE SET expires = excluded.expires RETURNING sequence, taken`,
			batch.Source, batch.Sequence, s.now().Add(sourceLife).Unix()).Scan(&sequence, &taken)
		if err != nil || batch.Sequence < sequence {
			return err
		}
		if batch.Sequence > sequence {
			taken = 0
		}
		for _, p := range parcels {
			if p.index < taken {
				continue
			}
			if err := s.store(ctx, tx, p); err != nil {
				return fmt.Errorf("store logs of tenant %q: %w", p.tenant.Name, err)
			}
			p.taken, taken = true, p.index+1
		}
		_, err = tx.ExecContext(ctx, `UPDATE log_sources SET sequence = $2, taken = $3 WHERE source = $1`, batch.Source, batch.Sequence, taken)
		return err
	})
	if err != nil {
		return err
	}
	for _, p := range parcels {
		if p.taken {
			s.announce(p)
		}
	}
	return nil
}

func (s *Store) store(ctx context.Context, tx *sql.Tx, p *parcel) error {
	uid, now := string(p.tenant.UID), s.now()
	var head, held, oldest int64
	// Numbers begin at the time, so that they still rise for a follower when the database has been replaced.
	err := tx.QueryRowContext(ctx, `INSERT INTO log_tenants (tenant, namespace, origin, floor, head, retention) VALUES ($1, $2, $3, $3, $3, $4)
		ON CONFLICT (tenant) DO UPDATE SET retention = CASE WHEN $5 THEN log_tenants.retention ELSE excluded.retention END RETURNING head, bytes, oldest`,
		uid, p.tenant.Name, now.UnixMicro(), int64(p.tenant.Plan.LogRetention/time.Second), p.tenant.assumed).Scan(&head, &held, &oldest)
	if err != nil {
		return err
	}
	if err := s.saveCursors(ctx, tx, p); err != nil || len(p.blocks) == 0 {
		return err
	}
	if s.spare.Load() <= 0 {
		for _, b := range p.blocks {
			p.refused += int64(len(b.lines))
		}
		_, err := tx.ExecContext(ctx, `UPDATE log_tenants SET refused = refused + $2, refused_until = $3 WHERE tenant = $1`, uid, p.refused, now.Unix())
		return err
	}
	if err := s.holdToRate(ctx, tx, p); err != nil {
		return err
	}
	if held == 0 {
		oldest = p.blocks[0].second
	}
	for _, b := range p.blocks {
		_, err := tx.ExecContext(ctx, `INSERT INTO log_blocks (tenant, number, subject, second, lines, plain, data) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			uid, head+1, b.subject, b.second, len(b.lines), b.plain, b.data)
		if err != nil {
			return err
		}
		head += int64(len(b.lines))
		p.bytes += int64(rowBytes + len(b.data))
	}
	p.overPlan = !p.tenant.assumed && held+p.bytes > p.tenant.Plan.LogBytes
	_, err = tx.ExecContext(ctx, `UPDATE log_tenants SET head = $2, bytes = $3, oldest = $4 WHERE tenant = $1`, uid, head, held+p.bytes, oldest)
	return err
}

// announce does what follows from a parcel's commit.
func (s *Store) announce(p *parcel) {
	s.readers.wake(p.tenant.UID)
	s.Exporter.offer(p.tenant.Name, p.unkept)
	for _, b := range p.blocks {
		s.Exporter.offer(p.tenant.Name, b.lines)
		if p.refused == 0 {
			s.metrics.count(outcomeStored, int64(len(b.lines)))
		}
	}
	s.metrics.count(outcomeOverRate, p.overRate)
	s.metrics.count(outcomeNoRoom, p.refused)
	s.spare.Add(-p.bytes)
	if s.untilPrune.Add(-p.bytes) < 0 || p.overPlan {
		nudge(s.pruneSoon)
	}
}
