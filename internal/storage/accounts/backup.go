package accounts

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/transfer"
	"lodge.dev/lodge/internal/storage/service"
)

var hashShape = regexp.MustCompile(`^[0-9a-f]{64}$`)

// Tables are what a backup has of the store. Sessions and links are not among them: people sign in again.
func (s *Store) Tables() []service.Table {
	return []service.Table{
		{Name: "tokens", Export: s.exportTokens, Import: s.importTokens},
		{Name: "audit", Export: s.exportAudit, Import: s.importAudit},
	}
}

type tokenRow struct {
	Hash      string      `json:"hash"`
	Name      string      `json:"name"`
	Role      manage.Role `json:"role"`
	Created   int64       `json:"created"`
	CreatedBy string      `json:"createdBy"`
	Expires   int64       `json:"expires"`
	LastUsed  int64       `json:"lastUsed"`
}

func (s *Store) exportTokens(ctx context.Context, owner transfer.Owner, after string) ([]json.RawMessage, string, error) {
	return service.ExportRows(ctx, s.DB, owner, after,
		`SELECT name, hash, role, created, created_by, expires, last_used FROM tokens WHERE tenant = $1 AND name > $2 ORDER BY name LIMIT $3`,
		func(t *tokenRow) (*string, []any) {
			return &t.Name, []any{&t.Hash, &t.Role, &t.Created, &t.CreatedBy, &t.Expires, &t.LastUsed}
		})
}

func (s *Store) importTokens(ctx context.Context, owner transfer.Owner, encoded []json.RawMessage) (notes []string, err error) {
	tokens, err := service.DecodeRows[tokenRow](encoded)
	if err != nil {
		return nil, err
	}
	uid := string(owner.UID)
	err = s.write(ctx, uid, func(tx *sql.Tx) error {
		for _, t := range tokens {
			role, err := roleFor(account.Owner{Tenant: owner.Tenant, UID: uid}, t.Role)
			if err != nil {
				return err
			}
			if !isName(t.Name) || !hashShape.MatchString(t.Hash) {
				return invalid("token %.100q has a name or a hash that Lodge cannot have given it", t.Name)
			}
			if _, err := tx.ExecContext(ctx, `INSERT INTO tokens (hash, tenant, tenant_name, name, role, created, created_by, expires, last_used, restored)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, TRUE) ON CONFLICT DO NOTHING`,
				t.Hash, uid, owner.Tenant, t.Name, string(role), t.Created, storable(t.CreatedBy, maxNameBytes), t.Expires, t.LastUsed); err != nil {
				return err
			}
			var holder string
			switch err := tx.QueryRowContext(ctx, `SELECT tenant FROM tokens WHERE hash = $1`, t.Hash).Scan(&holder); {
			case errors.Is(err, sql.ErrNoRows):
				notes = append(notes, fmt.Sprintf("token %q is not restored, since a newer token has its name", t.Name))
			case err != nil:
				return err
			case holder != uid:
				return problem.New(http.StatusConflict, manage.ReasonConflict,
					"the secret of token %q is another owner's; if that tenant has just been deleted, try again in a minute", t.Name)
			}
		}
		return nil
	})
	return notes, err
}

// marks is read each time, as the stamp is.
func (s *Store) marks(ctx context.Context) (marks account.Marks, err error) {
	if marks.Stamp, err = s.stamp(ctx); err != nil {
		return marks, err
	}
	err = s.DB.Each(ctx, func(rows *sql.Rows) error {
		var hash string
		if err := rows.Scan(&hash); err != nil {
			return err
		}
		marks.Restored = append(marks.Restored, hash[:account.MarkLength])
		return nil
	}, `SELECT hash FROM tokens WHERE restored`)
	slices.Sort(marks.Restored)
	return marks, err
}

type auditRow struct {
	ID        string `json:"id"`
	Shelf     string `json:"shelf"`
	At        int64  `json:"at"`
	Actor     string `json:"actor"`
	Operation string `json:"operation"`
	Path      string `json:"path"`
	Detail    string `json:"detail"`
	Status    int    `json:"status"`
	Dropped   int64  `json:"dropped"`
}

func (s *Store) exportAudit(ctx context.Context, owner transfer.Owner, after string) ([]json.RawMessage, string, error) {
	return service.ExportRows(ctx, s.DB, owner, after,
		`SELECT id, shelf, at, actor, operation, path, detail, status, dropped FROM audit WHERE tenant = $1 AND id > $2 ORDER BY id LIMIT $3`,
		func(e *auditRow) (*string, []any) {
			return &e.ID, []any{&e.Shelf, &e.At, &e.Actor, &e.Operation, &e.Path, &e.Detail, &e.Status, &e.Dropped}
		})
}

func (s *Store) importAudit(ctx context.Context, owner transfer.Owner, encoded []json.RawMessage) ([]string, error) {
	entries, err := service.DecodeRows[auditRow](encoded)
	if err != nil {
		return nil, err
	}
	return nil, s.write(ctx, string(owner.UID), func(tx *sql.Tx) error {
		for _, e := range entries {
			if _, err := tx.ExecContext(ctx, `INSERT INTO audit (tenant, id, shelf, at, actor, operation, path, detail, status, dropped)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING`,
				string(owner.UID), storable(e.ID, maxNameBytes), storable(e.Shelf, maxNameBytes), e.At, storable(e.Actor, maxNameBytes),
				storable(e.Operation, maxNameBytes), storable(e.Path, maxPathBytes), storable(e.Detail, maxDetailBytes), e.Status, e.Dropped); err != nil {
				return err
			}
		}
		return nil
	})
}
