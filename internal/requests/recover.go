package requests

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/internal/db"
)

// Recover frees the requests of replicas that are gone, and those whose job went
// down with a replica before it had claimed them. River's rescuer would take minutes.
// It also frees those that a former writer parked after their gap was closed.
func Recover(ctx context.Context, tx db.Tx) error {
	_, err := tx.Exec(ctx, `
		UPDATE requests SET losses = losses + (state = 'running')::integer, state = 'waiting', job = NULL, touched = now()
		WHERE id IN (
			SELECT id FROM requests r WHERE `+OpenSQL+` AND CASE
				WHEN state = 'running' THEN NOT replica_alive(replica)
				WHEN state = 'parked' THEN NOT EXISTS (SELECT FROM gaps g WHERE g.channel = r.channel AND replay_from IS NOT NULL)
				WHEN state = 'waiting' AND job IS NOT NULL AND touched < now() - interval '5 seconds'
					THEN NOT EXISTS (SELECT FROM river_job j WHERE j.id = r.job AND j.state IN ('available', 'scheduled', 'retryable'))
			END FOR UPDATE SKIP LOCKED)`)
	return err
}

// Jobless locks up to limit waiting requests that have no job. Only ID, Kind,
// In.Channel and Counterparty are set.
func Jobless(ctx context.Context, tx db.Tx, limit int) ([]Request, error) {
	rows, _ := tx.Query(ctx, `
		SELECT id, kind, channel, counterparty FROM requests WHERE `+OpenSQL+` AND state = 'waiting' AND job IS NULL
		ORDER BY at LIMIT $1 FOR UPDATE SKIP LOCKED`, limit)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (r Request, err error) {
		err = row.Scan(&r.ID, &r.Kind, db.ID(&r.In.Channel), &r.Counterparty)
		return r, err
	})
}

// Assign notes which job carries each request.
func Assign(ctx context.Context, tx db.Tx, ids, jobs []int64) error {
	_, err := tx.Exec(ctx, `
		UPDATE requests r SET job = a.job, touched = now() FROM unnest($1::bigint[], $2::bigint[]) AS a (id, job) WHERE r.id = a.id`, ids, jobs)
	return err
}

// Unpark lets a channel's replayed requests run, and reports whether there were any.
func Unpark(ctx context.Context, tx db.Tx, channel discipline.ID) (bool, error) {
	tag, err := tx.Exec(ctx, `UPDATE requests SET state = 'waiting' WHERE channel = $1 AND `+OpenSQL+` AND state = 'parked'`, channel.String())
	return tag.RowsAffected() > 0, err
}
