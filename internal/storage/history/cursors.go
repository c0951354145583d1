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

const streamsPerQuery = 500

// cursorLife is how long a cursor outlasts its line. No older line is taken, so a pod that is read again from its start repeats none.
func cursorLife(plan membership.Plan) time.Duration { return max(plan.LogRetention, 24*time.Hour) }

// saveCursors moves no cursor back, since a former leader's last batch may come late.
func (s *Store) saveCursors(ctx context.Context, tx *sql.Tx, p *parcel) error {
	expires := s.now().Add(cursorLife(p.tenant.Plan) + maxSkew).Unix()
	for stream, cursor := range p.cursors {
		_, err := tx.ExecContext(ctx, `INSERT INTO log_cursors (stream, tenant, nanos, lines, expires) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (stream) DO UPDATE SET nanos = excluded.nanos, lines = excluded.lines, expires = excluded.expires
			WHERE (log_cursors.nanos, log_cursors.lines) <= (excluded.nanos, excluded.lines)`,
			streamKey(stream), string(p.tenant.UID), cursor.Time.UnixNano(), cursor.Lines, expires)
		if err != nil {
			return err
		}
	}
	return nil
}

// streamKey is [key] for a name that is made of several.
func streamKey(stream string) string {
	return clip(strings.ReplaceAll(stream, "\x00", ""), 4*maxNameBytes)
}

func (s *Store) serveCursors(w http.ResponseWriter, r *http.Request) error {
	var streams []string
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, journal.MaxBatchBytes)).Decode(&streams); err != nil {
		return service.BadRequest("the body is no list of streams: %v", err)
	}
	if s.relaying() {
		return service.WriteJSON(w, s.relay.cursorsOf(streams))
	}
	if err := s.DB.Usable(); err != nil {
		return err
	}
	cursors := map[string]journal.Cursor{}
	for some := range slices.Chunk(streams, streamsPerQuery) {
		marks, names := make([]string, len(some)), make([]any, len(some))
		for i, stream := range some {
			marks[i], names[i] = fmt.Sprintf("$%d", i+1), streamKey(stream)
		}
		err := s.DB.Each(r.Context(), func(rows *sql.Rows) error {
			var stream string
			var nanos int64
			var lines int
			err := rows.Scan(&stream, &nanos, &lines)
			cursors[stream] = journal.Cursor{Time: time.Unix(0, nanos).UTC(), Lines: lines}
			return err
		}, `SELECT stream, nanos, lines FROM log_cursors WHERE stream IN (`+strings.Join(marks, ", ")+`)`, names...)
		if err != nil {
			return err
		}
	}
	return service.WriteJSON(w, cursors)
}
