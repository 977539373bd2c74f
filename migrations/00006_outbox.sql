-- +goose Up

-- internal/outbox: one row for each part of each message.
CREATE TABLE outbox (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    head         bigint, -- the first part's ID, once a message has been split
    part         integer NOT NULL DEFAULT 0,
    parts        integer NOT NULL DEFAULT 1,
    channel      text NOT NULL,
    thread       text NOT NULL,
    counterparty text NOT NULL, -- whom it is to or about
    marker       text NOT NULL,
    envelope     json NOT NULL, -- holds no text
    content      json,          -- the whole message; null once purged
    rendered     json,          -- this part, once a message has been split
    request      bigint,
    revision     text,
    facts        bigint[] NOT NULL,
    target       bigint, -- the message that it edits or reacts to
    once         text,   -- a second message with this key is dropped
    label        text,   -- names a message that may be edited later
    -- queued, sending, unknown; undecided and behind, which wait for an operator;
    -- delivered, failed, suppressed, expired, closed
    state        text NOT NULL DEFAULT 'queued',
    reason       text NOT NULL DEFAULT '',
    not_before   timestamptz NOT NULL DEFAULT now(),
    attempts     integer NOT NULL DEFAULT 0, -- the fence
    doubted      timestamptz, -- the start of the first attempt that may have posted
    quiet        timestamptz, -- no attempt is writing after this
    receipt      text,
    code         text, -- what an operator calls an undecided delivery
    created      timestamptz NOT NULL DEFAULT now()
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX outbox_open ON outbox (channel, thread, coalesce(head, id), part) WHERE state IN ('queued', 'sending', 'unknown');
CREATE INDEX outbox_head ON outbox (head) WHERE head IS NOT NULL;
CREATE UNIQUE INDEX outbox_once ON outbox (once) WHERE once IS NOT NULL;
CREATE INDEX outbox_label ON outbox (label) WHERE label IS NOT NULL;
CREATE INDEX outbox_receipt ON outbox (channel, receipt) WHERE label IS NOT NULL;
CREATE INDEX outbox_undecided ON outbox (code) WHERE state = 'undecided';

-- drafts
CREATE TABLE drafts (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    code         text NOT NULL, -- the current revision
    kind         text NOT NULL, -- of that revision: draft, handoff, blocked
    state        text NOT NULL DEFAULT 'pending', -- approved, sent, unsent, rejected, withdrawn, expired
    channel      text NOT NULL,
    thread       text NOT NULL,
    counterparty text NOT NULL,
    correlation  text NOT NULL,
    request      bigint,
    subject      json, -- null once purged
    filed        timestamptz NOT NULL DEFAULT now(),
    remind       timestamptz,
    expires      timestamptz NOT NULL,
    decided_by   text NOT NULL DEFAULT '',
    decided      timestamptz,
    note         text NOT NULL DEFAULT ''
);
CREATE UNIQUE INDEX drafts_code ON drafts (code);
CREATE INDEX drafts_pending ON drafts (channel) WHERE state = 'pending';
CREATE INDEX drafts_expired ON drafts (expires) WHERE state = 'expired';
CREATE INDEX drafts_correlation ON drafts (correlation);

CREATE TABLE revisions (
    code    text PRIMARY KEY,
    draft   bigint NOT NULL REFERENCES drafts ON DELETE CASCADE,
    hash    text NOT NULL, -- of the destination and the text
    body    json,          -- null once purged
    created timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX revisions_draft ON revisions (draft);

-- +goose StatementBegin
CREATE FUNCTION revisions_immutable() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.body IS NOT NULL OR (NEW.code, NEW.draft, NEW.hash) <> (OLD.code, OLD.draft, OLD.hash) THEN
        RAISE EXCEPTION 'a revision can be purged, but not changed';
    END IF;
    RETURN NEW;
END $$;
-- +goose StatementEnd
CREATE TRIGGER revisions_immutable BEFORE UPDATE ON revisions FOR EACH ROW EXECUTE FUNCTION revisions_immutable();
