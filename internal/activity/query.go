package activity

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/internal/db"
)

// Lately is for how long a place counts as recently seen.
const Lately = 14 * 24 * time.Hour

// Unanswered is a place where the counterparty spoke last.
type Unanswered struct {
	In           discipline.Destination
	Counterparty string
	Message      string
	Since        time.Time
}

// Waiting lists them, the longest wait first, with their number in all. A
// top-level message that has a thread is judged by the thread, and a root with no
// later word from them is also answered by a colleague at the top level.
func Waiting(ctx context.Context, d *db.DB, limit int) (places []Unanswered, total int, err error) {
	rows, _ := d.Query(ctx, `
		SELECT channel, thread, counterparty, message, theirs, count(*) OVER () FROM places p
		WHERE theirs > coalesce(greatest(colleague, agent), '-infinity')
		  AND NOT (thread = '' AND EXISTS (
			SELECT FROM places t WHERE t.channel = p.channel AND t.thread = p.message AND greatest(t.theirs, t.colleague, t.agent) IS NOT NULL))
		  AND NOT (thread = message AND EXISTS (SELECT FROM places t WHERE t.channel = p.channel AND t.thread = '' AND t.colleague > p.theirs))
		ORDER BY theirs LIMIT $1`, limit)
	places, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (u Unanswered, err error) {
		err = row.Scan(db.ID(&u.In.Channel), &u.In.Thread, &u.Counterparty, &u.Message, &u.Since, &total)
		return u, err
	})
	return places, total, err
}

// Last says when any person, and when one of our own, last wrote in a place.
func (l *Log) Last(ctx context.Context, in discipline.Destination) (person, colleague time.Time, err error) {
	if err := l.Flush(ctx); err != nil {
		return person, colleague, err
	}
	err = l.db.QueryRow(ctx, `SELECT max(greatest(theirs, colleague)), max(colleague) FROM places WHERE channel = $1 AND thread = $2`,
		in.Channel.String(), in.Thread).Scan(db.Time(&person), db.Time(&colleague))
	return person, colleague, err
}

// Threads lists a channel's recently seen threads, the newest first.
func Threads(ctx context.Context, d *db.DB, channel discipline.ID, limit int) ([]string, error) {
	rows, _ := d.Query(ctx, `
		SELECT thread FROM places WHERE channel = $1 AND thread <> '' AND seen > now() - $2::interval ORDER BY seen DESC LIMIT $3`,
		channel.String(), Lately, limit)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// Channels lists the recently seen channels.
func Channels(ctx context.Context, d *db.DB) ([]discipline.ID, error) {
	rows, _ := d.Query(ctx, `SELECT DISTINCT channel FROM places WHERE seen > now() - $1::interval`, Lately)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (id discipline.ID, err error) {
		err = row.Scan(db.ID(&id))
		return id, err
	})
}

// Forget stops a deleted message from waiting for an answer.
func Forget(ctx context.Context, tx db.Tx, channel discipline.ID, message string) error {
	_, err := tx.Exec(ctx, `UPDATE places SET theirs = NULL WHERE channel = $1 AND message = $2`, channel.String(), message)
	return err
}

// Clear counts what a counterparty had written in a place by a time as answered.
// A thread's root goes with it.
func Clear(ctx context.Context, tx db.Tx, in discipline.Destination, until time.Time) error {
	_, err := tx.Exec(ctx, `
		UPDATE places SET agent = greatest(agent, theirs)
		WHERE channel = $1 AND (thread = $2 OR thread = '' AND message = $2) AND theirs <= $3`, in.Channel.String(), in.Thread, until)
	return err
}
