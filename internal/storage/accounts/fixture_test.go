package accounts

import (
	"context"
	"database/sql"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/database/databasetest"
	"lodge.dev/lodge/internal/storage/service"
)

func noon() time.Time { return time.Date(2030, 5, 1, 12, 0, 0, 0, time.UTC) }

func tenant(name string) account.Owner { return account.Owner{Tenant: name, UID: "uid-" + name} }

// fixture is a Store behind HTTP, and the console's client of it. Every tenant exists but "gone".
type fixture struct {
	account.Client
	store   *Store
	t       *testing.T
	elapsed atomic.Int64
	// direct makes the caller the operator, and not the console.
	direct atomic.Bool
}

func each(t *testing.T, test func(*testing.T, *fixture)) {
	t.Parallel()
	databasetest.Each(t, func(t *testing.T, db *database.DB) { test(t, newFixture(t, db)) })
}

func newFixture(t *testing.T, db *database.DB) *fixture {
	exists := func(_ context.Context, name string, _ types.UID) (bool, error) { return name != "gone", nil }
	f := &fixture{t: t, store: New(service.Env{DB: db, Roster: service.NewRoster(db, exists), Log: slog.New(slog.NewTextHandler(t.Output(), nil))})}
	f.store.now = func() time.Time { return noon().Add(time.Duration(f.elapsed.Load())) }
	mux := http.NewServeMux()
	for pattern, handler := range f.store.ManagerRoutes(func(*http.Request) bool { return !f.direct.Load() }) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := handler(w, r); problem.As(err) != nil {
				problem.As(err).Write(w)
			} else if err != nil {
				t.Errorf("%s: %v", r.Pattern, err)
				w.WriteHeader(http.StatusInternalServerError)
			}
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	f.Client = account.Client{URL: server.URL, HTTP: server.Client()}
	return f
}

func (f *fixture) wait(d time.Duration) { f.elapsed.Add(int64(d)) }

// token makes one that lasts for life, or for ever if that is zero.
func (f *fixture) token(owner account.Owner, name string, life time.Duration) string {
	f.t.Helper()
	order := account.Order{TokenSpec: manage.TokenSpec{Name: name}}
	if life != 0 {
		order.ExpiresAt = f.store.now().Add(life)
	}
	issued, err := f.Issue(f.t.Context(), owner, order)
	must(f.t, err)
	return issued.Secret
}

func (f *fixture) session(visitor account.Visitor) string {
	f.t.Helper()
	session, err := f.Begin(f.t.Context(), visitor)
	must(f.t, err)
	return session.Secret
}

func person(name string, tenants ...string) account.Visitor {
	who := manage.Identity{Name: name}
	for _, name := range tenants {
		who.Grants = append(who.Grants, manage.Grant{Tenant: name, UID: tenant(name).UID, Role: manage.View})
	}
	return account.Visitor{Person: who}
}

func (f *fixture) who(secret string) manage.Identity {
	f.t.Helper()
	who, err := f.Verify(f.t.Context(), secret)
	must(f.t, err)
	return who
}

func (f *fixture) wantEnded(secrets ...string) {
	f.t.Helper()
	for _, secret := range secrets {
		_, err := f.Verify(f.t.Context(), secret)
		wantProblem(f.t, err, http.StatusUnauthorized, "")
	}
}

func (f *fixture) count(from string) (n int) {
	f.t.Helper()
	must(f.t, f.store.DB.Each(f.t.Context(), func(rows *sql.Rows) error { return rows.Scan(&n) }, `SELECT count(*) FROM `+from))
	return n
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantProblem(t *testing.T, err error, status int, detail string) {
	t.Helper()
	if p := problem.As(err); p == nil || p.Status != status || !strings.Contains(p.Detail, detail) {
		t.Errorf("got %v, want %d with %q", err, status, detail)
	}
}
