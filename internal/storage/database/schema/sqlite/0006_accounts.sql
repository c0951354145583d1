-- +goose Up
-- Times are in microseconds since 1970, and 0 for none. The tenant '' is the operator. A hash is a secret's SHA-256.
CREATE TABLE tokens (
    hash        TEXT PRIMARY KEY,
    tenant      TEXT NOT NULL,
    tenant_name TEXT NOT NULL,
    name        TEXT NOT NULL,
    role        TEXT NOT NULL,
    created     BIGINT NOT NULL,
    created_by  TEXT NOT NULL,
    expires     BIGINT NOT NULL,
    last_used   BIGINT NOT NULL DEFAULT 0,
    UNIQUE (tenant, name)
);
CREATE INDEX tokens_expiring ON tokens (expires) WHERE expires > 0;

-- Sessions, and links that sign in. One that began with a token has that token's rights, and others have their grants.
CREATE TABLE sessions (
    hash    TEXT PRIMARY KEY,
    holder  TEXT NOT NULL, -- the hash of the token or link that it began with, or else of whom it is for
    name    TEXT NOT NULL,
    created BIGINT NOT NULL,
    expires BIGINT NOT NULL
);
CREATE INDEX sessions_by_holder ON sessions (holder, created);
CREATE INDEX sessions_expiring ON sessions (expires);

CREATE TABLE session_grants (
    session     TEXT NOT NULL,
    tenant      TEXT NOT NULL,
    tenant_name TEXT NOT NULL,
    role        TEXT NOT NULL,
    PRIMARY KEY (session, tenant)
);
CREATE INDEX session_grants_by_tenant ON session_grants (tenant);

-- One row: the key that marks secrets as this database's.
CREATE TABLE stamp (
    id     INTEGER PRIMARY KEY,
    secret TEXT NOT NULL
);

CREATE TABLE audit (
    tenant    TEXT NOT NULL,
    id        TEXT NOT NULL,
    shelf     TEXT NOT NULL, -- each is bounded on its own
    at        BIGINT NOT NULL,
    actor     TEXT NOT NULL,
    operation TEXT NOT NULL,
    path      TEXT NOT NULL,
    detail    TEXT NOT NULL,
    status    INTEGER NOT NULL,
    dropped   BIGINT NOT NULL DEFAULT 0, -- how many entries a notice stands for
    PRIMARY KEY (tenant, id)
);
CREATE INDEX audit_in_order ON audit (tenant, at, id);
CREATE INDEX audit_by_shelf ON audit (tenant, shelf, at, id);
CREATE INDEX audit_by_age ON audit (at);
