-- +goose Up
-- Whoever writes a tenant's logs locks this row first, so its lines are committed in the order of their numbers.
CREATE TABLE log_tenants (
    tenant        TEXT PRIMARY KEY,
    namespace     TEXT NOT NULL,
    -- Numbers began after origin. The lines after floor, up to head, are kept.
    origin        BIGINT NOT NULL,
    floor         BIGINT NOT NULL,
    head          BIGINT NOT NULL,
    bytes         BIGINT NOT NULL DEFAULT 0,
    -- Times are Unix seconds. This is that of the first block.
    oldest        BIGINT NOT NULL DEFAULT 0,
    -- The plan's retention at the last write, for a namespace that is no tenant any more.
    retention     BIGINT NOT NULL,
    evicted       BIGINT NOT NULL DEFAULT 0,
    evicted_until BIGINT NOT NULL DEFAULT 0,
    refused       BIGINT NOT NULL DEFAULT 0,
    refused_until BIGINT NOT NULL DEFAULT 0
);

-- A block has lines of one function or package, all written in one second. Number is that of the first.
CREATE TABLE log_blocks (
    tenant  TEXT NOT NULL,
    number  BIGINT NOT NULL,
    subject TEXT NOT NULL,
    second  BIGINT NOT NULL,
    lines   BIGINT NOT NULL,
    -- The size of data once unpacked.
    plain   BIGINT NOT NULL,
    data    BLOB NOT NULL,
    PRIMARY KEY (tenant, number)
);
CREATE INDEX log_blocks_by_subject ON log_blocks (tenant, subject, second);
CREATE INDEX log_blocks_by_time ON log_blocks (tenant, second);

-- How many lines of one minute have been held to the plan's rate.
CREATE TABLE log_periods (
    tenant  TEXT NOT NULL,
    period  BIGINT NOT NULL,
    lines   BIGINT NOT NULL,
    expires BIGINT NOT NULL,
    PRIMARY KEY (tenant, period)
);
CREATE INDEX log_periods_by_expiry ON log_periods (expires);

-- How many bundles of its latest batch have been taken from each process that sends logs.
CREATE TABLE log_sources (
    source   TEXT PRIMARY KEY,
    sequence BIGINT NOT NULL,
    taken    BIGINT NOT NULL,
    expires  BIGINT NOT NULL
);

CREATE TABLE log_cursors (
    stream  TEXT PRIMARY KEY,
    tenant  TEXT NOT NULL,
    nanos   BIGINT NOT NULL,
    lines   BIGINT NOT NULL,
    expires BIGINT NOT NULL
);
CREATE INDEX log_cursors_by_tenant ON log_cursors (tenant);
CREATE INDEX log_cursors_by_expiry ON log_cursors (expires);
