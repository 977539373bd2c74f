// Package leak finds one counterparty's names, terms and amounts in text that is meant for another.
//
// The index holds 64-bit hashes, not the terms, so it stays small. A collision can only cause a false alarm.
package leak

import (
	"cmp"
	"slices"
	"strings"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
	"github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

type party int32

const (
	everyone party = iota // as a reader
	ours                  // as an owner: a fact that is not shared
	stranger              // a recipient that the index has never heard of
)

type pair struct {
	hash  uint64
	party party
}

func compare(a, b pair) int {
	return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.party, b.party))
}

// Index is everything that is protected. It is immutable once sealed.
type Index struct {
	parties map[string]party
	names   []string         // by party
	owners  map[uint64]party // who first claimed each term or amount
	known   []pair           // what each party may read; sorted by Seal
	filter  filter           // of terms and their prefixes
	longest int

	letters []fold.Letter // buffers, while building
	tokens  []token.Token
}

// NewIndex makes room for about this many terms. Add them all before any fact.
func NewIndex(terms int) *Index {
	return &Index{
		parties: map[string]party{"*": everyone},
		names:   []string{"*", "", ""},
		owners:  make(map[uint64]party, terms),
		filter:  newFilter(terms),
	}
}

func (x *Index) party(id string) party {
	p, ok := x.parties[id]
	if !ok {
		p, id = party(len(x.names)), strings.Clone(id)
		x.parties[id], x.names = p, append(x.names, id)
	}
	return p
}

// AddTerm protects a term from everyone but its owner.
func (x *Index) AddTerm(owner, term string) {
	text := fold.New(term)
	x.letters = text.Skeleton(x.letters[:0])
	x.add(x.party(owner), x.letters)

	// A long name in katakana can as well be written in hiragana.
	if len(x.letters) >= 5 && fold.ScriptOf(x.letters[0].R) == fold.Katakana {
		for i := range x.letters {
			if r := &x.letters[i].R; *r >= 'ァ' && *r <= 'ヶ' {
				*r -= 'ァ' - 'ぁ'
			}
		}
		x.add(x.party(owner), x.letters)
	}
}

// AddName protects a name, also without its legal form: "Initech" of "Initech Ltd".
func (x *Index) AddName(owner, name string) {
	x.AddTerm(owner, name)
	text := fold.New(name)
	x.tokens = token.Read(&text, x.tokens[:0])
	core := x.tokens
	form := func(t token.Token) bool {
		return t.Is(lexicon.Company) || t.Kind == token.Stop || t.Kind == token.Pause
	}
	for len(core) > 0 && form(core[len(core)-1]) {
		core = core[:len(core)-1]
	}
	for len(core) > 0 && form(core[0]) {
		core = core[1:]
	}
	if len(core) == 0 || len(core) == len(x.tokens) || len(core) == 1 && (!core[0].Unknown() || core[0].End-core[0].Start < 4) {
		return // what is left is an everyday word
	}
	x.AddTerm(owner, text.S[core[0].Start:core[len(core)-1].End])
}

func (x *Index) add(owner party, letters []fold.Letter) {
	if len(letters) == 0 {
		return
	}
	h := seed
	for i, l := range letters {
		if h = mix(h, l.R); (i+1)%stride == 0 {
			x.filter.add(h)
		}
	}
	x.filter.add(^h)
	x.longest = max(x.longest, len(letters))
	x.claim(h, owner)
	x.known = append(x.known, pair{h, owner})
}

func (x *Index) claim(h uint64, owner party) {
	if _, taken := x.owners[h]; !taken {
		x.owners[h] = owner
	}
}

// AddFact notes what a fact lets its counterparty read, if it is shared, and
// protects its amounts, if it is commercial or not shared.
func (x *Index) AddFact(counterparty, fact string, commercial, shared bool) {
	text, p := fold.New(fact), ours
	if shared {
		p = x.party(counterparty)
		x.letters = text.Skeleton(x.letters[:0])
		x.terms(x.letters, func(h uint64, _, _ int) { x.known = append(x.known, pair{h, p}) })
	}
	x.tokens = token.Read(&text, x.tokens[:0])
	amounts(&text, x.tokens, func(a amount) {
		for _, value := range [...]string{a.value, a.wholePart()} {
			if value == "" {
				continue
			}
			h := hashAmount(value)
			if shared {
				x.known = append(x.known, pair{h, p})
			}
			if (commercial || !shared) && !a.label && !a.year && !a.guess {
				x.claim(h, p)
			}
		}
	})
}

// Seal ends the building.
func (x *Index) Seal() {
	x.known = slices.DeleteFunc(x.known, func(p pair) bool {
		_, protected := x.owners[p.hash]
		return !protected
	})
	slices.SortFunc(x.known, compare)
	x.known = slices.Clone(slices.Compact(x.known))
	x.letters, x.tokens = nil, nil
}

func (x *Index) mayRead(reader party, h uint64) bool {
	_, own := slices.BinarySearchFunc(x.known, pair{h, reader}, compare)
	_, public := slices.BinarySearchFunc(x.known, pair{h, everyone}, compare)
	return own || public
}

const seed uint64 = 0xcbf29ce484222325

// stride is the step between the lengths of a term's prefixes that the filter holds.
const stride = 4

func mix(h uint64, r rune) uint64 {
	h = (h ^ uint64(r)) * 0x9e3779b97f4a7c15
	return h ^ h>>29
}

func hashAmount(value string) uint64 {
	h := mix(seed, '$') // no term holds this
	for _, r := range value {
		h = mix(h, r)
	}
	return h
}

// filter is a Bloom filter whose two bits share a word, so that a test costs one memory access.
type filter []uint64

func newFilter(terms int) filter {
	size := 64
	for size < terms {
		size *= 2
	}
	return make(filter, size)
}

func (f filter) slot(h uint64) (*uint64, uint64) {
	return &f[h>>32&uint64(len(f)-1)], 1<<(h&63) | 1<<(h>>6&63)
}

func (f filter) add(h uint64) {
	word, bits := f.slot(h)
	*word |= bits
}

func (f filter) has(h uint64) bool {
	word, bits := f.slot(h)
	return *word&bits == bits
}
