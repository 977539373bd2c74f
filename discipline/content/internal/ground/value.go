package ground

import (
	"strconv"
	"time"

	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// same reports whether a value in a reply is the one that a fact records, or follows from it.
func (g *grounder) same(said, known *item) bool {
	switch {
	case said.Kind == token.Weekday && known.Kind == token.Relative:
		weekend := said.Key == "0" || said.Key == "6"
		return known.Key == "weekends" && weekend || known.Key == "weekdays" && !weekend
	case known.Kind != token.Date:
		return said.Kind == known.Kind && said.Key == known.Key
	case said.Kind == token.Date:
		a, b := said.Day, known.Day
		if a.Year != 0 && b.Year == 0 {
			b.Year = int16(g.date(b).Year())
		}
		return (a.Year == 0 || a.Year == b.Year) && (a.Month == 0 || a.Month == b.Month) && (a.Day == 0 || a.Day == b.Day)
	case said.Kind == token.Number:
		return said.Is(lex.Mark) && said.Key == strconv.Itoa(int(known.Day.Day))
	}
	date := g.date(known.Day)
	switch {
	case date.IsZero():
		return false
	case said.Kind == token.Weekday:
		return said.Key == strconv.Itoa(int(date.Weekday()))
	case said.Kind == token.Relative && !g.today.IsZero():
		return said.Key == "today" && date.Equal(g.today) || said.Key == "tomorrow" && date.Equal(g.today.AddDate(0, 0, 1))
	}
	return false
}

// date places a day in its year or, lacking one, at its next occurrence within nine months. Otherwise it is zero.
func (g *grounder) date(d token.Day) time.Time {
	in := func(year int) time.Time {
		return time.Date(year, time.Month(d.Month), int(d.Day), 0, 0, 0, 0, time.UTC)
	}
	switch {
	case d.Month == 0 || d.Day == 0:
		return time.Time{}
	case d.Year != 0:
		return in(int(d.Year))
	case g.today.IsZero():
		return time.Time{}
	}
	date := in(g.today.Year())
	if date.Before(g.today) {
		date = in(g.today.Year() + 1)
	}
	if date.After(g.today.AddDate(0, 9, 0)) {
		return time.Time{} // more likely a day that has just passed
	}
	return date
}

// sameRole reports whether both stand to their statements alike: "by 6 October" is not "on 6 October".
func sameRole(said, known *item, fact *claim) bool {
	a, b := said.role, known.role
	switch {
	case a == b:
		return true
	case said.Kind == token.Word && verbLast(said.Token) && verbLast(known.Token) && (a == lex.From || b == lex.From):
		return false // only the origin has a particle of its own, so any other is the destination
	case said.label && a == lex.From && verbLast(&fact.tokens[len(fact.tokens)-1]): // ロット7以降
		return false
	case said.Kind == token.Word || said.Kind >= token.Code || said.label || known.label:
		relative := func(r lex.Role) bool { return r == lex.Before || r == lex.Following || r == lex.Per }
		if a >= lex.AtMost && b >= lex.AtMost || said.Kind == token.Code && max(a, b) >= lex.AtMost && !said.label { // 5ppm reads as a code
			return false
		}
		if (a == lex.Per || b == lex.Per) && said.Kind == token.Word && said.subject && known.subject && (!fact.any(isAmount) || a == lex.Per && limitsOne(fact, known)) {
			return true // "labels must show" is said of each
		}
		return !relative(a) && !relative(b) && (a != lex.From || b != lex.To) && (a != lex.To || b != lex.From)
	case a == lex.To && b == lex.AtMost && said.measure && !fact.any(func(it *item) bool { return it.role == lex.From }):
		return true // 800kgまで
	case isDay(said) && !fact.has("change") && (spans(said, known) || spans(known, said)):
		return true
	case a == lex.By && b == lex.NoRole && isDay(said) && hasKey(fact.tokens, "due") && (fact.has("survey") || hasClass(fact.tokens, lex.Info)) && !hasClass(fact.tokens, lex.Thing):
		return true // a paper is due by its day, whereas goods come on theirs
	case b == lex.NoRole && said.Kind == token.Time: // a meeting at ten is one from ten
		return a == lex.About || a == lex.From && (fact.has("meet") || fact.has("audit") || fact.has("start"))
	case a == lex.NoRole && said.lead == "close" && said.Kind == token.Time:
		return b == lex.To && fact.has("open")
	case a == lex.NoRole:
		return b == lex.From && said.Kind == token.Time || b == lex.To && fact.has("change")
	}
	return a == lex.To && b == lex.NoRole && said.Kind == token.Number && !said.measure || said.Kind != token.Number && (a == lex.By && b == lex.To && !fact.has("change") || a == lex.To && b == lex.By)
}

// limitsOne reports whether a fact sets a limit on one thing, and so on each: "carton weight limit: 15 kg".
func limitsOne(fact *claim, thing *item) bool {
	return thing.at <= 1 && thing.Is(lex.Thing) && !hasKey(fact.tokens, "total") && !hasKey(fact.tokens, "in total") && !hasKey(fact.tokens, "altogether") &&
		!fact.any(func(it *item) bool {
			return it.role == lex.Per || isAmount(it) && (it.role != lex.AtMost || !it.measure)
		})
}

// bothDays reports whether a claim lists the two days that make up the fact's period: "18-19 March" as "18 and 19 March".
func bothDays(fact, c *claim, said, known *item) bool {
	if said.Kind != token.Date || said.role != lex.NoRole || known.role != lex.From && known.role != lex.To || fact.has("change") || hasKey(c.tokens, "or") || hasKey(fact.tokens, "between") {
		return false
	}
	step := 1
	if known.role == lex.To {
		step = -1
	}
	otherEnd := func(it *item) bool {
		return it.Kind == token.Date && it.Day.Month == known.Day.Month && int(it.Day.Day) == int(known.Day.Day)+step
	}
	return fact.any(func(it *item) bool { return otherEnd(it) && it.role != lex.NoRole && it.role != known.role }) && c.any(otherEnd)
}

// spans reports whether one day is an end of a period, and the other the day on which it starts or finishes.
func spans(end, day *item) bool {
	return day.role == lex.NoRole && (end.role == lex.From && day.lead == "start" || end.role == lex.To && day.lead == "finish")
}

// sameThing reports whether two equal numbers count, measure or label the same thing.
func sameThing(said, known *item) bool {
	switch {
	case said.Kind == token.Code:
		return !said.label || !known.label || said.of == known.of
	case said.Kind != token.Number || known.Kind != token.Number:
		return true
	case said.measure || known.measure:
		return said.of == known.of && said.measure == known.measure
	case said.loose:
		return said.of == "" && !known.label || said.of == known.of || said.of == known.head || !known.label && said.of == known.lead
	case known.loose:
		return said.of == known.of || said.head == known.of
	}
	return said.label == known.label && said.head == known.head
}

// holds finds the fact's value that supports a value of the reply.
func (g *grounder) holds(fact *claim, c *claim, said *item) *item {
	for i := range fact.items {
		known := &fact.items[i]
		if known.IsValue() && g.same(said, known) && (sameRole(said, known, fact) || bothDays(fact, c, said, known)) && sameThing(said, known) && !misled(fact, c, said, known) && g.agreesWithDate(c, said, known) && !unbounds(fact, said) {
			return known
		}
	}
	return nil
}

// unbounds reports whether a figure is given as exact where the fact also has it as a bound: "under 4 mm (4 mm fails)".
func unbounds(fact *claim, said *item) bool {
	return said.role == lex.NoRole && said.measure && fact.any(func(it *item) bool { return it.role >= lex.AtMost && it.Key == said.Key && it.of == said.of })
}

// agreesWithDate makes the weekday of "Tuesday 6 October" come from that date, and not from another.
func (g *grounder) agreesWithDate(c *claim, said, known *item) bool {
	if said.Kind != token.Weekday || known.Kind != token.Date {
		return true
	}
	beside := func(it *item) bool { return it.Kind == token.Date && it.at-said.at <= 2 && said.at-it.at <= 2 }
	return !c.any(beside) || c.any(func(it *item) bool { return beside(it) && g.same(it, known) })
}

// misled reports whether the reply ties a value to the word that the fact ties another value to.
func misled(fact, c *claim, said, known *item) bool {
	property := said.measure && c.any(func(it *item) bool { return it.Key == said.lead && it.Is(lex.Plain) })
	event := func(key string) bool {
		return fact.any(func(it *item) bool { return it.Key == key && isEvent(it) && !it.subject })
	}
	if isDay(said) && said.lead != known.lead && !c.has(known.lead) && event(known.lead) && event(said.lead) && hasClass(fact.tokens, lex.And) {
		return true // it ships by sea and arrives on that day
	}
	return said.lead != known.lead && fact.any(func(other *item) bool {
		if property && other.measure && other.lead == said.lead {
			return true // the height is the one in metres
		}
		return other.IsValue() && other.lead != known.lead && other.lead != "" && rivals(other, known) &&
			(other.lead == said.lead || c.has(other.lead) && !c.has(known.lead))
	})
}

// mention is how the request uses a word or a value.
type mention struct {
	kind     token.Kind
	quantity bool // it only ever counts or measures something
}

func mentions(request []token.Token) map[string]mention {
	all := make(map[string]mention)
	for i := range request {
		t := &request[i]
		if earlier, ok := all[t.Key]; !ok || earlier.quantity {
			all[t.Key] = mention{t.Kind, token.At(request, i+1).Is(lex.Unit | lex.Thing | lex.Counter)}
		}
	}
	return all
}

// echoes reports whether the value is an order number that the asker gave.
func (g *grounder) echoes(it *item) bool {
	if !it.numbersOrder() {
		return false
	}
	// A bare code must look like one, so that a telephone or account number is not passed off as an order.
	m, ok := g.heard()[it.Key]
	return ok && m.kind == it.Kind && !m.quantity && (it.label || it.Key[0] >= 'a')
}
