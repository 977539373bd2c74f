package ground

import (
	"slices"
	"sort"

	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// source is one sentence of a fact, or a whole row, as it was written.
type source struct {
	tokens []token.Token
	fact   int
	used   []token.Token // the first statement that rests on it
}

// learn reads a fact as a row of fields, or else as sentences of claims.
func (g *grounder) learn(fact int, tokens []token.Token) {
	g.known += len(tokens)
	g.written = append(g.written, tokens)
	if r := newRow(tokens); r != nil {
		r[0].value.source = len(g.sources)
		g.rows, g.sources = append(g.rows, r), append(g.sources, source{tokens: tokens, fact: fact})
		return
	}
	var earlier *claim
	sentences(tokens, func(sentence []token.Token, question bool) {
		if question || len(sentence) > longest {
			return
		}
		for _, c := range claims(sentence, earlier) {
			c.fact, c.source = fact, len(g.sources)
			g.facts, earlier = append(g.facts, c), &c
		}
		g.sources = append(g.sources, source{tokens: sentence, fact: fact})
	})
}

// lean notes that the statement being checked rests on a fact's claim.
func (g *grounder) lean(fact *claim) {
	if !slices.Contains(g.leaning, fact.source) {
		g.leaning = append(g.leaning, fact.source)
	}
}

// spelledOut gives a part of the reply word by word, with no field's text joined into one token.
func (g *grounder) spelledOut(part []token.Token) []token.Token {
	if !slices.ContainsFunc(part, func(t token.Token) bool { return t.Kind == token.Name }) {
		return part
	}
	var words []token.Token
	for i := range part {
		if t := &part[i]; t.Kind != token.Name {
			words = append(words, *t)
			continue
		}
		at := sort.Search(len(g.reply), func(j int) bool { return g.reply[j].Start >= part[i].Start })
		for ; at < len(g.reply) && g.reply[at].End <= part[i].End; at++ {
			words = append(words, g.reply[at])
		}
	}
	return words
}

// cites reports whether any of the facts has the word.
func (g *grounder) cites(t *token.Token) bool {
	return slices.ContainsFunc(g.written, func(fact []token.Token) bool { return find(fact, t) >= 0 })
}

// alike reports whether two tokens mean the same, whatever their place.
func alike(a, b *token.Token) bool {
	return a.Key == b.Key && a.Kind == b.Kind && a.Day.Day == b.Day.Day && a.Day.Month == b.Day.Month
}

// find gives the index of the first token that is like t, or -1.
func find(tokens []token.Token, t *token.Token) int {
	for i := range tokens {
		if alike(&tokens[i], t) {
			return i
		}
	}
	return -1
}

// only gives the index of the one token that is like t, or -1 if there is none or several.
func only(tokens []token.Token, t *token.Token) int {
	at := find(tokens, t)
	if at >= 0 && find(tokens[at+1:], t) >= 0 {
		return -1
	}
	return at
}

// segments cuts text at its stops and wherever cut says, dropping the marks.
func segments(tokens []token.Token, cut func(*token.Token) bool) (all [][]token.Token) {
	start := 0
	for i := 0; i <= len(tokens); i++ {
		if t := token.At(tokens, i); t.Kind == token.Stop || cut(t) {
			if i > start {
				all = append(all, tokens[start:i])
			}
			start = i + 1
		}
	}
	return all
}

func isSemicolon(t *token.Token) bool { return t.Key == ";" }

// finite reports whether text has a verb of its own, as a note does not.
func finite(tokens []token.Token) bool { return hasClass(tokens, lex.Verb) }
