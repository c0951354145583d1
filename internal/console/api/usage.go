package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/client/tally"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/usage"
)

func (s *Server) serveUsage() {
	handle(s, func(ctx context.Context, c *call, in *manage.GetUsage) (manage.Page[manage.UsageRow], error) {
		return s.usagePage(ctx, ownUsage(c), in.Period, in.By, in.Paging)
	})
	handle(s, func(ctx context.Context, _ *call, in *manage.GetFleetUsage) (manage.Page[manage.UsageRow], error) {
		return s.usagePage(ctx, usage.SumsQuery{Query: usage.Query{Tenant: in.Tenant}}, in.Period, in.By, in.Paging)
	})
	handleFile(s, s.exportUsage)
	handle(s, s.traffic)
}

func (s *Server) usage() usage.Client {
	return usage.Client{URL: s.Accounts.URL, HTTP: s.Accounts.HTTP}
}

// ownUsage leaves out an earlier tenant of the same name.
func ownUsage(c *call) usage.SumsQuery {
	return usage.SumsQuery{Query: usage.Query{Tenant: c.Tenant.Name}, UID: c.Tenant.UID}
}

// usagePeriod fills in a period's defaults, and bounds it.
func usagePeriod(period manage.Period, now time.Time) (since, until time.Time, err error) {
	year, month, _ := now.UTC().Date()
	since, until = cmp.Or(period.Since.UTC(), time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)), cmp.Or(period.Until.UTC(), now.UTC())
	switch {
	case until.Before(since):
		err = invalid("since (%s) is after until (%s)", since.Format(time.RFC3339), until.Format(time.RFC3339))
	case until.Sub(since) > manage.MaxPeriodDays*24*time.Hour:
		err = invalid("since and until may be at most %d days apart; ask for a longer period in parts", manage.MaxPeriodDays)
	}
	return since, until, err
}

// usageCursor is where a page ends. It has what the rows are by, since a key means nothing among other rows.
type usageCursor struct {
	By    usage.By
	After usage.Key
}

func (s *Server) usagePage(ctx context.Context, query usage.SumsQuery, period manage.Period, by []string, paging manage.Paging) (page manage.Page[manage.UsageRow], err error) {
	if query.Since, query.Until, err = usagePeriod(period, time.Now()); err != nil {
		return page, err
	}
	if query.By, err = usage.ParseBy(by); err != nil {
		return page, invalid("by: %v", err)
	}
	if query.By.Function && !query.By.Tenant && query.Tenant == "" {
		return page, invalid("by=function needs by=tenant too, or one tenant")
	}
	if query.Limit = paging.Limit; paging.Page != "" {
		var cursor usageCursor
		text, err := base64.RawURLEncoding.DecodeString(paging.Page)
		if err != nil || json.Unmarshal(text, &cursor) != nil || cursor.By != query.By {
			return page, invalid("page must be the next of an earlier page of the same list")
		}
		query.After = &cursor.After
	}
	report, err := s.usage().Sums(ctx, query)
	if err != nil {
		return page, hideCause(err)
	}
	page.Items = make([]manage.UsageRow, len(report.Rows))
	for i, r := range report.Rows {
		page.Items[i] = manage.UsageRow{Day: r.Day, Plan: r.Plan, Tenant: r.Tenant, TenantUID: string(r.TenantUID), Function: r.Name, Used: tally.Used(r.Counts)}
	}
	if report.More {
		text, err := json.Marshal(usageCursor{query.By, report.Rows[len(report.Rows)-1].Key()})
		page.Next = base64.RawURLEncoding.EncodeToString(text)
		return page, err
	}
	return page, nil
}

func (s *Server) exportUsage(ctx context.Context, c *call, in *manage.ExportUsage) (_ manage.File, err error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	query := ownUsage(c)
	query.By, query.Limit = usage.By{Tenant: true, Day: true, Function: true}, usage.MaxRows
	if query.Since, query.Until, err = usagePeriod(in.Period, time.Now()); err != nil {
		return manage.File{}, err
	}
	report, err := s.usage().Sums(ctx, query)
	if err != nil {
		return manage.File{}, hideCause(err)
	}
	if report.More {
		return manage.File{}, invalid("a file may have %d rows, and this period has more; ask for it in parts", usage.MaxRows)
	}
	var text bytes.Buffer
	name := fmt.Sprintf("%s-usage-%s.csv", c.Tenant.Name, query.Since.Format(time.DateOnly))
	return manage.File{Name: name, Body: io.NopCloser(&text)}, tally.WriteCSV(&text, report.Rows, query.By)
}

func (s *Server) traffic(ctx context.Context, c *call, in *manage.GetTraffic) (manage.Traffic, error) {
	got, err := s.usage().Traffic(ctx, usage.TrafficQuery{Tenant: c.Tenant.Name, UID: c.Tenant.UID, Function: in.Function, Window: in.Window, Each: in.Each})
	if err != nil {
		return manage.Traffic{}, hideCause(err)
	}
	points := func(steps []usage.Counts) []manage.Point {
		all := make([]manage.Point, len(steps))
		for i, step := range steps {
			all[i] = manage.Point{Time: got.Start.Add(time.Duration(i) * got.Step), Calls: step.Calls, Errors: step.Errors}
			if step.Calls > 0 {
				all[i].LatencyMS = float64(step.BusyMicros/step.Calls) / 1e3
			}
		}
		return all
	}
	traffic := manage.Traffic{StepSeconds: int(got.Step.Seconds()), Points: points(got.Steps)}
	for _, series := range got.Functions {
		traffic.Functions = append(traffic.Functions, manage.Series{Function: series.Function, Points: points(series.Steps)})
	}
	return traffic, nil
}

// hideCause keeps storage's refusal for the log. A query is checked before it is sent, so none is the
// caller's fault, and one may name a file or speak of the console's own credential.
func hideCause(err error) error {
	if p := problem.As(err); p != nil {
		return fmt.Errorf("storage refused to add up usage: %s", p.Error())
	}
	return err
}
