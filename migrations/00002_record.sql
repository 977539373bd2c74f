-- +goose Up

-- internal/record: a row is never edited. A changed fact is a new row with a new
-- rev, so whoever holds a rev can tell whether the fact still stands.
CREATE TABLE facts (
    rev          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id           text COLLATE "C" NOT NULL UNIQUE,
    counterparty text COLLATE "C" NOT NULL, -- an ID, or * for everyone
    kind         text NOT NULL,
    text         text NOT NULL,
    share        boolean NOT NULL,
    verified     boolean NOT NULL,
    valid_until  date, -- inclusive
    source       text COLLATE "C" NOT NULL DEFAULT 'operator',
    terms        integer[] NOT NULL DEFAULT '{}' -- hashes of its search terms
);
CREATE INDEX facts_scope ON facts (counterparty) WHERE share;
CREATE INDEX facts_terms ON facts USING gin (terms) WITH (gin_pending_list_limit = 1024);

-- One row, locked and then raised by every transaction that changes facts.
CREATE TABLE record_version (
    single  boolean PRIMARY KEY DEFAULT true CHECK (single),
    version bigint NOT NULL
);
INSERT INTO record_version (version) VALUES (1);

-- When each ID last changed, removals included, so that a replayed command cannot undo a later one.
CREATE TABLE fact_changes (
    id text COLLATE "C" PRIMARY KEY,
    at timestamptz NOT NULL
);
