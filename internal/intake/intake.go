// Package intake takes an adapter's events through the gates, and stores those
// that ask for something before they are acknowledged.
package intake

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/drafts"
	"github.com/parleydesk/parley/internal/activity"
	"github.com/parleydesk/parley/internal/audience"
	"github.com/parleydesk/parley/internal/db"
	"github.com/parleydesk/parley/internal/metrics"
	"github.com/parleydesk/parley/internal/observed"
	"github.com/parleydesk/parley/internal/operators"
	"github.com/parleydesk/parley/internal/outbox"
	"github.com/parleydesk/parley/internal/outcome"
	"github.com/parleydesk/parley/internal/platforms"
	"github.com/parleydesk/parley/internal/policy"
	"github.com/parleydesk/parley/internal/requests"
	"github.com/parleydesk/parley/internal/runs"
)

const threadLimit = 200

// Voice is what intake needs of the writer.
type Voice interface {
	Echo(*discipline.Message)
	Respond(context.Context, adapters.Action, adapters.Content) error
	OpenDialog(context.Context, adapters.Action, adapters.Dialog) error
}

// Gaps is told of what may have been lost.
type Gaps interface {
	Missed(channel discipline.ID, at time.Time)
	Wake()
}

// Intake is shared by all connections.
type Intake struct {
	DB       *db.DB
	Policy   *policy.Keeper
	Runner   *runs.Runner
	Box      *outbox.Box
	Drafts   *drafts.Queue
	Office   *operators.Office
	Audience *audience.Verifier
	Activity *activity.Log
	Outcomes *outcome.Recorder
	Metrics  *metrics.Metrics
	Log      *slog.Logger
	Voice    Voice
	Gaps     Gaps

	queues queues
	stored recent
	joins  joins
}

// An event is a message with the gates' decision on it.
type event struct {
	*discipline.Message
	discipline.Admission
	rules  *policy.Snapshot
	conn   *platforms.Conn
	replay bool
}

// admit assumes that a channel listed as internal is so, which only ever lets
// more through. The run verifies that, and admits the message again.
func (in *Intake) admit(conn *platforms.Conn, m *discipline.Message, replay bool) event {
	e := event{Message: m, rules: in.Policy.Current(), conn: conn, replay: replay}
	if e.Reason = discipline.ReasonMalformedTarget; conn.Serves(m.In.Channel) {
		e.Admission = e.rules.Admit(m, discipline.Evidence{Now: time.Now(), Verified: true})
	}
	in.Voice.Echo(m)
	in.note(&e)
	return e
}

// note keeps who spoke last, and which threads to read after a gap.
func (in *Intake) note(e *event) {
	flatRoot := e.conn.Can.FlatThreads && e.In.Thread == ""
	thread := discipline.Destination{Channel: e.In.Channel, Thread: e.ID}
	if e.Reason == discipline.ReasonOwnPost && flatRoot && e.Kind == discipline.KindPost {
		in.Activity.Note(thread, e.Message, activity.Nobody, "")
	}
	if !e.Inside {
		return
	}
	speaker := activity.Counterparty
	switch {
	case e.Place.Audience.Trusted() || e.Author.Kind != discipline.AuthorPerson || e.Disposition == discipline.Stop:
		speaker = activity.Nobody
	case e.Author.Side == discipline.SideOurs || e.rules.IsOperator(e.Author):
		speaker = activity.Colleague
	}
	in.Activity.Note(e.In, e.Message, speaker, e.Place.Counterparty)
	if flatRoot && e.Disposition == discipline.Request {
		in.Activity.Note(thread, e.Message, activity.Nobody, e.Place.Counterparty)
	}
}

// free reports whether the event needs nothing stored or looked up.
func (e *event) free() bool {
	if e.Disposition != discipline.Mute || e.retracts() {
		return false
	}
	return !e.Inside || len(e.Files) == 0 && !e.observable() && !e.contradicts() && e.Reason != discipline.ReasonTooLong
}

// retracts reports whether the event may be an edit of talk that was kept.
func (e *event) retracts() bool {
	return e.Reason == discipline.ReasonEdited && e.rules.Channels[e.In.Channel].Observation.Retain > 0
}

func (e *event) observable() bool {
	talk := e.Reason == discipline.ReasonNotAsked || e.Reason == discipline.ReasonToAnother
	return talk && e.Place.Observation.Retain > 0 && e.Room == discipline.RoomGroup && e.Author.Kind == discipline.AuthorPerson && e.Text != ""
}

// contradicts reports whether an outsider has written in a channel listed as internal.
func (e *event) contradicts() bool {
	return e.Place.Audience.Trusted() && e.Author.Side == discipline.SideOutside && !e.replay
}

func (in *Intake) recordMuted(e *event) {
	path := outcome.Intake
	if e.replay {
		path = outcome.CatchUp
	}
	in.Outcomes.Record(outcome.Outcome{Correlation: outcome.Correlate(e.In.Channel, e.ID), Kind: outcome.Muted, Reason: e.Reason,
		Audience: e.Place.Audience, Path: path, Counterparty: e.Place.Counterparty})
}

