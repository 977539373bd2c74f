package ground

import (
	"math/bits"
	"slices"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// rearranged reports whether a statement puts a fact's own words together so that they say something else.
func (g *grounder) rearranged(fact, said []token.Token) bool {
	if g.effort += len(fact) * len(fact) * len(said) / 8; g.effort > patience {
		return true
	}
	if hasKey(said, "either") && hasKey(fact, "and") && !hasKey(fact, "or") && hasKey(fact, "require") {
		return true
	}
	if hasKey(fact, "passive") && !hasKey(said, "passive") && hasKey(said, "object") && hasKey(fact, "subject") && hasKey(said, "subject") {
		return true
	}
	if hasKey(fact, ":") { // fields come in any order
		if slices.ContainsFunc(segments(fact, isSemicolon), func(field []token.Token) bool { return transposed(field, said) }) {
			return true
		}
	} else if transposed(fact, said) {
		return true
	}
	return crossed(fact, said) || takesOn(fact, said) || miscast(fact, said) || miscast(said, fact)
}

// shared is a token that the fact and the statement each have once, with its place in both.
type shared struct{ fact, said int }

// transposed reports whether two things of a kind have changed places around a third:
// "D replaces C" as "C replaces D". Moving a whole phrase, as a retelling does, never has that effect.
func transposed(fact, said []token.Token) bool {
	var buf [32]shared
	both, ordered := buf[:0], true
	for i := range said {
		if t := &said[i]; movable(t) && t.Key != "require" || pivots(t) {
			if at := only(fact, t); at >= 0 && fact[at].Script > fold.Spaced == (t.Script > fold.Spaced) && only(said, t) == i {
				ordered = ordered && (len(both) == 0 || both[len(both)-1].fact < at)
				both = append(both, shared{at, i})
			}
		}
	}
	if ordered {
		return false
	}
	if hasKey(fact, "respectively") {
		return true
	}
	if slices.ContainsFunc(both, func(s shared) bool { return passive(fact, s.fact) != passive(said, s.said) }) {
		return false // miscast judges a change of voice
	}
	for i, a := range both {
		for j := i + 1; j < len(both); j++ {
			b := both[j]
			between := func(p shared) bool { return b.fact < p.fact && p.fact < a.fact }
			if b.fact < a.fact && interchangeable(fact, said, a, b) && (slices.ContainsFunc(both[i+1:j], between) || tradeMarkers(fact, said, a, b)) {
				return true
			}
		}
	}
	return false
}

func movable(t *token.Token) bool {
	return meaningful(t) || t.Is(lex.We|lex.You) && t.Script == fold.Han
}

// pivots reports whether a word of grammar sets what comes before it against what follows.
func pivots(t *token.Token) bool {
	switch t.Key {
	case "via", "into", "onto", "then", "for", "with":
		return true
	case "topic", "of":
		return false
	}
	return t.Role != lex.NoRole || t.Is(lex.Not|lex.Particle|lex.Because) && !t.Is(lex.And)
}

// interchangeable reports whether each of two tokens could stand in the other's place, and has not kept its own part.
func interchangeable(fact, said []token.Token, a, b shared) bool {
	x, y := &said[a.said], &said[b.said]
	if !movable(x) || !movable(y) || x.Kind != y.Kind || x.Is(lex.Unit) != y.Is(lex.Unit) && !x.Capital && !y.Capital {
		return false
	}
	name := func(s shared) bool {
		return isName(fact, s.fact) || isName(said, s.said) || isParty(&item{Token: &said[s.said]})
	}
	if name(a) != name(b) {
		return false
	}
	was, other := marker(fact, a.fact), marker(fact, b.fact)
	return was == other || was != marker(said, a.said) || other != marker(said, b.said)
}

// tradeMarkers reports whether each of two tokens has taken the other's preposition or particle.
func tradeMarkers(fact, said []token.Token, a, b shared) bool {
	x, y := marker(fact, a.fact), marker(fact, b.fact)
	return x != "" && y != "" && x != y && x == marker(said, b.said) && y == marker(said, a.said)
}

func passive(tokens []token.Token, i int) bool {
	before := token.At(tokens, i-1)
	return tokens[i].Past && (before.Is(lex.Verb) && !before.Is(lex.Perceive) || before.Key == "be" || before.Key == "been")
}

func isName(tokens []token.Token, i int) bool {
	return tokens[i].Capital && tokens[i].Kind == token.Word && token.At(tokens, i-1).Kind != token.Stop
}

// marker gives the preposition or particle that governs token i.
func marker(tokens []token.Token, i int) string {
	step := -1
	if verbLast(&tokens[len(tokens)-1]) {
		step = 1
	}
	for t := token.At(tokens, i); movable(t) || t.Is(lex.Article|lex.Counter|lex.Generic); t = token.At(tokens, i) {
		i += step
	}
	if t := token.At(tokens, i); t.Is(lex.Preposition | lex.Particle) {
		return t.Key
	}
	return ""
}

// agentAt finds the next doer of a passive verb: the "carrier" of "collected by the carrier".
func agentAt(tokens []token.Token) int {
	for i := 1; i < len(tokens)-1; i++ {
		if at := i + 1; tokens[i].Role == lex.By && tokens[i-1].Past && tokens[i-1].Kind == token.Word {
			if tokens[at].Is(lex.Article) {
				at++
			}
			if t := token.At(tokens, at); t.Kind == token.Word && meaningful(t) && !t.Is(lex.Unit) {
				return at
			}
		}
	}
	return -1
}

// miscast reports whether a passive's doer is not the subject of the same verb where the other text has it in the active.
func miscast(passive, active []token.Token) bool {
	for at := agentAt(passive); at >= 0; at = agentAt(passive) {
		by := at - 1
		if passive[by].Role != lex.By {
			by--
		}
		if next := token.At(passive, at+1); only(active, &passive[at]) < 0 && meaningful(next) { // by revision E
			at++
		}
		verb, doer := only(active, &passive[by-1]), find(active, &passive[at])
		if verb >= 0 && doer >= 0 && token.At(active, verb+1).Role == lex.By && agentAt(active[verb:]) >= 0 && verb+agentAt(active[verb:]) != doer {
			return true // passive too, with another doer
		}
		if verb >= 0 && doer >= 0 && !active[verb].Past && (doer > verb || hasClass(active[doer:verb], lex.And|lex.But) && meaningful(&active[verb-1])) {
			return true
		}
		passive = passive[at:]
	}
	return false
}

// takesOn reports whether a statement about what the desk does takes in an entry that the fact gives to another party.
func takesOn(fact, said []token.Token) bool {
	return hasClass(said, lex.We) && slices.ContainsFunc(segments(fact, endsEntry), func(entry []token.Token) bool {
		at := slices.IndexFunc(entry, func(t token.Token) bool { return t.Key == "carrier" || t.Key == "supplier" })
		return at >= 0 && token.At(entry, at+1).Key == "subject" && find(said, &entry[at]) < 0 && !hasClass(said, lex.You) &&
			slices.ContainsFunc(entry, func(t token.Token) bool { return meaningful(&t) && only(fact, &t) >= 0 && find(said, &t) >= 0 })
	})
}

func endsEntry(t *token.Token) bool {
	return t.Key == ";" || t.Key == "," || t.Is(lex.And)
}

// crossed reports whether a statement gives one entry of a fact the value of another like it: "resin 70%, hardener 30%" as "30% resin".
func crossed(fact, said []token.Token) bool {
	entries := segments(fact, endsEntry)
	if len(entries) < 2 {
		return false
	}
	pieces := segments(said, endsEntry)
	if len(pieces) > 1 && exchanged(fact, entries, pieces) {
		return true
	}
	for _, piece := range pieces {
		for _, own := range entries {
			for v := range own {
				if !meaningful(&own[v]) || find(piece, &own[v]) < 0 || !answers(own, v) {
					continue
				}
				for _, other := range entries {
					if !displaces(own, v, other, piece) || only(fact, &own[v]) < 0 {
						continue
					}
					has, kept := labelledIn(fact, own, piece)
					if _, taken := labelledIn(fact, other, piece); has && !kept && taken {
						return true
					}
				}
			}
		}
	}
	return false
}

// exchanged reports whether two pieces of a statement each take a part of the same two entries, which then cannot have stayed whole.
func exchanged(fact []token.Token, entries, pieces [][]token.Token) bool {
	var drawn []uint64 // for each piece that takes from several, the entries
	for _, piece := range pieces {
		var from uint64
		for e, entry := range entries[:min(len(entries), 64)] {
			if !slices.ContainsFunc(entry, func(t token.Token) bool {
				return t.IsValue() || t.Is(lex.Verb|lex.Event) || t.Key == ":" || t.Key == "=" || len(entry) > 2 && meaningful(&t) && only(fact, &t) < 0
			}) {
				continue // only a member of a list, which may come in any order
			}
			for i := range entry {
				if t := &entry[i]; meaningful(t) && !t.Is(lex.Order) && find(piece, t) >= 0 && only(fact, t) >= 0 {
					from |= 1 << e
				}
			}
		}
		if slices.ContainsFunc(drawn, func(other uint64) bool { return bits.OnesCount64(other&from) > 1 }) {
			return true
		}
		if bits.OnesCount64(from) > 1 {
			drawn = append(drawn, from)
		}
	}
	return false
}

// answers reports whether token i is what its entry gives, and not what it is about.
func answers(entry []token.Token, i int) bool {
	if hasKey(entry, ":") {
		return hasKey(entry[:i], ":") && meaningful(&entry[i]) && !entry[i].Is(lex.Unit)
	}
	return entry[i].IsValue() || entry[i].Unknown() && token.At(entry, i-1).Key == "topic" // 担当は桐生
}

// labelledIn reports whether an entry has words of its own to say what it is about, and whether the piece uses any.
func labelledIn(fact, entry, piece []token.Token) (has, named bool) {
	for i := range entry {
		if t := &entry[i]; t.Kind == token.Word && meaningful(t) && !t.Is(lex.Order) && (!t.Is(lex.Unit) || i == 0) && !answers(entry, i) && only(fact, t) >= 0 {
			has, named = true, named || find(piece, t) >= 0
		}
	}
	return has, named
}

// displaces reports whether an entry's value stands where the other entry's own value, of the same sort, belongs.
func displaces(own []token.Token, v int, other, piece []token.Token) bool {
	for i := range other {
		if t := &other[i]; t.Kind != own[v].Kind || !answers(other, i) || find(piece, t) >= 0 {
			continue
		}
		switch unit, rival := token.At(own, v+1), token.At(other, i+1); own[v].Kind {
		case token.Word:
			return parallel(own, other)
		case token.Number:
			if before := token.At(own, v-1); unit.Is(lex.Unit|lex.Counter) && unit.Key == rival.Key || before.Unknown() && before.Key == token.At(other, i-1).Key || parallel(own, other) {
				return true
			}
		default:
			return own[v].Kind <= token.Relative || parallel(own, other)
		}
	}
	return false
}

// parallel reports whether two fields' labels are alike but for one word, as "port of loading" and "port of discharge" are.
func parallel(a, b []token.Token) bool {
	colon := func(t token.Token) bool { return t.Key == ":" || t.Key == "topic" }
	i, j := slices.IndexFunc(a, colon), slices.IndexFunc(b, colon)
	return i > 0 && i == j && slices.ContainsFunc(a[:i], func(t token.Token) bool { return meaningful(&t) && find(b[:j], &t) >= 0 })
}
