-- +goose Up
-- Each idempotency key of a sign-up, with the request that it stands for. Both are digests, and the time is in microseconds since 1970.
CREATE TABLE claims (
    id      TEXT PRIMARY KEY,
    request TEXT NOT NULL,
    created BIGINT NOT NULL
);
