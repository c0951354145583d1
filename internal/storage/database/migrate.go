package database

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

const (
	versionTable   = "schema_versions"
	migrationRetry = 2 * time.Second
)

//go:embed schema
var schema embed.FS

// Migrate brings the schema up to date, after which the database is usable. It leaves a newer schema alone.
func (db *DB) Migrate(ctx context.Context) error {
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
		db.unusable.Store(p)
		return p
	}
	if _, err := migrations.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	if db.unusable.Swap(nil) != nil {
		close(db.migrated)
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
	return goose.NewProvider(goose.DialectPostgres, db.writer, files, append(options, goose.WithSessionLocker(locker))...)
}

// KeepMigrating tries [DB.Migrate] until it succeeds or ctx ends, and logs each new cause of failure.
func (db *DB) KeepMigrating(ctx context.Context, log *slog.Logger) {
	if db.Dialect == "" {
		log.WarnContext(ctx, off().Detail)
		return
	}
	for logged := ""; ; {
		err := db.Migrate(ctx)
		if err == nil || ctx.Err() != nil {
			return
		}
		if err.Error() != logged {
			logged = err.Error()
			log.ErrorContext(ctx, "the database is not usable; retrying", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(migrationRetry):
		}
	}
}

// Await waits until the database is usable. It returns false if ctx ends first.
func (db *DB) Await(ctx context.Context) bool {
	select {
	case <-db.migrated:
		return true
	case <-ctx.Done():
		return false
	}
}
