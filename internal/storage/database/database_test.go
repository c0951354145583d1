package database_test

import (
	"database/sql"
	"errors"
	"net/http"
	"strings"
	"testing"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/database/databasetest"
)

func open(t *testing.T, url string) *database.DB {
	db, err := database.Open(url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func TestNewerSchemaIsRefused(t *testing.T) {
	databasetest.EachURL(t, func(t *testing.T, url string) {
		newer := databasetest.Open(t, url)
		if _, err := newer.Exec(t.Context(), `INSERT INTO schema_versions (version_id, is_applied) VALUES (9999, true)`); err != nil {
			t.Fatal(err)
		}
		older := open(t, url)
		migration := older.Migrate(t.Context())
		_, write := older.Exec(t.Context(), `DELETE FROM tenants`)
		for _, err := range []error{migration, write} {
			if p := problem.As(err); p == nil || p.Reason != lodgev1.ReasonDatabaseTooNew || !strings.Contains(p.Detail, "9999") {
				t.Errorf("got %v, want a refusal that names the version", err)
			}
		}
	})
}

func TestFailedWriteLeavesNothing(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, db *database.DB) {
		failure := errors.New("no")
		err := db.Write(t.Context(), func(tx *sql.Tx) error {
			_, err := tx.ExecContext(t.Context(), `INSERT INTO tenants VALUES ($1, $2)`, "uid", "name")
			return errors.Join(err, failure)
		})
		if !errors.Is(err, failure) {
			t.Fatal(err)
		}
		if err := db.Each(t.Context(), func(*sql.Rows) error { return errors.New("a row is left") }, `SELECT 1 FROM tenants`); err != nil {
			t.Error(err)
		}
	})
}

func TestFullDatabaseIs507(t *testing.T) {
	db := databasetest.Open(t, databasetest.SQLiteURL(t))
	if _, err := db.Exec(t.Context(), `PRAGMA max_page_count = 1`); err != nil {
		t.Fatal(err)
	}
	_, err := db.Exec(t.Context(), `INSERT INTO tenants VALUES ('uid', $1)`, strings.Repeat("x", 1<<20))
	if p := database.ProblemOf(err); p == nil || p.Status != http.StatusInsufficientStorage {
		t.Errorf("ProblemOf(%v) = %v, want 507", err, p)
	}
	wantReason(t, db.Health(), lodgev1.ReasonStorageFull)
}

func TestOffSaysSo(t *testing.T) {
	_, err := open(t, database.Off).Exec(t.Context(), `SELECT 1`)
	if p := problem.As(err); p == nil || p.Reason != lodgev1.ReasonDatabaseOff {
		t.Errorf("got %v, want DatabaseOff", err)
	}
}

func TestBadURLHidesItsPassword(t *testing.T) {
	for _, url := range []string{"postgres://u:hunter2%zz@h/db", "mysql://u:hunter2@h/db", "postgres://u:hunter2@h/db?sslmode=maybe"} {
		if _, err := database.Open(url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Open(%q) = %v, want an error without the password", url, err)
		}
	}
}
