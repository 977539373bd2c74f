package requests

import (
	"context"
	"time"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/internal/db"
)

// Stop cancels the questions that an author asked in a channel up to a time.
// With the zero author it cancels everyone's.
func Stop(ctx context.Context, tx db.Tx, channel, author discipline.ID, at time.Time) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO stops (channel, author, at) VALUES ($1, $2, $3)
		ON CONFLICT (channel, author) DO UPDATE SET at = greatest(stops.at, $3)`, channel.String(), author.String(), at)
	return err
}

// Withdraw notes a deletion, which may arrive before the message itself does.
func Withdraw(ctx context.Context, tx db.Tx, channel discipline.ID, message string) error {
	_, err := tx.Exec(ctx, `
		WITH files AS (DELETE FROM noted_files WHERE channel = $1 AND message = $2)
		INSERT INTO deletions (channel, message) VALUES ($1, $2) ON CONFLICT DO NOTHING`, channel.String(), message)
	return err
}

// Cancelled says why the claimed request no longer stands, as of when it was claimed.
func (c *Claim) Cancelled() discipline.Reason {
	switch {
	case c.Withdrawn:
		return discipline.ReasonWithdrawn
	case c.Stopped:
		return discipline.ReasonStopped
	}
	return ""
}

// Recheck brings Cancelled up to date.
func (c *Claim) Recheck(ctx context.Context, tx db.Tx) error {
	return tx.QueryRow(ctx, `SELECT `+StoppedSQL+`, `+WithdrawnSQL+` FROM requests r WHERE id = $1`, c.ID).Scan(&c.Stopped, &c.Withdrawn)
}
