package ground

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// Other is the code of a text that is clearly in no covered language.
const Other = "und"

// tally counts a text's words by what they show of its language.
type tally struct {
	grammar  map[*lex.Language]int // made only when asked for
	known    int                   // listed words of a covered language
	marked   int                   // everyday words of other languages
	unknown  int                   // unlisted words in small letters, so not names
	alien    int                   // words in a script that no covered language uses
	han      int                   // characters in unlisted Han words
	hiragana int
}

func (n *tally) add(text *fold.Text, t *token.Token) {
	switch {
	case t.Kind == token.Name:
		n.known++
	case t.Kind != token.Word || t.Script == fold.NoScript:
	case t.Script == fold.Hiragana || t.Script == fold.Han && t.Word != nil && text.S[t.End-3] == 0xe3: // ends in kana
		n.hiragana++
		n.known++
	case t.Script == fold.Han && (t.Word == nil || t.Word.Language.Code == ""):
		n.han += int(t.End-t.Start) / 3
	case t.Script == fold.Spaced && alien(text.S[t.Start:t.End]):
		n.alien++
	case t.Is(lex.Foreign):
		if !t.Capital || n.known+n.unknown+n.marked == 0 { // a capital marks a name, except at the start
			n.marked++
		}
	case t.Word != nil && t.Word.Language.Code != "":
		n.known++
	case !t.Capital && t.Script == fold.Spaced && strings.ContainsFunc(text.Written(int(t.Start), int(t.End)), func(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.Latin, r) }):
		n.marked++ // English has no accents
	case !t.Capital && t.Script == fold.Spaced:
		n.unknown++
	}
	if n.grammar != nil && t.Word != nil && t.Word.Language.Code != "" && t.Script != fold.NoScript {
		n.grammar[t.Word.Language]++
	}
}

func alien(word string) bool {
	for _, r := range word {
		if r >= utf8.RuneSelf && !unicode.Is(unicode.Latin, r) && r != 'μ' && r != 'ω' { // as in μm and Ω
			return true
		}
	}
	return false
}

func (n *tally) foreign() bool {
	return n.alien > 0 || n.hiragana == 0 && n.han >= 2 && n.han > n.known ||
		n.marked > 0 && 2*n.marked+n.unknown > n.known
}

func (n *tally) unfamiliar() bool { return n.unknown > 2*n.known }

// uncovered finds the first sentence that is in no covered language.
func uncovered(text *fold.Text, tokens []token.Token, other func(*tally) bool) *Miss {
	var n tally
	first := 0
	for i := range tokens {
		n.add(text, &tokens[i])
		if tokens[i].Kind == token.Stop || i == len(tokens)-1 {
			if other(&n) {
				return &Miss{Fault: Uncovered, Start: int(tokens[first].Start), End: int(tokens[i].End)}
			}
			n, first = tally{}, i+1
		}
	}
	return nil
}

// Language gives the code of a text's language, Other, or nothing when that is unclear.
func Language(text *fold.Text, tokens []token.Token) string {
	n := tally{grammar: map[*lex.Language]int{}}
	for i := range tokens {
		n.add(text, &tokens[i])
	}
	if n.alien < n.known {
		n.alien = 0 // a name or a quotation
	}
	if n.foreign() || n.unfamiliar() && n.unknown > 1 {
		return Other
	}
	code, most := "", 0
	for language, count := range n.grammar {
		if count > most {
			code, most = language.Code, count
		} else if count == most {
			code = ""
		}
	}
	return code
}
