package history

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/database/databasetest"
	"lodge.dev/lodge/internal/storage/service"
)

// noon is the time at which each test begins.
func noon() time.Time { return time.Date(2030, 5, 1, 12, 0, 0, 0, time.UTC) }

// replica is a Store behind HTTP. Every namespace is a tenant, whose UID is its name after "uid-".
type replica struct {
	*Store
	t        testing.TB
	url      string
	plans    sync.Map
	elapsed  atomic.Int64
	sequence atomic.Int64
	// behind empties the cache of tenants.
	behind atomic.Bool
}

func each(t *testing.T, test func(*testing.T, *replica)) {
	t.Parallel()
	databasetest.Each(t, func(t *testing.T, db *database.DB) { test(t, newReplica(t, db, Config{})) })
}

func newReplica(t testing.TB, db *database.DB, config Config) *replica {
	r := &replica{t: t}
	store, err := New(service.Env{
		DB: db, Roster: service.NewRoster(db, exists), Lookup: r.lookup, Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry(),
	}, config)
	must(t, err)
	store.now = func() time.Time { return noon().Add(time.Duration(r.elapsed.Load())) }
	mux := http.NewServeMux()
	for pattern, handler := range store.Routes() {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, req *http.Request) {
			err := handler(w, req)
			if p := problem.As(err); p != nil {
				p.Write(w)
			} else if err != nil {
				problem.New(http.StatusInternalServerError, "Failed", "%v", err).Write(w)
			}
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	r.Store, r.url = store, server.URL
	return r
}

func exists(_ context.Context, namespace string, uid types.UID) (bool, error) {
	return string(uid) == "uid-"+namespace, nil
}

func (r *replica) lookup(namespace string) (membership.Tenant, bool) {
	if r.behind.Load() {
		return membership.Tenant{}, false
	}
	tenant := membership.Tenant{Plan: membership.PlanOf(nil)}
	tenant.Name, tenant.UID = namespace, types.UID("uid-"+namespace)
	if change, ok := r.plans.Load(namespace); ok {
		change.(func(*membership.Plan))(&tenant.Plan)
	}
	return tenant, true
}

func (r *replica) plan(namespace string, change func(*membership.Plan)) {
	r.plans.Store(namespace, change)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %d: %.60q\nwant %d: %.60q", len(got), got[:min(len(got), 20)], len(want), want[:min(len(want), 20)])
	}
}

// said is a line of the function "app", written so long before noon.
func said(ago time.Duration, text string) journal.Line {
	return journal.Line{Time: noon().Add(-ago), Kind: journal.Output, Function: "app", Pod: "app-1", Text: text}
}

// counting returns lines that say their index, the last of them one step before noon.
func counting(count int, step time.Duration) (lines []journal.Line, texts []string) {
	for i := range count {
		texts = append(texts, fmt.Sprint(i))
		lines = append(lines, said(time.Duration(count-i)*step, texts[i]))
	}
	return lines, texts
}

func bundle(namespace string, lines ...journal.Line) journal.Bundle {
	return journal.Bundle{Namespace: namespace, UID: "uid-" + namespace, Lines: lines}
}

func (r *replica) post(path string, body, answer any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	resp, err := http.Post(r.url+path, "application/json", bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if p := problem.FromResponse(resp); p != nil {
		return p
	}
	if answer == nil {
		return nil
	}
	return json.NewDecoder(resp.Body).Decode(answer)
}

func (r *replica) add(bundles ...journal.Bundle) {
	r.t.Helper()
	must(r.t, r.post(journal.AppendPath, journal.Batch{Source: r.url, Sequence: r.sequence.Add(1), Tenants: bundles}, nil))
}

func (r *replica) get(ctx context.Context, namespace, query string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url+delivery.TenantPath(namespace)+journal.ReadPath+"?"+query, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set(delivery.HeaderTenantUID, "uid-"+namespace)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	if p := problem.FromResponse(resp); p != nil {
		resp.Body.Close()
		return nil, p
	}
	return resp, nil
}

// try is for a read that is to be refused.
func (r *replica) try(namespace, query string) error {
	resp, err := r.get(r.t.Context(), namespace, query)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func (r *replica) page(namespace string, query journal.Query) (page journal.Page) {
	r.t.Helper()
	resp, err := r.get(r.t.Context(), namespace, query.Values().Encode())
	must(r.t, err)
	defer resp.Body.Close()
	must(r.t, json.NewDecoder(resp.Body).Decode(&page))
	return page
}

// all returns the lines of every page, in order of time.
func (r *replica) all(namespace string, query journal.Query) (entries []journal.Entry) {
	r.t.Helper()
	for range 1000 {
		page := r.page(namespace, query)
		if query.Tail {
			entries = append(page.Lines, entries...)
		} else {
			entries = append(entries, page.Lines...)
		}
		if query.Page = page.Next; page.Next == "" {
			return entries
		}
	}
	r.t.Fatal("the pages do not end")
	return nil
}

func (r *replica) texts(namespace string, query journal.Query) []string {
	r.t.Helper()
	return textsOf(r.all(namespace, query))
}

func textsOf(entries []journal.Entry) (texts []string) {
	for _, entry := range entries {
		texts = append(texts, entry.Text)
	}
	return texts
}

func (r *replica) cursors(streams ...string) (cursors map[string]journal.Cursor) {
	r.t.Helper()
	must(r.t, r.post(journal.CursorPath, streams, &cursors))
	return cursors
}

func (r *replica) number(query string, args ...any) (n int64) {
	r.t.Helper()
	must(r.t, r.DB.Each(r.t.Context(), func(rows *sql.Rows) error { return rows.Scan(&n) }, query, args...))
	return n
}
