package commands

import (
	"context"
	"slices"
	"strings"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/discipline/content"
	"github.com/parleydesk/parley/drafts"
	"github.com/parleydesk/parley/internal/audit"
	"github.com/parleydesk/parley/internal/db"
	"github.com/parleydesk/parley/internal/filing"
	"github.com/parleydesk/parley/internal/policy"
	"github.com/parleydesk/parley/internal/record"
	"github.com/parleydesk/parley/internal/verdicts"
)

// open finds the pending revision that an order names, and the text after its code.
func (c *Commands) open(ctx context.Context, o *Order, needsText bool) (d *filing.Draft, text string, err error) {
	name, text, err := coded(o)
	if err != nil || needsText && text == "" {
		return nil, "", usage(o)
	}
	err = c.DB.Transact(ctx, func(tx db.Tx) (err error) {
		d, err = drafts.Open(ctx, tx, name)
		return err
	})
	return d, text, err
}

func (c *Commands) edit(ctx context.Context, o *Order) (step, error) {
	old, text, err := c.open(ctx, o, true)
	if err != nil {
		return nil, err
	}
	return c.reword(ctx, o, o.Rules, old, text, "Edited by "+o.Who+".")
}

func (c *Commands) redraft(ctx context.Context, o *Order) (step, error) {
	old, instruction, err := c.open(ctx, o, true)
	if err != nil {
		return nil, err
	}
	p, err := c.Answers.Redraft(ctx, o.Rules, old, instruction)
	if err != nil {
		return nil, err
	}
	return c.revise(ctx, o, o.Rules, old, p, "Redrafted for "+o.Who+".")
}

// reword proposes a text with those of the old revision's facts that still stand.
func (c *Commands) reword(ctx context.Context, o *Order, rules *policy.Snapshot, old *filing.Draft, text, how string) (step, error) {
	standing, err := c.Record.ByRev(ctx, old.Revs())
	if err != nil {
		return nil, err
	}
	supplied := slices.DeleteFunc(slices.Clone(old.Cited), func(f record.Fact) bool { return f.Rev != 0 })
	return c.revise(ctx, o, rules, old, verdicts.Proposal{Subject: old.Subject, Text: text, Cited: append(standing, supplied...), Seen: old.Seen}, how)
}

// revise checks a new text like any other. Whatever the check says, it is not sent unapproved.
func (c *Commands) revise(ctx context.Context, o *Order, rules *policy.Snapshot, old *filing.Draft, p verdicts.Proposal, how string) (step, error) {
	p.Held = discipline.ReasonRevised
	v := c.Judge.Weigh(ctx, rules, p)
	revision := v.Revision()
	revision.Newer = old.Newer // whoever approves it must see what it covers
	if v.Verdict == content.Block && len(revision.Figures) == 0 {
		return nil, filing.Refuse("That text is blocked, and %s stands as it was.\n%s", old.Code, strings.Join(v.Why(), "\n"))
	}
	return func(tx db.Tx) (adapters.Content, error) {
		d, err := c.Drafts.Revise(ctx, tx, o.By, old, revision, how)
		if err != nil {
			return adapters.Content{}, err
		}
		return confirm(o, "%s is now %s, on a new card.", old.Code, d.Code), nil
	}, nil
}

func (c *Commands) reply(ctx context.Context, o *Order) (step, error) {
	old, text, err := c.open(ctx, o, true)
	if err != nil {
		return nil, err
	}
	if blocked := blockedFor(o, old.Send, text); blocked != nil {
		if slices.ContainsFunc(blocked, func(f content.Finding) bool { return f.Figure == "" }) {
			return nil, refuseBlocked(blocked)
		}
		return c.reword(ctx, o, o.Rules, old, text, "The reply by "+o.Who+" was blocked.") // a card offers the coincidence route
	}
	revision := filing.Revision{Kind: filing.ForApproval, Text: text, Seen: old.Seen, Newer: old.Newer, Reason: discipline.ReasonHandoff}
	if again := c.ifReworded(ctx, o, old, revision); again != nil {
		return again, nil
	}
	return func(tx db.Tx) (adapters.Content, error) {
		if _, err := c.Drafts.Answer(ctx, tx, o.By, o.Who, old, revision); err != nil {
			return adapters.Content{}, err
		}
		return outlook(ctx, tx, o, old.Send, "Your reply is queued")
	}, nil
}

// blockedFor applies the block rules, which bind an operator's own words too.
func blockedFor(o *Order, to discipline.Send, text string) []content.Finding {
	result := o.Rules.Checker.Blocks(content.Reply{Text: text, Audience: to.Audience, Counterparty: to.Counterparty})
	if result.Verdict != content.Block {
		return nil
	}
	return slices.DeleteFunc(result.Findings, func(f content.Finding) bool { return f.Verdict != content.Block })
}

func refuseBlocked(findings []content.Finding) error {
	why := []string{"That text is blocked, and nothing went out."}
	for _, f := range findings[:min(len(findings), 5)] {
		why = append(why, f.Message)
	}
	return filing.Refusal(strings.Join(why, "\n"))
}

// coincidence adds a blocked text's figures to its recipient's record, as an act
// of its own, and then has the text checked afresh.
func (c *Commands) coincidence(ctx context.Context, o *Order) (step, error) {
	old, _, err := c.open(ctx, o, false)
	if err != nil {
		return nil, err
	}
	if old.Kind != filing.Blocked {
		return nil, filing.Refuse("%s is not blocked over a figure.", old.Code)
	}
	err = c.DB.Transact(ctx, func(tx db.Tx) error {
		for _, figure := range old.Figures {
			// Unverified, so that it lifts the block and grounds nothing.
			fact := record.Fact{ID: "coincidence-" + audit.Hash(old.Send.Counterparty + " " + figure)[:10], Counterparty: old.Send.Counterparty,
				Kind: "fact", Text: "The figure " + figure + " may be quoted.", Share: true}
			if _, _, err := record.Remember(ctx, tx, o.By, fact, o.At); err != nil {
				return err
			}
		}
		return audit.Append(ctx, tx, audit.Entry{Who: o.By.ID().String(), Action: "coincidence", Subject: old.Send.Counterparty, Revision: old.Code, Hash: old.Hash})
	})
	if err != nil {
		return nil, err
	}
	rules, err := c.Policy.Refresh(ctx)
	if err != nil {
		return nil, err
	}
	return c.reword(ctx, o, rules, old, old.Text, o.Who+" found the match a coincidence.")
}
