-- +goose Up
-- Times are microseconds since 1970.
CREATE TABLE calls (
    tenant       TEXT COLLATE "C" NOT NULL,
    id           TEXT COLLATE "C" NOT NULL, -- sorts by the time of acceptance
    function     TEXT COLLATE "C" NOT NULL, -- empty for a hand-over to a destination
    state        TEXT NOT NULL,
    due          BIGINT NOT NULL, -- the next attempt, or the deletion of a call that has ended
    first_due    BIGINT NOT NULL, -- where maxAge begins
    accepted     BIGINT NOT NULL,
    ended        BIGINT NOT NULL DEFAULT 0,
    attempts     INTEGER NOT NULL DEFAULT 0, -- those that have ended
    max_attempts INTEGER NOT NULL,
    cuts         INTEGER NOT NULL DEFAULT 0, -- deliveries that were cut off
    claim        TEXT NOT NULL DEFAULT '',
    lease        BIGINT NOT NULL DEFAULT 0,
    size         BIGINT NOT NULL, -- what the tenant's account is charged
    dedup        TEXT,
    version      TEXT NOT NULL,
    request_id   TEXT NOT NULL,
    reason       TEXT NOT NULL DEFAULT '',
    message      TEXT NOT NULL DEFAULT '',
    status       INTEGER NOT NULL DEFAULT 0,
    content_type TEXT NOT NULL DEFAULT '',
    truncated    BOOLEAN NOT NULL DEFAULT FALSE,
    terms        BYTEA NOT NULL, -- JSON: the policy, and the request but for its body
    body         BYTEA,
    result       BYTEA,
    PRIMARY KEY (tenant, id)
) WITH (autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX calls_queued ON calls (tenant, function, due) WHERE state = 'queued';
CREATE INDEX calls_running ON calls (tenant, function) WHERE state = 'running';
CREATE INDEX calls_dedup ON calls (dedup) WHERE dedup IS NOT NULL;
CREATE INDEX calls_results ON calls (tenant, ended) WHERE state IN ('succeeded', 'cancelled');
CREATE INDEX calls_dead ON calls (tenant, ended) WHERE state = 'dead';
CREATE INDEX calls_dead_by_id ON calls (id) WHERE state = 'dead';
CREATE INDEX calls_ended ON calls (due) WHERE ended > 0;

-- The sums of a tenant's calls. Whoever changes a sum locks this row before any call.
CREATE TABLE call_accounts (
    tenant       TEXT COLLATE "C" PRIMARY KEY,
    namespace    TEXT NOT NULL,
    open_calls   BIGINT NOT NULL,
    open_bytes   BIGINT NOT NULL,
    result_calls BIGINT NOT NULL,
    result_bytes BIGINT NOT NULL,
    dead_calls   BIGINT NOT NULL,
    dead_bytes   BIGINT NOT NULL
);
