// Package token reads folded text as words and values, so that "Oct 6th",
// "6 October" and "10月6日" are one date.
package token

import (
	"github.com/parleydesk/parley/discipline/content/internal/fold"
	"github.com/parleydesk/parley/discipline/content/internal/lexicon"
)

// Kind is what a token is.
type Kind uint8

// The kinds. Number and those after it are values.
const (
	Word  Kind = iota
	Stop       // ends a sentence
	Pause      // a comma, a semicolon, a colon, a dash or a bracket
	Number
	Date
	Time
	Weekday
	Relative // today, next week
	Code
	Link
	Name // the whole text of a field
)

// Day is a date. A part that was not given is zero.
type Day struct {
	Year       int16
	Month, Day int8
}

// Token is one word, value or mark.
type Token struct {
	Key        string        // equal for equal meanings: a concept, a stem, a canonical value or the mark itself
	Word       *lexicon.Word // nil if no language lists it
	Class      lexicon.Class
	Start, End int32 // in the folded text
	Day        Day
	Kind       Kind
	Role       lexicon.Role
	Script     fold.Script
	Past       bool // a past form
	Capital    bool
	Spelled    bool // a number in words
}

// IsValue reports whether the token is a figure, a date, a code or the like.
func (t *Token) IsValue() bool { return t.Kind >= Number }

// Is reports whether the token is in any of the classes.
func (t *Token) Is(c lexicon.Class) bool { return t.Class&c != 0 }

// Unknown reports whether the token is a word that no language gives a part to play.
func (t *Token) Unknown() bool {
	return t.Kind == Word && t.Class&^(lexicon.MaybeCurrency|lexicon.CurrencyCode|lexicon.Company|lexicon.Light) == 0 && t.Role == lexicon.NoRole
}

// Read appends a text's tokens to buf, which must be empty.
func Read(text *fold.Text, buf []Token) []Token {
	s := scanner{lex: lexicon.Default(), text: text, s: text.S, out: buf}
	s.scan()
	if !s.values {
		return s.out
	}
	return calendar(text, numerals(s.out))
}

// Phrases joins, in place, the runs of words that a language lists as one. It reads
// a question particle between two nouns as "or".
func Phrases(tokens []Token) []Token {
	n := 0
	for i := 0; i < len(tokens); i, n = i+1, n+1 {
		t := &tokens[i]
		if phrase := phraseAt(tokens[i:]); phrase != nil {
			i += len(phrase.Rest)
			joined := entry(phrase.Word, int(t.Start), int(tokens[i].End))
			joined.Script, joined.Capital, joined.Past = t.Script, t.Capital, t.Past || tokens[i].Past
			*t = joined
			t.calendarWord()
		}
		if t.Is(lexicon.Query) && t.Script > fold.Spaced && nominal(At(tokens, n-1)) && nominal(At(tokens, i+1)) { // 箱か袋
			t.Key, t.Class = "or", lexicon.Function|lexicon.And
		}
		if t != &tokens[n] {
			tokens[n] = *t
		}
	}
	return tokens[:n]
}

// nominal reports whether a token can be one side of a choice.
func nominal(t *Token) bool {
	const other = lexicon.Function | lexicon.Verb | lexicon.State | lexicon.Inform | lexicon.Perceive | lexicon.Polite | lexicon.Request | lexicon.Courtesy
	return t.IsValue() || t.Kind == Word && t.Script != fold.Hiragana && !t.Is(other)
}

func phraseAt(tokens []Token) *lexicon.Phrase {
	if tokens[0].Word == nil || len(tokens) < 2 || tokens[1].Word == nil {
		return nil
	}
	phrases, second := tokens[0].Word.Phrases, tokens[1].Word
next:
	for p := range phrases {
		if phrases[p].Second != second || len(phrases[p].Rest) >= len(tokens) {
			continue
		}
		for i, w := range phrases[p].Rest {
			if tokens[i+1].Word != w {
				continue next
			}
		}
		return &phrases[p]
	}
	return nil
}

func entry(w *lexicon.Word, start, end int) Token {
	return Token{Key: w.Concept, Word: w, Class: w.Class, Role: w.Role, Start: int32(start), End: int32(end)}
}

var none = Token{Kind: Stop}

// At returns tokens[i], or a Stop when there is none. The result is for reading only.
func At(tokens []Token, i int) *Token {
	if i < 0 || i >= len(tokens) {
		return &none
	}
	return &tokens[i]
}
