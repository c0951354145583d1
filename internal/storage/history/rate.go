package history

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/storage/database"
)

// rateSeconds is the length of the periods over which the plan's rate is held. A line counts in the period in
// which it was written, so a backlog that comes at once loses nothing, whoever sends it and in whatever order.
const rateSeconds = 60

// quota is how many lines a period may have. It has room for a sender's burst.
func quota(rate int64) int64 { return rate*rateSeconds + int64(journal.Allowance(int(rate))) }

// holdToRate puts a count in the place of the lines for which their period has no more room.
func (s *Store) holdToRate(ctx context.Context, tx *sql.Tx, p *parcel) error {
	first, last := p.blocks[0].second/rateSeconds, p.blocks[len(p.blocks)-1].second/rateSeconds
	used := map[int64]int64{}
	err := database.Each(ctx, tx, func(rows *sql.Rows) error {
		var period, lines int64
		err := rows.Scan(&period, &lines)
		used[period] = lines
		return err
	}, `SELECT second / $2, SUM(rated) FROM log_blocks WHERE tenant = $1 AND second >= $3 AND second < $4 GROUP BY 1`,
		string(p.tenant.UID), rateSeconds, first*rateSeconds, (last+1)*rateSeconds)
	if err != nil {
		return err
	}
	rate := int64(p.tenant.Plan.LogLinesPerSecond)
	for _, b := range p.blocks {
		period := b.second / rateSeconds
		over := b.shed(max(quota(rate)-used[period], 0), rate)
		used[period] += b.rated()
		if over == 0 {
			continue
		}
		p.overRate += over
		if err := s.codec.pack(b); err != nil {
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
