package records

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/storage/service"
)

// Report returns every sum by tenant and function.
func (s *Store) Report(ctx context.Context, query usage.Query, now time.Time) (usage.Report, error) {
	return s.report(ctx, usage.SumsQuery{Query: query, By: usage.By{Tenant: true, Function: true}}, now)
}

// Sums returns a page of sums.
func (s *Store) Sums(ctx context.Context, query usage.SumsQuery, now time.Time) (usage.Report, error) {
	if query.Limit < 1 || query.Limit > usage.MaxRows {
		return usage.Report{}, service.BadRequest("limit must be from 1 to %d", usage.MaxRows)
	}
	return s.report(ctx, query, now)
}

func (s *Store) report(ctx context.Context, query usage.SumsQuery, now time.Time) (usage.Report, error) {
	if cmp.Or(query.Until, now).Before(query.Since) {
		return usage.Report{}, service.BadRequest("since is after until")
	}
	since, until := query.Hours(now)
	return withRange(ctx, s, since, until, func(days []day) (usage.Report, error) {
		p := page{query: query, sums: usage.Sums{}}
		if err := s.fill(ctx, &p, days); err != nil {
			return usage.Report{}, err
		}
		report := usage.Report{Since: since, Until: until, Rows: p.sums.Rows(), More: p.overflows()}
		if report.More {
			report.Rows = report.Rows[:query.Limit]
		}
		return report, nil
	})
}

// fill takes a list of all tenants a stretch of names at a time, so that a page costs about what is on it.
func (s *Store) fill(ctx context.Context, p *page, days []day) (err error) {
	query := p.query
	sel := selection{tenant: query.Tenant, uid: string(query.UID), by: query.By}
	listsTenants := query.By.Tenant && query.Tenant == ""
	if listsTenants && query.After != nil {
		sel.from = query.After.Tenant
	}
	// A record is read whole, however few of its rows are wanted.
	inStretches := listsTenants && query.Limit > 0 && !slices.ContainsFunc(days, func(d day) bool { return !d.indexed })
	for depth := query.Limit / max(len(days), 1); ; depth = 2*depth + 1 {
		if inStretches {
			if sel.to, err = s.stretchEnd(ctx, days, sel.from, depth); err != nil {
				return err
			}
		}
		for _, d := range days {
			date := d.start.Format(time.DateOnly)
			if err := s.read(ctx, d, sel, false, func(_ time.Time, row usage.Row) { p.add(date, row) }); err != nil {
				return err
			}
		}
		if sel.to == "" || p.overflows() {
			return nil
		}
		sel.from = sel.to
	}
}

// stretchEnd returns a tenant after from, such that no day has more than depth rows between the two. It is empty if there is none.
func (s *Store) stretchEnd(ctx context.Context, days []day, from string, depth int) (end string, err error) {
	for _, d := range days {
		err := s.each(ctx, func(rows *sql.Rows) error {
			var tenant string
			err := rows.Scan(&tenant)
			end = min(cmp.Or(end, tenant), tenant)
			return err
		}, `SELECT tenant FROM usage_days WHERE day = $1 AND tenant > $2 ORDER BY tenant LIMIT 1 OFFSET $3`, d.start.Unix(), from, depth)
		if err != nil {
			return "", err
		}
	}
	return end, nil
}

// page gathers the first sums after a key. With a limit it holds about twice as many, whatever it is given.
type page struct {
	query usage.SumsQuery
	sums  usage.Sums
	// last, once set, is a key that is known to be beyond the page.
	last *usage.Key
}

func (p *page) overflows() bool { return p.query.Limit > 0 && len(p.sums) > p.query.Limit }

func (p *page) add(date string, row usage.Row) {
	row.Day = date
	key, limit := p.query.By.Of(row.Key()), p.query.Limit
	early := p.query.After != nil && key.Compare(*p.query.After) <= 0
	late := p.last != nil && key.Compare(*p.last) > 0
	if early || late {
		return
	}
	if p.sums.Add(key, row.Counts); limit == 0 || len(p.sums) <= 2*limit+1 {
		return
	}
	rows := p.sums.Rows()
	p.last = new(rows[limit].Key())
	for _, beyond := range rows[limit+1:] {
		delete(p.sums, beyond.Key())
	}
}
