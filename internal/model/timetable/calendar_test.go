package timetable

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func occurrences(t *testing.T, line string, from, to time.Time) (all []time.Time) {
	t.Helper()
	schedule, p := ParseSchedule(line, from, from)
	if p != nil {
		t.Fatal(p)
	}
	for next := schedule.Next(from); next.Before(to); next = schedule.Next(next) {
		all = append(all, next)
	}
	return all
}

func TestCron(t *testing.T) {
	t.Run("7 is Sunday", func(t *testing.T) {
		monday := time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)
		for days, want := range map[string]string{
			"7": "Sun", "7-7": "Sun", "2,7": "Tue Sun", "5-7": "Fri Sat Sun", "FRI-sun": "Fri Sat Sun", "SUN-SUN": "Sun",
			"1-7/2": "Mon Wed Fri Sun", "2-7/2": "Tue Thu Sat", "0-7/3": "Wed Sat Sun", "1/2": "Mon Wed Fri", "0": "Sun",
		} {
			var got []string
			for _, at := range occurrences(t, "0 3 * * "+days, monday, monday.AddDate(0, 0, 7)) {
				got = append(got, at.Format("Mon"))
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s fires on %v, want %s", days, got, want)
			}
		}
		for _, days := range []string{"8", "6-8", "7-3", "1-7/0", "x-7", "-7"} {
			if _, p := ParseSchedule("0 3 * * "+days, monday, monday); p == nil {
				t.Errorf("%s is accepted", days)
			}
		}
	})

	// These zones change at midnight, by half an hour, by two hours, and for Ramadan. 2028 is a leap year.
	t.Run("the clock decides", func(t *testing.T) {
		from, to := time.Date(2028, time.January, 1, 0, 1, 0, 0, time.UTC), time.Date(2029, time.January, 9, 0, 0, 0, 0, time.UTC)
		for _, name := range []string{"America/Santiago", "America/Havana", "Australia/Lord_Howe", "Antarctica/Troll", "Africa/Casablanca", "Europe/Paris", "Asia/Kathmandu"} {
			zone, err := time.LoadLocation(name)
			if err != nil {
				t.Fatal(err)
			}
			for line, shows := range map[string]func(day time.Weekday, hour, minute int) bool{
				"0 9 * * 6":     func(day time.Weekday, hour, minute int) bool { return day == time.Saturday && hour == 9 && minute == 0 },
				"0 0 * * 7":     func(day time.Weekday, hour, minute int) bool { return day == time.Sunday && hour == 0 && minute == 0 },
				"30 2,23 * * *": func(_ time.Weekday, hour, minute int) bool { return hour%21 == 2 && minute == 30 },
				"45 * * * *":    func(_ time.Weekday, _, minute int) bool { return minute == 45 },
			} {
				var want []time.Time
				for at := from.Add(14 * time.Minute); at.Before(to); at = at.Add(15 * time.Minute) {
					if local := at.In(zone); shows(local.Weekday(), local.Hour(), local.Minute()) {
						want = append(want, at)
					}
				}
				if got := occurrences(t, "CRON_TZ="+name+" "+line, from, to); !slices.EqualFunc(got, want, time.Time.Equal) {
					t.Errorf("%s in %s fires %d times, which are not the %d that the clock shows", line, name, len(got), len(want))
				}
			}
		}
	})
}
