package rules

import (
	"strings"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
	"github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// money reports whether token i names a currency, and gives the amount's extent.
func money(text *fold.Text, tokens []token.Token, i int) (first, last int, ok bool) {
	t := &tokens[i]
	if t.Kind != token.Word {
		return i, i, t.Kind == token.Number && bareAmount(text, tokens, i)
	}
	first, last = i, i
	if token.At(tokens, i-1).Kind == token.Number {
		first--
	} else if token.At(tokens, i+1).Kind == token.Number {
		last++
	}
	switch {
	case t.Is(lexicon.Currency):
		return first, last, first != last || !token.At(tokens, i+1).Is(lexicon.Thing) // a EUR pallet is no price
	case t.Is(lexicon.MaybeCurrency): // also an everyday word: it needs a figure, and a code needs its capitals
		if t.Is(lexicon.CurrencyCode) {
			return first, last, first != last && t.Capital && text.Upper(int(t.End)-1)
		}
		for j := i - 1; j >= max(0, i-3) && !tokens[j].Is(lexicon.Function|lexicon.Unit|lexicon.Thing); j-- {
			if tokens[j].Kind != token.Word {
				label := token.At(tokens, j-1) // the ISPM 15 mark
				return j, i, tokens[j].Kind == token.Number && (!label.Is(lexicon.Tag) || label.Is(lexicon.Thing|lexicon.Info))
			}
		}
		return first, last, i < last && len(t.Key) <= 3 // Rs 500
	case t.Word == nil:
		return first, last, compound(t, first < i) || prefixed(t, first != last) || first < i && (suffixed(t) || inflected(t))
	case first < i && t.Is(lexicon.Article) && len(t.Key) == 1: // four hundred a rack
		return first, last, token.At(tokens, i+1).Is(lexicon.Thing|lexicon.Counter) && !token.At(tokens, first-1).Is(lexicon.Tag)
	}
	return 0, 0, false
}

// bareAmount reports whether a figure with no unit is written as only money is: "412.50", "40k", "400 each".
func bareAmount(text *fold.Text, tokens []token.Token, i int) bool {
	t, before, next := &tokens[i], token.At(tokens, i-1), token.At(tokens, i+1)
	if before.Is(lexicon.Tag) || before.Key == "code" || next.Is(lexicon.Unit|lexicon.Counter|lexicon.Thing|lexicon.Meridiem) || next.Kind == token.Pause && token.At(tokens, i+2).Kind == token.Number {
		return false
	}
	written := text.S[t.Start:t.End]
	cents := len(written) > 3 && written[len(written)-3] == '.' && !next.Unknown()
	scaled := t.Class == 0 && written[len(written)-1] > '9' && (len(t.Key) > 6 || len(t.Key) > 3 && !next.Unknown() && !before.Is(lexicon.Thing))
	return cents || scaled || next.Role == lexicon.Per && !token.At(tokens, i+2).Is(lexicon.Tag|lexicon.Generic)
}

// compound finds a currency inside an unlisted Japanese or Chinese word: after a
// figure, as in 900豪ドル, or after a numeral of its own, as in 実質五百円.
func compound(t *token.Token, counted bool) bool {
	if t.Script <= fold.Spaced {
		return false
	}
	for i := range t.Key {
		rest := t.Key[i:]
		w := lexicon.Default().Longest(rest)
		if w != nil && w.Class.Has(lexicon.Currency|lexicon.MaybeCurrency) && counted && (w.Text == rest || t.Script == fold.Han) {
			return true
		}
		counted = counted || w != nil && w.Class.Has(lexicon.Numeral|lexicon.Scale)
	}
	return false
}

// suffixed finds a currency with an ending attached, in a script whose endings no file lists: 달러를.
func suffixed(t *token.Token) bool {
	if len(t.Key) > 40 || t.Key[0] < 0xc9 {
		return false
	}
	for i := range t.Key {
		for _, part := range [...]string{t.Key[:i], t.Key[i:]} {
			if w := lexicon.Default().Exact(part); w != nil && w.Class.Has(lexicon.Currency) {
				return true
			}
		}
	}
	return false
}

// inflected finds a currency with the ending of a language that no file covers: 40 dollaria, 900 Rupien.
func inflected(t *token.Token) bool {
	const shortest = 5 // so that a bucket is no buck
	for end := len(t.Key); end >= max(shortest, len(t.Key)-3); end-- {
		if w := lexicon.Default().Exact(t.Key[:end]); w != nil && w.Class.Has(lexicon.Currency) {
			return true
		}
	}
	return false
}

// prefixed finds a code with a prefix for thousands or millions, such as MUSD.
func prefixed(t *token.Token, counted bool) bool {
	if len(t.Key) != 4 || strings.IndexByte("kmbt", t.Key[0]) < 0 {
		return false
	}
	w := lexicon.Default().Exact(t.Key[1:])
	return w != nil && (w.Class.Has(lexicon.Currency) || counted && w.Class.Has(lexicon.MaybeCurrency) && (t.Capital || !w.Class.Has(lexicon.CurrencyCode)))
}
