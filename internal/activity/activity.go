// Package activity notes who spoke last in each place, and never what they said.
package activity

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/internal/db"
)

const maxBuffered = 100_000

// Speaker is which side wrote.
type Speaker uint8

// The speakers.
const (
	Nobody Speaker = iota // the place is only to be watched
	Counterparty
	Colleague
	Agent
)

type place struct {
	counterparty, message string
	seen                  time.Time
	last                  [Agent + 1]time.Time
}

// Log gathers activity in memory, so that a muted message costs no round trip.
// What a crash loses, catch-up notes again.
type Log struct {
	db *db.DB

	mu       sync.Mutex
	places   map[discipline.Destination]place
	flushing sync.Mutex
}

// NewLog makes a log, which someone must flush.
func NewLog(d *db.DB) *Log { return &Log{db: d, places: map[discipline.Destination]place{}} }

// Note records that m was written in a place, or has its answer there.
func (l *Log) Note(in discipline.Destination, m *discipline.Message, by Speaker, counterparty string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p, known := l.places[in]
	if !known && len(l.places) >= maxBuffered {
		return
	}
	// A question that roots a thread waits there too, so that later talk at the top level cannot hide it.
	if by == Nobody && in.Thread == m.ID && l.places[discipline.Destination{Channel: in.Channel}].message == m.ID {
		by = Counterparty
	}
	if m.Time.After(p.seen) {
		p.seen = m.Time
	}
	if m.Time.After(p.last[by]) {
		p.last[by] = m.Time
		if by == Counterparty {
			p.message = m.ID
		}
	}
	if counterparty != "" {
		p.counterparty = counterparty
	}
	l.places[in] = p
}

// Flush stores what has been noted, and keeps it for next time if it cannot.
func (l *Log) Flush(ctx context.Context) error {
	l.flushing.Lock()
	defer l.flushing.Unlock()
	l.mu.Lock()
	batch := maps.Clone(l.places)
	l.mu.Unlock()
	if len(batch) == 0 {
		return nil
	}
	var channels, threads, counterparties, messages []string
	var times [Agent + 1][]pgtype.Timestamptz
	for in, p := range batch {
		channels, threads = append(channels, in.Channel.String()), append(threads, in.Thread)
		counterparties, messages = append(counterparties, p.counterparty), append(messages, p.message)
		p.last[Nobody] = p.seen
		for by, at := range p.last {
			times[by] = append(times[by], pgtype.Timestamptz{Time: at, Valid: !at.IsZero()})
		}
	}
	_, err := l.db.Exec(ctx, `
		INSERT INTO places AS p (channel, thread, counterparty, message, seen, theirs, colleague, agent)
		SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::timestamptz[], $6::timestamptz[], $7::timestamptz[], $8::timestamptz[])
		ORDER BY 1, 2
		ON CONFLICT (channel, thread) DO UPDATE SET
			counterparty = coalesce(nullif(excluded.counterparty, ''), p.counterparty),
			message = CASE WHEN excluded.theirs > coalesce(p.theirs, '-infinity') THEN excluded.message ELSE p.message END,
			seen = greatest(p.seen, excluded.seen), theirs = greatest(p.theirs, excluded.theirs),
			colleague = greatest(p.colleague, excluded.colleague), agent = greatest(p.agent, excluded.agent)`,
		channels, threads, counterparties, messages, times[Nobody], times[Counterparty], times[Colleague], times[Agent])
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.places, func(in discipline.Destination, p place) bool { return batch[in] == p })
	return nil
}
