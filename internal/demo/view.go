package demo

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/drafts"
	"github.com/parleydesk/parley/internal/db"
	"github.com/parleydesk/parley/internal/filing"
	"github.com/parleydesk/parley/internal/localchat"
	"github.com/parleydesk/parley/internal/outcome"
	"github.com/parleydesk/parley/internal/record"
)

// message is one as the page shows it.
type message struct {
	ID      string           `json:"id"`
	Channel string           `json:"channel"`
	Thread  string           `json:"thread,omitempty"`
	Author  string           `json:"author"`
	Time    time.Time        `json:"time"`
	Link    string           `json:"link"`
	OnlyFor string           `json:"onlyFor,omitempty"`
	Content adapters.Content `json:"content"`
	Steps   []step           `json:"steps,omitempty"`
}

// A step is one thing that became of a message, taken from what the desk has stored.
type step struct {
	Label  string            `json:"label"`
	Reason discipline.Reason `json:"reason,omitempty"`
	Words  string            `json:"words"`
	final  bool
}

func (s *site) show(m localchat.Message) message {
	return message{ID: m.ID, Channel: m.Channel, Thread: m.Thread, Author: m.Author, Time: m.Time,
		Link: s.chat.Link(m.Channel, m.ID), OnlyFor: m.OnlyFor, Content: m.Content}
}

func (s *site) messages(ctx context.Context) (all []message, err error) {
	s.flush(ctx)
	for _, r := range rooms {
		for _, m := range s.chat.Messages(r.ID) {
			shown := s.show(m)
			if m.Author != localchat.Agent {
				if shown.Steps, err = s.steps(ctx, m); err != nil {
					return nil, err
				}
			}
			all = append(all, shown)
		}
	}
	return all, nil
}

func (s *site) steps(ctx context.Context, m localchat.Message) ([]step, error) {
	if known, found := s.settled.Load(m.ID); found {
		return known.([]step), nil
	}
	correlation := outcome.Correlate(localchat.Identity(m.Channel), m.ID)
	trail, err := outcome.Trail(ctx, s.db, correlation)
	var filed []*filing.Draft
	if slices.ContainsFunc(trail, func(o outcome.Outcome) bool { return o.Kind == outcome.Drafted || o.Kind == outcome.Blocked }) {
		err = s.db.Transact(ctx, func(tx db.Tx) (err error) {
			filed, err = drafts.Following(ctx, tx, correlation)
			return err
		})
	}
	steps := narrate(trail, filed)
	if err == nil && len(steps) > 0 && steps[len(steps)-1].final {
		s.settled.Store(m.ID, steps)
	}
	return steps, err
}

// narrate tells what became of the answer, and leaves out the cards and notices about it.
func narrate(trail []outcome.Outcome, filed []*filing.Draft) (steps []step) {
	add := func(label string, why discipline.Reason, final bool) {
		if next := (step{label, why, outcome.Explain(why), final}); !slices.Contains(steps, next) { // a replay says the same again
			steps = append(steps, next)
		}
	}
	for _, o := range trail {
		switch {
		case o.Reason == discipline.ReasonCommand:
			add("Command", o.Reason, true)
		case o.Reason == discipline.ReasonModelError:
			add("Failed", o.Reason, true)
		case o.Class != "" && o.Class != discipline.ClassAnswer:
		case o.Kind == outcome.Muted:
			add("Muted", o.Reason, true)
		case o.Kind == outcome.Drafted && o.Reason == discipline.ReasonHandoff:
			add("Handed off", o.Reason, false)
		case o.Kind == outcome.Drafted:
			add("Drafted", o.Reason, false)
		case o.Kind == outcome.Blocked:
			add("Blocked", o.Reason, len(filed) == 0)
		case o.Kind == outcome.Deferred && o.Reason == discipline.ReasonHeld:
			add("Held", o.Reason, false)
		case o.Kind == outcome.Deferred && o.Reason != discipline.ReasonCatchingUp:
			add("Waiting", o.Reason, false)
		case o.Kind == outcome.Suppressed:
			add("Not sent", o.Reason, false)
		case o.Kind == outcome.Delivered && len(filed) == 0: // an answer is one only with its receipt
			add("Answered", discipline.ReasonAnswered, true)
		}
	}
	for _, d := range filed {
		if slices.Contains([]filing.State{filing.Sent, filing.Rejected, filing.Withdrawn, filing.Expired}, d.State) {
			steps = append(steps, step{Label: strings.ToUpper(string(d.State[:1])) + string(d.State[1:]), Words: d.Note, final: true})
		}
	}
	return steps
}

func (s *site) facts(ctx context.Context) (facts []record.Fact, err error) {
	_, err = record.New(s.db).Each(ctx, func(f record.Fact) { facts = append(facts, f) })
	slices.SortFunc(facts, func(a, b record.Fact) int { return strings.Compare(a.Counterparty+" "+a.ID, b.Counterparty+" "+b.ID) })
	return facts, err
}
