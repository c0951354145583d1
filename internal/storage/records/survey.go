package records

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/storage/bucket"
)

const (
	concurrentLists = 8
	// A report brings a day up to date itself if it lacks at most maxRepairs records, and spends at most repairPatience on all days.
	maxRepairs     = 64
	repairPatience = 3 * time.Second
	// A statement reads so many records. Fewer for all tenants, since SQLite sorts their rows in memory.
	recordsOfOne, recordsOfAll = 500, 4
)

// day is the part of a range that lies in one day.
type day struct {
	start   time.Time
	objects []object
	// whole is true if the day has no record outside the range, and is not about to get one.
	whole bool
	// indexed is true if the index has all that was in the day's folder when it was listed, and nothing else.
	indexed bool
}

// survey returns the days that have records from since up to until, which are whole hours.
func (s *Store) survey(ctx context.Context, since, until time.Time) ([]day, error) {
	starts, err := s.days(ctx, since, until)
	if err != nil {
		return nil, err
	}
	days, deadline := make([]day, len(starts)), time.Now().Add(repairPatience)
	listers, ctx := errgroup.WithContext(ctx)
	listers.SetLimit(concurrentLists)
	for i, start := range slices.Backward(starts) {
		listers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			all, err := s.list(ctx, start)
			if err != nil || len(all) == 0 {
				return err
			}
			indexed := s.verify(ctx, start, all, deadline)
			within := slices.DeleteFunc(slices.Clone(all), func(o object) bool { return o.hour.Before(since) || !o.hour.Before(until) })
			toTheEnd := !until.Before(start.Add(oneDay)) || time.Until(until) > time.Minute
			whole := !since.After(start) && toTheEnd && len(within) == len(all)
			days[i] = day{start: start, objects: within, whole: whole, indexed: indexed}
			return nil
		})
	}
	err = listers.Wait()
	return slices.DeleteFunc(days, func(d day) bool { return len(d.objects) == 0 }), err
}

// verify reports whether the index agrees with a day's listing. It mends a little itself, and leaves more to [Store.Run].
func (s *Store) verify(ctx context.Context, day time.Time, objects []object, deadline time.Time) bool {
	differing, err := s.compare(ctx, day, objects)
	if err != nil {
		return false
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	mended := len(differing) <= maxRepairs
	for i := 0; mended && i < len(differing); i++ {
		e, err := s.index(ctx, *differing[i])
		if mended = err == nil; mended {
			differing[i].id = e.id
		}
	}
	if !mended {
		s.backlog.addDays(day)
	}
	return mended
}

// taker is given parts of sums, one at a time, with the start of the hour or the day that each is from.
type taker func(at time.Time, row usage.Row)

// read hands over a day's selected rows. Only if hourly are they sure to come by the hour.
func (s *Store) read(ctx context.Context, d day, sel selection, hourly bool, take taker) error {
	if !d.indexed {
		return s.scan(ctx, d.objects, sel, take)
	}
	if d.whole && !hourly {
		return s.query(ctx, daysTable(), []int64{d.start.Unix()}, sel, func(_ int64, row usage.Row) { take(d.start, row) })
	}
	ids, hours, atOnce := make([]int64, len(d.objects)), map[int64]time.Time{}, recordsOfAll
	for i, o := range d.objects {
		ids[i], hours[o.id] = o.id, o.hour
	}
	if sel.tenant != "" {
		atOnce = recordsOfOne
	}
	for some := range slices.Chunk(ids, atOnce) {
		if err := s.query(ctx, rowsTable(), some, sel, func(id int64, row usage.Row) { take(hours[id], row) }); err != nil {
			return err
		}
	}
	return nil
}

// scan reads the records themselves.
func (s *Store) scan(ctx context.Context, objects []object, sel selection, take taker) error {
	var mu sync.Mutex
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(concurrentReads)
	for _, o := range objects {
		readers.Go(func() error {
			if err := s.reads.Acquire(ctx, 1); err != nil {
				return err
			}
			defer s.reads.Release(1)
			record, err := s.get(ctx, s.config.Folder+o.name)
			if bucket.IsNotFound(err) {
				return nil // removed since the listing
			}
			mu.Lock()
			defer mu.Unlock()
			for _, row := range record.Rows {
				if sel.has(row) {
					take(o.hour, row)
				}
			}
			return err
		})
	}
	return readers.Wait()
}

// withRange makes an answer from the days of a range. If the index fails midway, it starts again from the records alone.
func withRange[T any](ctx context.Context, s *Store, since, until time.Time, answer func([]day) (T, error)) (T, error) {
	days, err := s.survey(ctx, since, until)
	if err != nil {
		return *new(T), err
	}
	result, err := answer(days)
	if _, failed := errors.AsType[indexError](err); !failed || ctx.Err() != nil {
		return result, err
	}
	s.config.Log.WarnContext(ctx, "the index of usage failed; reading the records", "error", err)
	for i := range days {
		days[i].indexed = false
	}
	return answer(days)
}
