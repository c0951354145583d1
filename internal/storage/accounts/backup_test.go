package accounts

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/transfer"
	"lodge.dev/lodge/internal/storage/database/databasetest"
	"lodge.dev/lodge/internal/storage/service"
)

func TestTokensAndAuditMoveToAnotherInstallation(t *testing.T) {
	each(t, func(t *testing.T, now *fixture) {
		old, ctx := newFixture(t, databasetest.Open(t, databasetest.SQLiteURL(t))), t.Context()
		secret := old.token(tenant("a"), "ci", 0)
		old.token(tenant("b"), "other", 0)
		for i := range service.PageRows + 1 {
			old.note(tenant("a"), strconv.Itoa(i), "ci", http.StatusOK)
		}
		from, to := transfer.Owner{Tenant: "a", UID: "uid-a"}, transfer.Owner{Tenant: "a", UID: "new"}
		for range 2 {
			for i, table := range old.store.Tables() {
				for after, more := "", true; more; more = after != "" {
					rows, next, err := table.Export(ctx, from, after)
					must(t, err)
					_, err = now.store.Tables()[i].Import(ctx, to, rows)
					must(t, err)
					after = next
				}
			}
		}
		marks, err := now.Marks(ctx)
		must(t, err)
		if !marks.Cover(secret) || marks.Cover(account.Stamp("guess").NewSecret(account.KindToken)) || now.who(secret).RoleIn("a", "new") == "" {
			t.Errorf("the token is %+v, under %+v", now.who(secret), marks)
		}
		if tokens, entries := now.count("tokens"), now.count("audit"); tokens != 1 || entries != service.PageRows+1 {
			t.Errorf("%d tokens and %d entries", tokens, entries)
		}

		rows, _, err := now.store.exportTokens(ctx, to, "")
		must(t, err)
		if _, err := now.store.importTokens(ctx, transfer.Owner{Tenant: "b", UID: "uid-b"}, rows); err == nil {
			t.Error("another tenant takes the token over")
		}
		if _, err := now.store.importTokens(ctx, to, []json.RawMessage{[]byte(`{"name":"x","role":"operator","hash":"` + strings.Repeat("0", 64) + `"}`)}); err == nil {
			t.Error("a tenant gets an operator's token")
		}
	})
}
