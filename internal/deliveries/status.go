package deliveries

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/internal/filing"
	"github.com/parleydesk/parley/internal/outbox"
)

// Status is where a delivery stands. Only "delivered" says that it arrived.
type Status struct {
	ID     string            `json:"id"`
	Status string            `json:"status"`
	Reason discipline.Reason `json:"reason,omitempty"`
}

// Status looks up one of a holder's own deliveries, and returns nil for any other ID.
func (s *Service) Status(ctx context.Context, by Holder, id string) (*Status, error) {
	var verdict string
	var draft filing.State
	var state outbox.State
	var reason, sendReason discipline.Reason
	// Of a message in parts, the first that is not delivered speaks for it.
	err := s.DB.QueryRow(ctx, `
		SELECT v.verdict, v.reason, coalesce(CASE WHEN d.kind = 'draft' THEN d.state END, ''), coalesce(o.state, ''), coalesce(o.reason, '')
		FROM deliveries v LEFT JOIN drafts d ON d.id = v.draft
		LEFT JOIN outbox first ON first.id = coalesce(v.message, (SELECT id FROM outbox WHERE once = 'approved:' || d.code))
		LEFT JOIN LATERAL (
			SELECT state, reason FROM outbox WHERE id = first.id OR head = first.id ORDER BY state = 'delivered', part LIMIT 1) o ON true
		WHERE v.id = $1 AND v.holder = $2`, id, by.String()).Scan(&verdict, &reason, &draft, &state, &sendReason)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	switch {
	case state == outbox.Queued, state == outbox.Sending:
		return &Status{id, "queued", sendReason}, err
	case state == outbox.Unknown, state == outbox.Undecided:
		return &Status{id, "unknown", sendReason}, err
	case state != "":
		return &Status{id, string(state), sendReason}, err
	case draft == filing.Pending:
		return &Status{id, "drafted", reason}, err
	case draft == filing.Rejected, draft == filing.Expired:
		return &Status{id, string(draft), reason}, err
	case verdict == "block":
		return &Status{id, "blocked", reason}, err
	}
	return &Status{ID: id, Status: "forgotten"}, err
}
