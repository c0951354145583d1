package queue

import (
	"context"
	"database/sql"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/service"
)

const (
	// maxTermsBytes bounds a call's path, query and headers.
	maxTermsBytes = 128 << 10
	maxNameBytes  = 253
)

// submit returns the id of a committed call. After an error the call may be stored all the same.
func (q *Queue) submit(ctx context.Context, tenant membership.Tenant, given delivery.Submission) (string, error) {
	if err := check(given); err != nil {
		return "", err
	}
	c, err := newCall(tenant.UID, given, nil, time.Now())
	if err != nil {
		return "", err
	}
	if len(c.encoded) > maxTermsBytes {
		return "", tooLarge("path, query and headers", maxTermsBytes)
	}
	// A destination's call frees its hand-over, so to refuse it would keep the database crowded.
	if err := q.env.DB.Room(); err != nil && given.Depth == 0 {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, q.pace.patience)
	defer cancel()
	if err := q.env.Roster.Enrol(ctx, tenant); err != nil {
		return "", q.explain(ctx, err)
	}
	s := &submission{call: c, owner: tenant, caller: ctx, done: make(chan struct{})}
	first, err := q.lobby.enter(s)
	if err != nil {
		return "", err
	}
	if first {
		go q.commitAll(context.WithoutCancel(ctx))
	}
	select {
	case <-s.done:
		return s.receipt, s.err
	case <-ctx.Done():
		return "", q.explain(ctx, ctx.Err())
	}
}

// check refuses what could be stored but never sent.
func check(s delivery.Submission) error {
	r := s.Request
	_, badPath := url.PathUnescape(r.Path)
	rooted := r.Path == "" || r.Path[0] == '/'
	switch {
	case !isName(s.Function):
		return service.BadRequest("%q is no function's name", s.Function)
	case s.Version != "" && !isName(s.Version):
		return service.BadRequest("%q is no version's name", s.Version)
	case s.Delay < 0 || s.Delay > delivery.MaxDelay:
		return service.BadRequest("the delay must be between 0 and %s", delivery.MaxDelay)
	case s.Depth < 0 || s.Depth > maxDepth:
		return service.BadRequest("the depth must be between 0 and %d", maxDepth)
	case len(r.Body) > delivery.MaxBodyBytes:
		return tooLarge("body", delivery.MaxBodyBytes)
	case !httpguts.ValidHeaderFieldName(r.Method):
		return service.BadRequest("%q is no method", r.Method)
	case badPath != nil, !rooted, strings.ContainsAny(r.Path, "?#"), strings.ContainsFunc(r.Path+r.Query, isBlank):
		return service.BadRequest("the path must start with a slash, and it and the query must be escaped")
	case !httpguts.ValidHostHeader(r.Host), !httpguts.ValidHeaderFieldValue(s.RequestID):
		return service.BadRequest("the host or the request id has a character that HTTP forbids")
	}
	for name, values := range r.Header {
		invalid := func(value string) bool { return !httpguts.ValidHeaderFieldValue(value) }
		if !httpguts.ValidHeaderFieldName(name) || slices.ContainsFunc(values, invalid) {
			return service.BadRequest("the header %q has a character that HTTP forbids", name)
		}
	}
	return nil
}

func isBlank(r rune) bool { return r <= ' ' || r == 0x7f }

// isName is true for what may be an object's name or a call's id.
func isName(text string) bool {
	return text != "" && len(text) <= maxNameBytes && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-.") == ""
}

func tooLarge(what string, limit int) error {
	return problem.New(http.StatusRequestEntityTooLarge, lodgev1.ReasonInvalidRequest, "the %s of an asynchronous call may have %d bytes at most", what, limit)
}

// commitAll works until the lobby is empty. No caller waits for company: a batch is whoever came during the last commit.
func (q *Queue) commitAll(ctx context.Context) {
	for batch := q.lobby.next(); len(batch) > 0; batch = q.lobby.next() {
		err := q.commit(ctx, batch)
		for _, s := range batch {
			if err != nil {
				s.receipt, s.err = "", err
			}
			close(s.done)
		}
	}
}

func (q *Queue) commit(ctx context.Context, batch []*submission) error {
	tenants := map[types.UID]string{}
	for _, s := range batch {
		tenants[s.tenant] = s.owner.Name
	}
	var fresh []*call
	err := q.transact(ctx, tenants, func(ctx context.Context, tx *sql.Tx, held accounts) error {
		twins, err := q.twins(ctx, tx, batch)
		if err != nil {
			return err
		}
		fresh = admit(batch, held, twins)
		return q.insert(ctx, tx, fresh...)
	})
	if err != nil {
		return err
	}
	notices := make([]notice, len(fresh))
	for i, c := range fresh {
		notices[i] = notice{c.lane, tenants[c.tenant], c.due}
	}
	q.inbox.post(notices...)
	q.metrics.accepted.Add(float64(len(fresh)))
	return nil
}

// twin is a stored call with a dedup key.
type twin struct {
	id    string
	ended bool
}

// admit gives each submission its receipt or its refusal, and returns the calls to be stored.
func admit(batch []*submission, held accounts, twins map[string]twin) (fresh []*call) {
	for _, s := range batch {
		t, found := twins[s.dedup.String]
		if inForce := s.Once || !t.ended; found && inForce {
			s.receipt = t.id
			continue
		}
		// A destination's call takes the place of its hand-over, which would otherwise wait for its own room.
		open := &held[s.tenant].open
		if p := refusal(s.owner.Plan, *open, s.size); p != nil && s.Depth == 0 {
			s.err = p
			continue
		}
		open.add(s.size)
		s.receipt, fresh = s.id, append(fresh, s.call)
		if s.dedup.Valid {
			twins[s.dedup.String] = twin{id: s.id}
		}
	}
	return fresh
}

// twins prefers, for each key, a call that has not ended.
func (q *Queue) twins(ctx context.Context, tx *sql.Tx, batch []*submission) (map[string]twin, error) {
	twins := map[string]twin{}
	var keys []any
	for _, s := range batch {
		if s.dedup.Valid {
			keys = append(keys, s.dedup.String)
		}
	}
	if keys == nil {
		return twins, nil
	}
	p := q.params()
	query := `SELECT dedup, id, ended > 0 FROM calls WHERE dedup IN (` + p.Add(keys...) + `)`
	return twins, database.Each(ctx, tx, func(rows *sql.Rows) error {
		var key string
		var t twin
		err := rows.Scan(&key, &t.id, &t.ended)
		if _, found := twins[key]; !found || !t.ended {
			twins[key] = t
		}
		return err
	}, query, p.Values...)
}
