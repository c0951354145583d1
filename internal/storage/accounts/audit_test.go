package accounts

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
)

func (f *fixture) note(owner account.Owner, id, actor string, status int) {
	f.t.Helper()
	must(f.t, f.Record(f.t.Context(), owner, manage.AuditEntry{ID: id, Time: f.store.now(), Actor: actor, Operation: "op", Status: status}))
}

// log returns the first page.
func (f *fixture) log(owner account.Owner) []manage.AuditEntry {
	f.t.Helper()
	page, err := f.Audit(f.t.Context(), owner, manage.Paging{})
	must(f.t, err)
	return page.Items
}

// flood adds n entries to a shelf of tenant a's in one statement, and has the next write trim the log.
func (f *fixture) flood(sh shelf, n, status int) {
	f.t.Helper()
	f.wait(time.Second)
	_, err := f.store.DB.Exec(f.t.Context(), fmt.Sprintf(`WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)
		INSERT INTO audit (tenant, id, shelf, at, actor, operation, path, detail, status)
		SELECT 'uid-a', '%[2]d-' || n, '%[3]s', %[2]d + n, 'token:ci', 'op', '', '', %[4]d FROM numbers`, n, micros(f.store.now()), sh.name, status))
	must(f.t, err)
	f.wait(time.Second)
	f.store.recorded.Clear()
}

func TestAuditIsPagedNewestFirst(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.note(tenant("a"), "1", "token:ci", 0)
		f.note(tenant("a"), "1", "token:ci", 200)
		f.wait(time.Second)
		f.note(tenant("a"), "2", "token:ci", 404)
		f.note(tenant("a"), "3", "operator", 201)
		f.note(account.Owner{}, "4", "operator:ci", 201)
		var got []string
		paging := manage.Paging{Limit: 1}
		for range 5 {
			page, err := f.Audit(t.Context(), tenant("a"), paging)
			must(t, err)
			got = append(got, fmt.Sprint(page.Items[0].ID, ":", page.Items[0].Status))
			if paging.Page = page.Next; page.Next == "" {
				break
			}
		}
		if want := []string{"3:201", "2:404", "1:200"}; !cmp.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		_, err := f.Audit(t.Context(), tenant("a"), manage.Paging{Page: "nonsense"})
		wantProblem(t, err, http.StatusUnprocessableEntity, "page")

		f.wait(auditAge)
		shown := len(f.log(tenant("a")))
		must(t, f.store.sweep(t.Context()))
		if kept := f.count("audit WHERE tenant = 'uid-a'"); shown != 2 || kept != 2 {
			t.Errorf("%d entries are shown and %d kept, want the 2 that are young enough", shown, kept)
		}
	})
}

func TestAnyTextIsRecorded(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		must(t, f.Record(t.Context(), tenant("a"), manage.AuditEntry{ID: "1", Time: noon(), Path: "a\x00b", Detail: "x" + strings.Repeat("é", 50_000)}))
		if got := f.log(tenant("a"))[0]; got.Path != "ab" || len(got.Detail) > maxDetailBytes+len("…") {
			t.Errorf("got the path %q and %d bytes of detail", got.Path, len(got.Detail))
		}
	})
}

func TestFloodErasesOnlyItsOwnKindAndSaysSo(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		changes, refused, _ := shelves()
		f.note(tenant("a"), "theft", "token:ci", 200)
		f.note(tenant("a"), "suspension", "operator", 200)
		kept := func(id string) bool { return f.count("audit WHERE id = '"+id+"'") == 1 }
		wantNotice := func(sh shelf, dropped int) {
			t.Helper()
			want := fmt.Sprintf("newest %d %s; it has dropped %d,", sh.most, sh.holds, dropped)
			if top := f.log(tenant("a"))[:2]; !strings.Contains(top[0].Detail+top[1].Detail, want) {
				t.Errorf("the log begins with %+v, want %q", top, want)
			}
		}

		f.flood(changes, changes.most-1, 200)
		f.flood(refused, refused.most+10, 422)
		f.note(tenant("a"), "under way", "token:ci", 0)
		if !kept("theft") || f.count("audit WHERE shelf = 'refused'") != refused.most {
			t.Error("attempts pushed a change out, or are not bounded")
		}
		wantNotice(refused, 10)
		f.flood(refused, 4, 422)
		f.note(tenant("a"), "under way", "token:ci", 422)
		wantNotice(refused, 15)

		f.flood(changes, 1, 200)
		f.note(tenant("a"), "last", "token:ci", 200)
		if kept("theft") || !kept("suspension") {
			t.Error("changes are not bounded, or pushed one of the operator's out")
		}
		wantNotice(changes, 2)
	})
}

func TestChangesWithoutTheConsoleAreRecorded(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.token(tenant("a"), "by-console", 0)
		f.direct.Store(true)
		f.token(tenant("a"), "ci", 0)
		f.wait(time.Second)
		wantProblem(t, f.Revoke(t.Context(), tenant("a"), "none"), http.StatusNotFound, "")
		must(t, f.RevokeAll(t.Context(), account.Owner{}))
		var got []string
		for _, entry := range append(f.log(tenant("a")), f.log(account.Owner{})...) {
			got = append(got, fmt.Sprint(entry.Actor, " ", entry.Operation, " ", entry.Path, " ", entry.Status, " ", entry.Detail))
		}
		want := []string{
			"operator revokeToken /api/v1/tenants/a/tokens/none 404 ",
			"operator createToken /api/v1/tenants/a/tokens 201 ci (deploy, no expiry)",
			"operator revokeAllOperatorTokens /api/v1/tokens 204 ",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}
