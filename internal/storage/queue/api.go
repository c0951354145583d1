package queue

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/service"
)

const (
	maxRequestBytes = 1 << 20
	defaultPage     = 100
	maxPage         = 1000
)

// Routes are those of [delivery.SubmitPath], [delivery.CallsPath] and [delivery.DeadLetterPrefix].
func (q *Queue) Routes() map[string]service.Handler {
	const calls, dead = delivery.TenantPrefix + delivery.CallsPath, delivery.DeadLetterPrefix
	return map[string]service.Handler{
		"POST " + delivery.TenantPrefix + delivery.SubmitPath: q.forTenant(q.serveSubmit),
		"GET " + delivery.TenantPrefix + delivery.SummaryPath: q.forTenant(q.serveSummary),

		"GET " + calls:                    q.forTenant(q.serveList),
		"GET " + calls + "/{id}":          q.forTenant(q.serveCall),
		"POST " + calls + "/{id}/cancel":  q.forTenant(q.after(q.cancel)),
		"POST " + calls + "/{id}/redrive": q.forTenant(q.after(q.redrive)),

		"GET " + dead + "/list":     q.scoped(q.listDead),
		"GET " + dead + "/show":     q.scoped(q.showDead),
		"POST " + dead + "/redrive": q.scoped(q.redriveDead),
		"POST " + dead + "/purge":   q.scoped(q.purgeDead),
	}
}

// tenantHandler returns the body of its answer.
type tenantHandler func(*http.Request, membership.Tenant) (any, error)

func (q *Queue) forTenant(handler tenantHandler) service.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := q.env.DB.Usable(); err != nil {
			return err
		}
		tenant, err := q.env.TenantOf(r)
		if err != nil {
			return err
		}
		body, err := handler(r, tenant)
		if err != nil {
			return err
		}
		return service.WriteJSON(w, body)
	}
}

func decode(r *http.Request, into any) error {
	err := json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxRequestBytes)).Decode(into)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return tooLarge("request", maxRequestBytes)
	}
	if err != nil {
		return service.BadRequest("the body is not the JSON that this route takes: %v", err)
	}
	return nil
}

func (q *Queue) serveSubmit(r *http.Request, tenant membership.Tenant) (any, error) {
	var s delivery.Submission
	if err := decode(r, &s); err != nil {
		return nil, err
	}
	id, err := q.submit(r.Context(), tenant, s)
	return delivery.Receipt{ID: id}, err
}

func (q *Queue) serveSummary(r *http.Request, tenant membership.Tenant) (any, error) {
	var summary delivery.Summary
	err := q.scan(r.Context(), tenant.UID, func() (err error) {
		summary, err = q.summarize(r.Context(), tenant.UID)
		return err
	})
	return summary, err
}

func (q *Queue) serveList(r *http.Request, tenant membership.Tenant) (any, error) {
	query := r.URL.Query()
	f := filter{tenant: tenant.UID, function: query.Get("function"), state: delivery.State(query.Get("state"))}
	states := []delivery.State{delivery.Queued, delivery.Running, delivery.Succeeded, delivery.Dead, delivery.Cancelled}
	if f.state != "" && !slices.Contains(states, f.state) {
		return nil, service.BadRequest("the state %q is not one of %v", f.state, states)
	}
	if f.function != "" && !isName(f.function) {
		return nil, service.BadRequest("%q is no function's name", f.function)
	}
	found, token, err := q.pageFor(r, f)
	page := delivery.Page{Calls: []delivery.Call{}, NextToken: token}
	for _, record := range found {
		page.Calls = append(page.Calls, explained(record.Call, tenant))
	}
	return page, err
}

// pageFor reads a request's limit and token.
func (q *Queue) pageFor(r *http.Request, f filter) ([]record, string, error) {
	query := r.URL.Query()
	f.limit, f.before = defaultPage, query.Get("token")
	if given := query.Get("limit"); given != "" {
		limit, err := strconv.Atoi(given)
		if err != nil || limit < 1 {
			return nil, "", service.BadRequest("the limit %q is not a number above 0", given)
		}
		f.limit = min(limit, maxPage)
	}
	if f.before != "" && !isName(f.before) {
		return nil, "", service.BadRequest("the token %q is not that of an earlier page", f.before)
	}
	return q.page(r.Context(), f)
}

func (q *Queue) serveCall(r *http.Request, tenant membership.Tenant) (any, error) {
	record, err := q.get(r.Context(), filter{tenant: tenant.UID, id: r.PathValue("id")})
	return explained(record.Call, tenant), err
}

// after answers with a call once it has been changed.
func (q *Queue) after(change func(context.Context, membership.Tenant, string) error) tenantHandler {
	return func(r *http.Request, tenant membership.Tenant) (any, error) {
		if err := change(r.Context(), tenant, r.PathValue("id")); err != nil {
			return nil, err
		}
		return q.serveCall(r, tenant)
	}
}

// explained says what a call waits for when no router is even asked.
func explained(c delivery.Call, tenant membership.Tenant) delivery.Call {
	cause := tenant.Plan.Closed()
	if tenant.Suspended {
		cause = membership.Suspension(tenant.Name)
	}
	if c.State == delivery.Queued && cause != nil {
		c.Message = cause.Error()
	}
	return c
}
