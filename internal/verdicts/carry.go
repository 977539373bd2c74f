package verdicts

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/discipline/content"
	"github.com/parleydesk/parley/internal/db"
	"github.com/parleydesk/parley/internal/holds"
	"github.com/parleydesk/parley/internal/operators"
	"github.com/parleydesk/parley/internal/outbox"
	"github.com/parleydesk/parley/internal/outcome"
	"github.com/parleydesk/parley/internal/reread"
)

// Message is the outbox's form of a text that may be sent.
func (v *Verdict) Message() outbox.Message {
	revision := v.Revision()
	m := outbox.Message{Content: adapters.Content{Text: v.Text}, Request: v.Request, Facts: revision.Revs()}
	m.Send, m.ReplyTo, m.Correlation, m.Path = v.Send, v.ReplyTo, v.Correlation, v.Path
	m.Expires = time.Now().Add(v.rules.SendLife)
	if v.Send.Basis == discipline.ByRequest && !v.Send.Audience.Trusted() {
		m.Wording = reread.Digest(v.Question)
	}
	return m
}

// Carried is what a verdict left behind.
type Carried struct{ Message, Draft int64 }

// Carry queues the text, files it, or tells operators of its block.
func (j *Judge) Carry(ctx context.Context, tx db.Tx, v *Verdict) (c Carried, err error) {
	tx.AfterCommit(func() { j.Record(v) })
	revision := v.Revision()
	switch {
	case v.Verdict == content.Send:
		c.Message, err = j.Box.Enqueue(ctx, tx, v.Message())
		return c, err
	case v.Verdict == content.Draft || len(revision.Figures) > 0:
		d, err := j.Drafts.File(ctx, tx, v.Subject, revision)
		if err != nil {
			return c, err
		}
		c.Draft = d.ID
	default:
		if err := j.reportBlock(ctx, tx, v); err != nil {
			return c, err
		}
	}
	if slices.ContainsFunc(v.Findings, func(f content.Finding) bool { return f.Leak && f.Verdict == content.Block }) {
		err = j.suspect(ctx, tx, v)
	}
	return c, err
}

// Record notes the verdict's outcome, once it is committed.
func (j *Judge) Record(v *Verdict) {
	kind := outcome.Responded
	switch v.Verdict {
	case content.Draft:
		kind = outcome.Drafted
	case content.Block:
		kind = outcome.Blocked
	}
	path := outcome.Run
	if v.Path == outcome.Standalone {
		path = v.Path
	}
	j.Outcomes.Record(outcome.Outcome{Correlation: v.Correlation, Kind: kind, Reason: v.Reason(),
		Audience: v.Send.Audience, Class: v.Send.Class, Path: path, Counterparty: v.Send.Counterparty})
}

func (j *Judge) reportBlock(ctx context.Context, tx db.Tx, v *Verdict) error {
	c := adapters.Content{
		Text:     fmt.Sprintf("A reply to %s was blocked, and nothing went out (%s).", v.party(), v.Correlation),
		Sections: []adapters.Section{{Label: "Why", Text: operators.Clip(strings.Join(v.Why(), "\n"), 700)}, operators.Asked(v.rules, v.Subject)},
	}
	// A text with a secret or a trace in it is left out whole.
	if v.rules.Checker.Redact(v.Text) == v.Text {
		c.Sections = append(c.Sections, adapters.Section{Label: "Blocked text", Text: operators.Clip(v.Text, 500)})
	}
	return j.Office.Tell(ctx, tx, v.notice(c))
}

func (j *Judge) suspect(ctx context.Context, tx db.Tx, v *Verdict) error {
	channel := v.Send.To.Channel
	if held, err := holds.Suspect(ctx, tx, channel, v.Correlation); !held || err != nil {
		return err
	}
	return j.Office.Tell(ctx, tx, v.notice(adapters.Content{
		Text:     fmt.Sprintf("A channel of %s is on hold: three replies there were blocked as suspected leaks within an hour.", v.party()),
		Sections: []adapters.Section{{Label: "To lift the hold", Text: "Tell me: release " + channel.String(), Link: v.Link}},
	}))
}

func (v *Verdict) party() string {
	return operators.Party(v.rules, v.Send.Counterparty, v.Send.To.Channel)
}

func (v *Verdict) notice(c adapters.Content) operators.Notice {
	return operators.Notice{About: v.Send.To.Channel, Counterparty: v.Send.Counterparty, Correlation: v.Correlation, Content: c}
}
