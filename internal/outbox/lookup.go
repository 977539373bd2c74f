package outbox

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/internal/db"
)

// Labelled is a message that may be edited later.
type Labelled struct {
	ID int64
	To discipline.Destination
}

// WithLabel finds the messages that carry a label. The share lock keeps them in
// their channel until an edit has been queued behind them.
func WithLabel(ctx context.Context, tx db.Tx, label string) ([]Labelled, error) {
	rows, _ := tx.Query(ctx, `SELECT id, channel, thread FROM outbox WHERE label = $1 AND part = 0 ORDER BY id FOR SHARE`, label)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (l Labelled, err error) {
		err = row.Scan(&l.ID, db.ID(&l.To.Channel), &l.To.Thread)
		return l, err
	})
}

// LabelOf returns the label of a posted message, or nothing.
func (b *Box) LabelOf(ctx context.Context, channel discipline.ID, message string) (label string, err error) {
	err = b.db.QueryRow(ctx, `SELECT coalesce(max(label), '') FROM outbox WHERE channel = $1 AND receipt = $2 AND label IS NOT NULL`,
		channel.String(), message).Scan(&label)
	return label, err
}

// Receipt returns the platform's ID of a message's last part, or nothing unless it was delivered.
func (b *Box) Receipt(ctx context.Context, id int64) (receipt string, err error) {
	err = b.db.QueryRow(ctx, `SELECT coalesce(max(receipt), '') FROM outbox WHERE (id = $1 OR head = $1) AND part = parts - 1`, id).Scan(&receipt)
	return receipt, err
}
