package token

import (
	"strconv"
	"strings"

	"github.com/parleydesk/parley/discipline/content/internal/lexicon"
)

// figure reads whatever starts with a digit.
func (s *scanner) figure(start int) int {
	end := s.run(start, digit)
	switch next := s.at(end); {
	case next == ' ':
	case s.listItem(start, end):
		return end + 1
	case next == ':' && end-start <= 2 && s.run(end+1, digit) == end+3:
		hour, minute := atoi(s.s[start:end]), atoi(s.s[end+1:end+3])
		if hour > 24 || minute > 59 {
			return s.code(start, end+3)
		}
		return s.emit(Time, clock(hour, minute), start, end+3)
	case (next == '-' || next == '/' || next == '.') && digit(s.at(end+1)):
		if stop := s.groups(start, next); stop > start {
			return stop
		}
	}
	if s.at(end) != ' ' {
		if stop := s.link(start); stop > start {
			return stop
		}
	}
	return s.number(start)
}

// groups reads digits joined by one separator as a date or a code. It leaves a range or a decimal alone.
func (s *scanner) groups(start int, separator byte) int {
	end := s.run(start, digit)
	for s.at(end) == separator && digit(s.at(end+1)) {
		end = s.run(end+1, digit)
	}
	parts := strings.Split(s.s[start:end], string(separator))
	if day, ok := s.numericDate(parts, separator); ok {
		s.emit(Date, "", start, end)
		s.last().Day = day
		return end
	}
	switch {
	case separator == '.':
		return start
	case len(parts) > 2, separator == '/', len(parts[1]) > 3 && !strings.HasSuffix(parts[1], "00"), parts[1][0] == '0' && s.at(end) != ':':
		return s.code(start, s.chunk(start))
	}
	return start
}

func (s *scanner) phone(start int) int {
	end, digits := start+1, []byte{}
	for ; digit(s.at(end)) || strings.IndexByte(" -()", s.at(end)) >= 0 && (digit(s.at(end+1)) || s.at(end+1) == '(' || s.at(end) == ')'); end++ {
		if digit(s.s[end]) {
			digits = append(digits, s.s[end])
		}
		if len(digits) > 15 {
			break
		}
	}
	if len(digits) < 8 || len(digits) > 15 {
		return s.emit(Word, "+", start, start+1)
	}
	return s.emit(Code, "+"+string(digits), start, end)
}

func (s *scanner) number(start int) int {
	end := s.run(start+1, digit)
	for strings.IndexByte(".,'", s.at(end)) >= 0 && digit(s.at(end+1)) {
		end = s.run(end+1, digit)
	}
	value, ok := Decimal(s.s[start:end], '.')
	if !ok {
		value, ok = Decimal(s.s[start:end], ',')
	}
	var suffix *lexicon.Word
	stop := s.run(end, alnum)
	if stop > end {
		const glued = lexicon.Unit | lexicon.Currency | lexicon.MaybeCurrency | lexicon.Meridiem | lexicon.Scale | lexicon.Month | lexicon.Ordinal | lexicon.Thing
		suffix, _, _ = s.lex.Find(s.s[end:stop])
		if suffix == nil || !suffix.Class.Has(glued) {
			return s.code(start, max(stop, s.chunk(end)))
		}
	}
	if !ok {
		return s.code(start, end)
	}
	s.emit(Number, value, start, end)
	if suffix != nil && suffix.Class.Has(lexicon.Ordinal) {
		s.last().Class, s.last().End = lexicon.Ordinal, int32(stop)
		return stop
	}
	return end
}

// Decimal gives the canonical form of a written number, taking point as its
// decimal mark and other marks as grouping. It fails if the groups are irregular.
func Decimal(written string, point byte) (string, bool) {
	digits, negative := strings.CutPrefix(written, "-")
	whole, fraction, _ := strings.Cut(digits, string(point))
	other := func(r rune) bool { return r < '0' || r > '9' }
	if digits == "" || strings.ContainsFunc(fraction, other) {
		return "", false
	}
	if strings.ContainsFunc(whole, other) {
		groups := strings.FieldsFunc(whole, other)
		for i, group := range groups {
			if len(group) > 3 || i > 0 && len(group) < 2 || i == len(groups)-1 && len(group) != 3 {
				return "", false
			}
		}
		whole = strings.Join(groups, "")
	}
	if len(whole) > 2 && whole[0] == '0' {
		return "", false // 0042 is a code
	}
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		whole = "0"
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		whole += "." + fraction
	}
	if negative {
		whole = "-" + whole
	}
	return whole, true
}

// Format gives the canonical form of a computed number.
func Format(value float64) string {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 14, 64), 64)
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// atoi gives -1 for anything but a small whole number.
func atoi(s string) int {
	if s == "" || len(s) > 6 {
		return -1
	}
	n := 0
	for i := range len(s) {
		if !digit(s[i]) {
			return -1
		}
		n = n*10 + int(s[i]-'0')
	}
	return n
}

