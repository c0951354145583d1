package accounts

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/storage/service"
)

const (
	auditAge = 90 * 24 * time.Hour
	// trimEvery is after how many of an owner's writes a replica trims its log, and so by how much it can be over.
	trimEvery = 100

	defaultPage, maxPage = 100, 500
	maxPathBytes         = 512
	maxDetailBytes       = 1024
)

// shelf is a part of a log that is bounded on its own, so that a flood of one kind of entry pushes out no other kind.
type shelf struct {
	name, holds string
	most        int
}

func shelves() (changes, refused, operators shelf) {
	return shelf{"changes", "changes", 10_000},
		shelf{"refused", "attempts that failed", 1000},
		shelf{"operator", "changes by the operator", 10_000}
}

func shelfOf(entry manage.AuditEntry) shelf {
	switch changes, refused, operators := shelves(); {
	case entry.Status >= http.StatusBadRequest:
		return refused
	case strings.HasPrefix(entry.Actor, actorOperator):
		return operators
	default:
		return changes
	}
}

func (s *Store) record(ctx context.Context, owner account.Owner, entry manage.AuditEntry) error {
	if entry.ID == "" || entry.Time.IsZero() {
		return service.BadRequest("an entry needs an id and a time")
	}
	if err := s.enrol(ctx, owner); err != nil {
		return err
	}
	if _, err := s.DB.Exec(ctx, `INSERT INTO audit (tenant, id, shelf, at, actor, operation, path, detail, status)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (tenant, id) DO UPDATE SET shelf = excluded.shelf, at = excluded.at,
		actor = excluded.actor, operation = excluded.operation, path = excluded.path, detail = excluded.detail, status = excluded.status`,
		owner.UID, storable(entry.ID, maxNameBytes), shelfOf(entry).name, micros(entry.Time), storable(entry.Actor, maxNameBytes),
		storable(entry.Operation, maxNameBytes), storable(entry.Path, maxPathBytes), storable(entry.Detail, maxDetailBytes), entry.Status); err != nil {
		return err
	}
	if s.dueForTrim(owner.UID) {
		if err := s.trim(ctx, owner.UID); err != nil {
			s.Log.WarnContext(ctx, "an audit log is not trimmed", "tenant", owner.Tenant, "error", err)
		}
	}
	return nil
}

// dueForTrim counts a write. The first is due, so that restarts do not let a log grow.
func (s *Store) dueForTrim(tenant string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	known, _ := s.recorded.Get(tenant)
	writes, _ := known.(int)
	s.recorded.Add(tenant, writes+1)
	return writes%trimEvery == 0
}

func (s *Store) trim(ctx context.Context, tenant string) error {
	changes, refused, operators := shelves()
	return s.write(ctx, tenant, func(tx *sql.Tx) error {
		for _, each := range []shelf{changes, refused, operators} {
			if err := each.trim(ctx, tx, tenant, s.now()); err != nil {
				return err
			}
		}
		return nil
	})
}

// trim drops what is over the bound, and says so at the top of the log, in an entry that only age removes.
func (sh shelf) trim(ctx context.Context, tx *sql.Tx, tenant string, now time.Time) error {
	var (
		at, dropped int64
		id          string
	)
	// What is under way may yet turn out to be refused, so it pushes nothing out.
	switch err := tx.QueryRowContext(ctx, `SELECT at, id FROM audit WHERE tenant = $1 AND shelf = $2 AND (status > 0 OR at < $3)
		ORDER BY at DESC, id DESC LIMIT 1 OFFSET $4`, tenant, sh.name, micros(now.Add(-time.Hour)), sh.most).Scan(&at, &id); {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return err
	}
	result, err := tx.ExecContext(ctx, `DELETE FROM audit WHERE tenant = $1 AND shelf = $2 AND (at, id) <= ($3, $4)`, tenant, sh.name, at, id)
	if err == nil {
		dropped, err = result.RowsAffected()
	}
	if err != nil {
		return err
	}
	notice := "dropped-" + sh.name
	if err := tx.QueryRowContext(ctx, `INSERT INTO audit (tenant, id, shelf, at, actor, operation, path, detail, status, dropped)
		VALUES ($1, $2, 'notices', $3, 'lodge', 'dropEntries', '', '', 200, $4)
		ON CONFLICT (tenant, id) DO UPDATE SET at = excluded.at, dropped = audit.dropped + excluded.dropped RETURNING dropped`,
		tenant, notice, micros(now), dropped).Scan(&dropped); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE audit SET detail = $3 WHERE tenant = $1 AND id = $2`, tenant, notice,
		fmt.Sprintf("the log keeps the newest %d %s; it has dropped %d, up to %s", sh.most, sh.holds, dropped, timeOf(at).Format(time.RFC3339)))
	return err
}

// dropEntries deletes the entries that meet a condition on one argument.
func (s *Store) dropEntries(ctx context.Context, condition string, arg any) error {
	for {
		dropped, err := s.DB.Exec(ctx, `DELETE FROM audit WHERE (tenant, id) IN (SELECT tenant, id FROM audit WHERE `+condition+` LIMIT $2)`, arg, sweepBatch)
		if err != nil || dropped < sweepBatch {
			return err
		}
	}
}

func (s *Store) audit(ctx context.Context, owner account.Owner, paging manage.Paging) (manage.Page[manage.AuditEntry], error) {
	page := manage.Page[manage.AuditEntry]{Items: []manage.AuditEntry{}}
	at, id, err := parseCursor(paging.Page)
	if err != nil {
		return page, err
	}
	limit := min(cmp.Or(max(paging.Limit, 0), defaultPage), maxPage)
	err = s.DB.Each(ctx, func(rows *sql.Rows) error {
		if len(page.Items) == limit {
			last := page.Items[limit-1]
			page.Next = base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d %s", micros(last.Time), last.ID))
			return nil
		}
		var (
			entry manage.AuditEntry
			when  int64
		)
		err := rows.Scan(&entry.ID, &when, &entry.Actor, &entry.Operation, &entry.Path, &entry.Detail, &entry.Status)
		entry.Time = timeOf(when)
		page.Items = append(page.Items, entry)
		return err
	}, `SELECT id, at, actor, operation, path, detail, status FROM audit WHERE tenant = $1 AND (at, id) < ($2, $3) AND at >= $4
		ORDER BY at DESC, id DESC LIMIT $5`, owner.UID, at, id, micros(s.now().Add(-auditAge)), limit+1)
	return page, err
}

// parseCursor returns the entry after which a page begins.
func parseCursor(cursor string) (at int64, id string, err error) {
	if cursor == "" {
		return math.MaxInt64, "", nil
	}
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	number, id, _ := strings.Cut(string(text), " ")
	if err == nil {
		at, err = strconv.ParseInt(number, 10, 64)
	}
	if err != nil {
		return 0, "", invalid("page must be the next of an earlier page")
	}
	return at, storable(id, maxNameBytes), nil
}
