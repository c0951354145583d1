package history

import (
	"context"
	"database/sql"
	"net/http"
	"net/url"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/storage/service"
)

// Why lines are missing.
const (
	causeEvicted = "the oldest lines gave way to the plan's logBytes, or to the room that Lodge has for all logs"
	causeRefused = "storage's volume was too full to take logs"
	causeOverrun = "they were deleted before this reader came to them"
)

func (s *Store) serveRead(w http.ResponseWriter, r *http.Request) error {
	tenant, err := s.TenantOf(r)
	if err != nil {
		return err
	}
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return service.BadRequest("%v", err)
	}
	query, err := journal.ParseQuery(values)
	if err != nil {
		return service.BadRequest("%v", err)
	}
	reader, leave, err := s.readers.join(tenant.UID)
	if err != nil {
		return err
	}
	defer leave()
	if query.Follow {
		return s.follow(r.Context(), w, reader, tenant, query)
	}
	var page journal.Page
	err = reader.inTurn(r.Context(), func(ctx context.Context) (err error) {
		page, err = s.read(ctx, tenant, query)
		return err
	})
	if err != nil {
		return err
	}
	return service.WriteJSON(w, page)
}

// read returns one page. All pages of a query see the lines that were stored when the first was asked for.
func (s *Store) read(ctx context.Context, tenant membership.Tenant, query journal.Query) (journal.Page, error) {
	// What has expired is not shown, whether or not it has been pruned.
	if expiry := s.now().Add(-tenant.Plan.LogRetention); query.Since.Before(expiry) {
		query.Since = expiry
	}
	before, err := s.accountOf(ctx, tenant.UID)
	if err != nil {
		return journal.Page{}, err
	}
	search, err := s.newSearch(tenant.UID, query, before.head)
	if err != nil {
		return journal.Page{}, service.BadRequest("%v", err)
	}
	page, err := search.run(ctx)
	if err != nil {
		return journal.Page{}, err
	}
	// Pruning may have taken lines from under the search.
	after, err := s.accountOf(ctx, tenant.UID)
	for _, loss := range []journal.Loss{after.evicted, after.refused} {
		if loss.Count > 0 && loss.Until.After(query.Since) {
			page.Losses = append(page.Losses, loss)
		}
	}
	return page, err
}

// account is a tenant's row. It is zero for a tenant that has never had a line.
type account struct {
	origin, head     int64
	evicted, refused journal.Loss
}

func (s *Store) accountOf(ctx context.Context, tenant types.UID) (account, error) {
	a := account{evicted: journal.Loss{Cause: causeEvicted}, refused: journal.Loss{Cause: causeRefused}}
	err := s.DB.Each(ctx, func(rows *sql.Rows) error {
		var evicted, refused int64
		err := rows.Scan(&a.origin, &a.head, &a.evicted.Count, &evicted, &a.refused.Count, &refused)
		a.evicted.Until, a.refused.Until = endOf(evicted), endOf(refused)
		return err
	}, `SELECT origin, head, evicted, evicted_until, refused, refused_until FROM log_tenants WHERE tenant = $1`, string(tenant))
	return a, err
}

func endOf(second int64) time.Time { return time.Unix(second+1, 0).UTC() }

// subjectsOf returns nil for all of a tenant's. The empty subject has the losses that belong to no one function.
func subjectsOf(query journal.Query) []string {
	var subjects []string
	if query.Function != "" {
		subjects = append(subjects, query.Function)
	}
	if query.Package != "" {
		subjects = append(subjects, buildsOf(query.Package))
	}
	// A line about what a build has dropped has the package's name, as if that were a function's.
	if query.Package != "" && query.Package != query.Function {
		subjects = append(subjects, query.Package)
	}
	if subjects == nil {
		return nil
	}
	return append(subjects, "")
}
