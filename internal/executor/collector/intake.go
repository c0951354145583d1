package collector

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"lodge.dev/lodge/internal/protocol/journal"
)

const (
	// Lines that are dropped are read, and so counted, only up to these bytes. Each weighs lineOverhead more than its text.
	wasteAtOnce, wastePerSecond = 1 << 20, 128 << 10
	lineOverhead                = 64
	// roomPause is how often a line that waits is offered again.
	roomPause = 100 * time.Millisecond
)

var errFlood = errors.New("the container writes far more than can be kept")

// intake takes one stream's lines to the shipper, each once.
type intake struct {
	shipper           *journal.Shipper
	stream, container string
	view              *atomic.Pointer[view]

	cursor journal.Cursor
	opened bool
	// first is the time of the first line, if this intake read it. A container may have restarted
	// before its status said so, and then the whole run before lies unread behind the cursor.
	first time.Time
	// pace holds the stream to the plan's rate by the times of its lines, and waste bounds what is read in vain.
	pace, waste *rate.Limiter
	// behind is when reading last had to catch up. Earlier lines come faster than they were written, through no fault of theirs.
	behind time.Time
	flood  flood
}

// flood is the lines that have been dropped with little pause, by whose pace those that are skipped are estimated.
type flood struct {
	first, last time.Time
	lines       int64
	// skipped is set from when reading stops until the next line.
	skipped bool
}

func (f *flood) add(at time.Time) {
	if at.Sub(f.last) > time.Second {
		*f = flood{first: at}
	}
	f.last, f.lines = at, f.lines+1
}

// linesBefore estimates how many lines lay between the last that was read and the next. It is 0 if nothing tells.
func (f *flood) linesBefore(next time.Time) int64 {
	read := f.last.Sub(f.first)
	if read <= 0 || next.Before(f.last) {
		return 0
	}
	return max(int64(float64(f.lines-1)*float64(next.Sub(f.last))/float64(read))-1, 0)
}

func newIntake(shipper *journal.Shipper, stream, container string, view *atomic.Pointer[view]) intake {
	return intake{shipper: shipper, stream: stream, container: container, view: view, waste: rate.NewLimiter(wastePerSecond, wasteAtOnce)}
}

// consume reads a log that may begin before the cursor. Lines before unreadUntil are taken even so.
func (in *intake) consume(ctx context.Context, log io.Reader, unreadUntil time.Time) error {
	in.opened, in.behind = true, time.Now()
	seen := in.cursor
	for p, err := range pieces(log) {
		if err != nil {
			return err
		}
		if in.cursor.Time.IsZero() {
			in.first = p.time
		}
		if missed := p.time.Before(unreadUntil); p.time.Before(seen.Time) && !missed {
			continue
		}
		if p.time.Equal(seen.Time) && seen.Lines > 0 {
			seen.Lines--
			continue
		}
		if err := in.take(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// advance returns the cursor after a line. It never goes back, though stdout and stderr may be a little out of order.
func advance(cursor journal.Cursor, at time.Time) journal.Cursor {
	switch {
	case at.After(cursor.Time):
		return journal.Cursor{Time: at, Lines: 1}
	case at.Equal(cursor.Time):
		cursor.Lines++
	}
	return cursor
}

func (in *intake) take(ctx context.Context, p piece) error {
	v, next := in.view.Load(), advance(in.cursor, p.time)
	if in.flood.skipped {
		if count := in.flood.linesBefore(p.time); count > 0 {
			in.drop(journal.Skipped, count)
		}
		in.flood = flood{}
	}
	verdict := journal.OverRate
	if in.keepsPace(v.owner.Rate, p) {
		var err error
		verdict, err = in.offer(ctx, v.owner, next, &journal.Line{
			Time: p.time, Kind: v.kind, Function: v.function, Version: v.version,
			Pod: v.pod.Name, Container: in.container, RequestID: p.requestID, Text: p.text,
		})
		if err != nil {
			return err
		}
	}
	if in.cursor = next; verdict == journal.Kept {
		return nil
	}
	in.drop(verdict, 1)
	in.flood.add(p.time)
	if !in.waste.AllowN(time.Now(), len(p.text)+lineOverhead) {
		in.flood.skipped = true
		return errFlood
	}
	return nil
}

func (in *intake) keepsPace(perSecond int, p piece) bool {
	if in.pace == nil || in.pace.Limit() != rate.Limit(perSecond) {
		in.pace = rate.NewLimiter(rate.Limit(perSecond), journal.Allowance(perSecond))
	}
	at := p.time
	if at.Before(in.cursor.Time) {
		at = in.cursor.Time
	}
	return perSecond > 0 && in.pace.AllowN(at, journal.Cost(len(p.text)))
}

// offer waits while storage is away, since the node keeps the log meanwhile, and while old lines pay for their turn.
func (in *intake) offer(ctx context.Context, owner journal.Owner, next journal.Cursor, line *journal.Line) (journal.Verdict, error) {
	for {
		verdict := in.shipper.Offer(owner, line, in.stream, next)
		late := verdict == journal.OverRate && line.Time.Before(in.behind)
		switch {
		case verdict == journal.NoRoom && in.shipper.Off():
			return verdict, journal.ErrOff
		case verdict == journal.NoRoom:
			in.behind = time.Now()
		case !late:
			return verdict, nil
		}
		select {
		case <-ctx.Done():
			return verdict, ctx.Err()
		case <-time.After(roomPause):
		}
	}
}

func (in *intake) drop(why journal.Verdict, count int64) {
	v := in.view.Load()
	in.shipper.Drop(v.owner, v.kind, v.function, why, count)
}
