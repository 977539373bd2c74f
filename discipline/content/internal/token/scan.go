package token

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
	"github.com/parleydesk/parley/discipline/content/internal/lexicon"
)

// reach bounds every look ahead, which keeps scanning linear.
const reach = 256

type scanner struct {
	lex    *lexicon.Lexicon
	text   *fold.Text
	s      string
	out    []Token
	values bool // some token may be part of a number or a date
	item   int  // the number of the last list item
}

func (s *scanner) scan() {
	for i := 0; i < len(s.s); {
		if s.s[i] == ' ' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s.s[i:])
		switch script := fold.ScriptOf(r); {
		case digit(s.s[i]):
			i = s.figure(i)
		case script == fold.Spaced:
			i = s.spaced(i)
		case script != fold.NoScript:
			i = s.unspaced(i, script)
		default:
			i = s.mark(i, r, size)
		}
	}
}

func digit(c byte) bool  { return c >= '0' && c <= '9' }
func letter(c byte) bool { return c >= 'a' && c <= 'z' }
func alnum(c byte) bool  { return digit(c) || letter(c) }

func (s *scanner) at(i int) byte {
	if i < 0 || i >= len(s.s) {
		return '\n'
	}
	return s.s[i]
}

func (s *scanner) run(i int, in func(byte) bool) int {
	for i < len(s.s) && in(s.s[i]) {
		i++
	}
	return i
}

func (s *scanner) last() *Token { return At(s.out, len(s.out)-1) }

func (s *scanner) emit(kind Kind, key string, start, end int) int {
	s.values = s.values || kind >= Number
	s.out = append(s.out, Token{Kind: kind, Key: key, Start: int32(start), End: int32(end)})
	return end
}

func (s *scanner) known(w *lexicon.Word, start, end int, script fold.Script) {
	s.values = s.values || w.Class.Has(lexicon.Numeral|lexicon.Scale|lexicon.Month|lexicon.Weekday|lexicon.Relative|lexicon.Clock)
	s.out = append(s.out, entry(w, start, end))
	s.last().Script = script
}

// spaced reads a word of a script that is written with spaces, or a code or link that starts like one.
func (s *scanner) spaced(start int) int {
	end := s.run(start, letter)
	for end < len(s.s) && s.s[end] >= utf8.RuneSelf {
		r, size := utf8.DecodeRuneInString(s.s[end:])
		if fold.ScriptOf(r) != fold.Spaced {
			break
		}
		end = s.run(end+size, letter)
	}
	if next := s.at(end); next != ' ' && s.s[start] < utf8.RuneSelf {
		if stop := s.link(start); stop > start {
			return stop
		}
		if end == start+1 && next == '.' && letter(s.at(end+1)) && !alnum(s.at(end+2)) { // p.m.
			if w := s.lex.Exact(s.s[start:end] + s.s[end+1:end+2]); w != nil {
				s.known(w, start, end+2, fold.Spaced)
				return s.abbreviated(end + 2)
			}
		}
		if stop := s.chunk(start); strings.ContainsAny(s.s[end:max(end, stop)], "0123456789") {
			w := s.lex.Exact(s.s[start:end])
			if w == nil || !w.Class.Has(lexicon.Tag|lexicon.Currency|lexicon.MaybeCurrency|lexicon.Month) {
				return s.code(start, stop)
			}
		}
	}
	if s.at(end) == '\'' && letter(s.at(end+1)) {
		stop := s.run(end+1, letter)
		if w := s.lex.Exact(s.s[start:stop]); w != nil {
			s.word(start, stop)
			return stop
		}
		if w := s.lex.Exact(s.s[end:stop]); w != nil {
			s.word(start, end)
			s.word(end, stop)
			return stop
		}
		end = stop
	}
	s.word(start, end)
	if s.at(end) == '.' && s.last().Is(lexicon.Abbreviation) {
		return s.abbreviated(end)
	}
	return end
}

// abbreviated passes over a full stop, unless it also ends the sentence.
func (s *scanner) abbreviated(i int) int {
	next := s.run(i+1, func(c byte) bool { return c == ' ' })
	if s.at(i) != '.' || letter(s.at(next)) && s.text.Upper(next) && !s.last().Is(lexicon.Polite) {
		return i
	}
	return i + 1
}

func (s *scanner) word(start, end int) {
	w, stem, past := s.lex.Find(s.s[start:end])
	switch {
	case w == nil:
		s.emit(Word, stem, start, end)
	case w.Expands != nil:
		for _, part := range w.Expands {
			s.known(part, start, end, fold.Spaced)
		}
		return
	default:
		s.known(w, start, end, fold.Spaced)
	}
	t := s.last()
	t.Past, t.Capital, t.Script = past, s.text.Upper(start), fold.Spaced
	if t.Capital && t.Is(lexicon.Counter) && s.at(end) == ' ' && digit(s.at(end+1)) && At(s.out, len(s.out)-2).Kind != Number {
		t.Class = lexicon.Tag | lexicon.Thing // Unit 6, in an address
	}
}

