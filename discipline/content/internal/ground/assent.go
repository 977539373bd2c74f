package ground

import (
	"slices"

	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// dropAssent takes a "yes" or an "OK" off the front of a piece, and remembers it.
func (g *grounder) dropAssent(piece []token.Token) []token.Token {
	for rest := bare(piece); len(rest) > 0; rest = bare(piece) {
		t, next := &rest[0], token.At(rest, 1)
		alone := len(rest) == 1 || next.Is(lex.Wh|lex.Courtesy|lex.Wish|lex.Assent|lex.We|lex.Pronoun) || g.named(next)
		agrees := t.Is(lex.Assent|lex.Yes) && (alone || !t.Is(lex.Polite|lex.Loose)) // "good" may also be an adjective
		if refuses := t.Key == "no" && len(rest) == 1; !agrees && !refuses {
			break
		}
		g.agree(t)
		piece = rest[1:]
	}
	return piece
}

func (g *grounder) agree(t *token.Token) {
	if g.assent == nil || t.Is(lex.Yes|lex.Not) {
		g.assent = t
	}
}

// mayAssent reports whether a word of agreement adds nothing to the rest of the
// reply. It would if it stood alone, or answered something that the rest leaves open.
func (g *grounder) mayAssent(reply []token.Token) bool {
	if !g.supported && (!g.spoke || g.assent.Is(lex.Yes|lex.Not)) {
		return false
	}
	if g.assent.Is(lex.Not) && !slices.ContainsFunc(reply, func(t token.Token) bool { return t.Is(lex.Not|lex.Opposite) && t.Start != g.assent.Start }) {
		return false
	}
	type meaning struct {
		key        string
		month, day int8
	}
	said := map[meaning]bool{}
	for _, t := range reply {
		said[meaning{t.Key, t.Day.Month, t.Day.Day}] = true
	}
	for i := range g.facts {
		for _, it := range g.facts[i].items {
			if g.supported && it.Kind == token.Word && !it.Is(lex.Loaded) {
				said[meaning{key: it.Key}] = true
			}
		}
	}
	open := false
	sentences(g.request(), func(sentence []token.Token, _ bool) {
		if hasClass(sentence, lex.Wh) && !hasClass(sentence, lex.Offer|lex.Loaded) {
			return // no yes answers it
		}
		for i := range sentence {
			t := &sentence[i]
			mention := t.Key == "@" || token.At(sentence, i-1).Key == "@"
			if meaningful(t) && !mention && (!t.Is(conversational|lex.Courtesy|lex.Info|lex.Order) || t.Is(lex.Loaded|lex.Event)) {
				open = open || !said[meaning{t.Key, t.Day.Month, t.Day.Day}]
			}
		}
	})
	return !open
}
