// Package lexicon loads the language files: each language's words by the part
// that they play, the concepts that languages share, and the patterns of
// wording that is never sent unattended.
package lexicon

import (
	"embed"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

//go:embed languages/*.txt
var files embed.FS

// Default returns the embedded languages.
var Default = sync.OnceValue(func() *Lexicon {
	dir, _ := fs.Sub(files, "languages")
	l, err := Load(dir)
	if err != nil {
		panic(err) // the files are compiled in, and a test loads them
	}
	return l
})

// Language is what a file says about its language as a whole.
type Language struct {
	Code       string // empty for the file of words from languages that are not covered
	VerbLast   bool   // the verb follows its object
	MonthFirst bool   // 10/6 is always 6 October
}

// Word is an entry, which may be a phrase.
type Word struct {
	Text     string
	Concept  string // the same for synonyms and translations
	Class    Class
	Role     Role
	Value    float64 // of a numeral, a month, a weekday and the like
	Language *Language

	Expands  []*Word    // a contraction's words
	Phrases  []Phrase   // those that start with this word, the longest first
	Patterns []*Pattern // those that start with this word

	base *Word // of an irregular past form
}

// Phrase is a run of words that reads as one.
type Phrase struct {
	Second *Word // Rest[0], kept here so that a search stays in one array
	Rest   []*Word
	Word   *Word
}

// Pattern is wording that breaks a rule.
type Pattern struct {
	Rule  string
	Steps []Step
}

// Step matches one token of a pattern.
type Step struct {
	Words  []*Word
	Class  Class
	Number bool
	Past   bool // only a past form
	Skip   int  // how many other tokens may come first
}

type ending struct {
	suffix, restore string
	past            bool
}

// Lexicon is every language's entries together. It is immutable.
type Lexicon struct {
	words    map[string]*Word
	unspaced map[rune]*prefix // the words of unspaced scripts, by their first letter
	endings  []ending
}

// prefix is a node of a trie.
type prefix struct {
	word    *Word // nil unless the prefix is a word too
	letters []rune
	longer  []*prefix // by each of the letters
}

func (p *prefix) then(r rune) *prefix {
	if at := slices.Index(p.letters, r); at >= 0 {
		return p.longer[at]
	}
	return nil
}

func (l *Lexicon) addUnspaced(w *Word) {
	first, size := utf8.DecodeRuneInString(w.Text)
	if l.unspaced[first] == nil {
		l.unspaced[first] = &prefix{}
	}
	p := l.unspaced[first]
	for _, r := range w.Text[size:] {
		if p.then(r) == nil {
			p.letters, p.longer = append(p.letters, r), append(p.longer, &prefix{})
		}
		p = p.then(r)
	}
	p.word = w
}

// Exact finds a folded word as it is listed.
func (l *Lexicon) Exact(text string) *Word { return l.words[text] }

// Find looks up a folded word of a spaced script in any inflection. For a word
// that is not listed, it gives a stem by which its inflections compare equal.
func (l *Lexicon) Find(text string) (w *Word, stem string, past bool) {
	if w := l.words[text]; w != nil {
		if w.base != nil {
			return w.base, w.base.Concept, true
		}
		return w, w.Concept, false
	}
	stem = text
	var buf [48]byte
	for _, e := range l.endings {
		root, ok := strings.CutSuffix(text, e.suffix)
		if !ok || len(root) < 2 || len(root)+len(e.restore) < 3 && e.suffix != "ing" {
			continue
		}
		w := l.words[string(append(append(buf[:0], root...), e.restore...))]
		if n := len(root); w == nil && e.restore == "" && root[n-1] == root[n-2] && e.suffix != "s" {
			root = root[:n-1]
			w = l.words[root]
		}
		if w != nil && w.base == nil && w.inflects() {
			return w, w.Concept, e.past
		}
		if stem == text && len(root) > 2 {
			stem, past = root, e.past
		}
	}
	if len(stem) > 3 {
		stem = strings.TrimRight(stem, "eys")
	}
	return nil, stem, past
}

func (w *Word) inflects() bool {
	return !w.Class.Has(Article|Preposition|Verb|Not|We|You|Pronoun|Wh|And|But|Month|Foreign|Abbreviation|Assent|Yes|Numeral) && w.Expands == nil
}

// Longest finds the longest word of an unspaced script that the text starts with.
func (l *Lexicon) Longest(text string) (found *Word) {
	for w := range l.Starting(text) {
		found = w
	}
	return found
}

// Starting yields the words of an unspaced script that the text starts with, the shortest first.
func (l *Lexicon) Starting(text string) iter.Seq[*Word] {
	return func(yield func(*Word) bool) {
		r, size := utf8.DecodeRuneInString(text)
		for p := l.unspaced[r]; p != nil; p = p.then(r) {
			if p.word != nil && !yield(p.word) {
				return
			}
			text = text[size:]
			r, size = utf8.DecodeRuneInString(text)
		}
	}
}
