package token

import (
	"unicode/utf8"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
	"github.com/parleydesk/parley/discipline/content/internal/lexicon"
)

// unspaced reads a listed word of a script without spaces, or else gathers what is unlisted, by script.
func (s *scanner) unspaced(start int, script fold.Script) int {
	if w := s.standalone(start, script); w != nil {
		s.known(w, start, start+len(w.Text), script)
		return start + len(w.Text)
	}
	end := start
	for end < len(s.s) {
		r, size := utf8.DecodeRuneInString(s.s[end:])
		if fold.ScriptOf(r) != script {
			break
		}
		if end > start && script != fold.Katakana {
			if w := s.lex.Longest(s.s[end:]); w != nil && (len(w.Text) > size || script == fold.Hiragana || w.Class.Has(lexicon.Polite)) {
				break
			}
		}
		end += size
	}
	s.emit(Word, s.s[start:end], start, end)
	s.last().Script = script
	return end
}

// standalone finds a listed word here, unless it is only the start of an unlisted one.
func (s *scanner) standalone(start int, script fold.Script) *lexicon.Word {
	text := s.s[start:]
	counted := s.last().Kind == Number || s.last().Is(lexicon.Numeral|lexicon.Scale)
	var best *lexicon.Word
	farthest := 0
	for w := range s.lex.Starting(text) {
		// After a number, 分から is minutes and "from", not "understand".
		if counted && best != nil && best.Class.Has(lexicon.Mark|lexicon.Scale) && !w.Class.Has(lexicon.Unit|lexicon.Currency) {
			continue
		}
		if w.Class.Has(lexicon.Yes) && len(w.Text) <= len("はい") && s.last().Kind != Stop && s.last().Kind != Pause {
			continue
		}
		// Particles run into the next word, so take the reading that gets farthest in two: は|いつ, not はい|つ.
		far := len(w.Text)
		if script == fold.Hiragana {
			if next := s.lex.Longest(text[far:]); next != nil {
				far += len(next.Text)
			}
		}
		if far >= farthest {
			best, farthest = w, far
		}
	}
	if best == nil || script == fold.Hiragana {
		return best
	}
	rest := text[len(best.Text):]
	next, _ := utf8.DecodeRuneInString(rest)
	short := script == fold.Katakana || utf8.RuneCountInString(best.Text) == 1 && !counted
	if short && fold.ScriptOf(next) == script && s.lex.Longest(rest) == nil {
		return nil
	}
	return best
}
