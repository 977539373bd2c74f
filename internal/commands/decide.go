package commands

import (
	"context"
	"strings"
	"time"
	"unicode"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/drafts"
	"github.com/parleydesk/parley/internal/code"
	"github.com/parleydesk/parley/internal/db"
	"github.com/parleydesk/parley/internal/filing"
	"github.com/parleydesk/parley/internal/holds"
	"github.com/parleydesk/parley/internal/operators"
	"github.com/parleydesk/parley/internal/outbox"
)

// coded splits the arguments into a code and the rest.
func coded(o *Order) (name, rest string, err error) {
	name = o.Args
	if end := strings.IndexFunc(name, func(r rune) bool { return unicode.IsSpace(r) || r == ':' || r > unicode.MaxASCII }); end >= 0 {
		name, rest = name[:end], strings.TrimSpace(strings.TrimLeft(name[end:], ":："))
	}
	if name == "" {
		return "", "", usage(o)
	}
	return code.Read(name), rest, nil
}

// confirm is the answer to a typed decision. A card that was pressed shows it itself.
func confirm(o *Order, format string, args ...any) adapters.Content {
	if o.Pressed {
		return adapters.Content{}
	}
	return say(format, args...)
}

func (c *Commands) approve(ctx context.Context, o *Order) (step, error) {
	name, rest, err := coded(o)
	// "approve X if they confirm" and "approve X but say Friday" must not send X.
	if words := strings.ToLower(strings.Trim(rest, " .!,。")); err == nil && words != "" && words != "please" && words != "thanks" {
		err = filing.Refuse("Nothing was approved: approve takes one code and nothing more.")
	}
	return func(tx db.Tx) (adapters.Content, error) {
		d, err := c.Drafts.Approve(ctx, tx, o.By, o.Who, name)
		if err != nil {
			return adapters.Content{}, err
		}
		return outlook(ctx, tx, o, d.Send, d.Code+" is approved")
	}, err
}

// outlook refuses what can never go out, and says when a hold will delay it.
func outlook(ctx context.Context, tx db.Tx, o *Order, s discipline.Send, done string) (adapters.Content, error) {
	party, external := operators.Party(o.Rules, s.Counterparty, s.To.Channel), !s.Audience.Trusted()
	switch {
	case o.Rules.Channels[s.To.Channel].Muted:
		return adapters.Content{}, filing.Refuse("Nothing was done: that channel of %s is muted.", party)
	case external && o.Rules.TierOf(s.Counterparty) == discipline.TierFrozen:
		return adapters.Content{}, filing.Refuse("Nothing was done: %s is frozen, so nothing goes out.", party)
	}
	if held, err := holds.Covers(ctx, tx, s.To.Channel, s.Counterparty); err != nil || held && external {
		return say("%s, and waits: a hold covers %s.", done, party), err
	}
	return confirm(o, "%s.", done), nil
}

func (c *Commands) reject(ctx context.Context, o *Order) (step, error) {
	name, reason, err := coded(o)
	return func(tx db.Tx) (adapters.Content, error) {
		_, err := c.Drafts.Reject(ctx, tx, o.By, o.Who, name, operators.Line(o.Rules, reason, 300))
		return confirm(o, "%s is rejected. Nothing went out.", name), err
	}, err
}

func (c *Commands) resend(ctx context.Context, o *Order) (step, error) {
	name, _, err := coded(o)
	return func(tx db.Tx) (adapters.Content, error) {
		_, err := c.settle(ctx, tx, o, name, time.Now().Add(o.Rules.SendLife))
		return say("%s is queued again.", name), err
	}, err
}

func (c *Commands) close(ctx context.Context, o *Order) (step, error) {
	name, _, err := coded(o)
	return func(tx db.Tx) (adapters.Content, error) {
		row, err := c.settle(ctx, tx, o, name, time.Time{})
		if err == nil && row.Revision != "" {
			err = c.Clerk.Conclude(ctx, tx, row, outbox.Ending{State: outbox.Closed})
		}
		return say("%s is closed. It does not count as delivered, and nothing more of it goes out.", name), err
	}, err
}

func (c *Commands) settle(ctx context.Context, tx db.Tx, o *Order, name string, resendBy time.Time) (*outbox.Row, error) {
	row, err := c.Box.Settle(ctx, tx, o.By, db.Text(name), resendBy)
	if err == nil && row == nil {
		err = filing.Refuse("No unknown delivery has the code %.12s. The command drafts lists them.", name)
	}
	return row, err
}

func (c *Commands) next(ctx context.Context, o *Order) (step, error) {
	return func(tx db.Tx) (adapters.Content, error) {
		oldest, _, err := drafts.Pending(ctx, tx, 1)
		if err != nil || len(oldest) == 0 {
			return say("Nothing waits for a decision."), err
		}
		return adapters.Content{}, c.Office.ShowIn(ctx, tx, oldest[0], o.In)
	}, nil
}

func (c *Commands) show(ctx context.Context, o *Order) (step, error) {
	name, _, err := coded(o)
	return func(tx db.Tx) (adapters.Content, error) {
		d, err := drafts.Open(ctx, tx, name)
		if err != nil {
			return adapters.Content{}, err
		}
		return adapters.Content{}, c.Office.ShowIn(ctx, tx, d, o.In)
	}, err
}
