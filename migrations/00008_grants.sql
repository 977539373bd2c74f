-- +goose Up

-- internal/deliveries: one row for each idempotency key. It holds no text.
CREATE TABLE deliveries (
    id          text PRIMARY KEY, -- also its correlation ID
    holder      text NOT NULL,
    key         text NOT NULL,
    fingerprint text NOT NULL,
    verdict     text NOT NULL,
    reason      text NOT NULL,
    message     bigint,
    draft       bigint,
    created     timestamptz NOT NULL DEFAULT now()
);

-- internal/schedules: every occurrence up to this time has been dealt with.
CREATE TABLE schedules (
    id    text PRIMARY KEY,
    cron  text NOT NULL, -- with its time zone
    until timestamptz NOT NULL
);