// store does whatever an event that is not free needs.
func (in *Intake) store(ctx context.Context, e *event) error {
	if e.contradicts() {
		if err := in.Audience.Doubt(ctx, e.In.Channel); err != nil {
			return err
		}
	}
	if e.Disposition == discipline.ReadThread {
		if err := in.readThread(ctx, e); err != nil {
			return err
		}
	}
	heard := time.Now()
	if e.replay {
		heard = e.Time
	}
	switch e.Disposition {
	case discipline.Stop:
		return in.stop(ctx, e)
	case discipline.Request, discipline.Order:
		return in.request(ctx, e, heard)
	}
	err := in.keep(ctx, e, heard)
	if err == nil {
		in.recordMuted(e)
	}
	return err
}

// keep stores the little that a muted message may leave behind.
func (in *Intake) keep(ctx context.Context, e *event, heard time.Time) error {
	switch {
	case e.retracts():
		return in.DB.Commit(func(b *pgx.Batch) { observed.Amend(b, e.Message) })
	case e.Reason == discipline.ReasonTooLong:
		return in.reportTooLong(ctx, e)
	case len(e.Files) == 0 && !e.observable():
		return nil
	}
	return in.DB.Commit(func(b *pgx.Batch) {
		requests.NoteFiles(b, e.Message, heard)
		if e.observable() {
			observed.Keep(b, e.Message, e.Place)
		}
	})
}

// reportTooLong tells operators, once a day for a channel, since somebody did ask.
func (in *Intake) reportTooLong(ctx context.Context, e *event) error {
	channel, counterparty := e.In.Channel, e.Place.Counterparty
	notice := operators.Notice{About: channel, Counterparty: counterparty, Correlation: outcome.Correlate(channel, e.ID),
		Once: "too_long:" + channel.String() + e.Time.UTC().Format(" 2006-01-02")}
	notice.Content = adapters.Content{
		Text:     fmt.Sprintf("A request from %s is going unanswered (%s).", operators.Party(e.rules, counterparty, channel), notice.Correlation),
		Sections: []adapters.Section{{Label: "Why", Text: e.Reason.Explain(), Link: platforms.Set{e.conn}.Link(e.In, e.ID)}},
	}
	return in.DB.Transact(ctx, func(tx db.Tx) error { return in.Office.Tell(ctx, tx, notice) })
}

// readThread is the one read that is allowed before consent. Only authors are looked at.
func (in *Intake) readThread(ctx context.Context, e *event) error {
	evidence := discipline.Evidence{Now: time.Now(), Verified: true, ThreadRead: true}
	if historian, can := e.conn.Adapter.(adapters.Historian); can {
		thread, _, err := historian.History(ctx, e.In, time.Time{}, threadLimit)
		if err != nil && adapters.Classify(err).Kind != adapters.Refused {
			return adapters.Classify(err)
		}
		evidence.ThreadAllows = len(thread) > 0 && discipline.AnswersAgent(e.Message, thread, outbox.MarksCard(thread[0].Marker))
	}
	e.Admission = e.rules.Admit(e.Message, evidence)
	return nil
}

func (in *Intake) request(ctx context.Context, e *event, heard time.Time) error {
	key := message{e.In.Channel, e.ID}
	if in.stored.has(key) { // Slack sends a mention twice
		return nil
	}
	counterparty := e.Place.Counterparty
	r := requests.Request{Kind: requests.Question, In: e.In, Message: e.ID, Author: e.Author.ID, Counterparty: counterparty,
		At: e.Time, Heard: heard, Grant: e.Grant.ID, Body: requests.Body{Message: e.Message, Consent: e.Reason}}
	if e.Disposition == discipline.Order {
		r.Kind, r.Holding = requests.Order, e.Command.Name == "hold"
	} else if e.rules.Counterparties[counterparty].DailyBudget > 0 {
		r.Budget = counterparty + e.rules.Today(counterparty, e.Time).Format(" 2006-01-02")
	}
	if _, err := in.Runner.Accept(ctx, r, e.replay); err != nil {
		return err
	}
	in.stored.add(key)
	return nil
}

func (in *Intake) stop(ctx context.Context, e *event) error {
	whose := e.Author.ID
	if e.rules.IsOperator(e.Author) {
		whose = discipline.ID{}
	}
	err := in.DB.Transact(ctx, func(tx db.Tx) error {
		if err := requests.Stop(ctx, tx, e.In.Channel, whose, e.Time); err != nil {
			return err
		}
		return in.Drafts.Withdraw(ctx, tx, e.In.Channel)
	})
	if err != nil {
		return err
	}
	in.Runner.Cancel(e.In.Channel, func(c *requests.Claim) bool { return !c.At.After(e.Time) && (!whose.Valid() || c.Author == whose) })
	e.Reason = discipline.ReasonStopped
	in.recordMuted(e)
	return nil
}

// Replay takes messages from history through the same gates. Their requests are
// parked, so that none runs before the whole channel has been read.
func (in *Intake) Replay(ctx context.Context, conn *platforms.Conn, messages []discipline.Message) error {
	for i := range messages {
		switch e := in.admit(conn, &messages[i], true); {
		case !e.free():
			if err := in.store(ctx, &e); err != nil {
				return err
			}
		case e.Reason != discipline.ReasonOwnPost:
			in.recordMuted(&e)
		}
	}
	return nil
}

// Wait returns once every event that has been taken is dealt with.
func (in *Intake) Wait() { in.queues.running.Wait() }
