-- +goose Up

-- internal/replica: a replica lives as long as the session that holds its
-- advisory lock, so there is no row to go stale.
CREATE SEQUENCE replica_ids AS integer CYCLE;

CREATE FUNCTION replica_alive(id integer) RETURNS boolean LANGUAGE sql
    AS 'SELECT NOT pg_try_advisory_xact_lock_shared(726101, id)';

CREATE FUNCTION replica_leads(id integer) RETURNS boolean LANGUAGE sql
    AS 'SELECT NOT pg_try_advisory_xact_lock_shared(726103, id)';

-- fence aborts a pipelined transaction whose claim has been lost.
-- +goose StatementBegin
CREATE FUNCTION fence(held boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT held THEN
        RAISE EXCEPTION 'the claim is lost' USING ERRCODE = 'PF001';
    END IF;
END $$;
-- +goose StatementEnd

-- internal/catchup
CREATE TABLE connections (
    key         text PRIMARY KEY,
    first_start timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE listeners (
    connection text NOT NULL,
    replica    integer NOT NULL,
    heard      timestamptz NOT NULL DEFAULT now(),
    missed     timestamptz, -- when its replica was first found gone
    PRIMARY KEY (connection, replica)
);

CREATE TABLE gaps (
    channel     text PRIMARY KEY,
    replay_from timestamptz, -- null once replayed
    ended       timestamptz NOT NULL,
    trusted     boolean NOT NULL DEFAULT false, -- operators give commands there
    active      timestamptz NOT NULL, -- the later, the sooner it is replayed
    not_before  timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX gaps_open ON gaps (trusted DESC, active DESC) WHERE replay_from IS NOT NULL;

-- internal/audience: a higher version voids what any replica has looked up.
CREATE TABLE audiences (
    channel text PRIMARY KEY,
    version bigint NOT NULL DEFAULT 1
);
