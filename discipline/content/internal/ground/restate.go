package ground

import (
	"slices"

	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// restated reports whether a statement says all that some sentence of a fact says, and no more.
// With nothing left out, it needs less of the sentence's structure than a claim does.
func (g *grounder) restated(tokens []token.Token) bool {
	if g.effort += len(tokens) * g.known; g.effort > patience {
		return false
	}
	said := newClaim(g.spelledOut(tokens))
	for i := range g.sources {
		s := &g.sources[i]
		for _, part := range append(segments(s.tokens, isSemicolon), s.tokens) {
			if len(part) > longest || hasKey(part, ":") && len(part) < len(s.tokens) { // a field is nothing without its row
				continue
			}
			if fact := newClaim(part); g.restates(&fact, &said) && !g.rearranged(part, said.tokens) {
				g.leaning = append(g.leaning[:0], i)
				return true
			}
		}
	}
	return g.merged(&said)
}

// merged reports whether a statement says all that two sentences about one subject say: when it comes, and where.
func (g *grounder) merged(said *claim) bool {
	const most = 12 // sentences, which keeps the pairs few
	sources := g.sources[:min(len(g.sources), most)]
	for i := range sources {
		for j := range sources {
			a, b := sources[i].tokens, sources[j].tokens
			if i == j || len(a)+len(b) > longest || hasClass(b, lex.Not|lex.Opposite|lex.Hedge) || hasClass(a, lex.Not|lex.Opposite|lex.Hedge) || !sameSubject(a, b) {
				continue
			}
			first, second := newClaim(a), newClaim(b)
			if first.done != second.done || first.can != second.can || first.any(func(x *item) bool {
				return x.IsValue() && second.any(func(y *item) bool { return y.IsValue() && rivals(x, y) && !g.same(x, y) })
			}) {
				continue
			}
			both := slices.Concat(a, []token.Token{{Kind: token.Pause, Key: ","}}, b)
			if fact := newClaim(both); g.restates(&fact, said) && !g.rearranged(both, said.tokens) {
				g.leaning = append(g.leaning[:0], i, j)
				return true
			}
		}
	}
	return false
}

// sameSubject reports whether the first sentence has every word that the second opens with.
func sameSubject(first, second []token.Token) bool {
	words := 0
	for i := range second {
		t := &second[i]
		if t.Is(lex.Verb|lex.Light|lex.Preposition) || t.Key == "topic" || t.Key == ":" {
			break
		}
		if meaningful(t) {
			if words++; find(first, t) < 0 {
				return false
			}
		}
	}
	return words > 0
}

// inHalves reports whether a statement is two, each with a subject of its own, that facts restate apart.
func (g *grounder) inHalves(tokens []token.Token) bool {
	parts := pieces(tokens)
	if len(parts) > 6 || hasClass(tokens, lex.Not|lex.Hedge|lex.But|lex.Because) || hasKey(tokens, "or") {
		return false
	}
	at := 0
	for _, piece := range parts[:len(parts)-1] {
		at += len(piece)
		first, second := bare(tokens[:at]), bare(tokens[at:])
		if len(first) == 0 || len(second) == 0 || len(parts) > 2 && (!finite(first) || !finite(second) || !hasClass(tokens[at:len(tokens)-len(second)], lex.And)) || !g.restated(first) {
			continue
		}
		if leaning := slices.Clone(g.leaning); g.restated(second) {
			g.leaning = append(leaning, g.leaning...)
			return true
		}
	}
	return false
}

func (g *grounder) restates(fact, c *claim) bool {
	directs := imperative(c.tokens)
	if len(fact.items) < 2 || !sameDenials(fact, c) || c.party != fact.party && (c.party == lex.We || fact.party == lex.We) ||
		directs && c.any(isAmount) && hasClass(fact.tokens, lex.Order) && !fact.has("require") || c.can && !fact.can && !mayAdd(fact, c, "can") {
		return false
	}
	added := 0
	for i := range c.items {
		switch it := &c.items[i]; {
		case it.IsValue():
			if !fact.any(func(known *item) bool { return g.restatesValue(fact, c, it, known) }) {
				return false
			}
		case says(fact, it), idle(c, it), spellsOut(fact, c, it):
		case it.Is(lex.Light) && !fact.has(it.Key) && mayAdd(fact, c, it.Key):
			added++
		default:
			return false
		}
	}
	return added <= 2 && g.differs(fact, c, 0) == nil && !fact.any(func(known *item) bool {
		if known.IsValue() {
			return !c.any(func(it *item) bool { return it.IsValue() && g.same(it, known) })
		}
		return !c.has(known.Key) && !g.understood(fact, c, known) && !known.Is(lex.Light) && known.Key != "supplier" && (known.Key != "deliver" || !hasKey(c.tokens, "go") || c.any(isDay))
	})
}

// understood reports whether a restatement may leave out a word of a note's heading: one that only
// says what sort of note it is, or one that the request or the rest of the reply has already said.
func (g *grounder) understood(fact, c *claim, word *item) bool {
	if word.Key == "available" && fact.denied && c.can { // 使用不可 as 使用できません
		return true
	}
	if fact.denied || word.Is(lex.Hedge|lex.State|lex.Loaded) || !hasKey(fact.tokens[word.at:], ":") || hasKey(fact.tokens, ";") {
		return false
	}
	switch word.Key {
	case "rule", "specification", "document", "format":
		return true
	}
	return g.named(word.Token) || g.mentions(word.Token, true) && c.any(func(it *item) bool {
		at := find(fact.tokens, it.Token)
		return at >= 0 && hasKey(fact.tokens[at:], ":") // the claim has a part of the heading itself
	})
}

// spellsOut reports whether a word only names what the fact's unit or form already says.
func spellsOut(fact, c *claim, word *item) bool {
	in := func(units ...string) bool {
		return fact.any(func(it *item) bool { return it.measure && slices.Contains(units, it.of) })
	}
	switch word.Key {
	case "weight":
		return in("kg", "g", "t", "lb") && !fact.has("capacity") && !fact.has("load") && !fact.has("rating")
	case "temperature":
		return in("degree")
	case "rate":
		return in("percent")
	case "size":
		return in("ml", "l")
	case "away":
		return in("mile", "km")
	case "tolerance":
		return hasKey(fact.tokens, "±")
	case "any", "if": // a rule is for any case that it describes
		return fact.has("require") && !fact.denied && (word.at == 0 || verbLast(word.Token) && word.at < len(c.tokens)/2)
	}
	return false
}

func (g *grounder) restatesValue(fact, c *claim, said, known *item) bool {
	if !known.IsValue() || !g.same(said, known) || !sameRole(said, known, fact) && !bothDays(fact, c, said, known) || misled(fact, c, said, known) || !g.agreesWithDate(c, said, known) {
		return false
	}
	if said.measure || known.measure || said.label || known.label || !said.loose && !known.loose {
		return sameThing(said, known) || !said.measure && !said.label && !known.label && said.of == known.of
	}
	return true
}

// sameDenials reports whether both deny nothing, or one and the same thing.
func sameDenials(fact, c *claim) bool {
	denials := func(tokens []token.Token) (n int) {
		for i := range tokens {
			if tokens[i].Is(lex.Not | lex.Opposite) {
				n++
			}
		}
		return n
	}
	n := denials(fact.tokens)
	return n == denials(c.tokens) && (n == 0 || n == 1 && len(pieces(fact.tokens)) == 1 && len(pieces(c.tokens)) == 1)
}

// mayAdd reports whether a light word only spells out what a note or a rule leaves unsaid.
func mayAdd(fact, c *claim, key string) bool {
	note, dated := !finite(fact.tokens) && !fact.done, fact.any(isDay)
	bounded := fact.any(func(it *item) bool { return it.role >= lex.AtMost && it.role != lex.About })
	rule := imperative(fact.tokens) || fact.has("require") || bounded
	switch key {
	case "can":
		return c.party != lex.We && (fact.denied || bounded || note && !dated && !rule && !c.any(func(it *item) bool { return it.Is(lex.Light) }))
	case "allow":
		return forbids(fact)
	case "require":
		return (rule || note && !dated) && !fact.can && (!fact.denied || hasKey(fact.tokens, "than")) && !hasClass(fact.tokens, lex.State|lex.Order) || rule && imperative(fact.tokens) && !fact.denied
	}
	if c.can && !fact.can || fact.denied {
		return false
	}
	place := hasClass(fact.tokens, lex.Tag|lex.Generic) && !hasClass(fact.tokens, lex.Order|lex.Count)
	return rule || !dated && !hasClass(fact.tokens, lex.Order) && (note || place && imperative(c.tokens)) ||
		key != "use" && slices.ContainsFunc(fact.items, func(it item) bool { return it.Is(lex.Light) && !c.has(it.Key) })
}

// forbids reports whether a denial is a rule, as "no parking" is and "no forklift" is not.
func forbids(fact *claim) bool {
	if !fact.denied || fact.has("require") || fact.done {
		return false
	}
	return fact.can || fact.has("accept") || imperative(fact.tokens) ||
		fact.tokens[0].Key == "no" && !finite(fact.tokens) && fact.any(func(it *item) bool { return isEvent(it) || it.Key == "park" || it.Key == "stack" })
}
