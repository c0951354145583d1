// Package timetable reads the schedule and the subpath of a TimeTrigger.
package timetable

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the image has no zone database
	"unicode"

	"github.com/robfig/cron/v3"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/routing"
)

// ParseSchedule reads a cron line. One that names no zone is in UTC.
func ParseSchedule(line string, created, now time.Time) (cron.Schedule, *problem.Problem) {
	schedule, err := parseCron(strings.Fields(line), created)
	if err == nil && schedule.Next(now.UTC()).IsZero() {
		err = errors.New("no such time comes in the next five years")
	}
	if err != nil {
		return nil, problem.New(http.StatusUnprocessableEntity, lodgev1.ReasonInvalidSchedule, "cron %q: %v", line, err)
	}
	return schedule, nil
}

func parseCron(fields []string, created time.Time) (cron.Schedule, error) {
	// The library panics on a zone alone.
	if len(fields) == 1 && strings.Contains(fields[0], "TZ=") {
		return nil, errors.New("a schedule must follow the time zone")
	}
	if last := len(fields) - 1; len(fields) >= 5 {
		fields[last] = sundayAsZero(fields[last])
	}
	parser := cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)
	schedule, err := parser.Parse(strings.Join(fields, " "))
	if err != nil {
		return nil, err
	}
	if s, ok := schedule.(*cron.SpecSchedule); ok {
		// The library takes a lone comma for a field, and would then search five years second by second.
		if slices.Contains([]uint64{s.Second, s.Minute, s.Hour, s.Dom, s.Month, s.Dow}, 0) {
			return nil, errors.New("a field names no value")
		}
		return calendarOf(s), nil
	}
	delay, _ := schedule.(cron.ConstantDelaySchedule) // the library's only other kind
	// The library would run @every 0s and @every -1h each second.
	if asked, _ := time.ParseDuration(fields[len(fields)-1]); asked <= 0 {
		return nil, fmt.Errorf("the period must be positive, not %v", asked)
	}
	return every{created.Truncate(time.Second), delay.Delay}, nil
}

// every counts from a trigger's creation, so that all leaders agree on its occurrences
// and restarts do not put a long period off for ever.
type every struct {
	origin time.Time
	period time.Duration
}

func (e every) Next(after time.Time) time.Time {
	elapsed := max(after.Sub(e.origin), 0)
	return e.origin.Add(elapsed - elapsed%e.period).Add(e.period).UTC()
}

// ParseSubpath returns a subpath as it goes on the wire. It is appended to a path that
// names the tenant, on a port that trusts the caller, so it must not lead anywhere else.
func ParseSubpath(subpath string) (string, *problem.Problem) {
	invalid := func(why string) (string, *problem.Problem) {
		return "", problem.New(http.StatusUnprocessableEntity, lodgev1.ReasonInvalidSubpath, "subpath %q %s", subpath, why)
	}
	u, err := url.ParseRequestURI("/" + strings.TrimPrefix(subpath, "/"))
	if err != nil || strings.ContainsFunc(u.RawQuery, func(r rune) bool { return r == '#' || unicode.IsSpace(r) }) {
		return invalid("is not a path with an optional query")
	}
	path, p := routing.ParsePath(u)
	if p != nil {
		return invalid("is not a valid path")
	}
	segments := strings.Split(u.Path, "/")
	if _, unclean := path.Clean(); unclean || slices.Contains(segments, "..") {
		return invalid("has an empty or a dot segment")
	}
	if path.IsControl() {
		return invalid("is where a runtime loads code")
	}
	return u.RequestURI(), nil
}