// numerals joins, in place, numbers that are written in words or with a scale: "four hundred", "1.2 million", "3万5千".
func numerals(tokens []Token) []Token {
	n := 0
	for i := 0; i < len(tokens); n++ {
		t := &tokens[i]
		length := 1
		if t.Is(lexicon.Numeral|lexicon.Scale) || t.Kind == Number && (At(tokens, i+1).Is(lexicon.Scale) || At(tokens, i+1).Key == "point") {
			var value float64
			if value, length = numeral(tokens[i:]); length > 1 {
				t.Word, t.Class = nil, tokens[i+length-1].Class&lexicon.Ordinal
			}
			if length > 1 || meansNumber(At(tokens, n-1), tokens[i:]) {
				t.Spelled = t.Kind == Word
				t.Kind, t.Key, t.End, t.Class = Number, Format(value), tokens[i+length-1].End, t.Class&lexicon.Ordinal
			}
		}
		if t.Kind == Number && At(tokens, n-1).Key == "minus" && t.Key[0] != '-' && At(tokens, n-2).Kind != Number && At(tokens, n-2).Key != "or" {
			n--
			t.Key, t.Start = "-"+t.Key, tokens[n].Start
		}
		if n != i {
			tokens[n] = *t
		}
		i += length
	}
	return tokens[:n]
}

// meansNumber reports whether a lone numeral is one. "That one" and "at first" are not.
func meansNumber(before *Token, tokens []Token) bool {
	t, next := &tokens[0], At(tokens, 1)
	switch {
	case t.Is(lexicon.Scale) && t.End-t.Start == 1: // an initial
		return false
	case !t.Is(lexicon.Function | lexicon.Loose), before.Is(lexicon.Month | lexicon.Tag):
		return true
	case next.Unknown():
		return !next.Capital && (!before.Is(lexicon.Article) || t.Is(lexicon.Ordinal))
	case next.Key == "of":
		return t.Is(lexicon.Ordinal) && At(tokens, 2).Is(lexicon.Month)
	}
	return next.Is(lexicon.Month|lexicon.Thing|lexicon.Currency|lexicon.Meridiem|lexicon.Mark) || next.Is(lexicon.Unit) && !t.Is(lexicon.Ordinal)
}

// numeral reads one number from the start of tokens and says how many it took.
func numeral(tokens []Token) (total float64, length int) {
	var terms []float64
	previous, scaled := 0.0, false
read:
	for i := 0; i < min(len(tokens), 32); i++ {
		t, next := &tokens[i], At(tokens, i+1)
		switch {
		case t.Is(lexicon.Scale):
			if scaled && t.Word.Value == previous {
				break read
			}
			sum, count := 0.0, len(terms)
			for ; len(terms) > 0 && terms[len(terms)-1] < t.Word.Value*10 && (!scaled && len(terms) == count || terms[len(terms)-1] < t.Word.Value); terms = terms[:len(terms)-1] {
				sum += terms[len(terms)-1]
			}
			switch {
			case len(terms) < count:
			case count > 0 && !scaled: // 1,200 hundred
				sum, terms = terms[count-1], terms[:count-1]
			default:
				sum = 1
			}
			terms, previous, scaled = append(terms, sum*t.Word.Value), t.Word.Value, true
		case t.Is(lexicon.Numeral), t.Kind == Number:
			value, _ := strconv.ParseFloat(t.Key, 64)
			if t.Kind == Word {
				value = t.Word.Value
			}
			words := t.Kind == Word && At(tokens, i-1).Is(lexicon.Numeral)
			switch {
			case i == 0, scaled && value < previous && (t.Kind == Word || t.Start == tokens[i-1].End):
				terms = append(terms, value)
			case words && previous >= 20 && value < 10:
				terms[len(terms)-1] += value
			case words && previous < 10 && value < 10: // digit by digit
				terms[len(terms)-1] = terms[len(terms)-1]*10 + value
			default:
				break read
			}
			previous, scaled = value, false
		case scaled && t.Is(lexicon.And) && next.Is(lexicon.Numeral) && t.Word.Language == next.Word.Language && !t.Word.Language.VerbLast:
			continue
		case t.Key == "point" && next.Kind == Number && !scaled && atoi(next.Key) >= 0: // 655 point 25
			fraction, _ := strconv.ParseFloat("0."+strings.Repeat("0", max(0, int(next.End-next.Start)-len(next.Key)))+next.Key, 64)
			terms[len(terms)-1] += fraction
			i++
		case t.Key == "point" && next.Is(lexicon.Numeral):
			for place := 0.1; At(tokens, i+1).Is(lexicon.Numeral) && place > 1e-6; place /= 10 {
				i++
				if value := tokens[i].Word.Value; value < 10 {
					terms[len(terms)-1] += value * place
				} else {
					terms[len(terms)-1] += value * place / 10
				}
			}
			scaled = false
		default:
			break read
		}
		length = i + 1
	}
	for _, term := range terms {
		total += term
	}
	return total, length
}
