// Package requests stores what the desk has been asked to do, once for each
// message, and fences the replica that works on it.
package requests

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/internal/db"
	"github.com/parleydesk/parley/internal/outcome"
	"github.com/parleydesk/parley/internal/policy"
	"github.com/parleydesk/parley/internal/replica"
)

// Kind is what sort of work a request is.
type Kind string

// The kinds.
const (
	Question Kind = "question" // for the model
	Order    Kind = "order"    // an operator's command
	Action   Kind = "action"   // a button, a reaction or a dialog
	Task     Kind = "task"     // for the model, under a grant
)

// State is where a request stands before it is done.
type State string

// The states in which one can be added.
const (
	Parked  State = "parked" // until its channel's replay is complete
	Waiting State = "waiting"
	Running State = "running"
)

// Request is one piece of work.
type Request struct {
	ID           int64
	Kind         Kind
	In           discipline.Destination
	Message      string // unique in the channel
	Author       discipline.ID
	Counterparty string
	At, Heard    time.Time
	Budget       string
	Grant        string
	Holding      bool // it is the command hold, which binds sends before it has been obeyed
	Body         Body
}

// Body is the stored part that holds text. It is empty once purged.
type Body struct {
	Message     *discipline.Message `json:"message,omitempty"`
	Consent     discipline.Reason   `json:"consent,omitempty"`
	Later       []string            `json:"later,omitempty"` // the texts of the rest of its burst
	Until       time.Time           `json:"until,omitzero"`  // the time of the last of them
	Action      *adapters.Action    `json:"action,omitempty"`
	Instruction string              `json:"instruction,omitempty"`
}

// Correlation is the request's opaque ID.
func (r *Request) Correlation() string { return outcome.Correlate(r.In.Channel, r.Message) }

// Claim is a request with how it stood when it was added or claimed.
type Claim struct {
	Request
	Replica replica.ID
	fence   int

	Versions           policy.Versions
	Stopped, Withdrawn bool
	Burst              bool
	LastFile           time.Time // zero if its author has no noted file there
	Used               discipline.Usage
	Losses             int
}

// StoppedSQL and WithdrawnSQL select those facts for the row of requests named r.
const (
	StoppedSQL   = `(r.kind = 'question' AND EXISTS (SELECT FROM stops s WHERE s.channel = r.channel AND s.author IN ('', r.author) AND s.at >= r.at))`
	WithdrawnSQL = `EXISTS (SELECT FROM deletions x WHERE x.channel = r.channel AND x.message = ANY (r.merged || r.message))`
	// OpenSQL holds for a request that is not finished.
	OpenSQL = `state IN ('parked', 'waiting', 'running')`
)

// earlier is written so that no plan can walk the primary key for it.
const earlier = `q.id - r.id < 0`

const standingSQL = `r.id, r.claims, r.losses, r.burst, ` + policy.VersionsSQL + `, ` + StoppedSQL + `, ` + WithdrawnSQL + `,
	(SELECT max(heard) FROM noted_files f WHERE (f.channel, f.thread, f.author) = (r.channel, r.thread, r.author)),
	(SELECT count(*) FROM requests q WHERE (q.channel, q.author) = (r.channel, r.author) AND q.at <= r.at AND q.at > r.at - $1::interval
		AND ` + earlier + ` AND q.kind = 'question' AND q.state <> 'muted'),
	(SELECT count(*) FROM requests q WHERE q.channel = r.channel AND ` + earlier + ` AND q.` + OpenSQL + `)
		+ (SELECT count(*) FROM drafts d WHERE d.channel = r.channel AND d.state = 'pending'),
	(SELECT count(*) FROM requests q WHERE q.budget = r.budget AND ` + earlier + ` AND q.state <> 'muted'),
	(SELECT count(*) FROM requests q WHERE q.grant_id = r.grant_id AND ` + earlier + ` AND q.state <> 'muted')`

func (c *Claim) standing() []any {
	return []any{&c.ID, &c.fence, &c.Losses, &c.Burst, &c.Versions.Rules, &c.Versions.Record, &c.Stopped, &c.Withdrawn,
		db.Time(&c.LastFile), &c.Used.Recent, &c.Used.Waiting, &c.Used.Today, &c.Used.Turns}
}

const addSQL = `
	INSERT INTO requests AS r (kind, channel, thread, message, author, counterparty, at, heard, budget, grant_id, body, state, replica, claims, holding, burst)
	VALUES ($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, ($13 = 'running')::integer, $16,
		$2 = 'question' AND EXISTS (SELECT FROM noted_files WHERE (channel, thread, author) = ($3, $4, $6) AND heard > $15))
	ON CONFLICT (channel, message) DO NOTHING RETURNING ` + standingSQL

