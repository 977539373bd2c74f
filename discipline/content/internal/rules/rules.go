// Package rules finds wording that is never sent unattended, whatever the
// record says: money, commitments, hard stops and the desk's own workings.
package rules

import (
	"slices"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
	"github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// Hit is a place where a text breaks a rule.
type Hit struct {
	Rule       string // one of lexicon.Rules
	Start, End int    // in the folded text
}

// Find applies every language's patterns, and looks for amounts of money.
func Find(text *fold.Text, tokens []token.Token) []Hit {
	var hits []Hit
	for i := range tokens {
		t := &tokens[i]
		if first, last, ok := money(text, tokens, i); ok {
			hits = append(hits, Hit{"price", int(tokens[first].Start), int(tokens[last].End)})
		}
		if t.Word == nil {
			continue
		}
		for _, p := range t.Word.Patterns {
			if p.Steps[0].Past && !t.Past {
				continue
			}
			if last := match(p.Steps[1:], tokens, i+1); last >= 0 && !disclaimed(p.Rule, tokens, i, last) {
				hits = append(hits, Hit{p.Rule, int(t.Start), int(tokens[last].End)})
			}
		}
	}
	return hits
}

// match gives the last token that the steps take, starting at i, or -1. A gap crosses neither a negation nor a stop.
func match(steps []lexicon.Step, tokens []token.Token, i int) int {
	if len(steps) == 0 {
		return i - 1
	}
	step := &steps[0]
	for j := i; j <= i+step.Skip && j < len(tokens); j++ {
		t := &tokens[j]
		if (t.Is(step.Class) || step.Number && t.Kind == token.Number || t.Word != nil && slices.Contains(step.Words, t.Word)) && (t.Past || !step.Past) {
			if last := match(steps[1:], tokens, j+1); last >= 0 {
				return last
			}
		}
		if t.Kind == token.Stop || t.Is(lexicon.Not|lexicon.You) && !token.At(tokens, j-1).Is(lexicon.Convey) {
			break
		}
	}
	return -1
}

// disclaimed reports whether a hard stop is denied or asked about, and so is neither a claim nor a promise.
func disclaimed(rule string, tokens []token.Token, first, last int) bool {
	if rule != "signing" && rule != "money_movement" && rule != "credentials" && rule != "publishing" {
		return false
	}
	if tokens[first].Word.Language.VerbLast {
		next := token.At(tokens, last+1)
		return next.Is(lexicon.Not) || next.Is(lexicon.Query) && !tokens[last].Is(lexicon.We) || next.Is(lexicon.Function) && token.At(tokens, last+2).Is(lexicon.Query)
	}
	if rule == "money_movement" && statesTerms(tokens, first, last) {
		return true
	}
	if tokens[first].Is(lexicon.We) {
		return false
	}
	for i := first - 1; i >= max(0, first-4) && tokens[i].Kind == token.Word; i-- {
		if t := &tokens[i]; t.Is(lexicon.Not|lexicon.Hedge|lexicon.Wh) || t.Is(lexicon.Verb) && token.At(tokens, i-1).Kind == token.Stop {
			return true
		}
	}
	return false
}

// statesTerms reports whether talk of paying gives a period, as in "we make payment within 30 days". That is a price matter.
func statesTerms(tokens []token.Token, first, last int) bool {
	for i := first; i < min(len(tokens), last+5) && tokens[i].Kind != token.Stop && !tokens[i].Past; i++ {
		if (tokens[i].Role == lexicon.AtMost || tokens[i].Key == "net") && token.At(tokens, i+1).Kind == token.Number && !token.At(tokens, i+2).Is(lexicon.Currency) {
			return true
		}
	}
	return false
}
