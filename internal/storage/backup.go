package storage

import (
	"context"
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/transfer"
	"lodge.dev/lodge/internal/storage/service"
)

// backups exports and imports for the operator. It serves namespaces that are no tenants yet, as they are during a restore.
type backups struct {
	*server
	env    service.Env
	tables []service.Table
}

func (s *server) serveBackups(env service.Env, archivePort *http.ServeMux, tables ...[]service.Table) {
	b := backups{s, env, slices.Concat(tables...)}
	for pattern, handler := range map[string]func(http.ResponseWriter, *http.Request, transfer.Owner) error{
		"GET " + transfer.Path:         b.describe,
		"GET " + transfer.PathRows:     b.exportRows,
		"PUT " + transfer.PathRows:     b.importRows,
		"GET " + transfer.PathArchive:  b.exportArchive,
		"PUT " + transfer.PathArchive:  b.importArchive,
		"GET " + transfer.PathRecords:  b.listRecords,
		"POST " + transfer.PathRecords: b.rekeyRecords,
		"GET " + transfer.PathRecord:   b.exportRecord,
		"PUT " + transfer.PathRecord:   b.importRecord,
	} {
		archivePort.Handle(pattern, s.handle(func(w http.ResponseWriter, r *http.Request) error {
			if err := s.requireOperator(r); err != nil {
				return err
			}
			owner := transfer.Owner{Tenant: r.URL.Query().Get("tenant"), UID: types.UID(r.URL.Query().Get("uid"))}
			if err := b.checkOwner(r.Context(), owner); err != nil {
				return err
			}
			return handler(w, r, owner)
		}))
	}
}

// checkOwner also catches a kubeconfig and a storage of two clusters, whose backup would look whole and lack every row.
func (b backups) checkOwner(ctx context.Context, owner transfer.Owner) error {
	if owner == (transfer.Owner{}) {
		return nil
	}
	if owner.Tenant == "" || owner.UID == "" {
		return service.BadRequest("give both tenant and uid, or neither")
	}
	exists, err := b.env.Roster.Exists(ctx, owner.Tenant, owner.UID)
	if err == nil && !exists {
		return problem.New(http.StatusConflict, lodgev1.ReasonNotATenant,
			"storage's cluster has no namespace %.100q with this UID; it has been deleted, or this storage is another cluster's", owner.Tenant)
	}
	return err
}

func (b backups) describe(w http.ResponseWriter, _ *http.Request, _ transfer.Owner) error {
	info := transfer.Info{URL: b.URL, Database: b.env.DB.Dialect != "", MaxArchiveBytes: b.MaxArchiveBytes}
	for _, table := range b.tables {
		info.Tables = append(info.Tables, table.Name)
	}
	return service.WriteJSON(w, info)
}

func (b backups) table(name string) (int, error) {
	i := slices.IndexFunc(b.tables, func(t service.Table) bool { return t.Name == name })
	if i < 0 {
		return 0, service.BadRequest("this storage has no table %.100q; the backup may be from a newer Lodge", name)
	}
	return i, nil
}

// exportRows goes through the tables in order. A cursor is a table's name, a slash, and the key to go on from.
func (b backups) exportRows(w http.ResponseWriter, r *http.Request, owner transfer.Owner) (err error) {
	first := 0
	name, after, resumed := strings.Cut(r.URL.Query().Get("after"), "/")
	if resumed {
		if first, err = b.table(name); err != nil {
			return err
		}
	}
	if resumed && after == "" {
		first++
	}
	for _, table := range b.tables[first:] {
		rows, next, err := table.Export(r.Context(), owner, after)
		if err != nil {
			return err
		}
		if after = ""; len(rows) > 0 {
			return service.WriteJSON(w, transfer.Page{Table: table.Name, Rows: rows, Next: table.Name + "/" + next})
		}
	}
	return service.WriteJSON(w, transfer.Page{})
}

func (b backups) importRows(w http.ResponseWriter, r *http.Request, owner transfer.Owner) error {
	var page transfer.Page
	if err := decodeImport(w, r, &page); err != nil {
		return err
	}
	i, err := b.table(page.Table)
	if err != nil {
		return err
	}
	if len(page.Rows) > service.PageRows {
		return service.BadRequest("a page has at most %d rows", service.PageRows)
	}
	if err := b.env.DB.Room(); err != nil {
		return err
	}
	if owner.UID != "" {
		if err := b.env.Roster.Enrol(r.Context(), membership.Tenant{Member: membership.Member{Name: owner.Tenant, UID: owner.UID}}); err != nil {
			return err
		}
	}
	notes, err := b.tables[i].Import(r.Context(), owner, page.Rows)
	if err != nil {
		return err
	}
	return service.WriteJSON(w, transfer.Receipt{Notes: notes})
}

func (b backups) exportArchive(w http.ResponseWriter, r *http.Request, owner transfer.Owner) error {
	id := r.URL.Query().Get("id")
	if !visibleTo(owner.Tenant, id) {
		return notFound(id)
	}
	return b.sendArchive(w, r, id)
}

// importArchive does not hold a tenant to its plan: it had these archives before.
func (b backups) importArchive(w http.ResponseWriter, r *http.Request, owner transfer.Owner) error {
	id := r.URL.Query().Get("id")
	if ownerOf(id) != owner.Tenant {
		return service.BadRequest("archive %.200q is another owner's", id)
	}
	return b.keep(w, r, id, math.MaxInt64)
}

func (b backups) listRecords(w http.ResponseWriter, r *http.Request, _ transfer.Owner) error {
	names, err := b.records.Names(r.Context(), time.Time{})
	if err != nil {
		return err
	}
	return service.WriteJSON(w, names)
}

func (b backups) rekeyRecords(w http.ResponseWriter, r *http.Request, _ transfer.Owner) error {
	var rekeying transfer.Rekeying
	if err := decodeImport(w, r, &rekeying); err != nil {
		return err
	}
	return b.records.Rekey(r.Context(), rekeying)
}

func (b backups) exportRecord(w http.ResponseWriter, r *http.Request, owner transfer.Owner) error {
	record, err := b.records.Export(r.Context(), owner, r.URL.Query().Get("name"))
	if err != nil {
		return err
	}
	return service.WriteJSON(w, record)
}

func (b backups) importRecord(w http.ResponseWriter, r *http.Request, owner transfer.Owner) error {
	var given transfer.Usage
	if err := decodeImport(w, r, &given); err != nil {
		return err
	}
	return b.records.Import(r.Context(), owner, given)
}

func decodeImport(w http.ResponseWriter, r *http.Request, into any) error {
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, transfer.MaxBytes)).Decode(into); err != nil {
		return service.BadRequest("read the body: %v", err)
	}
	return nil
}
