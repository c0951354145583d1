package history

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/storage/database"
)

const (
	// A search ends with the second that takes it past one of these, and says where to go on.
	maxSearchBlocks = 4000
	maxSearchBytes  = 16 << 20
	searchPatience  = time.Second
	// searchTimeout fails a search that one second's lines hold up.
	searchTimeout = 20 * time.Second
	// maxPageBytes bounds the weight of a page's lines.
	maxPageBytes = 2 << 20

	tokenFormat = "%d.%d.%d.%d"
)

// errEnough ends the reading of rows early.
var errEnough = errors.New("enough rows")

// place orders lines: by time, and then as they were stored.
type place struct{ second, nanos, number int64 }

func placeOf(e *journal.Entry) place {
	return place{e.Time.Unix(), int64(e.Time.Nanosecond()), e.Number}
}

func (p place) compare(q place) int {
	return cmp.Or(cmp.Compare(p.second, q.second), cmp.Compare(p.nanos, q.nanos), cmp.Compare(p.number, q.number))
}

// search finds one page.
type search struct {
	*Store
	tenant   types.UID
	subjects []string
	matches  func(*journal.Line) bool
	limit    int
	through  int64
	// step is 1 to go forward in time and -1 to go back. The search takes what lies beyond from, up to the second end.
	step int
	from place
	end  int64

	found []journal.Entry
	bytes int
	// full is set once a line has had to be left for the next page. So is all beyond last then, however short.
	full bool
	last place
}

func (s *Store) newSearch(tenant types.UID, query journal.Query, head int64) (*search, error) {
	matches, err := query.Filter()
	if err != nil {
		return nil, err
	}
	first, last := query.Since.Unix(), int64(math.MaxInt64-1)
	if !query.Until.IsZero() {
		last = query.Until.Unix()
	}
	f := &search{
		Store: s, tenant: tenant, subjects: subjectsOf(query), matches: matches, found: []journal.Entry{},
		limit: int(cmp.Or(query.Limit, journal.MaxPageLines)), through: cmp.Or(query.Through, head), step: 1,
	}
	if query.Tail {
		f.step, first, last = -1, last, first
	}
	f.from, f.end = f.threshold(first), last
	if query.Page != "" {
		if _, err := fmt.Sscanf(query.Page, tokenFormat, &f.through, &f.from.second, &f.from.nanos, &f.from.number); err != nil {
			return nil, errors.New("page is not the next of an earlier answer")
		}
	}
	return f, nil
}

// threshold is the place just before a second's lines, as the search goes.
func (f *search) threshold(second int64) place {
	if f.step < 0 {
		return place{second: second, nanos: int64(time.Second)}
	}
	return place{second: second, nanos: -1}
}

func (f *search) run(ctx context.Context) (journal.Page, error) {
	reach, more, err := f.reach(ctx)
	if err != nil {
		return journal.Page{}, err
	}
	began, current := time.Now(), f.from.second
	statement, args := f.statement("second, number, data", reach, "")
	err = f.DB.Each(ctx, func(rows *sql.Rows) error {
		var second, number int64
		var data sql.RawBytes
		if err := rows.Scan(&second, &number, &data); err != nil {
			return err
		}
		enough := f.full || len(f.found) == f.limit || time.Since(began) > searchPatience
		if enough && second != current {
			reach, more = second-int64(f.step), true
			return errEnough
		}
		current = second
		return f.collect(data, number)
	}, statement, args...)
	if err != nil && !errors.Is(err, errEnough) {
		return journal.Page{}, err
	}

	f.settle()
	next := f.threshold(reach + int64(f.step))
	if f.full {
		next, more = f.last, true
	}
	if f.step < 0 {
		slices.Reverse(f.found)
	}
	page := journal.Page{Lines: f.found, Through: f.through}
	if more {
		page.Next = fmt.Sprintf(tokenFormat, f.through, next.second, next.nanos, next.number)
	}
	return page, nil
}

// reach returns the last second that one request may unpack, and whether there may be more beyond it.
func (f *search) reach(ctx context.Context) (second int64, more bool, err error) {
	var blocks, bytes int64
	statement, args := f.statement("second, plain", f.end, fmt.Sprint(" LIMIT ", maxSearchBlocks))
	err = f.DB.Each(ctx, func(rows *sql.Rows) error {
		var plain int64
		if err := rows.Scan(&second, &plain); err != nil {
			return err
		}
		if blocks, bytes = blocks+1, bytes+plain; blocks == maxSearchBlocks || bytes >= maxSearchBytes {
			return errEnough
		}
		return nil
	}, statement, args...)
	if errors.Is(err, errEnough) {
		return second, second != f.end, nil
	}
	return f.end, false, err
}

// statement selects blocks in the search's order. Each subject has a branch of its own, since
// both databases merge such ranges of an index, and would sort all the rows of an IN.
func (f *search) statement(columns string, end int64, limit string) (string, []any) {
	low, high, order := f.from.second, end, " ORDER BY second"+limit
	if f.step < 0 {
		low, high, order = end, f.from.second, " ORDER BY second DESC"+limit
	}
	seconds := `second >= $2 AND second <= $3`
	if limit == "" {
		// This range is known to be small. Were PostgreSQL to see that much of the table is as recent, it would read it all.
		seconds = `second >= (SELECT CAST($2 AS BIGINT)) AND second <= (SELECT CAST($3 AS BIGINT))`
	}
	// The sum keeps a planner from taking the primary key.
	branch := `SELECT ` + columns + ` FROM log_blocks WHERE tenant = $1 AND number + 0 <= $4 AND ` + seconds
	args := []any{string(f.tenant), low, high, f.through}
	if f.subjects == nil {
		return branch + order, args
	}
	var branches []string
	for _, subject := range f.subjects {
		args = append(args, subject)
		own := fmt.Sprintf("%s AND subject = $%d", branch, len(args))
		if f.DB.Dialect == database.Postgres {
			// It carries neither the order nor the limit into a branch that has conditions.
			own = "(" + own + order + ")"
		}
		branches = append(branches, own)
	}
	return strings.Join(branches, " UNION ALL ") + order, args
}

func (f *search) collect(data []byte, number int64) error {
	entries, err := f.codec.unpack(data, number, func(e *journal.Entry) bool {
		at := placeOf(e)
		leftForLater := f.full && at.compare(f.last) == f.step
		return at.compare(f.from) == f.step && !leftForLater && f.matches(&e.Line)
	})
	f.found = append(f.found, entries...)
	for i := range entries {
		f.bytes += weight(&entries[i].Line)
	}
	if len(f.found) > f.limit || f.bytes > maxPageBytes {
		f.settle()
	}
	return err
}

// settle sorts what has been found, and keeps what fits in a page.
func (f *search) settle() {
	slices.SortFunc(f.found, func(a, b journal.Entry) int { return f.step * placeOf(&a).compare(placeOf(&b)) })
	var count int
	for f.bytes = 0; count < min(len(f.found), f.limit) && f.bytes < maxPageBytes; count++ {
		f.bytes += weight(&f.found[count].Line)
	}
	if count < len(f.found) {
		f.full, f.last = true, placeOf(&f.found[count-1])
	}
	f.found = f.found[:count]
}
