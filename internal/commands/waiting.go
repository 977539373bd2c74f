package commands

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/drafts"
	"github.com/parleydesk/parley/internal/activity"
	"github.com/parleydesk/parley/internal/audit"
	"github.com/parleydesk/parley/internal/code"
	"github.com/parleydesk/parley/internal/db"
	"github.com/parleydesk/parley/internal/filing"
	"github.com/parleydesk/parley/internal/operators"
	"github.com/parleydesk/parley/internal/outbox"
	"github.com/parleydesk/parley/internal/outcome"
)

// maxClosable is how many of the waiting places close looks through.
const maxClosable = 10_000

var codeInText = regexp.MustCompile(`\b[A-Za-z][0-9][A-Za-z0-9]{4}\b`)

func (c *Commands) waiting(ctx context.Context, o *Order) (step, error) {
	content, err := c.Waiting(ctx, o)
	return answer(content), err
}

// Waiting links the places where a counterparty spoke last, and the drafts that
// expired. It quotes no message. Of the order it needs only Rules.
func (c *Commands) Waiting(ctx context.Context, o *Order) (content adapters.Content, err error) {
	c.flush(ctx)
	limit := cmp.Or(o.Limit, 2*phoneList)
	places, unanswered, err := activity.Waiting(ctx, c.DB, limit)
	if err != nil {
		return content, err
	}
	err = c.DB.Transact(ctx, func(tx db.Tx) error {
		lapsed, expired, err := drafts.Lapsed(ctx, tx, limit)
		if content = say("Nobody is waiting."); err != nil || unanswered+expired == 0 {
			return err
		}
		content = say("Places where a counterparty spoke last: %d%s. Expired drafts: %d%s.\nIf one needs no answer, tell me: close CODE",
			unanswered, shownOf(len(places), unanswered), expired, shownOf(len(lapsed), expired))
		for _, p := range places {
			entry, err := c.placeEntry(ctx, tx, o, p)
			if err != nil {
				return err
			}
			content.Sections = append(content.Sections, entry)
		}
		for _, d := range lapsed {
			content.Sections = append(content.Sections, adapters.Section{Label: d.Code + ", " + operators.Party(o.Rules, d.Send.Counterparty, d.Send.To.Channel),
				Text: "Expired undecided, " + operators.Age(d.Expires) + " ago", Link: d.Link})
		}
		return nil
	})
	return content, err
}

func (c *Commands) placeEntry(ctx context.Context, tx db.Tx, o *Order, p activity.Unanswered) (adapters.Section, error) {
	entry := adapters.Section{Label: placeCode(p) + ", " + operators.Party(o.Rules, p.Counterparty, p.In.Channel),
		Text: "Spoke last, " + operators.Age(p.Since) + " ago", Link: c.Conns.Link(p.In, p.Message)}
	if entry.Link == "" {
		entry.Text += ", in " + strings.TrimSpace(p.In.Channel.String()+" "+p.In.Thread)
	}
	filed, err := drafts.Following(ctx, tx, outcome.Correlate(p.In.Channel, p.Message))
	for _, d := range filed {
		entry.Text += fmt.Sprintf("; %s is %s", d.Code, d.State)
	}
	return entry, err
}

// placeCode is derived from the last message, so that it cannot close a later one.
func placeCode(p activity.Unanswered) string {
	sum := sha256.Sum256([]byte(p.In.Channel.String() + "/" + p.Message))
	return fmt.Sprintf("W%d%.4s", 2+sum[0]%8, base32.StdEncoding.EncodeToString(sum[1:]))
}

// close takes several codes, since a morning's list is mostly thanks.
func (c *Commands) close(ctx context.Context, o *Order) (step, error) {
	names := codeInText.FindAllString(o.Args, 50)
	if len(names) == 0 {
		return nil, usage(o)
	}
	c.flush(ctx)
	places, _, err := activity.Waiting(ctx, c.DB, maxClosable)
	byCode := map[string]activity.Unanswered{}
	for _, p := range places {
		byCode[placeCode(p)] = p
	}
	return func(tx db.Tx) (adapters.Content, error) {
		lines, closed := make([]string, len(names)), false
		for i, name := range names {
			name = code.Read(name)
			result, err := c.closeOne(ctx, tx, o, name, byCode)
			if err != nil {
				return adapters.Content{}, err
			}
			closed = closed || result != ""
			lines[i] = name + " " + cmp.Or(result, "is no unknown delivery, and is not on the waiting list. A draft is closed with reject.")
		}
		if !closed {
			return adapters.Content{}, filing.Refusal(strings.Join(lines, "\n"))
		}
		return adapters.Content{Text: strings.Join(lines, "\n")}, nil
	}, err
}

// closeOne says what it did, or nothing if the code names nothing to close.
func (c *Commands) closeOne(ctx context.Context, tx db.Tx, o *Order, name string, places map[string]activity.Unanswered) (string, error) {
	const cleared = "is off the waiting list."
	switch row, err := c.Box.Settle(ctx, tx, o.By, name, time.Time{}); {
	case err != nil:
		return "", err
	case row != nil:
		if row.Revision != "" {
			err = c.Clerk.Conclude(ctx, tx, row, outbox.Ending{State: outbox.Closed})
		}
		return "is closed. It does not count as delivered, and nothing more of it goes out.", err
	}
	switch d, err := c.Drafts.Clear(ctx, tx, o.By, name); {
	case err != nil:
		return "", err
	case d != nil:
		return cleared, activity.Clear(ctx, tx, d.Send.To, d.Seen)
	}
	p, listed := places[name]
	if !listed {
		return "", nil
	}
	if err := activity.Clear(ctx, tx, p.In, p.Since); err != nil {
		return "", err
	}
	return cleared, audit.Append(ctx, tx, audit.Entry{Who: o.By.ID().String(), Action: "clear", Subject: p.In.Channel.String()})
}
