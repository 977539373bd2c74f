package ground

import (
	"slices"

	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

func hasKey(tokens []token.Token, key string) bool {
	for i := range tokens {
		if tokens[i].Key == key {
			return true
		}
	}
	return false
}

// narrows reports whether an item of a fact says which delivery or which goods
// it is about. Without it, a reader would take the fact to be about the whole order.
func narrows(fact, c *claim, it *item) bool {
	head := token.At(fact.tokens, it.at+1)
	if it.inherited || !it.subject && !head.Is(lex.Event) {
		return false
	}
	ofOrder := head.Is(lex.Order) || head.Key == "deliver" || head.Key == "ship" || head.Key == "collect" || head.Key == "lot"
	if it.Kind == token.Number && it.label && !it.order && head.Key == "of" && token.At(fact.tokens, it.at+2).Is(lex.Order) { // line 3 of the order
		return !c.has(it.of)
	}
	if it.Kind == token.Number {
		return it.Is(lex.Ordinal) && it.Spelled && ofOrder && !c.any(func(said *item) bool { return said.Kind == token.Number })
	}
	if it.Kind != token.Word || c.has(it.Key) || !c.any(func(said *item) bool { return said.subject || isEvent(said) }) {
		return false
	}
	switch it.Key {
	case "sample", "spare", "partial", "replacement", "remaining":
		return true
	case "north", "south", "east", "west":
		return head.Is(lex.Thing) && c.has(head.Key)
	}
	if picksOutAKind(fact, c, it) {
		return true
	}
	return ofOrder && it.Unknown() && (!it.Capital || it.Past) && !verbLast(head) && token.At(fact.tokens, it.at-1).Kind != token.Word ||
		ofOrder && it.Unknown() && !it.Capital && token.At(fact.tokens, it.at-1).Is(lex.Article)
}

// picksOutAKind reports whether an unlisted word says which things a standing rule is for: "galvanised brackets go to dock 3".
// Where a day, an amount or an order number fixes what is meant, such a word only describes it.
func picksOutAKind(fact, c *claim, it *item) bool {
	head := token.At(fact.tokens, it.at+1)
	return it.Unknown() && (!it.Capital || it.at == 0 || head.Is(lex.Thing)) && !c.asking && !verbLast(it.Token) && head.Kind == token.Word && !head.Capital && c.has(head.Key) &&
		!head.Is(lex.Event|lex.State|lex.Light) && !fact.any(func(v *item) bool { return isDay(v) || v.IsValue() && v.at < it.at || v.numbersOrder() })
}

// asked reports whether the request has the word. That verifies nothing, but it settles what the reply is about.
func (g *grounder) asked(word string) bool {
	_, ok := g.heard()[word]
	return ok
}

// possesses reports whether a claim says only that one side has a quantity, or that it is for them.
func possesses(c *claim) bool {
	return !c.asking && hasClass(c.tokens, lex.We|lex.You) && c.any(isAmount) && !hasClass(c.tokens, lex.Count) &&
		!c.any(func(it *item) bool {
			return !it.inherited && (it.Kind == token.Word && !it.anchor || it.numbersOrder())
		})
}

// rejoined reports whether a claim turns the fact's "and" into "or", or the reverse. Among dates on offer the two are alike.
func rejoined(fact, c *claim) bool {
	if c.asking && !imperative(c.tokens) || !hasClass(c.tokens, lex.And) || !hasClass(fact.tokens, lex.And) || hasKey(fact.tokens, "or") == hasKey(c.tokens, "or") {
		return false
	}
	return !fact.can && !fact.denied && !fact.any(func(it *item) bool { return it.Is(lex.State) || it.role == lex.AtMost || it.Kind == token.Link })
}

// addsHistory reports whether a claim says that a value has changed ("is now 48") or has not ("is still 48"), where its fact only gives the value.
func (g *grounder) addsHistory(fact, c *claim) bool {
	for i := range c.tokens {
		switch t := &c.tokens[i]; t.Key {
		case "now":
			leadsIn := i == 0 && (c.asking || token.At(c.tokens, 1).Kind == token.Pause)
			return !leadsIn && !hasKey(fact.tokens, "now") && !fact.has("change")
		case "go": // it has gone to 48
			if t.Past && token.At(c.tokens, i+1).Role == lex.To && token.At(c.tokens, i+2).Kind == token.Number {
				return !hasKey(fact.tokens, "go") && !fact.has("change") && c.any(isAmount) && !fact.done
			}
		case "still": // it may answer "is it still …?", and a date that is available has yet to be taken
			return !g.asked("still") && !c.has("outstanding") && !c.asking && !c.denied && c.any(isValue) && !c.has("available") && !hasKey(fact.tokens, "still") && !fact.has("remain") && !fact.has("remaining")
		}
	}
	return false
}

func byWord(it *item) bool { return it.role == lex.By && it.Kind == token.Word }

// isAgent reports whether a word is the doer of a passive verb: "collected by the carrier".
func isAgent(it *item) bool { return it.role == lex.By && isParty(it) }

// acts reports whether one claim has as its subject the party that another, in the passive, has as its agent.
func acts(active *claim, subject, agent *item) bool {
	return isAgent(agent) && subject.subject && subject.role == lex.NoRole && !active.any(isAgent) &&
		!slices.ContainsFunc(active.tokens, func(t token.Token) bool { return t.Past })
}

// isParty reports whether a word names one of those who do the work of an order.
func isParty(it *item) bool { return it.Key == "buyer" || it.Key == "supplier" || it.Key == "carrier" }

// standsIn reports whether "we" or "you" takes the place of a party that it cannot be.
func standsIn(fact, c *claim) bool {
	at := slices.IndexFunc(fact.items, func(it item) bool { return it.Kind == token.Word })
	if at < 0 || c.party == 0 || fact.party != 0 || c.asking {
		return false
	}
	party := &fact.items[at]
	return isParty(party) && !c.has(party.Key) && (party.Key == "buyer") != (c.party == lex.We)
}

// newClause reports whether a piece has the shape of a clause, though it has no verb that the language lists.
func newClause(current, next *claim) bool {
	if len(next.items) < 2 && next.party == 0 || len(next.items) == 0 || len(current.items) < 2 {
		return false
	}
	first := &next.items[0]
	if after := token.At(next.tokens, first.at+1); verbLast(first.Token) { // each has its own topic
		return after.Key == "topic" && hasKey(current.tokens, "topic") && (next.party != 0 || first.Is(lex.Plain) && next.any(isAmount))
	} else if isEvent(first) { // park in lot B and sign in at reception
		return first.at == 1 && next.tokens[0].Is(lex.And) && !first.Past && after.Is(lex.Preposition) && after.Key != "of" && hasClass(current.tokens, lex.Preposition)
	}
	return isParty(first) && len(next.items) > 2 && !token.At(next.tokens, first.at-2).Is(lex.Preposition) && current.any(isParty)
}
