package records

import (
	"context"
	"database/sql"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/sleep"
)

const (
	firstRetry, lastRetry = time.Second, time.Minute
	// sweepEvery is the least time between two looks at every day, which find the folders that were removed.
	sweepEvery = oneDay
)

// Run keeps the index up to date until ctx ends. It starts by comparing every day, and then does nothing
// until a record comes or a report finds the index behind.
func (s *Store) Run(ctx context.Context) {
	var swept time.Time
	for pause := firstRetry; s.config.DB.Await(ctx); {
		var err error
		if time.Since(swept) > sweepEvery {
			if err = s.noteAllDays(ctx); err == nil {
				swept = time.Now()
			}
		}
		if err == nil {
			err = s.catchUp(ctx)
		}
		if err != nil && ctx.Err() == nil {
			s.config.Log.WarnContext(ctx, "the index of usage is behind, so reports are slower; retrying", "error", err)
			sleep.For(ctx, pause)
			pause = min(2*pause, lastRetry)
			continue
		}
		pause = firstRetry
		select {
		case <-ctx.Done():
		case <-s.backlog.wake:
		}
	}
}

// noteAllDays puts each day of the bucket or the index into the backlog.
func (s *Store) noteAllDays(ctx context.Context) error {
	days, err := s.days(ctx, time.Time{}, time.Now().Add(oneDay))
	if err != nil {
		return err
	}
	err = s.each(ctx, func(rows *sql.Rows) error {
		var day int64
		err := rows.Scan(&day)
		days = append(days, time.Unix(day, 0))
		return err
	}, `SELECT DISTINCT day FROM usage_records`)
	s.backlog.addDays(days...)
	return err
}

// catchUp empties the backlog. What fails goes back into it.
func (s *Store) catchUp(ctx context.Context) error {
	for {
		if err := s.indexNew(ctx); err != nil {
			return err
		}
		day, ok := s.backlog.takeDay()
		if !ok {
			return s.expireMinutes(ctx)
		}
		if err := s.indexDay(ctx, day); err != nil {
			s.backlog.addDays(day)
			return err
		}
	}
}

func (s *Store) indexNew(ctx context.Context) (failure error) {
	for _, name := range s.backlog.takeNames() {
		o, _ := objectNamed(name)
		if failure == nil {
			failure = s.indexReadable(ctx, o)
		}
		if failure != nil {
			s.backlog.add(name)
		}
	}
	return failure
}

func (s *Store) indexDay(ctx context.Context, day time.Time) error {
	objects, err := s.list(ctx, day)
	if err != nil {
		return err
	}
	differing, err := s.compare(ctx, day, objects)
	if err != nil {
		return err
	}
	for _, o := range differing {
		if err := s.indexReadable(ctx, *o); err != nil {
			return err
		}
		// Charts do not wait for the past.
		if err := s.indexNew(ctx); err != nil {
			return err
		}
	}
	return nil
}

// indexReadable passes over a damaged record, which no retry would mend. Reports of its hour fail with its name.
func (s *Store) indexReadable(ctx context.Context, o object) error {
	_, err := s.index(ctx, o)
	if p := problem.As(err); p != nil && p.Reason == lodgev1.ReasonStorageFailed {
		s.config.Log.ErrorContext(ctx, p.Detail)
		return nil
	}
	return err
}

// expireMinutes deletes one minute at a time, since each statement holds SQLite's writer.
func (s *Store) expireMinutes(ctx context.Context) error {
	for {
		var oldest sql.NullInt64
		err := s.each(ctx, func(rows *sql.Rows) error { return rows.Scan(&oldest) }, `SELECT min(minute) FROM usage_minutes`)
		if err != nil || !oldest.Valid || time.Since(time.Unix(oldest.Int64, 0)) < keepMinutes {
			return err
		}
		if _, err := s.config.DB.Exec(ctx, `DELETE FROM usage_minutes WHERE minute = $1`, oldest.Int64); err != nil {
			return err
		}
	}
}
