-- +goose Up

-- internal/policy: the rules in force are the row with the highest version.
CREATE TABLE policies (
    version bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    rules   bytea NOT NULL, -- JSON, kept byte for byte so that it can be compared
    at      timestamptz NOT NULL DEFAULT now()
);
