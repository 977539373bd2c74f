package ground

import (
	"slices"

	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// conversational words need no evidence in a question.
const conversational = lex.Polite | lex.Inform | lex.Help | lex.Offer | lex.Request | lex.Assent | lex.Loose | lex.Assist

// idle reports whether a word of the reply needs no evidence.
func idle(c *claim, it *item) bool {
	switch {
	case it.inherited && it.Is(lex.Hedge), it.Key == "estimate", it.Key == "honorific": // a hedge only claims less
		return true
	case it.Key == "use" && (token.At(c.tokens, it.at+1).Is(lex.Tag) || token.At(c.tokens, it.at+1).Kind == token.Code):
		return true
	case it.Key == "deadline": // its date has the role "by", which the fact must share
		return it.role == lex.NoRole && c.any(func(v *item) bool { return v.IsValue() && v.role == lex.By })
	case it.Key == "cover" && !it.Past: // an order covers what it is for
		return token.At(c.tokens, it.at+1).Kind == token.Number && (c.items[0].Is(lex.Order) || c.items[0].numbersOrder()) && c.party == 0
	case it.Key == "list" || it.Key == "show" || it.Key == "specify" || it.Key == "state": // the order shows what is on record
		before := token.At(c.tokens, it.at-1)
		numbered := c.any(func(v *item) bool { return v.at == it.at-1 && v.numbersOrder() })
		return c.asking || !it.Past && (before.Key == "order" || before.Key == "it" || numbered) && c.any(isValue)
	case c.asking && it.Is(conversational|lex.Convey|lex.Info) && !it.Is(lex.Loaded|lex.Event|lex.Thing), c.asking && it.Key == "if":
		return true
	case it.Is(lex.Order) && it.Is(lex.Thing) && it.Kind == token.Word: // "your order" is what a delivery is of
		return c.any(isEvent) || it.anchor
	}
	return it.Key == "available" && c.asking
}

// prose looks for support in the facts that are sentences. It gives nil, or the nearest miss.
func (g *grounder) prose(c *claim) *Miss {
	var nearest *Miss
	for i := range g.facts {
		miss := g.entails(&g.facts[i], c)
		if miss == nil {
			g.lean(&g.facts[i])
			return nil
		}
		if nearest == nil || miss.depth > nearest.depth {
			nearest = miss
		}
	}
	if g.combined(c) {
		return nil
	}
	return nearest
}

// repeated reports whether an item is the asker's order number, where the fact is about no other order.
func (g *grounder) repeated(fact *claim, it *item) bool {
	return it.identifies() && g.echoes(it) && !slices.ContainsFunc(g.facts, func(f claim) bool {
		return f.fact == fact.fact && f.any(func(other *item) bool { return other.identifies() && rivals(it, other) })
	})
}

// entails checks a claim against one claim of a fact.
func (g *grounder) entails(fact, c *claim) *Miss {
	depth, evidence := 0, false
	for i := range c.items {
		if it := &c.items[i]; it.IsValue() {
			if known := g.holds(fact, c, it); known != nil || counts(fact, c, it) {
				// An order number says which order is meant, and nothing about it.
				evidence = evidence || !it.numbersOrder() || c.asking && !c.any(isEvent) || !fact.any(isDay) ||
					known.label && known.of != "order" && !it.subject && c.has(known.of) && !c.any(isPredicate) // the tracking number is …
			} else if !g.repeated(fact, it) && !perOne(fact, it) {
				return g.miss(Misplaced, it.Token, depth)
			}
			depth += 2
		}
	}
	if !evidence && !standsWithoutValues(fact, c) {
		return g.missAll(Unsupported, c.tokens, 0)
	}
	for i := range c.items {
		if it := &c.items[i]; it.Kind == token.Word {
			if says(fact, it) {
				evidence = true
			} else if !idle(c, it) && (it.Key != "allow" || !forbids(fact)) && !g.retells(fact, c, it) {
				return g.miss(Unsupported, it.Token, depth)
			}
			depth++
		}
	}
	if !evidence {
		return g.missAll(Unsupported, c.tokens, 0)
	}
	return g.differs(fact, c, depth+1)
}

// perOne reports whether a number is only the "one" of a rate that the fact has: 1箱あたり.
func perOne(fact *claim, it *item) bool {
	return it.Key == "1" && it.role == lex.Per && fact.any(func(known *item) bool { return known.role == lex.Per && known.Key == it.head })
}

// standsWithoutValues reports whether a claim may leave out all of a fact's values. "The dock is open"
// does not follow from "the dock is open on weekdays", but a name can be given without its telephone number.
func standsWithoutValues(fact, c *claim) bool {
	if !fact.any(isValue) {
		return true
	}
	if fact.any(func(it *item) bool { return isDay(it) || it.Kind == token.Time }) {
		return false
	}
	return c.any(func(it *item) bool { return it.Capital && it.Unknown() && it.at > 0 }) ||
		fact.any(func(it *item) bool {
			return it.Is(lex.State) && !fact.any(func(v *item) bool { return v.IsValue() && v.Kind != token.Number })
		})
}

// says reports whether the fact has the word, in the same role.
func says(fact *claim, word *item) bool {
	if word.Key == "available" && fact.can || word.Key == "open" && fact.has("available") && fact.any(isDay) && !fact.any(func(it *item) bool { return it.Is(lex.Thing) }) {
		return true
	}
	return fact.any(func(it *item) bool {
		return it.Kind == token.Word && it.Key == word.Key && (word.inherited || it.anchor || sameRole(word, it, fact) || acts(fact, it, word))
	})
}

// counts reports whether a number is how many dates or times the fact lists: "two dates are available".
func counts(fact, c *claim, it *item) bool {
	if it.Kind != token.Number || !it.Spelled || it.measure || it.label {
		return false
	}
	counted := token.At(c.tokens, it.at+1)
	if counted.Is(lex.Event | lex.State) {
		counted = token.At(c.tokens, it.at+2)
	}
	n := 0
	for i := range fact.items {
		if known := &fact.items[i]; known.Kind == token.Date && known.role == lex.NoRole {
			n++
		}
	}
	return n > 0 && counted.Is(lex.Generic) && !counted.Is(lex.Unit) && it.Key == token.Format(float64(n))
}

// combined accepts a claim that draws its values from several facts about one thing.
func (g *grounder) combined(c *claim) bool {
	var used []*claim
	for i := range c.items {
		it := &c.items[i]
		if !it.IsValue() {
			continue
		}
		at := slices.IndexFunc(g.facts, func(f claim) bool {
			return g.holds(&f, c, it) != nil && g.about(&f, c, it) && g.differs(&f, c, 0) == nil
		})
		if at >= 0 {
			used = append(used, &g.facts[at])
		} else if len(g.facts) == 0 || slices.ContainsFunc(g.facts, func(f claim) bool { return !g.repeated(&f, it) }) {
			return false
		}
	}
	if len(used) < 2 || c.any(func(it *item) bool {
		return it.Kind == token.Word && !idle(c, it) && !slices.ContainsFunc(used, func(f *claim) bool { return says(f, it) })
	}) {
		return false
	}
	for _, f := range used {
		g.lean(f)
	}
	return true
}

// about reports whether a fact is about what the claim is about, so that it may lend the claim a value.
func (g *grounder) about(fact, c *claim, value *item) bool {
	shared := value.identifies() && value.subject
	for i := range fact.items {
		switch it := &fact.items[i]; {
		case it.IsValue():
			said := c.any(func(v *item) bool { return v.IsValue() && g.same(v, it) })
			if !said && c.any(func(v *item) bool { return v.IsValue() && rivals(v, it) && g.holds(fact, c, v) == nil }) {
				return false // the fact has its own answer to that
			}
			if !said && it.identifies() && it.subject {
				return false
			}
			shared = shared || said && it.identifies() && !g.same(value, it)
		case it.anchor:
		case c.has(it.Key):
			shared = true
		case isEvent(it) && c.any(isEvent), it.subject && !it.Is(lex.Order|lex.State):
			return false
		}
	}
	return shared
}
