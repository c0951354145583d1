package accounts

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/storage/database"
)

func TestTokenNamesItsHolderUntilItIsRevoked(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		ours, theirs, operators := f.token(tenant("a"), "ci", 0), f.token(tenant("b"), "ci", 0), f.token(account.Owner{}, "ci", 0)
		want := []manage.Identity{
			{Name: "ci", Kind: "token", Grants: []manage.Grant{{Tenant: "a", UID: "uid-a", Role: manage.Deploy}}},
			{Name: "ci", Kind: "token", Operator: true, Grants: []manage.Grant{}},
		}
		if diff := cmp.Diff(want, []manage.Identity{f.who(ours), f.who(operators)}); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		if f.count(`tokens WHERE hash = '`+hashOf(ours)+`'`) != 1 || hashOf(ours) == ours {
			t.Error("the token is not stored as its hash")
		}
		session := f.session(account.Visitor{Secret: ours})
		must(t, f.Revoke(t.Context(), tenant("a"), "ci"))
		f.token(tenant("a"), "ci", 0)
		f.wantEnded(ours, session, "", "nonsense")
		f.who(theirs)
		f.who(operators)
		for _, name := range []string{"other", "nul\x00", "a/b"} {
			wantProblem(t, f.Revoke(t.Context(), tenant("a"), name), http.StatusNotFound, "no token")
		}
	})
}

func TestBadOrdersAreRefused(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.token(tenant("a"), "taken", 0)
		for name, tt := range map[string]struct {
			owner  account.Owner
			spec   manage.TokenSpec
			status int
			detail string
		}{
			"a tenant's operator":   {tenant("a"), manage.TokenSpec{Name: "x", Role: manage.Operator}, 422, "deploy or view"},
			"an unknown role":       {tenant("a"), manage.TokenSpec{Name: "x", Role: manage.Anyone}, 422, "deploy or view"},
			"a role in no tenant":   {account.Owner{}, manage.TokenSpec{Name: "x", Role: manage.View}, 422, "no tenant"},
			"a tenant with no UID":  {account.Owner{Tenant: "a"}, manage.TokenSpec{Name: "x"}, 400, "both"},
			"a deleted tenant":      {tenant("gone"), manage.TokenSpec{Name: "x"}, 404, "deleted"},
			"a bad name":            {tenant("a"), manage.TokenSpec{Name: "My CI"}, 422, "lower-case"},
			"a name in use":         {tenant("a"), manage.TokenSpec{Name: "taken"}, 409, "already"},
			"an expiry that's past": {tenant("a"), manage.TokenSpec{Name: "x", ExpiresAt: time.Unix(0, 0)}, 422, "expired"},
		} {
			t.Run(name, func(t *testing.T) {
				_, err := f.Issue(t.Context(), tt.owner, account.Order{TokenSpec: tt.spec})
				wantProblem(t, err, tt.status, tt.detail)
			})
		}
		if n := f.count("tokens"); n != 1 {
			t.Errorf("there are %d tokens, want 1", n)
		}
	})
}

func TestReplacedTokenEnds(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		old := f.token(tenant("a"), "ci", 0)
		issued, err := f.Issue(t.Context(), tenant("a"), account.Order{TokenSpec: manage.TokenSpec{Name: "ci"}, Replace: true})
		must(t, err)
		f.wantEnded(old)
		f.who(issued.Secret)
	})
}

func TestExpiredTokenStaysListedButGivesWay(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		token := f.token(tenant("a"), "ci", time.Hour)
		f.token(tenant("a"), "old", time.Hour)
		session := f.session(account.Visitor{Secret: token})
		f.wait(time.Hour)
		_, err := f.Verify(t.Context(), token)
		wantProblem(t, err, http.StatusUnauthorized, "expired at 2030-05-01T13:00:00Z")
		f.wantEnded(session)

		f.token(tenant("a"), "ci", 0)
		must(t, f.store.sweep(t.Context()))
		before := f.count("tokens")
		f.wait(keepExpired + time.Second)
		must(t, f.store.sweep(t.Context()))
		if after := f.count("tokens"); before != 2 || after != 1 {
			t.Errorf("%d tokens and then %d, want 2 and 1", before, after)
		}
	})
}

func TestBoundHoldsForOrdersAtOnce(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		for i := range maxTokens - 3 {
			f.token(tenant("a"), fmt.Sprint("t", i), time.Hour)
		}
		var (
			orders sync.WaitGroup
			made   atomic.Int64
		)
		for i := range 12 {
			orders.Go(func() {
				_, err := f.Issue(t.Context(), tenant("a"), account.Order{TokenSpec: manage.TokenSpec{Name: fmt.Sprint("u", i/2)}})
				if err == nil {
					made.Add(1)
				} else {
					wantProblem(t, err, http.StatusConflict, "already")
				}
			})
		}
		orders.Wait()
		if made.Load() != 3 {
			t.Errorf("%d orders had room, want 3", made.Load())
		}
		f.token(tenant("b"), "ci", 0)
		f.wait(time.Hour)
		f.token(tenant("a"), "later", 0)
		if n := f.count("tokens WHERE tenant = 'uid-a'"); n != 4 {
			t.Errorf("%d tokens are kept, want the 4 that have not expired", n)
		}
	})
}

func TestUseIsNotedSeldom(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		token := f.token(tenant("a"), "ci", 0)
		var noted []time.Time
		for _, pause := range []time.Duration{0, useInterval - time.Second, time.Second} {
			f.wait(pause)
			f.who(token)
			tokens, err := f.Tokens(t.Context(), tenant("a"))
			must(t, err)
			noted = append(noted, tokens[0].LastUsedAt)
		}
		if want := []time.Time{noon(), noon(), noon().Add(useInterval)}; !cmp.Equal(noted, want) {
			t.Errorf("noted %v, want %v", noted, want)
		}
	})
}

func TestPurgeTakesOnlyItsTenant(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		ours, theirs := f.token(tenant("a"), "ci", 0), f.token(tenant("b"), "ci", 0)
		session, only, both := f.session(account.Visitor{Secret: ours}), f.session(person("ann", "a")), f.session(person("bo", "a", "b"))
		f.note(tenant("a"), "1", "token:ci", 200)
		f.note(tenant("b"), "1", "token:ci", 200)
		must(t, f.store.Purge(t.Context(), "uid-a"))
		f.wantEnded(ours, session, only)
		f.who(theirs)
		if grants := f.who(both).Grants; len(grants) != 1 || grants[0].Tenant != "b" {
			t.Errorf("a session keeps %v, want b alone", grants)
		}
		if got := []int{len(f.log(tenant("a"))), len(f.log(tenant("b"))), f.count("tenants")}; !cmp.Equal(got, []int{0, 1, 2}) {
			t.Errorf("entries of a, of b, and enrolled tenants: %v", got)
		}
	})
}

func TestDatabaseThatIsOffOrAwaySaysSo(t *testing.T) {
	for url, want := range map[string]string{database.Off: "DatabaseOff", "sqlite://" + t.TempDir() + "/unmigrated.db": "DatabaseAway"} {
		db, err := database.Open(url)
		must(t, err)
		defer db.Close()
		f := newFixture(t, db)
		_, issue := f.Issue(t.Context(), tenant("a"), account.Order{TokenSpec: manage.TokenSpec{Name: "ci"}})
		_, verify := f.Verify(t.Context(), account.Stamp("x").NewSecret(account.KindToken))
		_, stamp := f.Marks(t.Context())
		for _, err := range []error{issue, verify, stamp} {
			if p := problem.As(err); p == nil || p.Reason != want {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	}
}
