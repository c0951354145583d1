-- +goose Up
-- Times are Unix milliseconds. Whoever changes a tenant's topics or outbox locks its account first.
CREATE TABLE topic_accounts (
    tenant       TEXT PRIMARY KEY,
    events       INTEGER NOT NULL DEFAULT 0,
    bytes        INTEGER NOT NULL DEFAULT 0,
    -- When the outbox next has an event to offer, and since when no connector has taken one.
    outbox_due   INTEGER,
    outbox_asked INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX topic_accounts_due ON topic_accounts (outbox_due) WHERE outbox_due IS NOT NULL;

CREATE TABLE topics (
    tenant  TEXT NOT NULL,
    name    TEXT NOT NULL,
    head    INTEGER NOT NULL DEFAULT 0,
    events  INTEGER NOT NULL DEFAULT 0,
    bytes   INTEGER NOT NULL DEFAULT 0,
    dropped INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant, name)
);

CREATE TABLE topic_events (
    tenant       TEXT NOT NULL,
    topic        TEXT NOT NULL,
    seq          INTEGER NOT NULL,
    created      INTEGER NOT NULL,
    size         INTEGER NOT NULL,
    -- A spare event is one that no trigger will get. It gives way when the tenant needs room.
    spare        BOOLEAN NOT NULL,
    content_type TEXT NOT NULL,
    body         BLOB,
    PRIMARY KEY (tenant, topic, seq)
);
CREATE INDEX topic_events_age ON topic_events (created);
CREATE INDEX topic_events_spare ON topic_events (tenant, created, seq) WHERE spare;

CREATE TABLE topic_subscriptions (
    tenant       TEXT NOT NULL,
    uid          TEXT NOT NULL,
    topic        TEXT NOT NULL,
    spec         TEXT NOT NULL,
    paused       BOOLEAN NOT NULL,
    -- The cursor: the trigger has had every event up to this one.
    acked        INTEGER NOT NULL,
    -- When a replica may take it, which is the end of the lease if there is one. It is null while there is nothing to do.
    due          INTEGER,
    lease        TEXT,
    delivered    INTEGER NOT NULL DEFAULT 0,
    failed       INTEGER NOT NULL DEFAULT 0,
    last_failure TEXT NOT NULL DEFAULT '',
    -- The rest is about the event after the cursor.
    attempts     INTEGER NOT NULL DEFAULT 0,
    waits        INTEGER NOT NULL DEFAULT 0,
    stuck        TEXT NOT NULL DEFAULT '',
    held         BLOB,
    PRIMARY KEY (tenant, uid)
);
CREATE INDEX topic_subscriptions_topic ON topic_subscriptions (tenant, topic);
CREATE INDEX topic_subscriptions_due ON topic_subscriptions (due) WHERE due IS NOT NULL;
CREATE INDEX topic_subscriptions_lease ON topic_subscriptions (lease) WHERE lease IS NOT NULL;

CREATE TABLE outbox (
    id           TEXT PRIMARY KEY,
    tenant       TEXT NOT NULL,
    type         TEXT NOT NULL,
    topic        TEXT NOT NULL,
    secret       TEXT NOT NULL,
    created      INTEGER NOT NULL,
    size         INTEGER NOT NULL,
    attempts     INTEGER NOT NULL DEFAULT 0,
    -- One of due and died is null.
    due          INTEGER,
    died         INTEGER,
    reason       TEXT NOT NULL DEFAULT '',
    message      TEXT NOT NULL DEFAULT '',
    content_type TEXT NOT NULL,
    body         BLOB
);
CREATE INDEX outbox_tenant ON outbox (tenant, due, id);
CREATE INDEX outbox_died ON outbox (died) WHERE died IS NOT NULL;
