package token

import (
	"strconv"
	"time"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
	"github.com/parleydesk/parley/discipline/content/internal/lexicon"
)

// Valid reports whether the parts that are given can be a date.
func (d Day) Valid() bool {
	if d.Month < 0 || d.Month > 12 || d.Day < 0 || d.Day > 31 {
		return false
	}
	// Year 0 is a leap year, so 29 February stands when no year is given.
	return d.Month == 0 || d.Day == 0 || time.Date(int(d.Year), time.Month(d.Month), int(d.Day), 0, 0, 0, 0, time.UTC).Day() == int(d.Day)
}

// numericDate reads a date in digits whose order is certain. Any other is compared as written.
func (s *scanner) numericDate(parts []string, separator byte) (Day, bool) {
	year, month, day := 0, atoi(parts[0]), atoi(parts[1])
	certain := false
	switch {
	case len(parts) == 3 && len(parts[0]) == 4:
		year, month, day, certain = month, day, atoi(parts[2]), true
	case len(parts) == 3 && len(parts[2]) == 4:
		year = atoi(parts[2])
	case len(parts) == 2 && separator == '/':
		certain = s.monthFirst()
	default:
		return Day{}, false
	}
	if !certain && month > 12 {
		month, day = day, month
	}
	if month < 1 || month > 12 || day < 1 || day > 31 || !certain && day <= 12 && day != month || year != 0 && !isYear(year) {
		return Day{}, false
	}
	d := Day{int16(year), int8(month), int8(day)}
	return d, d.Valid()
}

// monthFirst reports whether the nearest listed word is of a language that always puts the month first.
func (s *scanner) monthFirst() bool {
	for i := len(s.out) - 1; i >= max(0, len(s.out)-4); i-- {
		if w := s.out[i].Word; w != nil {
			return w.Language.MonthFirst
		}
	}
	return false
}

func isYear(n int) bool { return n >= 1900 && n < 2200 }

func clock(hour, minute int) string {
	return strconv.Itoa(hour%24) + ":" + strconv.Itoa(minute/10) + strconv.Itoa(minute%10)
}

// calendarWord turns a word that names a time by itself into a value.
func (t *Token) calendarWord() {
	switch {
	case t.Kind != Word:
	case t.Is(lexicon.Weekday):
		t.Kind, t.Key = Weekday, strconv.Itoa(int(t.Word.Value))
	case t.Is(lexicon.Relative):
		t.Kind = Relative
	case t.Is(lexicon.Clock):
		t.Kind, t.Key = Time, clock(int(t.Word.Value), 0)
	}
}

// calendar joins dates and times, in place.
func calendar(text *fold.Text, tokens []Token) []Token {
	n := 0
	for i := 0; i < len(tokens); n++ {
		t, length := &tokens[i], 1
		if t.Kind == Number || t.Kind == Time || t.Is(lexicon.Month|lexicon.Meridiem) {
			if key, took := timeOfDay(tokens[i:]); took > 0 {
				*t, length = Token{Kind: Time, Key: key, Start: t.Start, End: tokens[i+took-1].End}, took
			} else if day, took := date(tokens[i:], At(tokens, n-1)); took > 0 && day.Valid() {
				*t, length = Token{Kind: Date, Day: day, Start: t.Start, End: tokens[i+took-1].End}, took
			}
		}
		if day := At(tokens, i+1); t.Key == "(" && At(tokens, n-1).Kind == Date && day.Script == fold.Han && day.Is(lexicon.Abbreviation) && At(tokens, i+2).Key == "(" {
			*t, length = Token{Kind: Weekday, Key: strconv.Itoa(int(day.Word.Value)), Start: day.Start, End: day.End}, 3 // 6日(火)
		}
		if dash, last := At(tokens, i+1), At(tokens, i+2); t.Is(lexicon.Weekday) && t.Word.Value == 1 && (dash.Key == "-" || dash.Key == "~") && last.Is(lexicon.Weekday) && last.Word.Value == 5 {
			*t, length = Token{Kind: Relative, Key: "weekdays", Start: t.Start, End: last.End}, 3 // Mon-Fri
		}
		t.calendarWord()
		if n != i {
			tokens[n] = *t
		}
		i += length
	}
	tokens = tokens[:n]
	shareMonths(tokens)
	for i := range tokens {
		if t := &tokens[i]; t.Kind == Date && t.Day.Month == 0 && t.Day.Year == 0 {
			countDays(text, t)
		}
	}
	return tokens
}

// countDays reads a lone "5日" as it is usually meant: as five days.
func countDays(text *fold.Text, t *Token) {
	if text.S[t.End-1] >= 0x80 {
		t.Kind, t.Key, t.Class, t.Day = Number, strconv.Itoa(int(t.Day.Day)), lexicon.Mark, Day{}
	}
}

func whole(t *Token) int {
	if t.Kind != Number {
		return -1
	}
	return atoi(t.Key)
}

func marked(tokens []Token, i int, concept string) bool {
	return At(tokens, i).Is(lexicon.Mark) && tokens[i].Key == concept
}

