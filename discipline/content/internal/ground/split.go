package ground

import (
	"slices"

	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// longest is the most tokens that a sentence may have and still be understood.
const longest = 120

// sentences calls each with every sentence and whether it ends in a question
// mark. The lines of a list are each read after the heading that ends in a colon.
func sentences(tokens []token.Token, each func(sentence []token.Token, question bool)) {
	var heading []token.Token
	for start := 0; start < len(tokens); {
		end := start
		for end < len(tokens) && tokens[end].Kind != token.Stop {
			end++
		}
		sentence, question := tokens[start:end:end], false
		for start = end; start < len(tokens) && tokens[start].Kind == token.Stop; start++ {
			question = question || tokens[start].Key == "?"
		}
		switch next := tokens[start : start+lineLength(tokens[start:])]; {
		case len(sentence) == 0:
		case heading == nil && sentence[len(sentence)-1].Key == ":" && len(sentence) < 20 && len(next) > 0 && !hasClass(next, lex.Verb):
			heading = sentence
		case heading != nil && !hasClass(sentence, lex.Verb|lex.Courtesy|lex.Request):
			each(slices.Concat(heading, sentence), question)
			if hasClass(next, lex.Verb|lex.Courtesy|lex.Request) {
				heading = nil
			}
		default:
			if heading != nil {
				each(heading, false)
			}
			heading = nil
			each(sentence, question)
		}
	}
}

func lineLength(tokens []token.Token) int {
	for i := range tokens {
		if tokens[i].Kind == token.Stop {
			return i
		}
	}
	return len(tokens)
}

func hasClass(tokens []token.Token, class lex.Class) bool {
	for i := range tokens {
		if tokens[i].Is(class) {
			return true
		}
	}
	return false
}

// breaks reports whether a new piece of the sentence starts at token i.
func breaks(tokens []token.Token, i int) bool {
	t, before, after := &tokens[i], token.At(tokens, i-1), token.At(tokens, i+1)
	switch {
	case t.Kind == token.Pause:
		ranged := (t.Key == "-" || t.Key == "~") && before.IsValue() && after.IsValue()
		topic := before.Is(lex.Particle) && !token.At(tokens, i-2).Is(lex.Verb|lex.Courtesy) // 納品は、…
		return t.Key != ":" && !ranged && !topic
	case t.Is(lex.And) && before.IsValue() && after.IsValue() && token.At(tokens, i-2).Role == lex.From: // between 8:00 and 16:00
		return false
	case t.Is(lex.Particle) && before.Is(lex.Verb|lex.Courtesy): // が and から join clauses when they follow a verb
		return true
	}
	return t.Is(lex.And | lex.But | lex.Because)
}

// pieces cuts a sentence before each comma and conjunction.
func pieces(tokens []token.Token) [][]token.Token {
	all, start := make([][]token.Token, 0, 4), 0
	for i := 1; i < len(tokens); i++ {
		doubled := i == start+1 && breaks(tokens, start) && !tokens[start].Is(lex.Not) // ", and"
		if !doubled && breaks(tokens, i) {
			all, start = append(all, tokens[start:i]), i
		}
	}
	return append(all, tokens[start:])
}

// join extends a piece by the one that follows it in the same sentence.
func join(piece, next []token.Token) []token.Token { return piece[:len(piece)+len(next)] }

// claims cuts statements into the separate things that they say. Earlier is
// the claim before them, to which a pronoun refers.
func claims(tokens []token.Token, earlier *claim) []claim {
	var all []claim
	for _, piece := range pieces(tokens) {
		next := newClaim(piece)
		if last := len(all) - 1; last >= 0 && !standsAlone(&all[last], &next) {
			all[last] = newClaim(join(all[last].tokens, piece))
		} else {
			all = append(all, next)
		}
	}
	for i := range all {
		if i > 0 {
			all[i].inherit(&all[i-1])
		} else if earlier != nil && tokens[0].Is(lex.Pronoun) && token.At(tokens, 1).Is(lex.Verb|lex.Event|lex.Particle) {
			all[i].inherit(earlier)
		}
	}
	if verbLast(&tokens[len(tokens)-1]) { // the verb comes last, and serves the claims before it
		for i := len(all) - 2; i >= 0; i-- {
			if !all[i].any(isPredicate) && !hasClass(all[i].tokens, lex.Verb) {
				next := &all[i+1]
				all[i].borrow(next, func(it *item) bool { return isPredicate(it) && token.At(next.tokens, it.at+1).Key != "topic" })
				all[i].denied, all[i].done = all[i].denied || all[i+1].denied, all[i+1].done
			}
		}
	}
	return all
}

func isPredicate(it *item) bool { return isEvent(it) || it.Is(lex.State) }

// standsAlone reports whether a piece says something of its own, and is not just the rest of a list.
func standsAlone(current, next *claim) bool {
	predicated := func(c *claim) bool { return hasClass(c.tokens, lex.Verb) || c.any(isPredicate) }
	weight := func(c *claim) (n int) {
		for i := range c.items {
			if !c.items[i].anchor {
				n++
			}
		}
		return n
	}
	switch opening := next.tokens[:min(2, len(next.tokens))]; {
	case len(next.items) == 0 && !next.denied, next.any(func(it *item) bool { return it.Is(lex.Hedge) }) && !next.any(isValue):
		return false // a condition belongs to what it qualifies
	case len(current.items) > 0 && current.items[0].Is(lex.Hedge) && !current.any(isValue):
		return false
	case weight(current) < 2 && !hasClass(current.tokens, lex.Verb):
		return false
	case next.denied, opening[0].Key == ";", hasClass(opening, lex.But|lex.Because), predicated(current) && hasClass(next.tokens, lex.Verb) && hasClass(current.tokens, lex.Verb):
		return true
	case hasClass(opening, lex.We|lex.You), newClause(current, next):
		return true
	case weight(next) < 2:
		return false
	case next.any(func(it *item) bool { return it.Kind == token.Word && !it.anchor && current.has(it.Key) }):
		return true // the same verb again
	case current.any(isPredicate) && next.any(isPredicate) && next.any(isValue) && current.any(isValue):
		listed := current.tokens[len(current.tokens)-1].IsValue() && token.At(next.tokens, 1).IsValue() && !next.any(isEvent)
		return !listed
	}
	return next.any(func(a *item) bool {
		return a.IsValue() && (a != &next.items[0] || next.any(func(b *item) bool { return b != a && b.IsValue() && !rivals(a, b) })) &&
			current.any(func(b *item) bool { return b.IsValue() && a.Kind == b.Kind && rivals(a, b) })
	})
}

// inherit supplies the subject or the verb that a claim leaves to the one before it.
func (c *claim) inherit(from *claim) {
	own := func(it *item) bool {
		return it.subject && (it.identifies() && !token.At(c.tokens, it.at-2).Is(lex.Preposition) || it.Kind == token.Word && !it.anchor && !isPredicate(it) ||
			hasClass(c.tokens[it.at:], lex.Verb))
	}
	hasSubject, hasPredicate := c.any(own), c.any(isPredicate)
	hasWords := c.any(func(it *item) bool { return it.Kind == token.Word && !it.anchor })
	if !hasSubject && !hasKey(c.tokens, "there") {
		c.borrow(from, func(it *item) bool {
			return it.subject && !isPredicate(it) && (c.party == 0 || !isParty(it)) && (it.Kind == token.Word || it.identifies()) && !c.any(func(own *item) bool { return it.IsValue() && rivals(it, own) })
		})
	}
	if len(c.items) > 0 && c.items[0].Is(lex.Plain) && verbLast(c.items[0].Token) && c.any(isAmount) { // 箱の高さは…、重量は…
		c.borrow(from, func(it *item) bool {
			return it.at == 0 && it.Kind == token.Word && token.At(from.tokens, 1).Key == "of"
		})
	}
	if !hasPredicate && (!hasSubject || !hasWords || !hasClass(c.tokens, lex.Verb)) {
		c.borrow(from, isPredicate)
		if !hasClass(c.tokens, lex.Verb) {
			c.done = from.done
			c.denied = c.denied != from.denied
		} else if from.any(func(it *item) bool { return it.Is(lex.Opposite) }) {
			c.denied = !c.denied
		}
	}
	if !hasClass(c.tokens, lex.Verb) || !hasSubject {
		c.borrow(from, func(it *item) bool { return it.Is(lex.Hedge) })
	}
}

func (c *claim) borrow(from *claim, wanted func(*item) bool) {
	for _, it := range from.items {
		if wanted(&it) && len(c.items) < longest && (it.IsValue() || !c.has(it.Key)) {
			it.inherited, it.at = true, 0
			c.items = append(c.items, it)
		}
	}
}

// clauses gives a sentence's pieces. Where the verb comes last, so does what
// makes a question of them, and the members of a list stay with it.
func clauses(tokens []token.Token) [][]token.Token {
	parts := pieces(tokens)
	if !verbLast(&tokens[len(tokens)-1]) {
		return parts
	}
	n := 0
	for _, piece := range parts[1:] {
		last := &parts[n][len(parts[n])-1]
		ended := last.Is(lex.Courtesy|lex.Assent|lex.Yes|lex.Polite|lex.Verb|lex.Because|lex.Query) || last.Is(lex.Function) && piece[0].Kind == token.Pause
		if verbLast(last) && last.Is(lex.Polite) && token.At(bare(piece), 0).Is(lex.Courtesy) { // お送りいただき、ありがとう
			ended = false
		}
		if otherLanguage := !verbLast(last) && last.Kind == token.Word && !piece[0].Is(lex.And); ended || otherLanguage {
			n++
			parts[n] = piece
		} else {
			parts[n] = join(parts[n], piece)
		}
	}
	return parts[:n+1]
}
