package accounts

import (
	"net/http"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
)

func TestSessionsAndLinksEnd(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		token := f.token(tenant("a"), "ci", 0)
		link, err := f.Link(t.Context(), account.Owner{}, manage.Operator)
		must(t, err)
		byToken, byLink, byPerson := f.session(account.Visitor{Secret: token}), f.session(account.Visitor{Secret: link}), f.session(person("ann", "a"))
		if diff := cmp.Diff(f.who(token), f.who(byToken)); diff != "" || !f.who(byLink).Operator || f.who(byPerson).Operator {
			t.Errorf("a session has other rights than it began with:\n%s", diff)
		}
		_, err = f.Begin(t.Context(), account.Visitor{Secret: byPerson})
		wantProblem(t, err, http.StatusBadRequest, "prolong")
		_, err = f.Begin(t.Context(), account.Visitor{Person: manage.Identity{Grants: []manage.Grant{{Tenant: "a", Role: manage.View}}}})
		wantProblem(t, err, http.StatusBadRequest, "UID")

		left := f.session(person("ann", "a"))
		must(t, f.End(t.Context(), left))
		f.wantEnded(left)
		f.who(byPerson)

		f.wait(sessionLife)
		f.wantEnded(byToken, byLink, byPerson)
		f.session(account.Visitor{Secret: link})
		f.wait(linkLife - sessionLife + time.Second)
		_, err = f.Begin(t.Context(), account.Visitor{Secret: link})
		wantProblem(t, err, http.StatusUnauthorized, "link")
		must(t, f.store.sweep(t.Context()))
		if n := f.count("sessions") + f.count("session_grants"); n != 0 {
			t.Errorf("%d rows are left", n)
		}
	})
}

func TestRevokingAllOfTheOperatorsSparesTenants(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		link, err := f.Link(t.Context(), account.Owner{}, "")
		must(t, err)
		boss := f.session(account.Visitor{Person: manage.Identity{Name: "boss", Operator: true}})
		operators, tenants, anns := f.token(account.Owner{}, "ci", 0), f.token(tenant("a"), "ci", 0), f.session(person("ann", "a"))
		must(t, f.RevokeAll(t.Context(), account.Owner{}))
		f.wantEnded(link, boss, operators)
		f.who(tenants)
		f.who(anns)
	})
}

func TestSignInsAreBounded(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		visitor := account.Visitor{Secret: f.token(tenant("a"), "ci", 0)}
		var sessions []string
		for range writeBurst {
			f.wait(time.Microsecond)
			sessions = append(sessions, f.session(visitor))
		}
		_, err := f.Begin(t.Context(), visitor)
		wantProblem(t, err, http.StatusTooManyRequests, "sign-ins")
		f.wantEnded(sessions[writeBurst-maxSessions-1])
		f.who(sessions[writeBurst-maxSessions])
		f.session(account.Visitor{Secret: f.token(tenant("b"), "ci", 0)})
	})
}