// chunk finds the end of letters and digits joined by hyphens, slashes or underscores.
func (s *scanner) chunk(start int) int {
	end := s.run(start, alnum)
	for end-start < reach && strings.IndexByte("-/_", s.at(end)) >= 0 && alnum(s.at(end+1)) {
		end = s.run(end+1, alnum)
	}
	return end
}

func (s *scanner) code(start, end int) int {
	return s.emit(Code, strings.ReplaceAll(s.s[start:end], "-", ""), start, end)
}

// link reads an address that a platform would make clickable.
func (s *scanner) link(start int) int {
	host := start
	for host-start < reach && (alnum(s.at(host)) || strings.IndexByte(".-_+@", s.at(host)) >= 0 && alnum(s.at(host+1))) {
		host++
	}
	dot := strings.LastIndexByte(s.s[start:host], '.')
	domain := dot > 0 && host-start-dot > 2 && s.run(start+dot+1, letter) == host
	if !domain && !strings.HasPrefix(s.s[host:], "://") {
		return start
	}
	end := s.run(host, func(c byte) bool { return c > ' ' && c < utf8.RuneSelf && strings.IndexByte("<>\"|", c) < 0 })
	end = start + len(strings.TrimRight(s.s[start:end], ".,;:!?)]}'*_`"))
	key := s.s[start:end]
	if strings.Contains(key, "/") {
		key = strings.TrimSuffix(s.text.Written(start, end), "/") // a path's case matters
	}
	return s.emit(Link, key, start, end)
}

func (s *scanner) mark(i int, r rune, size int) int {
	end, before, after := i+size, s.at(i-1), s.at(i+size)
	switch r {
	case '.':
		if digit(after) && (before == ' ' || before == '$') {
			return s.number(i)
		}
		if letter(after) && before == ' ' { // .dwg
			return end
		}
		if digit(after) && s.last().Is(lexicon.MaybeCurrency) { // Rs.500
			return end
		}
		if n := len(s.out); s.last().Is(lexicon.Not) && At(s.out, n-2).Is(lexicon.Tag) && digit(s.at(end+1)) {
			s.out = s.out[:n-1] // gate no. 4
			return end
		}
		return s.emit(Stop, ".", i, end)
	case '。', '!', '\n':
		return s.emit(Stop, s.s[i:end], i, end)
	case '?':
		return s.emit(Stop, "?", i, end)
	case ',', '、':
		return s.emit(Pause, ",", i, end)
	case ';', ':':
		return s.emit(Pause, s.s[i:end], i, end)
	case '—', '―', '(', ')', '|':
		return s.emit(Pause, "(", i, end)
	case '+':
		if digit(after) && !alnum(before) {
			return s.phone(i)
		}
	case '-', '~':
		switch {
		case r == '-' && digit(after) && s.last().Kind != Number && (before == ' ' || before == '\n' && s.at(i+1) != ' ' && i == 0 || before == ':' || before == '(' || before >= utf8.RuneSelf && !s.last().Is(lexicon.Mark)):
			return s.number(i)
		case before == '\n' && r == '-', letter(before) && alnum(after) && !s.last().Is(lexicon.Weekday|lexicon.Meridiem|lexicon.Month), digit(before) && letter(after):
			return end
		}
		return s.emit(Pause, s.s[i:end], i, end)
	case '/':
		if s.last().Kind == Number && !digit(after) && after != ' ' && after != '-' && after != '+' { // 12/unit, but not +1/-2
			s.emit(Word, "per", i, end)
			s.last().Class, s.last().Role = lexicon.Function, lexicon.Per
		}
		if before == ' ' && after == ' ' && s.last().Unknown() { // it parts the entries of a note
			return s.emit(Pause, ",", i, end)
		}
		return end
	case '>':
		if before == '\n' { // a quotation
			return end
		}
	case '\\':
		if digit(after) { // a yen sign in the Japanese code pages
			r = '¥'
		}
	case '*', '_', '`', '"', '\'', '#', '[', ']', '•', '・', '「', '」', '『', '』', '【', '】', '※':
		return end
	}
	if w := s.lex.Exact(s.s[i:end]); w != nil {
		s.known(w, i, end, fold.NoScript)
		return end
	}
	if unicode.IsSpace(r) {
		return end
	}
	s.emit(Word, s.s[i:end], i, end)
	switch {
	case unicode.Is(unicode.Sc, r):
		s.last().Class = lexicon.Currency
	case unicode.Is(unicode.So, r):
		s.last().Class = lexicon.Yes // a picture can agree as well as a word can
	}
	return end
}

// listItem passes over the "2." that numbers a line of a list.
func (s *scanner) listItem(start, end int) bool {
	if s.at(start-1) != '\n' || s.at(end) != '.' && s.at(end) != ')' || s.at(end+1) != ' ' || s.s[start:end] != strconv.Itoa(s.item+1) {
		return false
	}
	if s.item == 0 && !strings.Contains(s.s[end:min(len(s.s), end+4*reach)], "\n2") {
		return false
	}
	s.item++
	return true
}
