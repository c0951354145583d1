package timetable

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// horizon is how many years ahead an occurrence is looked for, as in the library.
const horizon = 5

// calendar fires whenever the clock of a zone shows a time that its fields name.
//
// The library steps over days as if each had a midnight and whole hours. So it
// is only asked about a clock that never changes, once for each of the zone's offsets.
type calendar struct {
	fields cron.SpecSchedule
	zone   *time.Location
}

func calendarOf(spec *cron.SpecSchedule) *calendar {
	c := &calendar{fields: *spec, zone: spec.Location}
	if c.zone == time.Local { // the library's word for a line that names none
		c.zone = time.UTC
	}
	c.fields.Location = time.UTC
	return c
}

func (c *calendar) Next(after time.Time) time.Time {
	after = after.UTC().Truncate(time.Second)
	for limit := after.AddDate(horizon, 0, 0); after.Before(limit); {
		offset, until := c.offsetAt(after.Add(time.Second))
		shown := c.fields.Next(after.Add(offset))
		if shown.IsZero() {
			break
		}
		if next := shown.Add(-offset); until.IsZero() || next.Before(until) {
			return next
		}
		after = until.UTC().Add(-time.Second)
	}
	return time.Time{}
}

// offsetAt returns the zone's offset, and a later time up to which it holds. That is zero if it holds for ever.
func (c *calendar) offsetAt(t time.Time) (offset time.Duration, until time.Time) {
	t = t.In(c.zone)
	_, seconds := t.Zone()
	if _, until = t.ZoneBounds(); !until.IsZero() && !until.After(t) {
		until = t.Add(24 * time.Hour) // Go ends a zone's rule a day early in a leap year
	}
	return time.Duration(seconds) * time.Second, until
}

// sundayAsZero rewrites the days of the week for the library, whose week has no day 7 and cannot end in SUN.
func sundayAsZero(field string) string {
	const sunday = 7
	items := strings.Split(field, ",")
	for i, item := range items {
		days, stepText, stepped := strings.Cut(item, "/")
		first, last, ranged := strings.Cut(days, "-")
		step, err := strconv.Atoi(stepText)
		if !stepped {
			step, err = 1, nil
		}
		from, to := dayNumber(first), dayNumber(last)
		endsOnSunday := to == sunday || strings.EqualFold(last, "sun")
		switch {
		case err != nil, step < 1, from < 0, from > sunday: // the library says what is wrong
		case from == sunday && !ranged, from == sunday && endsOnSunday:
			items[i] = "0"
		case !endsOnSunday, from == 0 && to == 0:
		default:
			items[i] = first + "-6/" + strconv.Itoa(step)
			if (sunday-from)%step == 0 {
				items[i] += ",0"
			}
		}
	}
	return strings.Join(items, ",")
}

// dayNumber is negative for what is neither a number nor a day's name.
func dayNumber(text string) int {
	if number, err := strconv.Atoi(text); err == nil {
		return number
	}
	return slices.Index([]string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}, strings.ToLower(text))
}
