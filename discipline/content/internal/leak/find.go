package leak

import (
	"slices"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// Kind is what matched.
type Kind uint8

// The kinds.
const (
	Term        Kind = iota
	Amount           // of three or more significant digits
	RoundAmount      // too common to be more than a warning
)

// Hit is something that the reader may not see, as a range of the folded text.
type Hit struct {
	Kind       Kind
	Owner      string // empty for a fact that is not shared
	Start, End int
}

// Find returns what a text, whose skeleton and tokens are given, would leak to a counterparty.
func (x *Index) Find(counterparty string, text *fold.Text, letters []fold.Letter, tokens []token.Token) []Hit {
	reader, ok := x.parties[counterparty]
	if !ok || counterparty == "" {
		reader = stranger
	}
	var hits []Hit
	spellings := [][]fold.Letter{letters, text.Respell(letters, "l")}
	if spellings[1] != nil {
		spellings = append(spellings, text.Respell(letters, "i"), text.Respell(letters, "li"), text.Respell(letters, "il"))
	}
	for _, spelling := range spellings {
		// A match inside something that the reader may see, such as its own longer name, is none.
		ownEnd := 0
		x.terms(spelling, func(h uint64, first, last int) {
			start, end := int(spelling[first].At), int(spelling[last].At)+int(spelling[last].Size)
			if x.mayRead(reader, h) {
				ownEnd = max(ownEnd, end)
				for len(hits) > 0 && hits[len(hits)-1].Start == start && hits[len(hits)-1].End <= end {
					hits = hits[:len(hits)-1]
				}
			} else if end > ownEnd {
				hits = append(hits, Hit{Term, x.names[x.owners[h]], start, end})
			}
		})
	}
	amounts(text, tokens, func(a amount) {
		h := hashAmount(a.value)
		owner, protected := x.owners[h]
		switch {
		case !protected, a.label, x.mayRead(reader, h):
		case a.distinctive():
			// The longest reading is the figure, so that putting it on record covers the shorter ones too.
			if last := len(hits) - 1; last >= 0 && hits[last].Kind == Amount && hits[last].Start == a.start {
				hits = hits[:last]
			}
			hits = append(hits, Hit{Amount, x.names[owner], a.start, a.end})
		case a.money || len(a.value) > 2 && !a.guess:
			hits = append(hits, Hit{RoundAmount, x.names[owner], a.start, a.end})
		}
	})
	return slices.Clip(hits)
}

// terms reports each term that starts and ends at a word's edge, in order, the shorter first.
func (x *Index) terms(letters []fold.Letter, found func(h uint64, first, last int)) {
	for first := range letters {
		if letters[first].Gap == fold.Joined {
			continue
		}
		h := seed
		for last := first; last < len(letters) && last-first < x.longest; last++ {
			h = mix(h, letters[last].R)
			if (last+1 == len(letters) || letters[last+1].Gap != fold.Joined) && x.filter.has(^h) {
				if _, ok := x.owners[h]; ok && !accident(letters, first, last) {
					found(h, first, last)
				}
			}
			if (last-first+1)%stride == 0 && !x.filter.has(h) {
				break
			}
		}
	}
}

// accident reports whether a short match is only the tail of a Han compound, or
// is made of everyday words that happen to be neighbours, as "I on" is of "Ion".
func accident(letters []fold.Letter, first, last int) bool {
	length := last - first + 1
	if letters[first].Gap == fold.Unclear && length <= 2 {
		return letters[first-1].R != '社' // 株式会社 is no part of the name that follows it
	}
	spaces := 0
	for _, l := range letters[first+1 : last+1] {
		if l.R <= '9' {
			return false
		}
		if l.Gap == fold.Space {
			spaces++
		}
	}
	return length == 3 && spaces == 1 && letters[first].R < 0x3000
}
