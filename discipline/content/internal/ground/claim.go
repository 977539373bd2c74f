package ground

import (
	"slices"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// item is a value, or a word that means something, with what ties it to its neighbours.
type item struct {
	*token.Token
	at   int // index in the claim's tokens
	role lex.Role

	// Of a number: the first and last word of what it counts, measures or labels.
	of, head string
	measure  bool // of is a unit
	label    bool // gate 4, not 4 gates
	order    bool // it labels an order, an invoice or the like
	loose    bool // of is only the nearest word before it

	lead      string // of a value: the word that says what it is the value of
	anchor    bool   // of a word: a number's of or head
	subject   bool   // it comes before the verb
	inherited bool   // it was said earlier in the sentence
}

// claim is one thing that a fact or a reply says. Both are read by the same
// code, so a fact always supports its own words.
type claim struct {
	tokens []token.Token
	items  []item
	denied bool
	done   bool      // it has happened
	can    bool      // it is only possible
	party  lex.Class // We or You, if that is the subject
	owner  string    // "our" or "your", if the subject has one
	asking bool
	fact   int // which fact it is part of
	source int // and which sentence
}

func (c *claim) has(key string) bool {
	for i := range c.items {
		if it := &c.items[i]; it.Key == key && it.Kind == token.Word {
			return true
		}
	}
	return false
}

func (c *claim) any(test func(*item) bool) bool {
	for i := range c.items {
		if test(&c.items[i]) {
			return true
		}
	}
	return false
}

func isValue(it *item) bool  { return it.IsValue() }
func isAmount(it *item) bool { return it.Kind == token.Number && !it.label }
func isEvent(it *item) bool  { return it.Is(lex.Event) && !it.anchor }

// identifies reports whether the value names a thing, as an order number does.
func (it *item) identifies() bool { return it.label || it.Kind == token.Code }

// numbersOrder reports whether the value may be the number of an order, and not that of a gate or a room.
func (it *item) numbersOrder() bool { return it.order || it.Kind == token.Code && !it.label }

// meaningful reports whether a token says something that needs evidence.
func meaningful(t *token.Token) bool {
	if t.Kind != token.Word {
		return t.IsValue()
	}
	return !t.Is(lex.Function|lex.Generic|lex.Counter|lex.Request) || t.Is(lex.Hedge|lex.Event|lex.Thing)
}

func verbLast(t *token.Token) bool { return t.Script > fold.Spaced }

func newClaim(tokens []token.Token) claim {
	c := claim{tokens: tokens, items: make([]item, 0, (len(tokens)+3)/2)}
	role, roleAt, verb, finite := lex.NoRole, 0, false, false
	for i := range tokens {
		t := &tokens[i]
		if t.Is(lex.Not|lex.Opposite) && (!t.Is(lex.And) || !c.denied) { // "nor" only carries a denial on
			c.denied = !c.denied
		}
		if (t.Key == "our" || t.Key == "your") && !verb && !token.At(tokens, i+1).Is(lex.Order|lex.Event|lex.Generic|lex.Info) {
			c.owner = t.Key
		}
		c.can = c.can || t.Is(lex.Can)
		if t.Is(lex.We|lex.You) && !verb && c.party == 0 {
			c.party = t.Class & (lex.We | lex.You)
		}
		switch {
		case t.Is(lex.Done) && (t.Is(lex.Verb) || token.At(tokens, i+1).Is(lex.Event) || verbLast(t) && (!t.Is(lex.That) || i == len(tokens)-1)):
			c.done = true
		case t.Past && t.Is(lex.Event): // "it shipped" and "has shipped", but not "is shipped"
			before := token.At(tokens, i-1)
			c.done = c.done || before.Is(lex.Verb) && before.Is(lex.Perceive) || !finite && !verbLast(t)
		}
		finite = finite || t.Is(lex.Verb)
		verb = verb || t.Is(lex.Verb) || t.Is(lex.Event) && (len(c.items) > 0 || token.At(tokens, i-1).Role == lex.To)

		switch last := len(c.items) - 1; {
		case t.Role != lex.NoRole && t.Is(lex.After):
			if last = c.valueBefore(i); last >= 0 {
				if was := c.items[last].role; t.Role != lex.By || was != lex.Before && was != lex.Following { // 2日前までに is still before
					c.items[last].role = t.Role
				}
			} else if strict(t.Role) {
				c.items = append(c.items, item{Token: t, at: i})
			}
		case t.Key == "a" && last > 0 && c.items[last].at == i-1 &&
			(c.items[last-1].Kind == token.Number && token.At(tokens, i+1).Is(lex.Thing) || token.At(tokens, i+1).Is(lex.Unit) && c.any(isAmount)):
			role, roleAt = lex.Per, i // 48 racks a pallet
		case t.Role != lex.NoRole && t.Is(lex.Function):
			if !strict(role) {
				role, roleAt = t.Role, i
			}
		case meaningful(t), t.Is(lex.Unit) && (role == lex.Per || token.At(tokens, i-1).Kind == token.Number):
			it := item{Token: t, at: i, role: role, subject: !verb}
			if last >= 0 && t.IsValue() && role == lex.NoRole {
				c.continueRange(&it)
			}
			c.items = append(c.items, it)
			if t.IsValue() || !t.Is(lex.Tag) && role <= lex.Following || role == lex.Per {
				role = lex.NoRole
			}
		}
	}
	if thing := slices.IndexFunc(c.items, func(it item) bool { return it.Is(lex.Thing) }); role == lex.Per && thing >= 0 {
		c.items[thing].role = role // the pumps weigh 42 kg each
	} else if strict(role) && role != lex.About { // "on 6 October or just before"
		c.items = append(c.items, item{Token: &tokens[roleAt], at: roleAt})
	}
	c.shareRoles()
	c.bindNumbers()
	c.findLeads()
	return c
}

// shareRoles extends a bound to the values that it also governs: both halves of "by 5 pm on 30 April",
// the date of a deadline, and both measures in "must not exceed 2 m or 800 kg".
func (c *claim) shareRoles() {
	deadline := c.has("deadline")
	limits := func(t token.Token) bool { return t.Role == lex.AtMost && t.Is(lex.Verb) }
	var last *item
	for i := range c.items {
		it := &c.items[i]
		moment := isDay(it) || it.Kind == token.Time
		switch {
		case !it.IsValue():
			continue
		case last != nil && moment && it.role == lex.By && last.role == lex.NoRole && isDay(last) && it.at-last.at <= 2 && !isDay(it) && !c.tokens[it.at-1].Is(lex.Function):
			last.role = lex.By // 4月30日17時までに
		case it.role != lex.NoRole:
		case moment && (deadline || last != nil && last.role == lex.By && it.at-last.at <= 2 && isDay(it) != isDay(last)):
			it.role = lex.By
		case last != nil && last.role == lex.AtMost && it.Kind == token.Number && c.tokens[it.at-1].Is(lex.And) && slices.ContainsFunc(c.tokens, limits):
			it.role = lex.AtMost
		}
		last = it
	}
}

func strict(r lex.Role) bool { return r >= lex.Before }

// valueBefore finds the item that a role at token i follows: a value, passing over its unit, or else a word.
func (c *claim) valueBefore(i int) int {
	last := len(c.items) - 1
	if c.tokens[i].Role >= lex.AtMost && c.tokens[i].Role != lex.Per { // a bound is a number's, whatever its unit: 1.8 kg/m2 or more
		for at := last; at >= max(0, last-3) && i-c.items[at].at <= 5; at-- {
			if c.items[at].Kind == token.Number {
				return at
			}
		}
	}
	if last > 0 && c.items[last-1].Kind == token.Number && c.items[last].Is(lex.Unit|lex.Thing) && c.items[last].at-c.items[last-1].at <= 2 {
		return last - 1
	}
	if last >= 0 && i-c.items[last].at > 3 {
		return -1
	}
	return last
}

// continueRange reads "8:00-16:00" and "between 8:00 and 16:00" as from and to.
func (c *claim) continueRange(it *item) {
	last, units := len(c.items)-1, 0
	for ; last > 0 && c.items[last].Is(lex.Unit) && c.items[last].Kind == token.Word; last-- { // between 2 kg and 5 kg
		units++
	}
	before, between := &c.items[last], &c.tokens[it.at-1]
	if before.Kind != it.Kind || before.at != it.at-2-units || units > 0 && before.role != lex.From {
		return
	}
	if between.Key == "-" || between.Key == "~" || (between.Is(lex.And) || between.Is(lex.After)) && before.role == lex.From {
		before.role, it.role = lex.From, lex.To
	}
}

// bindNumbers finds what each number counts, measures or labels.
func (c *claim) bindNumbers() {
	for i := len(c.items) - 1; i >= 0; i-- {
		it := &c.items[i]
		if i+1 < len(c.items) && c.items[i+1].role == lex.To && c.items[i+1].Kind == it.Kind && it.IsValue() && it.role == lex.NoRole && c.items[i+1].at == it.at+2 && !it.label {
			it.role = lex.From // 8:00 to 16:00
		}
		if it.Kind != token.Number && it.Kind != token.Code {
			continue
		}
		before, after := c.neighbour(i, -1), c.neighbour(i, 1)
		ordinal := it.Is(lex.Ordinal) || token.At(c.tokens, it.at+1).Is(lex.Ordinal) || token.At(c.tokens, it.at-1).Is(lex.Ordinal)
		counted := token.At(c.tokens, it.at+1).Is(lex.Counter) && !ordinal
		switch {
		case it.Is(lex.Mark):
			it.of, it.head, it.measure = "day", "day", true
		case after != nil && after.Is(lex.Unit) && it.Kind == token.Number:
			it.of, it.head, it.measure, after.anchor = after.Key, after.Key, true, true
		case after != nil && ordinal && after.Is(lex.Tag):
			it.of, it.head, it.label, after.anchor = after.Key, after.Key, true, true
			it.role = max(it.role, after.role)
		case before != nil && before.Is(lex.Order) && it.Kind == token.Number && (before.Past || after != nil && c.tokens[it.at-1].Key == ":"): // ordered: 146
			if it.loose = after == nil; after != nil {
				it.of, it.head, after.anchor = after.Key, after.Key, true
			}
		case before != nil && before.Is(lex.Tag) && !counted && (after == nil || !after.Is(lex.Thing) || it.Kind == token.Code):
			it.of, it.head, it.label, before.anchor = before.Key, before.Key, true, true
			it.order = before.Is(lex.Order)
		case it.Kind == token.Code:
		case after != nil && !after.Is(lex.Event|lex.State|lex.Hedge):
			it.of = after.Key
			for n := 0; after != nil && n < 3 && !after.Is(lex.Event|lex.State|lex.Hedge) && (n == 0 || !after.Past); n++ {
				if it.head, after.anchor = after.Key, true; after.Is(lex.Thing) {
					break
				}
				after = c.neighbour(slices.IndexFunc(c.items, func(other item) bool { return other.at == after.at }), 1)
			}
		case i+1 < len(c.items) && c.items[i+1].Kind == token.Number && c.items[i+1].at == it.at+2 && !c.items[i+1].label && !c.items[i+1].loose:
			next := &c.items[i+1] // 4 to 6 weeks
			it.of, it.head, it.measure = next.of, next.head, next.measure
		case i > 1 && c.items[i-2].role == lex.Per && c.items[i-2].Kind == token.Number: // 1箱あたり25個 does not count boxes
			if it.loose = true; i > 2 && c.items[i-3].Kind == token.Word {
				it.of, it.head = c.items[i-3].Key, c.items[i-3].Key
			}
		case i > 0 && c.items[i-1].Kind == token.Word && (!c.items[i-1].Is(lex.Order) || !hasClass(c.tokens, lex.Count)):
			word := &c.items[i-1]
			word.anchor = word.anchor || counted && verbLast(word.Token) && word.Is(lex.Thing) && !word.Is(lex.Order) // ラックは48台
			it.of, it.head, it.loose = word.Key, word.Key, !word.anchor || !counted
		default:
			it.loose = true
		}
	}
}

// neighbour gives the word next to item i, if only a counter, "number" or the like stands between them.
func (c *claim) neighbour(i, step int) *item {
	if step > 0 && i+1 < len(c.items) && c.items[i+1].Kind == token.Code && c.items[i+1].at == c.items[i].at+1 {
		i++ // 200 M8 bolts
	}
	if i+step < 0 || i+step >= len(c.items) || c.items[i+step].Kind != token.Word {
		return nil
	}
	other := &c.items[i+step]
	for at := c.items[i].at + step; at != other.at; at += step {
		t := &c.tokens[at]
		numbered := step < 0 && (t.Is(lex.Generic) && t.Is(lex.Info) || t.Key == ":")
		if !numbered && !t.Is(lex.Counter) && (t.Key != "of" || step < 0 || !c.tokens[at-1].Is(lex.Counter)) {
			return nil
		}
	}
	return other
}

// findLeads ties each value to the event, or else the word, that comes before
// it; or after it, in a claim that puts its values first.
func (c *claim) findLeads() {
	first := slices.IndexFunc(c.items, func(it item) bool { return !it.anchor && !it.identifies() })
	i, step := 0, 1
	if first >= 0 && c.items[first].IsValue() {
		i, step = len(c.items)-1, -1
	}
	lead, event := "", false
	for ; i >= 0 && i < len(c.items); i += step {
		switch it := &c.items[i]; {
		case it.measure && step > 0 && i+2 < len(c.items) && c.items[i+2].Is(lex.Plain) && (c.items[i+2].at == it.at+2 || c.items[i+2].at == it.at+3 && c.tokens[it.at+2].Key == "in"):
			it.lead = c.items[i+2].Key // 600 mm wide, or in width
			i += 2
		case it.IsValue():
			it.lead, event = lead, false
		case !it.anchor && (!event || it.Is(lex.Event)):
			lead, event = it.Key, it.Is(lex.Event)
		}
	}
}

// rivals reports whether two values answer the same question, as two dates or two counts of racks do.
func rivals(a, b *item) bool {
	if a.identifies() && b.identifies() {
		return a.of == b.of || a.of == "" || b.of == ""
	}
	if a.Kind == token.Number && b.Kind == token.Number {
		return a.label == b.label && (a.head == b.head || a.loose || b.loose)
	}
	return a.Kind == b.Kind && a.IsValue() || isDay(a) && isDay(b)
}

func isDay(it *item) bool {
	return it.Kind == token.Date || it.Kind == token.Weekday || it.Kind == token.Relative
}
