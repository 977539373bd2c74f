package outbox

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/internal/audit"
	"github.com/parleydesk/parley/internal/auth"
	"github.com/parleydesk/parley/internal/db"
)

// Settle is an operator's word on a delivery that the writer could not decide:
// send it again, through the final check and by a time, or with the zero time
// close it. It returns nil if no delivery with that code is undecided.
func (b *Box) Settle(ctx context.Context, tx db.Tx, by auth.Operator, code string, resendBy time.Time) (*Row, error) {
	r, err := readRow(tx.QueryRow(ctx, rowSQL+` WHERE o.code = $1 AND o.state = 'undecided' ORDER BY o.id LIMIT 1 FOR UPDATE OF o`, code))
	if r == nil || err != nil {
		return nil, err
	}
	action, state, why := "close", Closed, discipline.ReasonClosed
	if !resendBy.IsZero() {
		action, state, why, r.Expires = "resend", Queued, discipline.ReasonRetry, resendBy
	}
	_, err = tx.Exec(ctx, `
		UPDATE outbox SET state = $3, reason = $4, envelope = $5, doubted = NULL, not_before = now()
		WHERE id = $1 OR head = $2 AND state = 'behind'`, r.ID, r.Head, string(state), string(why), r.Envelope)
	if err != nil {
		return nil, err
	}
	if b.writer != nil {
		tx.AfterCommit(func() { b.writer.Wake(r.To) })
	}
	return r, audit.Append(ctx, tx, audit.Entry{Who: by.ID().String(), Action: action, Subject: r.To.Channel.String(),
		Revision: r.Revision, Hash: audit.Hash(r.Content.Plain())})
}

// Doubtful is a delivery that waits for an operator.
type Doubtful struct {
	Code, Counterparty string
	Since              time.Time
}

// Doubtfuls lists them, oldest first.
func Doubtfuls(ctx context.Context, d *db.DB, limit int) ([]Doubtful, error) {
	rows, _ := d.Query(ctx, `SELECT code, counterparty, created FROM outbox WHERE state = 'undecided' ORDER BY created LIMIT $1`, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Doubtful])
}
