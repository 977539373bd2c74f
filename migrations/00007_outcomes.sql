-- +goose Up

-- internal/outcome
CREATE TABLE outcomes (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at           timestamptz NOT NULL,
    correlation  text COLLATE "C" NOT NULL,
    outcome      text NOT NULL,
    reason       text NOT NULL,
    audience     text NOT NULL,
    class        text NOT NULL,
    path         text NOT NULL,
    counterparty text NOT NULL
);
CREATE INDEX outcomes_correlation ON outcomes (correlation);

-- A model server's own words, which may hold anything. Parley writes this table
-- and never reads it.
CREATE TABLE raw_errors (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at           timestamptz NOT NULL DEFAULT now(),
    correlation  text NOT NULL,
    counterparty text NOT NULL,
    detail       text NOT NULL
);
REVOKE ALL ON raw_errors FROM PUBLIC;
