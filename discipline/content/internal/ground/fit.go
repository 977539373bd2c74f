package ground

import (
	"slices"

	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// fits checks a claim against a row.
func (g *grounder) fits(r row, c *claim) *Miss {
	depth, denied := 0, false
	var used []*field
	for i := range c.items {
		it := &c.items[i]
		if !it.IsValue() || it.inherited {
			continue
		}
		if f := g.fieldOf(r, c, it); f != nil {
			used, denied, depth = append(used, f), denied || f.value.denied, depth+2
		} else if it.Spelled && it.Key == "1" && it.subject && token.At(c.tokens, it.at+1).Unknown() {
			continue // "one model is …" picks one out
		} else if !g.echoes(it) || slices.ContainsFunc(r, func(f field) bool { return f.value.any((*item).identifies) || hasClass(f.label, lex.Order) }) {
			return g.miss(Misplaced, it.Token, depth)
		}
	}
	if len(used) == 0 && g.supported && r.praises(c) {
		return nil
	}
	if len(used) == 0 {
		return g.missAll(Unsupported, c.tokens, 0)
	}
	if g.addsHistory(&used[0].value, c) || possesses(c) && slices.ContainsFunc(r, func(f field) bool { return hasClass(f.label, lex.Order) }) {
		return g.missAll(Altered, c.tokens, depth)
	}
	rated := func(f field) bool {
		return f.role == lex.Per || hasKey(f.value.tokens, "/") || f.value.any(isRate) || hasKey(f.label, "unit")
	}
	if addsRate(&used[0].value, c) && used[0].role < lex.AtMost && !slices.ContainsFunc(r, rated) && !c.any(func(it *item) bool { return isRate(it) && it.subject }) {
		return g.missAll(Altered, c.tokens, depth)
	}
	noun := ""
	for i := range c.items {
		it := &c.items[i]
		if it.Kind != token.Word || it.inherited {
			continue
		}
		at := slices.IndexFunc(r, func(f field) bool { return f.labelled(it.Key) || f.value.has(it.Key) })
		switch {
		case at >= 0:
			denied = denied || r[at].value.denied
		case it.Is(lex.Loose) && presents(c, it), idle(c, it), it.Key == "if" && hasClass(c.tokens, lex.You):
		case (noun == "" || noun == it.Key) && r.mayBeCalled(c, it, used) && !g.cites(it.Token):
			noun = it.Key
		default:
			return g.miss(Unsupported, it.Token, depth)
		}
		depth++
	}
	if denied != c.denied {
		return g.missAll(Contradicted, c.tokens, depth)
	}
	happened := func(f *field) bool { return slices.ContainsFunc(f.label, func(t token.Token) bool { return t.Past }) }
	if c.done && !c.asking && c.any(isEvent) && !slices.ContainsFunc(used, happened) {
		return g.missAll(Altered, c.tokens, depth)
	}
	for i := range r {
		if f := &r[i]; f.conditionDropped(c, slices.Contains(used, f)) {
			return g.missAll(Unqualified, c.tokens, depth)
		}
	}
	return nil
}

// conditionDropped reports whether a claim leaves out what qualifies a field that it uses, or the status of the whole row.
func (f *field) conditionDropped(c *claim, used bool) bool {
	if !used && !f.labelled("status") {
		return false
	}
	dropped := func(t token.Token) bool { return t.Is(lex.Hedge) && !c.has(t.Key) }
	quoted := c.any(func(it *item) bool { return it.Kind == token.Name && it.Key == f.name })
	offered := f.labelled("available") && !c.has("available") && !c.can && !c.asking
	return offered || slices.ContainsFunc(f.label, dropped) || !quoted && slices.ContainsFunc(f.value.tokens, dropped)
}

// presents reports whether a loose word only presents the row. It does not when
// it passes judgement on a date, says what the desk wants, or adds to a quantity.
func presents(c *claim, word *item) bool {
	switch {
	case word.Is(lex.Loaded):
		return token.At(c.tokens, word.at+1).Kind != token.Number || token.At(c.tokens, word.at+2).Unknown()
	case c.asking:
		return true
	case word.Is(lex.Assent) && token.At(c.tokens, word.at-1).Key == "be": // you should be fine
		return false
	case token.At(c.tokens, word.at-1).Is(lex.We):
		return !word.Is(lex.Polite)
	}
	return !c.any(func(it *item) bool { return it.subject && isDay(it) }) || c.any(func(it *item) bool { return it.Kind == token.Name })
}

// praises reports whether a claim only calls the row's subject a good one of its kind.
func (r row) praises(c *claim) bool {
	last := &c.tokens[len(c.tokens)-1]
	named := func(t *token.Token) bool {
		return t.Unknown() && slices.ContainsFunc(r, func(f field) bool { return f.labelled(t.Key) })
	}
	return !c.denied && token.At(bare(c.tokens), 0).Is(lex.Pronoun) && (named(last) || last.Is(lex.Generic)) && len(c.items) > 0 &&
		!c.any(func(it *item) bool { return !named(it.Token) && (!it.Is(lex.Loose) || it.Is(weighty)) })
}

// fieldOf finds the field that a value of the reply comes from.
func (g *grounder) fieldOf(r row, c *claim, said *item) *field {
	for i := range r {
		f := &r[i]
		if said.Kind == token.Name && said.Key == f.name && !r.misled(f, c, said) {
			return f
		}
		for j := range f.value.items {
			known := f.value.items[j]
			if !known.IsValue() || !g.same(said, &known) || r.misled(f, c, said) || misled(&f.value, c, said, &known) {
				continue
			}
			if known.role == lex.NoRole && (strict(f.role) || said.role == f.role || said.role == lex.From && isDay(said)) {
				known.role = max(f.role, min(said.role, lex.From))
			}
			if sameRole(said, &known, &f.value) && !unbounds(&f.value, said) && r.measures(f, said, &known) {
				return f
			}
		}
	}
	return nil
}

// measures reports whether a number counts what its field does.
func (r row) measures(f *field, said, known *item) bool {
	switch {
	case said.Kind != token.Number:
		return !said.label || said.Kind != token.Code || f.labelled(said.of) || sameThing(said, known) && !hasClass(f.label, lex.Tag)
	case known.of != "":
		return sameThing(said, known)
	case f.labelled(said.of) || f.labelled(said.head):
		return said.loose || said.label == (hasClass(f.label, lex.Tag) && !hasClass(f.label, lex.Count) || f.labelled("number") && hasClass(f.label, lex.Tag))
	case said.measure || said.label:
		return false
	}
	// "Quantity" counts anything that no other figure of the row is about.
	return (f.counting() || said.loose) && !slices.ContainsFunc(r, func(other field) bool {
		return other.name == "" && (other.labelled(said.of) || other.labelled(said.head)) && other.value.any(func(it *item) bool { return it.Kind == token.Number })
	})
}

// misled reports whether the reply ties a field's value to another field's label.
func (r row) misled(f *field, c *claim, said *item) bool {
	if f.role == lex.From && said.role == lex.To || f.role == lex.To && said.role == lex.From {
		return true
	}
	if said.lead == "" || f.labelled(said.lead) || said.Kind == token.Number && !said.loose {
		return false
	}
	event := c.any(func(it *item) bool { return it.Key == said.lead && it.Is(lex.Event) })
	if event && (hasClass(f.label, lex.Event) || f.role == lex.From || f.role == lex.To) && (isDay(said) || said.Kind == token.Time || f.role != lex.NoRole) {
		return true
	}
	return slices.ContainsFunc(r, func(other field) bool {
		if !other.labelled(said.lead) {
			return false
		}
		if said.Kind == token.Name { // the same sort of field: "ship city" and "delivery city"
			return other.name != "" && other.name != f.name && len(f.label) > 1 && len(other.label) > 1 && event && other.label[len(other.label)-1].Key == f.label[len(f.label)-1].Key
		}
		return other.name == "" && other.value.any(func(it *item) bool { return it.Kind == said.Kind })
	})
}

// mayBeCalled reports whether a word can be the common noun for what the row
// describes. It cannot where the row names its item, or where the desk knows
// the word as something in particular, or where the word says something of the thing.
func (r row) mayBeCalled(c *claim, it *item, used []*field) bool {
	owner := it.Is(lex.Thing) && !it.Is(lex.Tag) && used[0].name != "" && token.At(c.tokens, it.at+1).Is(lex.Generic) || // the office address
		it.Is(lex.Thing) && !it.Is(lex.Tag) && it.subject && len(used) == 1 && len(used[0].label) == 1 && used[0].labelled("address")
	common := (it.Unknown() || owner) && !it.Past && (!it.Capital || it.at == 0) && !verbLast(it.Token)
	if !common || slices.ContainsFunc(r, func(f field) bool { return f.labelled("item") }) {
		return false
	}
	if c.asking {
		return true // as in any question
	}
	at, described := it.at-1, false
	for ; at >= 0 && (c.tokens[at].IsValue() || meaningful(&c.tokens[at])); at-- {
		described = true
	}
	opener, next := token.At(c.tokens, at), token.At(c.tokens, it.at+1)
	if next.Unknown() || next.Is(lex.Thing) || !opener.Is(lex.Article) && !it.anchor {
		return false
	}
	if f := used[0]; f.name != "" && f.label[len(f.label)-1].Is(lex.Generic) && !hasClass(f.label, weighty) && it.subject {
		return true // whatever has this name or address
	}
	if described || next.Is(lex.Loose) || next.Kind == token.Name {
		return !token.At(c.tokens, at-1).Is(lex.Preposition) || it.anchor || used[0].name != ""
	}
	// As a bare subject or object it must go with a label: "the truck leaves from …".
	return it.subject && c.any(func(word *item) bool {
		return slices.ContainsFunc(used, func(f *field) bool {
			return word.Kind == token.Word && f.labelled(word.Key) || word.role == f.role && f.role != lex.NoRole
		})
	})
}
