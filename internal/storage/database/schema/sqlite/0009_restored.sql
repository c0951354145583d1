-- +goose Up
-- A token that came from a backup bears the stamp of another installation.
ALTER TABLE tokens ADD COLUMN restored BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX tokens_restored ON tokens (hash) WHERE restored;
