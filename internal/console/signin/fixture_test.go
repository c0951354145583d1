package signin_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/console/signin"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/storage/accounts"
	"lodge.dev/lodge/internal/storage/database/databasetest"
	"lodge.dev/lodge/internal/storage/service"
	"lodge.dev/lodge/test/framework"
)

const consoleURL = "https://console.test"

// fixture is a console's sessions, with storage's real accounts behind them. The tenants are acme and shop.
type fixture struct {
	*signin.Sessions
	t        *testing.T
	accounts account.Client
	// asked counts the requests that reach storage.
	asked atomic.Int64
	// storage is replaced to give it a new database.
	storage atomic.Pointer[http.ServeMux]
}

func newFixture(t *testing.T, url string, provider signin.OIDC) *fixture {
	f := &fixture{t: t}
	f.newDatabase()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.asked.Add(1)
		f.storage.Load().ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	f.accounts = account.Client{URL: server.URL, HTTP: server.Client()}
	var err error
	f.Sessions, err = signin.New(signin.Config{
		Accounts: f.accounts, URL: url, OIDC: provider, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
		Lookup: func(name string) (membership.Tenant, bool) {
			return membership.Tenant{Member: membership.Member{Name: name, UID: types.UID("uid-" + name)}}, name == "acme" || name == "shop"
		},
	})
	framework.Must(t, err)
	return f
}

func (f *fixture) newDatabase() {
	db := databasetest.Open(f.t, databasetest.SQLiteURL(f.t))
	roster := service.NewRoster(db, func(context.Context, string, types.UID) (bool, error) { return true, nil })
	mux := http.NewServeMux()
	store := accounts.New(service.Env{DB: db, Roster: roster, Log: slog.New(slog.DiscardHandler)})
	for pattern, handler := range store.ManagerRoutes(func(*http.Request) bool { return true }) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := handler(w, r); problem.As(err) != nil {
				problem.As(err).Write(w)
			} else if err != nil {
				w.WriteHeader(http.StatusInternalServerError)
			}
		})
	}
	f.storage.Store(mux)
}

func acme() account.Owner { return account.Owner{Tenant: "acme", UID: "uid-acme"} }

func (f *fixture) token(name string) string {
	issued, err := f.accounts.Issue(f.t.Context(), acme(), account.Order{TokenSpec: manage.TokenSpec{Name: name}})
	framework.Must(f.t, err)
	return issued.Secret
}

// after returns a request for target with the cookies that an answer has set.
func after(answer *httptest.ResponseRecorder, target string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, target, nil)
	for _, line := range answer.Header().Values("Set-Cookie") {
		if cookie, err := http.ParseSetCookie(line); err == nil && cookie.MaxAge > 0 {
			r.AddCookie(cookie)
		}
	}
	return r
}

func fresh() (*httptest.ResponseRecorder, *http.Request) {
	return httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)
}

func wantRefusal(t *testing.T, err error, status int, detail string) {
	t.Helper()
	if p := problem.As(err); p == nil || p.Status != status || !strings.Contains(p.Detail, detail) {
		t.Errorf("got %v, want %d with %q", err, status, detail)
	}
}
