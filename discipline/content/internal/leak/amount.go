package leak

import (
	"strconv"
	"strings"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
	"github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// amount is one way to read a figure.
type amount struct {
	value      string // canonical, without a sign
	start, end int
	money      bool // next to a currency
	label      bool // it numbers something, as in "order 4471"
	year       bool // probably a year
	guess      bool // a less usual reading
}

func (a amount) distinctive() bool {
	return len(strings.Trim(strings.Replace(a.value, ".", "", 1), "0")) >= 3
}

// wholePart gives a large amount without its cents, which gives as much away.
func (a amount) wholePart() string {
	if whole, _, ok := strings.Cut(a.value, "."); ok && len(whole) >= 4 {
		return whole
	}
	return ""
}

// abbreviatedScales are words that scale an amount of money, and mean something else elsewhere.
var abbreviatedScales = map[string]float64{"m": 1e6, "mm": 1e6, "mil": 1e6, "b": 1e9}

// amounts reports every reading of every figure.
func amounts(text *fold.Text, tokens []token.Token, found func(amount)) {
	const currency = lexicon.Currency | lexicon.MaybeCurrency
	for i := range tokens {
		t := &tokens[i]
		if t.Kind == token.Code || t.Kind == token.Link {
			embedded(text.S, int(t.Start), int(t.End), found)
		}
		if t.Kind != token.Number {
			continue
		}
		before, next := token.At(tokens, i-1), token.At(tokens, i+1)
		written := text.S[t.Start:t.End]
		a := amount{value: strings.TrimPrefix(t.Key, "-"), start: int(t.Start), end: int(t.End), money: before.Is(currency) || next.Is(currency)}
		bare := written == a.value && !a.money && !strings.Contains(written, ".")
		a.label = bare && before.Is(lexicon.Tag) && !next.Is(lexicon.Thing|lexicon.Unit|lexicon.Counter)
		a.year = bare && len(written) == 4 && strings.HasPrefix(written, "20") && !next.Is(lexicon.Thing|lexicon.Unit|lexicon.Counter) && next.Role != lexicon.Per
		found(a)

		a.label, a.year = false, false
		if other, ok := token.Decimal(written, ','); ok && other != t.Key && strings.Contains(written, ".") {
			found(amount{value: other, start: a.start, end: a.end, money: a.money, guess: true}) // 3.871
		}
		if scale := abbreviatedScales[next.Key]; scale > 0 && next.Kind == token.Word { // $1.25M, which may also be metres
			if value, err := strconv.ParseFloat(a.value, 64); err == nil {
				found(amount{value: token.Format(value * scale), start: a.start, end: int(next.End), money: a.money || token.At(tokens, i+2).Is(currency), guess: !a.money && !token.At(tokens, i+2).Is(currency)})
			}
		}
		if value, last := spread(text.S, tokens, i); last > i {
			found(amount{value: value, start: a.start, end: int(tokens[last].End), money: a.money, guess: !a.money && !token.At(tokens, last+1).Is(currency)})
		}
		if value, last := withCents(tokens, i); last > i {
			found(amount{value: value, start: a.start, end: int(tokens[last].End), money: true})
		}
	}
}

// spread reads a number whose digits are parted by spaces or markup: "3 871,40", "3,*871*.40".
func spread(s string, tokens []token.Token, first int) (value string, last int) {
	part := func(i int) bool {
		t := token.At(tokens, i)
		return (t.Kind == token.Number || t.Kind == token.Code) && !t.Spelled && strings.Trim(s[t.Start:t.End], "0123456789.,") == ""
	}
	last = first
	for part(first) && last-first < 16 {
		next := last + 1
		if mark := token.At(tokens, next); mark.Key == "." || mark.Key == "," {
			if s[mark.Start-1] != ' ' && int(mark.End) < len(s) && s[mark.End] == ' ' {
				break // ordinary punctuation
			}
			next++
		}
		if !part(next) {
			break
		}
		last = next
	}
	if last == first {
		return "", first
	}
	written := strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r == '.' || r == ',' {
			return r
		}
		return -1
	}, s[tokens[first].Start:tokens[last].End])
	for _, point := range []byte{'.', ','} {
		if value, ok := token.Decimal(written, point); ok {
			return value, last
		}
	}
	return "", first
}

// withCents reads "412 dollars and 50 cents" and "412 dollars 50".
func withCents(tokens []token.Token, i int) (value string, last int) {
	if !token.At(tokens, i+1).Is(lexicon.Currency | lexicon.MaybeCurrency) {
		return "", i
	}
	if last = i + 2; token.At(tokens, last).Is(lexicon.And) {
		last++
	}
	whole, err := strconv.Atoi(tokens[i].Key)
	cents, notCents := strconv.Atoi(token.At(tokens, last).Key)
	if err != nil || notCents != nil || tokens[last].Kind != token.Number || cents > 99 || last > i+2 && !token.At(tokens, last+1).Is(lexicon.Cent) {
		return "", i
	}
	if token.At(tokens, last+1).Is(lexicon.Cent) {
		last++
	}
	return token.Format(float64(whole) + float64(cents)/100), last
}

// embedded finds decimals inside a code or a link. Its whole numbers only identify things.
func embedded(s string, start, stop int, found func(amount)) {
	for ; start < stop; start++ {
		end := start
		for end < stop && (s[end] >= '0' && s[end] <= '9' || end > start && (s[end] == '.' || s[end] == ',')) {
			end++
		}
		if value, ok := token.Decimal(s[start:end], '.'); ok && strings.ContainsAny(strings.TrimRight(s[start:end], ".,"), ".,") {
			found(amount{value: value, start: start, end: end})
		}
		start = end
	}
}
