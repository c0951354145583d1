package accounts

import (
	"net/http"
	"testing"
	"time"

	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
)

func TestAKeyStandsForOneRequest(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		first, other := account.Claim{Key: "key", Request: "first"}, account.Claim{Key: "key", Request: "other"}
		must(t, f.Claim(t.Context(), first))
		must(t, f.Claim(t.Context(), first))
		wantProblem(t, f.Claim(t.Context(), other), http.StatusConflict, "another body")

		f.wait(claimAge + time.Second)
		must(t, f.store.sweep(t.Context()))
		must(t, f.Claim(t.Context(), other))
	})
}

func TestAnOrderWithASeedCanBeRepeated(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		issue := func(owner, seed string) (string, error) {
			f.wait(time.Second)
			issued, err := f.Issue(t.Context(), tenant(owner), account.Order{TokenSpec: manage.TokenSpec{Name: "sign-up"}, Seed: seed})
			return issued.Secret, err
		}
		first, err := issue("a", "seed")
		must(t, err)
		if again, err := issue("a", "seed"); err != nil || again != first {
			t.Errorf("a repeat gave %q, %v; want %q", again, err, first)
		}
		_, err = f.Verify(t.Context(), first)
		must(t, err)
		for _, seed := range []string{"", "other"} {
			_, err = issue("a", seed)
			wantProblem(t, err, http.StatusConflict, "already")
		}

		must(t, f.Revoke(t.Context(), tenant("a"), "sign-up"))
		_, err = issue("a", "seed")
		must(t, err)
		_, err = f.Verify(t.Context(), first)
		wantProblem(t, err, http.StatusUnauthorized, "")
	})
}
