package history

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/storage/database"
)

// rateSeconds is the length of the periods over which the plan's rate is held. A line counts in the period in
// which it was written, so a backlog that comes at once loses nothing, whoever sends it and in whatever order.
const rateSeconds = 60

// periodLife is how long a period's count outlasts its last write. All senders' backlogs come within it.
const periodLife = 10 * time.Minute

// quota is how many lines a period may have. It has room for a sender's burst.
func quota(rate int64) int64 { return rate*rateSeconds + int64(journal.Allowance(int(rate))) }

// holdToRate puts a count in the place of the lines for which their period has no more room.
func (s *Store) holdToRate(ctx context.Context, tx *sql.Tx, p *parcel) error {
	uid, rate, expires := string(p.tenant.UID), int64(p.tenant.Plan.LogLinesPerSecond), s.now().Add(periodLife).Unix()
	for blocks := p.blocks; len(blocks) > 0; {
		period := blocks[0].second / rateSeconds
		var used int64
		err := database.Each(ctx, tx, func(rows *sql.Rows) error { return rows.Scan(&used) },
			`SELECT lines FROM log_periods WHERE tenant = $1 AND period = $2`, uid, period)
		if err != nil {
			return err
		}
		for ; len(blocks) > 0 && blocks[0].second/rateSeconds == period; blocks = blocks[1:] {
			over := blocks[0].shed(max(quota(rate)-used, 0), rate)
			if used += blocks[0].rated(); over == 0 {
				continue
			}
			p.overRate += over
			if err := s.codec.pack(blocks[0]); err != nil {
				return err
			}
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO log_periods (tenant, period, lines, expires) VALUES ($1, $2, $3, $4)
			ON CONFLICT (tenant, period) DO UPDATE SET lines = excluded.lines, expires = excluded.expires`, uid, period, used, expires)
		if err != nil {
			return err
		}
	}
	return nil
}

// shed keeps so many of the block's rated lines, and returns how many it has replaced by a count.
// Routine calls leave a period's last quarter alone: each router sends them at the full rate, and they would crowd out all else.
func (b *block) shed(keep, rate int64) int64 {
	reserve, over := quota(rate)/4, int64(0)
	if b.rated() <= keep-reserve {
		return 0
	}
	last := b.lines[len(b.lines)-1]
	b.lines = slices.DeleteFunc(b.lines, func(line journal.Line) bool {
		if line.Kind == journal.Dropped {
			return false
		}
		crowding := line.Routine() && keep <= reserve
		if crowding || keep <= 0 {
			over++
			return true
		}
		keep--
		return false
	})
	if over == 0 {
		return 0
	}
	b.lines = append(b.lines, journal.Line{
		Time: last.Time, Kind: journal.Dropped, Function: last.Function, Count: over,
		Text: fmt.Sprintf("over the plan's logLinesPerSecond of %d", rate),
	})
	return over
}
