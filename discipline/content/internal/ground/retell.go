package ground

import (
	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// retells reports whether a word that the fact lacks is only another way to put this kind of fact.
func (g *grounder) retells(fact, c *claim, word *item) bool {
	dated := c.any(isDay)
	switch word.Key {
	case "bring", "driver": // your driver should go to gate 4
		return (word.Key == "bring" || word.subject && hasKey(c.tokens, "should")) && fact.has("deliver") && !fact.done && !dated &&
			c.any(func(it *item) bool { return it.label && it.role == lex.To })
	case "ship": // to ship to a place is to deliver there, though not on the same day
		return fact.has("deliver") && token.At(c.tokens, word.at+1).Role == lex.To && !word.Past && !dated && !c.any(isTime)
	case "hold": // an audit is held, whereas a delivery is held up
		return word.Past && dated && (fact.has("survey") || fact.has("audit") || fact.has("meet") || fact.has("train")) && token.At(c.tokens, word.at+1).Role == lex.NoRole
	case "remain":
		return dated && !c.any(isAmount) && c.any(isPredicate)
	case "open": // receiving hours
		return hasKey(fact.tokens, "hour") && c.any(isTime) && !c.denied
	case "earliest":
		return fact.has("available") && c.has("available") && g.soonest(fact, c)
	}
	// An address for papers takes any verb of sending.
	return word.Is(lex.Convey) && c.party != lex.We && !word.Past && !word.Is(lex.Plain|lex.Order) && hasClass(fact.tokens, lex.Convey) &&
		c.any(func(it *item) bool { return it.Kind == token.Link })
}

func isTime(it *item) bool { return it.Kind == token.Time }

// soonest reports whether the claim's only date is the first of the fact's, which are in order.
func (g *grounder) soonest(fact, c *claim) bool {
	var first *item
	for i := range fact.items {
		switch it := &fact.items[i]; {
		case it.Kind != token.Date:
		case first == nil:
			first = it
		case it.Day.Year != first.Day.Year, it.Day.Month < first.Day.Month, it.Day.Month == first.Day.Month && it.Day.Day < first.Day.Day:
			return false
		}
	}
	return first != nil && c.any(isDay) && !c.any(func(it *item) bool { return isDay(it) && !g.same(it, first) })
}
