-- +goose Up

-- internal/requests
CREATE TABLE requests (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind         text NOT NULL, -- question, order, action, task
    channel      text NOT NULL,
    thread       text NOT NULL,
    message      text NOT NULL,
    merged       text[] NOT NULL DEFAULT '{}', -- the other messages of its burst
    author       text NOT NULL,
    counterparty text NOT NULL,
    at           timestamptz NOT NULL, -- by the platform's clock
    heard        timestamptz NOT NULL, -- by ours; the same as at in a replay
    budget       text, -- the counterparty and its date, where it has a daily budget
    grant_id     text,
    body         json, -- null once muted or purged
    burst        boolean NOT NULL DEFAULT false,
    holding      boolean NOT NULL DEFAULT false, -- it is the command hold
    state        text NOT NULL, -- parked, waiting, running, done, muted
    replica      integer,
    claims       integer NOT NULL DEFAULT 0, -- the fence
    losses       integer NOT NULL DEFAULT 0, -- runs that ended without a result
    job          bigint,
    touched      timestamptz NOT NULL DEFAULT now(),
    UNIQUE (channel, message)
) WITH (autovacuum_vacuum_scale_factor = 0.02); -- old rows must not put off cleaning the index of open ones
CREATE INDEX requests_rate ON requests (channel, author, at);
CREATE INDEX requests_open ON requests (channel) WHERE state IN ('parked', 'waiting', 'running');
CREATE INDEX requests_holding ON requests (id) WHERE holding AND state IN ('parked', 'waiting', 'running');
CREATE INDEX requests_budget ON requests (budget) WHERE budget IS NOT NULL;
CREATE INDEX requests_grant ON requests (grant_id) WHERE grant_id IS NOT NULL;

CREATE TABLE stops (
    channel text NOT NULL,
    author  text NOT NULL, -- empty: everyone
    at      timestamptz NOT NULL,
    PRIMARY KEY (channel, author)
);

CREATE TABLE deletions (
    channel text NOT NULL,
    message text NOT NULL,
    at      timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (channel, message)
);

CREATE TABLE noted_files (
    channel text NOT NULL,
    thread  text NOT NULL,
    author  text NOT NULL,
    message text NOT NULL,
    file    text NOT NULL,
    at      timestamptz NOT NULL,
    heard   timestamptz NOT NULL,
    PRIMARY KEY (channel, thread, author, message, file)
);

-- internal/observed
CREATE TABLE observed (
    channel      text NOT NULL,
    message      text NOT NULL,
    counterparty text NOT NULL,
    author       text NOT NULL, -- a display name
    text         text NOT NULL,
    at           timestamptz NOT NULL,
    expires      timestamptz NOT NULL,
    PRIMARY KEY (channel, message)
);
CREATE INDEX observed_recent ON observed (channel, at);

-- internal/activity: who spoke last in each place. It holds no text.
CREATE TABLE places (
    channel      text NOT NULL,
    thread       text NOT NULL,
    counterparty text NOT NULL,
    seen         timestamptz NOT NULL,
    message      text NOT NULL, -- the counterparty's last
    theirs       timestamptz,   -- its time
    colleague    timestamptz,   -- when one of our people last wrote
    agent        timestamptz,   -- when the desk last did
    PRIMARY KEY (channel, thread)
) WITH (fillfactor = 70);

-- internal/holds: a released hold keeps its row, so that a replayed command cannot undo a later one.
CREATE TABLE holds (
    target text PRIMARY KEY, -- *, a counterparty's ID or a channel's identity
    active boolean NOT NULL,
    who    text NOT NULL,
    at     timestamptz NOT NULL
);

CREATE TABLE suspected_leaks (
    channel     text NOT NULL,
    correlation text NOT NULL,
    at          timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (channel, correlation)
);
