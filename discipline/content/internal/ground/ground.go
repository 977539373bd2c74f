// Package ground accounts for every part of a reply. A part is a courtesy, a
// plain question, a statement of a limit, or a claim that a fact supports.
// Whatever is left is a miss.
package ground

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// Fault is how a part of a reply lacks support.
type Fault uint8

// The faults.
const (
	Unsupported  Fault = iota // no fact says this
	Unrecorded                // no fact has this value
	Misplaced                 // a fact has this value, for something else
	Contradicted              // a fact says the opposite
	Altered                   // a fact says it of another time or party
	Unqualified               // a fact says it with a condition
	Promise
	Assent
	Uncovered // in a language that has no file
)

// Miss is an unsupported range of the folded text.
type Miss struct {
	Fault      Fault
	Start, End int
	depth      int // how much of the claim was supported first
}

// Context is what a reply may draw on.
type Context struct {
	Facts   []string
	Asker   string
	Names   []string // of the counterparty
	Request string
	Today   time.Time
}

// enough misses settle the verdict and fill a card.
const enough = 8

// patience is how many pairs of tokens may be compared before the rest of a reply is left for a person.
// A long reply that cites dozens of facts takes a small part of it.
const patience = 1 << 23

type grounder struct {
	facts   []claim
	rows    []row
	sources []source
	written [][]token.Token // each fact, whole
	reply   []token.Token   // word by word
	leaning []int           // the sources of the statement being checked
	today   time.Time
	asker   func() []token.Token
	request func() []token.Token
	heard   func() map[string]mention // the request's words and values
	known   int                       // tokens in the facts
	effort  int                       // comparisons made so far

	misses []Miss
	last   *claim // the latest statement, to which "it" refers

	assent    *token.Token // the strongest word of agreement
	supported bool         // some statement rests on a fact
	spoke     bool         // there is a question, a limit or a farewell
}

func read(text string) []token.Token {
	folded := fold.New(text)
	return token.Phrases(token.Read(&folded, make([]token.Token, 0, len(text)/4+2)))
}

// Check returns what is unsupported in a reply. It reuses the tokens' memory.
func Check(text *fold.Text, tokens []token.Token, ctx Context) []Miss {
	if miss := uncovered(text, tokens, (*tally).foreign); miss != nil {
		return []Miss{*miss}
	}
	request := sync.OnceValue(func() []token.Token { return read(ctx.Request) })
	g := &grounder{
		request: request,
		asker: sync.OnceValue(func() []token.Token {
			name := read(ctx.Asker)
			return slices.Concat(name[:min(len(name), 3)], introduced(request()), read(strings.Join(ctx.Names, " ")))
		}),
	}
	g.heard = sync.OnceValue(func() map[string]mention { return mentions(g.request()) })
	if y, m, d := ctx.Today.Date(); !ctx.Today.IsZero() {
		g.today = time.Date(y, m, d, 0, 0, 0, 0, time.UTC)
	}
	for i, fact := range ctx.Facts {
		g.learn(i, read(fact))
	}
	tokens = token.Phrases(tokens)
	if g.reply = tokens; len(g.rows) > 0 {
		tokens = joinNames(slices.Clone(tokens), g.rows)
	}
	if miss := uncovered(text, tokens, (*tally).unfamiliar); miss != nil { // now that names are out of the count
		return []Miss{*miss}
	}
	sentences(tokens, g.sentence)
	if len(g.misses) == 0 && g.assent == nil && !g.supported && !g.spoke && !hasClass(tokens, lex.Courtesy) && len(tokens) > 0 {
		return []Miss{*g.missAll(Unsupported, tokens, 0)} // only a name, or only words that lead in
	}
	if len(g.misses) == 0 {
		if miss := g.dropped(); miss != nil {
			return []Miss{*miss}
		}
	}
	if len(g.misses) == 0 && g.assent != nil && !g.mayAssent(tokens) {
		g.misses = append(g.misses, *g.miss(Assent, g.assent, 0))
	}
	return g.misses
}

func (g *grounder) miss(fault Fault, t *token.Token, depth int) *Miss {
	return &Miss{fault, int(t.Start), int(t.End), depth}
}

func (g *grounder) missAll(fault Fault, tokens []token.Token, depth int) *Miss {
	if rest := bare(tokens); len(rest) > 0 {
		tokens = rest
	}
	return &Miss{fault, int(tokens[0].Start), int(tokens[len(tokens)-1].End), depth}
}

// sentence sorts a sentence's pieces into talk, questions and statements, and checks each run of them.
func (g *grounder) sentence(tokens []token.Token, marked bool) {
	if len(g.misses) >= enough {
		return
	}
	if g.effort += len(tokens) * g.known; len(tokens) > longest || g.effort > patience {
		g.misses = append(g.misses, *g.missAll(Unsupported, tokens, 0))
		return
	}
	var run []token.Token
	asking := false
	flush := func() {
		if len(run) > 0 && asking {
			g.question(run)
		} else if len(run) > 0 {
			g.statement(run, false)
		}
		run = nil
	}
	parts := clauses(tokens)
	for _, piece := range parts {
		if len(run) == 0 || len(bare(piece)) == 1 {
			if rest := g.dropAssent(piece); len(rest) < len(piece) {
				flush()
				piece = rest
			}
		}
		switch stated := len(run) > 0 && !asking; {
		case len(bare(piece)) == 0, aside(piece) && len(parts) > 1:
			if len(run) > 0 {
				run = join(run, piece)
			}
		case g.courteous(piece):
			flush()
			if help := bare(piece); !marked && help[0].Is(lex.We) && token.At(help, 1).Is(lex.Can|lex.Future) && token.At(help, 2).Is(lex.Assist) {
				g.agree(&help[0]) // "we can help with that"
			} else if marked || hasClass(piece, lex.Farewell|lex.Wish|lex.Assist) {
				g.spoke = true
			}
		case g.limit(piece):
			flush()
			g.spoke = true
		case stated && topical(run) && asks(piece, marked, false):
			run, asking = join(run, piece), true
		case len(run) > 0 && asking && continues(run, piece), stated && !asks(piece, marked, true):
			run = join(run, piece)
		default:
			flush()
			run, asking = piece, asks(piece, marked, false)
		}
	}
	flush()
}

