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
)

// parcel is a bundle made ready outside of the transaction.
type parcel struct {
	// index is the bundle's place in its batch.
	index   int
	tenant  membership.Tenant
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
	var parcels []*parcel
	var rows, bytes int
	for i, bundle := range batch.Tenants {
		tenant, known := s.tenantOf(bundle)
		if !known {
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

// tenantOf counts the lines of a bundle that has no tenant. To refuse its batch would hold up all the others.
func (s *Store) tenantOf(bundle journal.Bundle) (membership.Tenant, bool) {
	tenant, err := s.Tenant(bundle.Namespace, bundle.UID)
	if err != nil {
		s.metrics.count(outcomeNoTenant, int64(len(bundle.Lines)))
	}
	return tenant, err == nil
}

func (s *Store) prepare(ctx context.Context, index int, tenant membership.Tenant, bundle journal.Bundle) (*parcel, error) {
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
	return p, s.Roster.Enrol(ctx, tenant)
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
		ON CONFLICT (tenant) DO UPDATE SET retention = excluded.retention RETURNING head, bytes, oldest`,
		uid, p.tenant.Name, now.UnixMicro(), int64(p.tenant.Plan.LogRetention/time.Second)).Scan(&head, &held, &oldest)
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
		_, err := tx.ExecContext(ctx, `INSERT INTO log_blocks (tenant, number, subject, second, lines, rated, plain, data) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
			uid, head+1, b.subject, b.second, len(b.lines), b.rated(), b.plain, b.data)
		if err != nil {
			return err
		}
		head += int64(len(b.lines))
		p.bytes += int64(rowBytes + len(b.data))
	}
	p.overPlan = held+p.bytes > p.tenant.Plan.LogBytes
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
