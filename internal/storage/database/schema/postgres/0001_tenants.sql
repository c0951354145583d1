-- +goose Up
-- Every other table is keyed by a Namespace's UID, so that a new namespace of an old name sees nothing of the old.
CREATE TABLE tenants (
    uid  TEXT PRIMARY KEY,
    name TEXT NOT NULL
);