// Add commits a request with its files. It returns nil for one that is already
// stored. A Running one belongs to the replica.
func Add(d *db.DB, r Request, state State, by replica.ID, burstQuiet time.Duration) (*Claim, error) {
	body, err := json.Marshal(r.Body)
	if err != nil {
		return nil, err
	}
	c, added := &Claim{Request: r, Replica: by}, false
	err = d.Commit(func(b *pgx.Batch) {
		if r.Body.Message != nil {
			NoteFiles(b, r.Body.Message, r.Heard)
		}
		b.Queue(addSQL, discipline.RateWindow, string(r.Kind), r.In.Channel.String(), r.In.Thread, r.Message, r.Author.String(), r.Counterparty,
			r.At, r.Heard, db.Null(r.Budget), db.Null(r.Grant), body, string(state), int32(by), r.Heard.Add(-burstQuiet), r.Holding,
		).Query(func(rows pgx.Rows) error {
			if added = rows.Next(); added {
				return rows.Scan(c.standing()...)
			}
			return nil
		})
	})
	if err != nil || !added {
		return nil, err
	}
	return c, nil
}

// AddTask queues a model run under a grant. The key names the occasion, and a repeat is dropped.
func AddTask(ctx context.Context, tx db.Tx, g discipline.Grant, counterparty, key, instruction string) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO requests (kind, channel, thread, message, author, counterparty, at, heard, grant_id, body, state)
		VALUES ('task', $1, $2, $3, $4, $5, now(), now(), $6, $7, 'waiting') ON CONFLICT DO NOTHING`,
		g.To.Channel.String(), g.To.Thread, key, g.Operator.String(), counterparty, g.ID, Body{Instruction: instruction})
	return err
}

// Take claims a waiting request. It returns nil if that one waits no longer.
func Take(ctx context.Context, d *db.DB, id int64, by replica.ID) (*Claim, error) {
	c := &Claim{Replica: by}
	err := d.QueryRow(ctx, `
		UPDATE requests r SET state = 'running', replica = $3, claims = claims + 1, touched = now() WHERE id = $2 AND state = 'waiting'
		RETURNING kind, channel, thread, message, author, counterparty, at, heard, coalesce(grant_id, ''), body, `+standingSQL,
		discipline.RateWindow, id, int32(by),
	).Scan(append([]any{&c.Kind, db.ID(&c.In.Channel), &c.In.Thread, &c.Message, db.ID(&c.Author), &c.Counterparty,
		&c.At, &c.Heard, &c.Grant, db.JSON(&c.Body)}, c.standing()...)...)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return c, err
}

const finishSQL = `
	WITH mine AS (UPDATE requests SET state = 'done' WHERE id = $1 AND claims = $2 AND state = 'running' AND replica_alive(replica) RETURNING id)
	SELECT fence(EXISTS (SELECT FROM mine))`

// QueueFinish is Finish for a batch.
func (c *Claim) QueueFinish(b *pgx.Batch) { b.Queue(finishSQL, c.ID, c.fence) }

// Finish marks the request done with the transaction that holds its result. If
// the claim is lost, it fails with an error for which db.Fenced holds.
func (c *Claim) Finish(ctx context.Context, tx db.Tx) error {
	_, err := tx.Exec(ctx, finishSQL, c.ID, c.fence)
	return err
}

// Hold is Finish for a result that is not the last: it only keeps the claim for the transaction.
func (c *Claim) Hold(ctx context.Context, tx db.Tx) error {
	_, err := tx.Exec(ctx, `SELECT fence(EXISTS (SELECT FROM requests WHERE id = $1 AND claims = $2 AND state = 'running' FOR SHARE))`, c.ID, c.fence)
	return err
}

// First reports whether the request has had no turn before this one.
func (c *Claim) First() bool { return c.fence <= 1 }

// Overtakes reports whether a replayed command would run before an earlier one of its channel.
func (c *Claim) Overtakes(ctx context.Context, d *db.DB) (overtakes bool, err error) {
	if c.Kind != Order || !c.At.Equal(c.Heard) {
		return false, nil
	}
	err = d.QueryRow(ctx, `SELECT EXISTS (SELECT FROM requests WHERE channel = $1 AND `+OpenSQL+` AND kind = 'order' AND (at, id) < ($2, $3))`,
		c.In.Channel.String(), c.At, c.ID).Scan(&overtakes)
	return overtakes, err
}

// Mute closes a request that a later gate has turned away, and forgets its text.
func (c *Claim) Mute(ctx context.Context, tx db.Tx) error {
	_, err := tx.Exec(ctx, `UPDATE requests SET state = 'muted', body = NULL WHERE id = $1 AND claims = $2 AND `+OpenSQL, c.ID, c.fence)
	return err
}

// Release lets the request wait again. Failed counts the run as lost.
func (c *Claim) Release(ctx context.Context, d *db.DB, failed bool) error {
	_, err := d.Exec(ctx, `
		UPDATE requests SET state = 'waiting', losses = losses + $3::boolean::integer, touched = now()
		WHERE id = $1 AND claims = $2 AND state = 'running'`, c.ID, c.fence, failed)
	return err
}
