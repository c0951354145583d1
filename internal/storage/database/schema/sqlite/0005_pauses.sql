-- +goose Up
-- The times in which a tenant's calls could not run, in microseconds since 1970. They do not count towards maxAge.
CREATE TABLE call_pauses (
    tenant TEXT NOT NULL,
    began  BIGINT NOT NULL,
    ended  BIGINT NOT NULL DEFAULT 0, -- 0 while it lasts
    PRIMARY KEY (tenant, began)
);
CREATE UNIQUE INDEX call_pauses_lasting ON call_pauses (tenant) WHERE ended = 0;
