-- +goose Up
-- An index of the usage records in the bucket. It outlives tenants, as they do. Times are seconds since 1970.
-- Every key starts with a time or a record, so that the rows which change together share pages.
CREATE TABLE usage_records (
    id       BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    day      BIGINT NOT NULL,
    name     TEXT COLLATE "C" NOT NULL,
    version  TEXT NOT NULL,   -- the object's, or empty while its rows are being changed
    revision BIGINT NOT NULL, -- drawn anew by each transaction, so that a second writer notices the first
    UNIQUE (day, name)
);

-- The rows of each record.
CREATE TABLE usage_rows (
    record      BIGINT NOT NULL,
    tenant      TEXT COLLATE "C" NOT NULL,
    uid         TEXT COLLATE "C" NOT NULL,
    function    TEXT COLLATE "C" NOT NULL,
    plan        TEXT COLLATE "C" NOT NULL,
    calls       BIGINT NOT NULL,
    errors      BIGINT NOT NULL,
    busy_micros BIGINT NOT NULL,
    cold_starts BIGINT NOT NULL,
    pod_millis  BIGINT NOT NULL,
    mib_millis  BIGINT NOT NULL,
    bytes_in    BIGINT NOT NULL,
    bytes_out   BIGINT NOT NULL,
    PRIMARY KEY (record, tenant, uid, function, plan)
) WITH (fillfactor = 80);

-- The sums of usage_rows, changed in the same transactions.
CREATE TABLE usage_days (
    day         BIGINT NOT NULL,
    tenant      TEXT COLLATE "C" NOT NULL,
    uid         TEXT COLLATE "C" NOT NULL,
    function    TEXT COLLATE "C" NOT NULL,
    plan        TEXT COLLATE "C" NOT NULL,
    calls       BIGINT NOT NULL,
    errors      BIGINT NOT NULL,
    busy_micros BIGINT NOT NULL,
    cold_starts BIGINT NOT NULL,
    pod_millis  BIGINT NOT NULL,
    mib_millis  BIGINT NOT NULL,
    bytes_in    BIGINT NOT NULL,
    bytes_out   BIGINT NOT NULL,
    PRIMARY KEY (day, tenant, uid, function, plan)
) WITH (fillfactor = 80);

-- What records have grown by, in the minute in which they did. It is for charts, and is not kept long.
CREATE TABLE usage_minutes (
    minute      BIGINT NOT NULL,
    tenant      TEXT COLLATE "C" NOT NULL,
    uid         TEXT COLLATE "C" NOT NULL,
    function    TEXT COLLATE "C" NOT NULL,
    plan        TEXT COLLATE "C" NOT NULL,
    calls       BIGINT NOT NULL,
    errors      BIGINT NOT NULL,
    busy_micros BIGINT NOT NULL,
    PRIMARY KEY (minute, tenant, uid, function, plan)
) WITH (fillfactor = 80);
