// Package schedules fires each occurrence of a granted cron schedule once,
// across restarts and replicas.
package schedules

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/internal/config"
	"github.com/parleydesk/parley/internal/db"
	"github.com/parleydesk/parley/internal/operators"
	"github.com/parleydesk/parley/internal/outbox"
	"github.com/parleydesk/parley/internal/outcome"
	"github.com/parleydesk/parley/internal/policy"
	"github.com/parleydesk/parley/internal/requests"
)

// grace is how late an occurrence may still be sent. Of several, only the last is.
const grace = time.Hour

// Clock fires schedules.
type Clock struct {
	DB       *db.DB
	Policy   *policy.Keeper
	Box      *outbox.Box
	Office   *operators.Office
	Outcomes *outcome.Recorder
	// Waiting makes the list of who has had no answer.
	Waiting func(context.Context, *policy.Snapshot) (adapters.Content, error)
}

// Tick deals with every occurrence up to now.
func (c *Clock) Tick(ctx context.Context, now time.Time) error {
	rules, err := c.Policy.Refresh(ctx)
	if err != nil {
		return err
	}
	for id, s := range rules.Schedules {
		err = errors.Join(err, c.tick(ctx, rules, rules.Grants[id], s, now))
	}
	return err
}

func (c *Clock) tick(ctx context.Context, rules *policy.Snapshot, g discipline.Grant, s config.Schedule, now time.Time) error {
	spec := "CRON_TZ=" + s.Timezone + " " + s.Cron
	schedule, err := cron.ParseStandard(spec)
	if err != nil {
		return err
	}
	// A schedule that is new, or has new times, starts from now.
	var until time.Time
	err = c.DB.QueryRow(ctx, `
		WITH fresh AS (
			INSERT INTO schedules (id, cron, until) VALUES ($1, $2, $3)
			ON CONFLICT (id) DO UPDATE SET cron = $2, until = $3 WHERE schedules.cron <> $2 RETURNING until)
		SELECT coalesce((SELECT until FROM fresh), (SELECT until FROM schedules WHERE id = $1), $3)`, g.ID, spec, now).Scan(&until)
	first := schedule.Next(until)
	if err != nil || first.IsZero() || first.After(now) {
		return err
	}
	due := latest(schedule, until, now)
	content := adapters.Content{Text: s.Text}
	if s.Waiting && !due.IsZero() {
		if content, err = c.Waiting(ctx, rules); err != nil {
			return err
		}
	}
	return c.DB.Transact(ctx, func(tx db.Tx) error {
		tag, err := tx.Exec(ctx, `UPDATE schedules SET until = $3 WHERE id = $1 AND until = $2`, g.ID, until, now)
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		if !due.IsZero() {
			return c.fire(ctx, tx, rules, g, s, due, content)
		}
		if !first.Before(g.Expires) {
			return nil
		}
		return c.tell(ctx, tx, g, "missed:"+first.UTC().Format(time.RFC3339), "the desk was not running at the time, and it is now too late.")
	})
}

// latest is the last occurrence after until that is due and within the grace, or zero.
func latest(schedule cron.Schedule, until, now time.Time) (due time.Time) {
	if earliest := now.Add(-grace); until.Before(earliest) {
		until = earliest
	}
	for next := schedule.Next(until); !next.IsZero() && !next.After(now); next = schedule.Next(next) {
		due = next
	}
	return due
}

func (c *Clock) fire(ctx context.Context, tx db.Tx, rules *policy.Snapshot, g discipline.Grant, s config.Schedule, due time.Time, content adapters.Content) error {
	// An occurrence is named by the local clock, so that the hour which repeats in autumn sends once.
	zone, err := time.LoadLocation(s.Timezone)
	if err != nil {
		return err
	}
	key := fmt.Sprintf("schedule:%s:%s", g.ID, due.In(zone).Format("2006-01-02T15:04"))
	correlation := outcome.Correlate(g.To.Channel, key)
	if why := rules.CheckGrant(g.ID, g.To, time.Now()); why != "" {
		tx.AfterCommit(func() {
			c.Outcomes.Record(outcome.Outcome{Correlation: correlation, Kind: outcome.Muted, Reason: why, Path: outcome.Standalone})
		})
		return c.tell(ctx, tx, g, string(why)+g.Expires.UTC().Format(time.RFC3339), why.Explain())
	}
	place := rules.Place(g.To.Channel, discipline.RoomGroup, discipline.ID{}, true) // the run or the writer verifies an internal one
	if s.Prompt != "" {
		return requests.AddTask(ctx, tx, g, place.Counterparty, key, s.Prompt)
	}
	m := outbox.Message{Content: content, Once: key}
	m.Correlation, m.Path = correlation, outcome.Standalone
	m.Send = discipline.Send{To: g.To, Class: discipline.ClassAnswer, Audience: place.Audience, Counterparty: place.Counterparty,
		Basis: discipline.ByOperator, Operator: g.Operator, Grant: g.ID, Expires: time.Now().Add(rules.SendLife)}
	if s.Waiting {
		m.Class, m.Audience, m.Basis, m.Content = discipline.ClassNotice, discipline.Internal, discipline.ByGrant, operators.Redact(rules, content)
	}
	_, err = c.Box.Enqueue(ctx, tx, m)
	return err
}

func (c *Clock) tell(ctx context.Context, tx db.Tx, g discipline.Grant, once, why string) error {
	once = "schedule:" + g.ID + ":" + once
	return c.Office.Tell(ctx, tx, operators.Notice{About: g.To.Channel, Correlation: outcome.Correlate(g.To.Channel, once), Once: once,
		Content: adapters.Content{Text: "The schedule " + g.ID + " sent nothing: " + why}})
}
