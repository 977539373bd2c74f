package commands

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/internal/db"
	"github.com/parleydesk/parley/internal/filing"
	"github.com/parleydesk/parley/internal/operators"
	"github.com/parleydesk/parley/internal/record"
)

func (c *Commands) remember(ctx context.Context, o *Order) (step, error) {
	fact, err := readFact(o)
	return func(tx db.Tx) (adapters.Content, error) {
		stored, replaced, err := record.Remember(ctx, tx, o.By, fact, o.At)
		done, whose, terms := "Added", o.Rules.Name(stored.Counterparty), []string{stored.Kind}
		if replaced {
			done = "Replaced"
		}
		if stored.Counterparty == "*" {
			whose = "everyone"
		}
		if !stored.Share {
			terms = append(terms, "private")
		}
		if !stored.Verified {
			terms = append(terms, "unverified")
		}
		if !stored.ValidUntil.IsZero() {
			terms = append(terms, "until "+stored.ValidUntil.Format(time.DateOnly))
		}
		return say("%s %s for %s (%s). To remove it, tell me: forget %[2]s", done, stored.ID, whose, strings.Join(terms, ", ")), err
	}, err
}

// readFact reads the options from the end of the head, so that a counterparty's
// name may hold a word such as Logistics.
func readFact(o *Order) (f record.Fact, err error) {
	head, text, err := headed(o)
	if err != nil {
		return f, err
	}
	f = record.Fact{Kind: "fact", Text: text, Share: true, Verified: true}
	for words := strings.Fields(head); len(words) > 0; words = words[:len(words)-1] {
		name := strings.Join(words, " ")
		if name == "*" || strings.EqualFold(name, "everyone") {
			f.Counterparty = "*"
			return f, nil
		}
		if id, known := record.ResolveCounterparty(o.Rules.Rules, name); known {
			f.Counterparty = id
			return f, nil
		}
		key, value, _ := strings.Cut(words[len(words)-1], "=")
		switch key = strings.ToLower(key); {
		case key == "id" && value != "":
			f.ID = value
		case key == "until":
			if f.ValidUntil, err = time.Parse(time.DateOnly, value); err != nil {
				return f, filing.Refuse("Nothing was changed: write the date as until=2030-12-31.")
			}
		case key == "private":
			f.Share = false
		case key == "unverified":
			f.Verified = false
		case slices.Contains(record.Kinds, key):
			f.Kind = key
		default:
			return f, filing.Refuse("%q is not the name of one counterparty. %v", operators.Line(o.Rules, name, 60), usage(o))
		}
	}
	return f, usage(o)
}

func (c *Commands) forget(ctx context.Context, o *Order) (step, error) {
	id := db.Text(strings.Trim(o.Args, "`"))
	if id == "" {
		return nil, usage(o)
	}
	return func(tx db.Tx) (adapters.Content, error) {
		found, err := record.Forget(ctx, tx, o.By, id, o.At)
		if err == nil && !found {
			err = filing.Refuse("No fact has the ID %q.", operators.Line(o.Rules, id, 60))
		}
		return say("Removed %s from the record.", id), err
	}, nil
}
