package history

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/storage/database"
)

const (
	// lookInterval is how often a follower looks for what other replicas have stored.
	lookInterval = 500 * time.Millisecond
	// maxFollow ends a stream, so that the caller's rights are checked again when it comes back.
	maxFollow = 5 * time.Minute
	// sendTimeout ends the stream of a caller that has stopped reading.
	sendTimeout     = 30 * time.Second
	blocksPerFollow = 64
)

// follower is how far one stream has come.
type follower struct {
	*Store
	tenant   membership.Tenant
	subjects []string
	matches  func(*journal.Line) bool
	after    int64
	// refused is the tenant's count at the last look, or negative before the first.
	refused int64
}

// follow streams pages. However it ends, the caller goes on after the last page's Through.
func (s *Store) follow(ctx context.Context, w http.ResponseWriter, reader *reader, tenant membership.Tenant, query journal.Query) error {
	matches, err := query.Filter()
	if err != nil {
		return err
	}
	f := &follower{Store: s, tenant: tenant, subjects: subjectsOf(query), matches: matches, after: query.After, refused: -1}
	interval := journal.Heartbeat
	if s.DB.Dialect == database.Postgres {
		interval = lookInterval
	}
	ctx, cancel := context.WithTimeout(ctx, maxFollow)
	defer cancel()
	for sent := (time.Time{}); ; {
		var page journal.Page
		var behind bool
		err := reader.inTurn(ctx, func(ctx context.Context) (err error) {
			page, behind, err = f.next(ctx)
			return err
		})
		if err != nil && sent.IsZero() {
			return err
		}
		if err != nil {
			return nil //nolint:nilerr // the status has been sent; the caller learns the cause when it comes back
		}
		if len(page.Lines)+len(page.Losses) > 0 || time.Since(sent) >= journal.Heartbeat {
			if !send(w, page) {
				return nil
			}
			sent = time.Now()
		}
		if behind {
			nudge(reader.news)
		}
		select {
		case <-reader.news:
		case <-time.After(min(interval, journal.Heartbeat-time.Since(sent))):
		case <-ctx.Done():
			return nil
		case <-s.stopped:
			return nil
		}
	}
}

// send reports whether the caller is still there.
func send(w http.ResponseWriter, page journal.Page) bool {
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("X-Accel-Buffering", "no")
	control := http.NewResponseController(w)
	// Without a deadline, which not every writer takes, the stream still ends with its connection.
	_ = control.SetWriteDeadline(time.Now().Add(sendTimeout))
	return json.NewEncoder(w).Encode(page) == nil && control.Flush() == nil
}

// next returns the page after the last, and whether more is stored already.
func (f *follower) next(ctx context.Context) (page journal.Page, behind bool, err error) {
	if _, err := f.Tenant(f.tenant.Name, string(f.tenant.UID)); err != nil {
		return page, false, err
	}
	now, err := f.accountOf(ctx, f.tenant.UID)
	if err != nil {
		return page, false, err
	}
	page.Lines = []journal.Entry{}
	if f.refused >= 0 && now.refused.Count > f.refused {
		page.Losses = append(page.Losses, journal.Loss{Count: now.refused.Count - f.refused, Until: now.refused.Until, Cause: causeRefused})
	}
	f.refused = now.refused.Count
	// A database that was restored from a backup is behind its follower.
	f.after = min(max(f.after, now.origin), now.head)
	if f.after < now.head {
		err = f.advance(ctx, &page, now.head)
	}
	page.Through = f.after
	return page, f.after < now.head, err
}

// advance reads on towards head. Numbers have no gaps, so it knows of every line that pruning has taken first.
func (f *follower) advance(ctx context.Context, page *journal.Page, head int64) error {
	var blocks, bytes, missed int64
	err := f.DB.Each(ctx, func(rows *sql.Rows) error {
		var number, lines, plain int64
		var subject string
		var data sql.RawBytes
		if err := rows.Scan(&number, &lines, &plain, &subject, &data); err != nil {
			return err
		}
		missed += number - f.after - 1
		blocks, f.after = blocks+1, number+lines-1
		if f.subjects != nil && !slices.Contains(f.subjects, subject) {
			return nil
		}
		entries, err := f.codec.unpack(data, number, func(e *journal.Entry) bool { return f.matches(&e.Line) })
		page.Lines = append(page.Lines, entries...)
		if bytes += plain; err == nil && bytes >= maxPageBytes {
			return errEnough
		}
		return err
	}, `SELECT number, lines, plain, subject, data FROM log_blocks WHERE tenant = $1 AND number > $2 ORDER BY number LIMIT $3`,
		string(f.tenant.UID), f.after, blocksPerFollow)
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	if blocks == 0 {
		missed, f.after = head-f.after, head
	}
	if missed > 0 {
		page.Losses = append(page.Losses, journal.Loss{Count: missed, Until: f.now().UTC(), Cause: causeOverrun})
	}
	slices.SortStableFunc(page.Lines, func(a, b journal.Entry) int { return a.Time.Compare(b.Time) })
	return nil
}
