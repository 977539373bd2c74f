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
			if f.label[i].Key == "deadline" {
				f.role = lex.By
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
