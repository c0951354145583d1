package records

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	oneDay = 24 * time.Hour
	// guessedDays is the longest range whose folders are tried, which costs less than listing which there are.
	guessedDays = 32
)

// object is a record's place in the bucket.
type object struct {
	name string
	hour time.Time
	// version is empty if it is not known.
	version string
	// id is the index's, once that is known to hold the record.
	id int64
}

func objectNamed(name string) (object, bool) {
	stamp, _, _ := strings.Cut(name, ".")
	hour, err := time.Parse(hourLayout, stamp)
	return object{name: name, hour: hour}, err == nil && strings.HasSuffix(name, recordSuffix)
}

func (o object) day() time.Time { return o.hour.Truncate(oneDay) }

// days returns the days that overlap a range and may have records, in order.
func (s *Store) days(ctx context.Context, since, until time.Time) (days []time.Time, err error) {
	first := since.Truncate(oneDay)
	if until.Sub(since) <= guessedDays*oneDay {
		for day := first; day.Before(until); day = day.Add(oneDay) {
			days = append(days, day)
		}
		return days, nil
	}
	for folder, err := range s.config.Bucket.Children(ctx, s.config.Folder) {
		if err != nil {
			return nil, fmt.Errorf("list usage records: %w", err)
		}
		day, err := time.Parse(dayLayout, strings.TrimPrefix(folder.Key, s.config.Folder))
		if err == nil && !day.Before(first) && day.Before(until) {
			days = append(days, day)
		}
	}
	return days, nil
}

func (s *Store) list(ctx context.Context, day time.Time) (objects []object, err error) {
	for listed, err := range s.config.Bucket.Below(ctx, s.config.Folder+day.Format(dayLayout)) {
		if err != nil {
			return nil, fmt.Errorf("list usage records: %w", err)
		}
		if o, ok := objectNamed(strings.TrimPrefix(listed.Key, s.config.Folder)); ok {
			o.version = s.config.Bucket.ListedVersion(listed)
			objects = append(objects, o)
		}
	}
	return objects, nil
}

// compare gives their ids to the objects of a day that the index holds. It returns the others, with
// those that only the index has, the latest first.
func (s *Store) compare(ctx context.Context, day time.Time, objects []object) (differing []*object, err error) {
	entries := make(map[string]entry, len(objects))
	err = s.each(ctx, func(rows *sql.Rows) error {
		var name string
		var e entry
		err := rows.Scan(&name, &e.id, &e.version)
		entries[name] = e
		return err
	}, `SELECT name, id, version FROM usage_records WHERE day = $1`, day.Unix())
	for i, o := range objects {
		if e := entries[o.name]; e.holds(o.version) {
			objects[i].id = e.id
		} else {
			differing = append(differing, &objects[i])
		}
		delete(entries, o.name)
	}
	for name := range entries {
		o, _ := objectNamed(name)
		differing = append(differing, &o)
	}
	slices.SortFunc(differing, func(a, b *object) int { return strings.Compare(b.name, a.name) })
	return differing, err
}