func (g *grounder) question(tokens []token.Token) {
	if t := promise(tokens, true); t != nil {
		g.misses = append(g.misses, *g.missAll(Promise, tokens, 0))
		return
	}
	c := newClaim(tokens)
	if g.plain(&c) {
		g.spoke = true
		return
	}
	directing := directs(tokens)
	if directing && c.any(isAmount) && !c.any(func(it *item) bool { return isEvent(it) || it.measure }) { // 36 pumps, please
		if g.restated(tokens) {
			g.rest(tokens)
			g.spoke = true
		} else {
			g.misses = append(g.misses, *g.missAll(Promise, tokens, 0))
		}
		return
	}
	supported := g.supported
	g.statement(tokens, !directing)
	g.supported, g.spoke = supported || directing && g.supported, true
}

func (g *grounder) statement(tokens []token.Token, asking bool) {
	if !asking && promise(tokens, false) != nil {
		g.misses = append(g.misses, *g.missAll(Promise, tokens, 0))
		return
	}
	before, supported := len(g.misses), g.supported
	g.leaning = g.leaning[:0]
	g.claimByClaim(tokens, asking)
	if len(g.misses) == before {
		words := g.spelledOut(tokens)
		if slices.ContainsFunc(g.leaning, func(s int) bool { return g.rearranged(g.sources[s].tokens, words) }) {
			g.misses = append(g.misses, *g.missAll(Altered, tokens, 0))
		}
	}
	if len(g.misses) > before && (asking || !g.restated(tokens) && !g.inHalves(tokens)) {
		g.supported = supported
		return
	}
	g.misses, g.supported = g.misses[:before], true
	g.rest(tokens)
}

// rest records which sentences of the facts a statement has drawn on.
func (g *grounder) rest(statement []token.Token) {
	for _, s := range g.leaning {
		if g.sources[s].used == nil {
			g.sources[s].used = statement
		}
	}
}

func (g *grounder) claimByClaim(tokens []token.Token, asking bool) {
	if last := &tokens[len(tokens)-1]; !asking && last.Is(lex.Function) && !last.Is(lex.Not|lex.After|lex.Generic) && !verbLast(last) && hasClass(tokens, lex.Verb) {
		// "PO 12 is in" has all its meaning in words that usually have none.
		if c := newClaim(tokens); !c.any(func(it *item) bool { return !it.subject }) {
			g.misses = append(g.misses, *g.missAll(Unsupported, tokens, 0))
			return
		}
	}
	if len(g.rows) > 0 && !hasClass(tokens, lex.Not|lex.Opposite) { // a row describes one thing, so it can take the sentence whole
		whole := newClaim(tokens)
		whole.asking = asking
		if at := slices.IndexFunc(g.rows, func(r row) bool { return g.fits(r, &whole) == nil }); at >= 0 {
			g.lean(&g.rows[at][0].value)
			g.last = nil
			return
		}
	}
	parts := claims(tokens, g.last)
	for i := range parts {
		c := &parts[i]
		c.asking, g.last = asking, c
		if miss := g.support(c); miss != nil {
			g.misses = append(g.misses, *miss)
		} else {
			g.supported = true
		}
	}
}

// support gives nil if a fact supports the claim, and otherwise the most telling miss.
func (g *grounder) support(c *claim) *Miss {
	var nearest *Miss
	if len(g.facts) > 0 {
		if nearest = g.prose(c); nearest == nil {
			return nil
		}
	}
	for _, r := range g.rows {
		miss := g.fits(r, c)
		if miss == nil {
			g.lean(&r[0].value)
			return nil
		}
		if nearest == nil || miss.depth > nearest.depth {
			nearest = miss
		}
	}
	for i := range c.items {
		if it := &c.items[i]; it.IsValue() && it.Kind != token.Name && !it.inherited && !g.recorded(it) && !g.echoes(it) {
			return g.miss(Unrecorded, it.Token, 0)
		}
	}
	if nearest == nil || nearest.depth == 0 && nearest.Fault == Unsupported {
		return g.missAll(Unsupported, c.tokens, 0)
	}
	return nearest
}

// recorded reports whether any fact has the value, for whatever purpose.
func (g *grounder) recorded(said *item) bool {
	in := func(c claim) bool {
		return c.any(func(known *item) bool { return known.IsValue() && g.same(said, known) })
	}
	return slices.ContainsFunc(g.facts, in) || slices.ContainsFunc(g.rows, func(r row) bool {
		return slices.ContainsFunc(r, func(f field) bool { return in(f.value) })
	})
}