func timeOfDay(tokens []Token) (key string, length int) {
	i, half := 0, -1
	if tokens[0].Is(lexicon.Meridiem) {
		if !tokens[0].Word.Language.VerbLast {
			return "", 0
		}
		i, half = 1, int(tokens[0].Word.Value)
	}
	hour, minute, certain := whole(At(tokens, i)), 0, false
	if t := At(tokens, i); t.Kind == Time {
		hour, minute, certain = atoi(t.Key[:len(t.Key)-3]), atoi(t.Key[len(t.Key)-2:]), true
	}
	if i++; marked(tokens, i, "oclock") {
		i, certain = i+1, true
		if marked(tokens, i, "half") {
			i, minute = i+1, 30
		} else if marked(tokens, i+1, "minute") {
			i, minute = i+2, whole(&tokens[i])
		}
	}
	if t := At(tokens, i); half < 0 && t.Is(lexicon.Meridiem) && !t.Word.Language.VerbLast {
		i, half, certain = i+1, int(t.Word.Value), true
	}
	if !certain || hour < 0 || hour > 24 || minute < 0 || minute > 59 {
		return "", 0
	}
	if half >= 0 && hour <= 12 {
		hour = hour%12 + half
	}
	return clock(hour, minute), i
}

func dayOfMonth(tokens []Token, i int) int8 {
	if n := whole(At(tokens, i)); n >= 1 && n <= 31 && !counts(tokens, i) {
		return int8(n)
	}
	return 0
}

// counts reports whether the number at i is followed by what it measures.
func counts(tokens []Token, i int) bool {
	next := At(tokens, i+1)
	return !tokens[i].Is(lexicon.Ordinal) && next.Is(lexicon.Unit|lexicon.Counter|lexicon.Thing|lexicon.Currency|lexicon.Meridiem) && !next.Is(lexicon.Mark|lexicon.Verb)
}

func date(tokens []Token, before *Token) (d Day, length int) {
	if At(tokens, 1).Is(lexicon.Mark) && tokens[1].Script == fold.Han {
		return markedDate(tokens)
	}
	filler := func(i int) int { // "6th of October", "October the 6th"
		if t := At(tokens, i); t.Is(lexicon.Article) || t.Key == "of" {
			return i + 1
		}
		return i
	}
	switch first := &tokens[0]; {
	case first.Is(lexicon.Month):
		d.Month, length = int8(first.Word.Value), 1
		if i := filler(1); dayOfMonth(tokens, i) > 0 && !At(tokens, i+1).Is(lexicon.Month) {
			d.Day, length = dayOfMonth(tokens, i), i+1
		} else if first.Is(lexicon.Verb|lexicon.Abbreviation) && !isYear(whole(At(tokens, 1))) &&
			(!first.Capital || before.Kind != Word || before.Is(lexicon.Courtesy|lexicon.And)) {
			return Day{}, 0 // "may", or a name such as Jan
		}
	case dayOfMonth(tokens, 0) == 0, before.Is(lexicon.Tag) && !before.Is(lexicon.Event) && At(tokens, 1).Is(lexicon.Verb):
		return Day{}, 0
	case At(tokens, filler(1)).Is(lexicon.Month):
		length = filler(1) + 1
		d.Day, d.Month = dayOfMonth(tokens, 0), int8(tokens[length-1].Word.Value)
	case first.Is(lexicon.Ordinal) && !first.Spelled && before.Is(lexicon.Article) && (At(tokens, 1).Kind != Word || tokens[1].Is(lexicon.Function)):
		return Day{Day: dayOfMonth(tokens, 0)}, 1
	default:
		return Day{}, 0
	}
	i := length
	if At(tokens, i).Key == "," {
		i++
	}
	if year := whole(At(tokens, i)); isYear(year) && !counts(tokens, i) {
		d.Year, length = int16(year), i+1
	}
	return d, length
}

// markedDate reads 2026年10月6日 and its parts.
func markedDate(tokens []Token) (d Day, i int) {
	if n := whole(&tokens[0]); isYear(n) && marked(tokens, 1, "year") {
		d.Year, i = int16(n), 2
	}
	if n := whole(At(tokens, i)); n >= 1 && n <= 12 && marked(tokens, i+1, "month") {
		d.Month, i = int8(n), i+2
	}
	if n := whole(At(tokens, i)); n >= 1 && n <= 31 && marked(tokens, i+1, "day") {
		d.Day, i = int8(n), i+2
	}
	return d, i
}

// shareMonths gives each day of "6 and 13 October" or "10月6日と13日" its month.
func shareMonths(tokens []Token) {
	share := func(i, step int) {
		from, j := tokens[i].Day, i+step
		for (j-i)*step <= 3 && joinsDays(At(tokens, j)) {
			j += step
		}
		to := At(tokens, j)
		day := to.Day.Day
		switch {
		case j == i+step, to.Kind == Date && to.Day.Month != 0:
			if to.Kind == Date && to.Day.Year == 0 && step < 0 && to.Day.Month <= from.Month {
				to.Day.Year = from.Year
			}
			return
		case to.Kind == Number && (step > 0 || !At(tokens, j-1).Is(lexicon.Tag)) && !At(tokens, j+1).Unknown():
			day = dayOfMonth(tokens, j)
		}
		if d := (Day{from.Year, from.Month, day}); day > 0 && d.Valid() && (day > from.Day) == (step > 0) {
			to.Kind, to.Key, to.Class, to.Day = Date, "", 0, d
		}
	}
	for i := len(tokens) - 1; i >= 0; i-- {
		if d := tokens[i].Day; d.Month != 0 && d.Day != 0 {
			share(i, -1)
		}
	}
	for i := range tokens {
		if d := tokens[i].Day; d.Month != 0 && d.Day != 0 {
			share(i, 1)
		}
	}
}

func joinsDays(t *Token) bool {
	return t.Kind == Pause && t.Key != ";" && t.Key != ":" || t.Is(lexicon.And|lexicon.Article) ||
		t.Role == lexicon.To || t.Role == lexicon.From && t.Is(lexicon.After)
}
