// Package databasetest runs a test on each kind of database.
package databasetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"lodge.dev/lodge/internal/storage/database"
)

// EnvPostgres has the URL of a server on which tests may create schemas. hack/postgres starts one.
const EnvPostgres = "LODGE_TEST_POSTGRES"

// EachURL runs test with the URL of a new, empty database of each kind.
func EachURL(t *testing.T, test func(t *testing.T, url string)) {
	t.Run(string(database.SQLite), func(t *testing.T) {
		t.Parallel()
		test(t, SQLiteURL(t))
	})
	t.Run(string(database.Postgres), func(t *testing.T) {
		t.Parallel()
		test(t, PostgresURL(t))
	})
}

// Each runs test with a new, migrated database of each kind.
func Each(t *testing.T, test func(t *testing.T, db *database.DB)) {
	EachURL(t, func(t *testing.T, url string) { test(t, Open(t, url)) })
}

// Open migrates a database, and closes it when the test ends.
func Open(t testing.TB, url string) *database.DB {
	t.Helper()
	db, err := database.Open(url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	if err := db.Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}
	return db
}

// SQLiteURL names a file that goes with the test.
func SQLiteURL(t testing.TB) string {
	return (&url.URL{Scheme: "sqlite", Path: filepath.Join(t.TempDir(), "lodge.db")}).String()
}

// PostgresURL names a schema that goes with the test. Without a server it skips the test, except in CI.
func PostgresURL(t testing.TB) string {
	t.Helper()
	server := os.Getenv(EnvPostgres)
	if server == "" && os.Getenv("CI") == "" {
		t.Skip(EnvPostgres + " is not set; see hack/postgres")
	}
	address, err := url.Parse(server)
	if err != nil || server == "" {
		t.Fatalf("%s holds no URL", EnvPostgres)
	}
	name := "test_" + strings.ToLower(rand.Text())
	run(t, server, "CREATE SCHEMA "+name)
	t.Cleanup(func() { run(t, server, "DROP SCHEMA "+name+" CASCADE") })
	query := address.Query()
	query.Set("search_path", name)
	address.RawQuery = query.Encode()
	return address.String()
}

func run(t testing.TB, server, statement string) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context())
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, statement); err != nil {
		t.Fatal(err)
	}
}
