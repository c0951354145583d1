package web

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"lodge.dev/lodge/internal/protocol/manage"
)

const monthLayout = "2006-01"

// Month is the month of usage that the page shows. By default it is this one.
func (v *visit) Month() manage.Period {
	start, err := time.Parse(monthLayout, v.Query("month"))
	if err != nil {
		start = thisMonth()
	}
	return manage.Period{Since: start, Until: start.AddDate(0, 1, 0)}
}

// Months are the ways to the months around that. There is none to a month that has not begun.
func (v *visit) Months() struct{ Before, After string } {
	month := v.Month()
	links := struct{ Before, After string }{Before: v.With("month", month.Since.AddDate(0, -1, 0).Format(monthLayout))}
	if month.Since.Before(thisMonth()) {
		links.After = v.With("month", month.Until.Format(monthLayout))
	}
	return links
}

func thisMonth() time.Time {
	year, month, _ := time.Now().UTC().Date()
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}

func usageBy(v *visit, by string) *panel[[]manage.UsageRow] {
	return loadAll(v, &manage.GetUsage{InTenant: v.tenant(), Period: v.Month(), By: []string{by}})
}

func showUsage(v *visit) page {
	return page{"usage", "Usage", fields{
		"Limits": load(v, manage.GetLimits{InTenant: v.tenant()}), "Days": usageBy(v, "day"), "Functions": usageBy(v, "function"),
	}}
}

func downloadUsage(v *visit) { v.download(manage.ExportUsage{InTenant: v.tenant(), Period: v.Month()}) }

func showFleetUsage(v *visit) page {
	return page{"fleet-usage", "Usage", fields{"Days": loadAll(v, &manage.GetFleetUsage{Period: v.Month(), By: []string{"day", "plan"}})}}
}

func total(rows []manage.UsageRow) (sum manage.Used) {
	for _, row := range rows {
		sum.Calls += row.Calls
		sum.Errors += row.Errors
		sum.ColdStarts += row.ColdStarts
		sum.BusySeconds += row.BusySeconds
		sum.PodSeconds += row.PodSeconds
		sum.GiBSeconds += row.GiBSeconds
		sum.BytesIn += row.BytesIn
		sum.BytesOut += row.BytesOut
	}
	return sum
}

func byPlan(rows []manage.UsageRow) (sums []manage.UsageRow) {
	plans := map[string][]manage.UsageRow{}
	for _, row := range rows {
		plans[row.Plan] = append(plans[row.Plan], row)
	}
	for _, plan := range slices.Sorted(maps.Keys(plans)) {
		sums = append(sums, manage.UsageRow{Plan: plan, Used: total(plans[plan])})
	}
	return sums
}

// gauge is a limit in words, and how full it is.
type gauge struct {
	Title, Used, Allowed string
	// Width is empty unless the limit can be used up.
	Width, Tone string
}

func gaugeOf(limit manage.Limit) gauge {
	word := func(n int64) string {
		switch limit.Unit {
		case "bytes":
			return size(n)
		case "seconds":
			return seconds(float64(n))
		case "hours":
			return count(n) + " h"
		default:
			return count(n)
		}
	}
	g := gauge{Title: cmp.Or(limit.Title, limit.Name)}
	if limit.Allowed != nil {
		g.Allowed = word(*limit.Allowed)
	}
	if limit.Used != nil {
		g.Used = word(*limit.Used)
	}
	if limit.Allowed == nil || limit.Used == nil {
		return g
	}
	share := min(float64(*limit.Used)/max(float64(*limit.Allowed), 1), 1)
	g.Width = percent(100 * share)
	switch {
	case share == 1:
		g.Tone = "broken"
	case share >= 0.8:
		g.Tone = "pending"
	}
	return g
}
