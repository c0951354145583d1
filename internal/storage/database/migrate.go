package database

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

const (
	versionTable     = "schema_versions"
	migrationTimeout = 30 * time.Minute
)

//go:embed schema
var schema embed.FS

// Migrate brings the schema up to date, after which the database is usable. It leaves a newer schema alone.
func (db *DB) Migrate(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, migrationTimeout)
	defer cancel()
	migrations, err := db.migrations()
	if err != nil {
		return err
	}
	found, known, err := migrations.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the database's version: %w", err)
	}
	if found > known {
		p := tooNew(found, known)
		db.enter(p)
		return p
	}
	if _, err := migrations.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	db.version.Store(known)
	if db.Usable() != nil {
		db.enter(nil)
	}
	return nil
}

func (db *DB) migrations() (*goose.Provider, error) {
	files, err := fs.Sub(schema, "schema/"+string(db.Dialect))
	if err != nil {
		return nil, err
	}
	options := []goose.ProviderOption{goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true)}
	if db.Dialect == SQLite {
		return goose.NewProvider(goose.DialectSQLite3, db.writer, files, options...)
	}
	// Replicas start together, and one of them migrates.
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.DialectPostgres, db.control, files, append(options, goose.WithSessionLocker(locker))...)
}
