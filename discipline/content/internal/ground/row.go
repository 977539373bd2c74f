package ground

import (
	"slices"
	"strings"

	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// row is a fact written as fields, such as "due date: 6 October; quantity: 48".
// It is about one thing and has no sentence of its own, so a reply must supply the words around it.
type row []field

type field struct {
	label []token.Token
	value claim
	name  string   // the key of the whole value, if it is text
	role  lex.Role // from or to, if the label says so
}

// newRow reads tokens as fields, or gives nil if they are prose.
func newRow(tokens []token.Token) row {
	if len(tokens) == 0 || len(tokens) > 4*longest || tokens[len(tokens)-1].Kind == token.Stop {
		return nil
	}
	var r row
	for len(tokens) > 0 {
		end := slices.IndexFunc(tokens, func(t token.Token) bool { return t.Key == ";" || t.Key == "\n" })
		if end < 0 {
			end = len(tokens)
		}
		colon := slices.IndexFunc(tokens[:end], func(t token.Token) bool { return t.Key == ":" })
		if colon < 1 || colon > 5 || colon == end-1 || slices.ContainsFunc(tokens[:colon], func(t token.Token) bool { return t.Kind != token.Word }) {
			return nil
		}
		if end-colon > 4 && slices.ContainsFunc(tokens[colon:end], func(t token.Token) bool { return t.Is(lex.Verb) && !t.Capital }) {
			return nil // a sentence under a heading
		}
		f := field{label: tokens[:colon], value: newClaim(tokens[colon+1 : end])}
		for i := range f.label {
			if t := &f.label[i]; t.Role == lex.From || t.Role == lex.To || strict(t.Role) {
				f.role = t.Role
			}
			f.value.denied = f.value.denied != f.label[i].Is(lex.Not|lex.Opposite)
		}
		if f.value.any(func(it *item) bool {
			return it.Kind == token.Word && (it.Capital || !it.anchor) && !it.Is(lex.Unit|lex.Yes)
		}) && !f.value.denied {
			f.name = nameOf(f.value.tokens)
		}
		r, tokens = append(r, f), tokens[min(end+1, len(tokens)):]
	}
	return r
}

func nameOf(tokens []token.Token) string {
	var b strings.Builder
	for i := range tokens {
		b.WriteString(tokens[i].Key)
		b.Write([]byte{byte(tokens[i].Day.Month), byte(tokens[i].Day.Day)})
	}
	return b.String()
}

// joinNames turns each whole text value that the reply quotes into one token,
// so that the figures and full stops inside a name are not read as the reply's own.
func joinNames(tokens []token.Token, rows []row) []token.Token {
	mark := func(t *token.Token) bool { return t.Kind == token.Pause || t.Kind == token.Stop }
	n := 0
	for i := 0; i < len(tokens); n++ {
		t, length := tokens[i], 0
		for _, r := range rows {
			for f := range r {
				j := i
				for k := 0; k < len(r[f].value.tokens) && r[f].name != "" && j >= 0; k++ {
					want := &r[f].value.tokens[k]
					if j > i && j < len(tokens) && mark(&tokens[j]) && !mark(want) {
						j++
					}
					switch got := token.At(tokens, j); {
					case j < len(tokens) && got.Key == want.Key && got.Day == want.Day && got.Is(lex.Opposite) == want.Is(lex.Opposite):
						j++
					case !mark(want):
						j = -1
					}
				}
				if j-i > length {
					length = j - i
					t = token.Token{Kind: token.Name, Key: r[f].name, Start: tokens[i].Start, End: tokens[j-1].End, Script: tokens[i].Script}
					if length == 1 && tokens[i].Kind == token.Word {
						t.Word = tokens[i].Word
					}
				}
			}
		}
		tokens[n] = t
		i += max(length, 1)
	}
	return tokens[:n]
}

func (f *field) labelled(key string) bool {
	for i := range f.label {
		if f.label[i].Key == key {
			return true
		}
	}
	return f.role == lex.From && (key == "ship" || key == "origin" || key == "start") || f.role == lex.To && (key == "deliver" || key == "destination")
}

// counting reports whether the label says only that the value is a quantity.
func (f *field) counting() bool {
	return !slices.ContainsFunc(f.label, func(t token.Token) bool { return !t.Is(lex.Count | lex.Function | lex.Order) })
}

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
		case (noun == "" || noun == it.Key) && r.mayBeCalled(c, it, used):
			noun = it.Key
		default:
			return g.miss(Unsupported, it.Token, depth)
		}
		depth++
	}
	if denied != c.denied {
		return g.missAll(Contradicted, c.tokens, depth)
	}
	if c.done && !c.asking && c.any(isEvent) && !slices.ContainsFunc(used, func(f *field) bool { return slices.ContainsFunc(f.label, func(t token.Token) bool { return t.Past }) }) {
		return g.missAll(Altered, c.tokens, depth)
	}
	for i := range r {
		f := &r[i]
		dropped := func(t token.Token) bool {
			return t.Is(lex.Hedge) && !t.Capital && !c.has(t.Key) && !c.any(func(it *item) bool { return it.Kind == token.Name && it.Key == f.name })
		}
		status := len(f.value.items) <= 2 && slices.ContainsFunc(f.value.tokens, func(t token.Token) bool { t.Capital = false; return dropped(t) && f.labelled("status") })
		if status || slices.Contains(used, f) && (slices.ContainsFunc(f.label, dropped) || slices.ContainsFunc(f.value.tokens, dropped) || f.labelled("available") && !c.has("available") && !c.can && !c.asking) {
			return g.missAll(Unqualified, c.tokens, depth)
		}
	}
	return nil
}

// presents reports whether a loose word only presents the row. It does not when
// it passes judgement on a date, says what the desk wants, or adds to a quantity.
func presents(c *claim, word *item) bool {
	switch {
	case word.Is(lex.Loaded):
		return token.At(c.tokens, word.at+1).Kind != token.Number || token.At(c.tokens, word.at+2).Unknown()
	case c.asking:
		return true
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
			if sameRole(said, &known, &f.value) && r.measures(f, said, &known) {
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
	if !it.Unknown() && !(it.Is(lex.Thing) && !it.Is(lex.Tag) && used[0].name != "" && token.At(c.tokens, it.at+1).Is(lex.Generic)) || it.Past || it.Capital && it.at > 0 || verbLast(it.Token) || slices.ContainsFunc(r, func(f field) bool { return f.labelled("item") }) {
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
