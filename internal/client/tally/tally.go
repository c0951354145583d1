// Package tally fetches sums of usage, from storage or through the API, and puts them in the units and the CSV that people bill by.
package tally

import (
	"context"
	"errors"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/client/remote"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/usage"
)

const (
	// apiYears is how far back a report through the API goes, which takes no open range.
	apiYears = 10
	apiPage  = 500
)

// Used converts counts.
func Used(c usage.Counts) manage.Used {
	return manage.Used{
		Calls: c.Calls, Errors: c.Errors, ColdStarts: c.ColdStarts,
		BusySeconds: c.BusySeconds(), PodSeconds: c.PodSeconds(), GiBSeconds: c.GiBSeconds(), BytesIn: c.BytesIn, BytesOut: c.BytesOut,
	}
}

// countsOf is the reverse of [Used], so that sums are made in whole numbers.
func countsOf(u manage.Used) usage.Counts {
	whole := func(n float64) int64 { return int64(math.Round(n)) }
	return usage.Counts{
		Calls: u.Calls, Errors: u.Errors, ColdStarts: u.ColdStarts, BytesIn: u.BytesIn, BytesOut: u.BytesOut,
		BusyMicros: whole(u.BusySeconds * 1e6), PodMillis: whole(u.PodSeconds * 1e3), MiBMillis: whole(u.GiBSeconds * 1024 * 1e3),
	}
}

// FromStorage returns every row of a report.
func FromStorage(ctx context.Context, storage usage.Client, query usage.Query, by usage.By) (usage.Report, error) {
	if by == (usage.By{Tenant: true, Function: true}) {
		// Storage of every release answers this one.
		return storage.Report(ctx, query)
	}
	ask := usage.SumsQuery{Query: query, By: by, Limit: usage.MaxRows}
	report, err := storage.Sums(ctx, ask)
	for err == nil && report.More && len(report.Rows) > 0 {
		ask.Until, ask.After = report.Until, new(report.Rows[len(report.Rows)-1].Key())
		var page usage.Report
		page, err = storage.Sums(ctx, ask)
		report.Rows, report.More = append(report.Rows, page.Rows...), page.More && len(page.Rows) > 0
	}
	return report, err
}

// FromAPI is [FromStorage] with a token. An operator's also reads all tenants, and those that have gone.
func FromAPI(ctx context.Context, api *remote.Session, query usage.Query, by usage.By) (usage.Report, error) {
	if query.Tenant == "" && !api.Who.Operator {
		in, err := api.In()
		if err != nil {
			return usage.Report{}, err
		}
		query.Tenant = in.Tenant
	}
	since, until := query.Hours(time.Now())
	if since.After(until) {
		return usage.Report{}, errors.New("since is after until")
	}
	first, sums := since, usage.Sums{}
	if since.IsZero() {
		first = until.AddDate(-apiYears, 0, 0)
	}
	for end := until; end.After(first); {
		// Periods meet at midnight, since storage has the sums of whole days at hand.
		period := manage.Period{Since: end.AddDate(0, 0, 1-manage.MaxPeriodDays).Truncate(24 * time.Hour), Until: end}
		if period.Since.Before(first) {
			period.Since = first
		}
		rows, err := askAPI(ctx, api, query.Tenant, period, by)
		if err != nil {
			return usage.Report{}, err
		}
		for _, row := range rows {
			fn := usage.Function{Tenant: row.Tenant, TenantUID: types.UID(row.TenantUID), Name: row.Function}
			sums.Add(usage.Key{Function: fn, Day: row.Day, Plan: row.Plan}, countsOf(row.Used))
		}
		end = period.Since
	}
	return usage.Report{Since: since, Until: until, Rows: sums.Rows()}, nil
}

func askAPI(ctx context.Context, api *remote.Session, tenant string, period manage.Period, by usage.By) ([]manage.UsageRow, error) {
	paging := manage.Paging{Limit: apiPage}
	if api.Who.Operator {
		return manage.All(ctx, api.Client, &manage.GetFleetUsage{Paging: paging, Period: period, By: by.Words(), Tenant: tenant})
	}
	return manage.All(ctx, api.Client, &manage.GetUsage{InTenant: manage.InTenant{Tenant: tenant}, Paging: paging, Period: period, By: by.Words()})
}
