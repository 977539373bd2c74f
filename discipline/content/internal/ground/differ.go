package ground

import (
	"slices"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// differs finds what makes a claim untrue to a fact that has all its words: a
// denial, another tense or party, or a condition left out.
func (g *grounder) differs(fact, c *claim, depth int) *Miss {
	if fact.denied != c.denied {
		return g.missAll(Contradicted, c.tokens, depth)
	}
	timeless := c.asking || c.has("tracking") && !c.any(isPredicate) || // a parcel keeps its number
		fact.has("change") && c.has("change") && (fact.done || !finite(fact.tokens)) && !hasClass(c.tokens, lex.Future) ||
		fact.done && !c.denied && c.tokens[len(c.tokens)-1].Key == "standing" // 受領しております
	if fact.done != c.done && !timeless || fact.party != 0 && c.party != 0 && fact.party != c.party && !c.asking ||
		fact.owner != "" && c.owner != "" && fact.owner != c.owner || recast(fact, c) || standsIn(fact, c) || rejoined(fact, c) || g.addsHistory(fact, c) ||
		changesMood(fact, c) || negationMoves(fact, c) || addsRate(fact, c) || movesEach(fact, c) || addsOnly(fact, c) || changesOwner(fact, c) || takesSubjectsPlace(fact, c) {
		return g.missAll(Altered, c.tokens, depth)
	}
	if !g.keepsRule(fact, c) {
		return g.missAll(Unqualified, c.tokens, depth)
	}
	if possesses(c) && !hasClass(fact.tokens, lex.We|lex.You|lex.State) && !fact.done && hasClass(fact.tokens, lex.Order|lex.Event) {
		return g.missAll(Altered, c.tokens, depth) // what is on order is not in hand
	}
	if fact.can && !fact.denied && !c.can && !c.asking && fact.any(isEvent) && !c.has("available") {
		return g.missAll(Unqualified, c.tokens, depth) // it may start then, which is not that it does
	}
	if c.can && c.party == lex.We && !fact.can && !c.asking && c.any(isEvent) && !fact.has("available") {
		return g.missAll(Promise, c.tokens, depth)
	}
	state := fact.denied || c.any(func(it *item) bool { return it.Is(lex.State) })
	for i := range fact.items {
		var kept bool
		switch it := &fact.items[i]; {
		case it.Kind == token.Word && (it.Is(lex.Hedge) || it.role == lex.Per):
			kept = c.has(it.Key)
		case it.Kind == token.Word && it.Capital && token.At(fact.tokens, it.at-1).Kind == token.Time: // a time zone
			kept = c.has(it.Key) || !c.any(isTime)
		case it.role == lex.Per: // 1箱あたり
			kept = c.any(func(said *item) bool { return said.role == lex.Per })
		case it.Kind == token.Number && partOf(fact, i, c):
			kept = c.any(func(said *item) bool { return said.IsValue() && g.same(said, it) })
		case narrows(fact, c, it):
			kept = (g.asked(it.Key) || it.Capital && g.mentions(it.Token, false) && len(g.misses) == 0 && g.supported) && !fact.denied || g.named(it.Token)
		case it.Key == "available" && it.Kind == token.Word: // a date that is only available is not the date
			kept = c.has(it.Key) || c.has("open") || c.can || c.asking || fact.denied || g.listsAll(fact, c)
		case state && (isDay(it) || it.label && it.subject), it.IsValue() && (fact.denied || it.subject && strict(it.role)):
			kept = c.any(func(said *item) bool { return said.IsValue() && rivals(said, it) })
		case it.Key == "allow" && fact.denied:
			kept = c.has(it.Key) || c.can || imperative(c.tokens)
		case it.Kind == token.Word && fact.denied && !it.anchor && !it.Is(lex.Order): // to deny of less is to deny more
			kept = c.has(it.Key)
		case it.label && it.role == lex.To && fact.any(isEvent) && !c.any(isEvent): // bound for gate 4 is not at gate 4
			kept = !c.any(func(said *item) bool { return said.label && said.role != lex.To && g.same(said, it) && c.any(isAmount) })
		case it.Kind == token.Word && !it.anchor && !it.inherited && !c.has(it.Key):
			kept = dispensable(fact, c, it) && (c.asking || !obscure(fact, it) || g.mentions(it.Token, true))
		default:
			continue
		}
		if !kept {
			return g.missAll(Unqualified, c.tokens, depth)
		}
	}
	return nil
}

// partOf reports whether item i is a part of a whole that the claim gives: the 45 of "45 of the 120".
func partOf(fact *claim, i int, c *claim) bool {
	if i+1 == len(fact.items) || fact.items[i].label || token.At(fact.tokens, fact.items[i].at+1).Key != "of" {
		return false
	}
	whole := &fact.items[i+1]
	return whole.Kind == token.Number && !c.has("order") && c.any(func(it *item) bool { return it.Kind == token.Number && it.Key == whole.Key })
}

func (g *grounder) listsAll(fact, c *claim) bool {
	n := 0
	return !fact.any(func(known *item) bool {
		if !known.IsValue() {
			return false
		}
		n++
		return !c.any(func(said *item) bool { return said.IsValue() && g.same(said, known) })
	}) && n > 1
}

// recast reports whether a claim gives the fact's words other parts: its subject
// and object change places, or the desk stands in for someone that it names.
func recast(fact, c *claim) bool {
	noun := func(it *item) bool { return it.Kind == token.Word && !it.anchor && !it.inherited && !isPredicate(it) }
	moved := func(subject bool) bool {
		return fact.any(func(known *item) bool {
			return noun(known) && known.subject == subject && c.any(func(said *item) bool { return said.Key == known.Key && noun(said) && said.subject != subject })
		})
	}
	if len(fact.items) > 0 && isParty(&fact.items[0]) && c.any(byWord) && !fact.any(byWord) && c.any(func(it *item) bool { return it.subject && it.Key == fact.items[0].Key }) {
		return true // the doer has become the subject of a passive
	}
	if c.party != 0 && fact.party == 0 && !c.asking && len(fact.items) > 0 && fact.any(func(it *item) bool { return isParty(it) && it.role == lex.To && !c.has(it.Key) }) &&
		c.any(func(it *item) bool { return it.Key == fact.items[0].Key && it.role == lex.To }) {
		return true // the sender has become the recipient
	}
	if hasClass(c.tokens, lex.We|lex.You) && !hasClass(fact.tokens, lex.We|lex.You) && !c.asking && fact.any(func(it *item) bool { return token.At(fact.tokens, it.at+1).Key == "subject" && !c.has(it.Key) }) {
		return true
	}
	related := fact.any(func(it *item) bool { return noun(it) && it.Unknown() && !it.Capital && !it.subject })
	if related && c.any(isAgent) == fact.any(isAgent) && !verbLast(&c.tokens[len(c.tokens)-1]) && moved(true) && moved(false) {
		return true
	}
	return c.party != 0 && fact.party == 0 && !c.asking && len(fact.items) > 0 && fact.items[0].Unknown() && fact.items[0].at == 0 && !c.has(fact.items[0].Key)
}

// obscure reports whether a fact's word is unlisted and stands where it may qualify what is said, and not only name it.
func obscure(fact *claim, word *item) bool {
	if !word.Unknown() || word.Is(lex.Light) || word.Capital && word.at > 0 {
		return false
	}
	before, after := fact.tokens[:word.at], fact.tokens[word.at:]
	if verbLast(word.Token) {
		return word.Script != fold.Katakana && word.role != lex.From && (hasKey(before, "topic") || hasKey(before, ":")) && !hasClass(fact.tokens, lex.And) &&
			token.At(after, 1).Key != "of" && word.at < len(fact.tokens)-2
	}
	if word.subject && !hasKey(before, ",") && !hasKey(before, "-") && !slices.ContainsFunc(before, func(t token.Token) bool { return t.IsValue() && !t.Is(lex.Ordinal) }) {
		return word.Past && word.at == 0 && hasKey(after, ",")
	}
	return !hasClass(fact.tokens, lex.And) && !token.At(after, 1).Is(lex.Thing)
}

// dispensable reports whether a claim is still true to the fact without one of the fact's words.
func dispensable(fact, c *claim, word *item) bool {
	later := func(it *item) bool {
		return it.at > word.at && c.any(func(said *item) bool {
			return said.Kind == it.Kind && said.Key == it.Key && said.Day == it.Day && !said.subject
		})
	}
	ownSubject := hasClass(c.tokens, lex.Verb) && c.any(func(it *item) bool { return it.subject && !it.inherited && (it.Is(lex.Thing) || it.identifies()) })
	switch {
	case word.Key == "deliver" && c.has("driver") && c.any(func(it *item) bool { return it.label && it.role == lex.To }):
		return true
	case word.Key == "require" && !c.asking: // what must be is not what is, or what may be
		return hasClass(c.tokens, lex.Request) || !hasClass(c.tokens, lex.Verb) || slices.ContainsFunc(c.tokens, func(t token.Token) bool { return t.Key == "should" })
	case word.subject && word.Is(lex.Order) && word.Is(lex.Info) && (!c.asking || hasClass(c.tokens, lex.Request)): // where invoices go is not where quotes go
		return !c.any(func(it *item) bool { return it.Kind == token.Word && it.Is(lex.Order) && !it.anchor })
	case c.asking, word.Is(lex.State | lex.Order), word.Is(lex.Convey) && word.Past:
		return true
	case word.Capital && word.at > 0, verbLast(word.Token), hasClass(fact.tokens, lex.And) && !word.subject:
		return true
	case word.Is(lex.Event): // the inspection of the order is in Building C, but the order is not
		return !word.subject || c.any(isEvent) || !ownSubject || c.any(isDay)
	case !fact.any(isValue) && !word.subject: // helmets are required in the yard, and neither everywhere nor merely in it
		return false
	}
	// What says how the subject stands to the rest: visitors may park in lot B, but are not in it.
	return word.subject || word.Is(lex.Thing) || !ownSubject || !fact.any(later)
}
