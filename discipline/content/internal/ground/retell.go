package ground

import (
	"strings"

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
		if token.At(c.tokens, word.at+1).Kind == token.Number && !word.Past { // a carton holds what it contains
			return hasKey(fact.tokens, "contain") && c.party == 0
		}
		return word.Past && dated && (hasKey(fact.tokens, "take place") || fact.has("survey") || fact.has("audit") || fact.has("meet") || fact.has("train")) && token.At(c.tokens, word.at+1).Role == lex.NoRole
	case "remain":
		return dated && !c.any(isAmount) && c.any(isPredicate)
	case "open": // receiving hours
		return hasKey(fact.tokens, "hour") && c.any(isTime) && !c.denied
	case "handle": // whoever is the contact for a matter handles it
		return fact.has("contact") && !word.Past && keepsWords(fact, c, "contact")
	case "contact":
		mailbox := c.any(func(it *item) bool { return it.Kind == token.Link && strings.Contains(it.Key, "@") }) // is for writing to
		return fact.has("handle") && keepsWords(fact, c, "handle") || mailbox && c.party != lex.We && !word.Past
	case "start", "finish": // of a period that the fact gives by its ends
		from, to := fact.any(func(it *item) bool { return isDay(it) && it.role == lex.From }), fact.any(func(it *item) bool { return isDay(it) && it.role == lex.To })
		return from && to && !fact.has("change") && !word.Past && c.any(func(it *item) bool { return isDay(it) && it.lead == word.Key })
	case "deliver": // what is due on a day, and is no paper, is delivered then
		return hasKey(fact.tokens, "due") && dated && !word.Past && !fact.any(isEvent) && !hasClass(fact.tokens, lex.Info) && c.party == 0
	case "run":
		return fact.has("start") && !word.Past && c.any(func(it *item) bool { return it.role == lex.From })
	case "close": // at the end of its hours
		return fact.has("open") && !fact.denied && (c.any(isDay) || !fact.any(isDay)) && c.any(func(it *item) bool { return isTime(it) && it.lead == "close" })
	case "take":
		return fact.has("lead-time") && !word.Past && c.party == 0 && !c.any(isEvent) && c.any(func(it *item) bool { return it.measure })
	case "any":
		return token.At(c.tokens, word.at+1).Key == "question" || token.At(c.tokens, word.at+2).Key == "question"
	case "document": // the required documents are …
		return word.subject && !c.denied && fact.has("require") && hasClass(fact.tokens, lex.Info) && keepsWords(fact, c, "")
	case "direct":
		return fact.has("contact") && c.has("question") && !word.Past
	case "latest", "current":
		return (c.has("version") || c.has("drawing")) && !dated && (fact.has("latest") || fact.has("current"))
	case "earliest":
		return fact.has("available") && c.has("available") && g.soonest(fact, c)
	}
	if suppliesPaper(fact, c, word) {
		return true
	}
	// An address for papers takes any verb of sending.
	return word.Is(lex.Convey) && c.party != lex.We && !word.Past && !word.Is(lex.Plain|lex.Order) && hasClass(fact.tokens, lex.Convey) &&
		c.any(func(it *item) bool { return it.Kind == token.Link })
}

// suppliesPaper reports whether a word is a verb of handing over a paper that the fact requires, and has no verb of its own for.
func suppliesPaper(fact, c *claim, word *item) bool {
	switch word.Key {
	case "provide", "enclose", "prepare", "send", "supply":
		return fact.has("require") && c.party != lex.We && fact.party != lex.We && keepsWords(fact, c, "require") &&
			c.any(func(it *item) bool { return it.Is(lex.Info) && !it.Is(lex.Order) })
	}
	return false
}

// keepsWords reports whether a claim has every word of the fact but the one that it retells.
func keepsWords(fact, c *claim, retold string) bool {
	return !fact.any(func(it *item) bool { return it.Kind == token.Word && it.Key != retold && !c.has(it.Key) })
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
