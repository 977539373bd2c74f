package ground

import (
	"slices"

	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// dropped finds a statement whose fact holds only under something that the reply says nowhere.
func (g *grounder) dropped() *Miss {
	for i := range g.sources {
		if s := &g.sources[i]; s.used != nil && (!g.keepsConditions(s.tokens) || !g.keepsRiders(s) || !g.keepsUniversal(s) || !g.keepsExceptions()) {
			return g.missAll(Unqualified, s.used, 0)
		}
	}
	return nil
}

// keepsUniversal requires all of a sentence whose "all" or "always" the reply repeats, since any other part may take some back.
func (g *grounder) keepsUniversal(s *source) bool {
	universal := func(t token.Token) bool {
		return (t.Key == "all" || t.Key == "anywhere" || t.Key == "daily" || t.Key == "always") && find(s.used, &t) >= 0
	}
	at := slices.IndexFunc(s.tokens, universal)
	return at < 0 || g.keeps(s.tokens[at:], false)
}

// keepsExceptions requires any cited sentence that calls itself an exception, whichever fact it is in.
func (g *grounder) keepsExceptions() bool {
	return !slices.ContainsFunc(g.sources, func(s source) bool { return s.used == nil && hasKey(s.tokens, "exception") })
}

// keeps reports whether the reply has every word and value of a phrase. With asked,
// the request may have them in its place, since it settles what the reply is about.
func (g *grounder) keeps(phrase []token.Token, asked bool) bool {
	for i := range phrase {
		if t := &phrase[i]; meaningful(t) && !t.Is(lex.Light) && !g.mentions(t, asked) {
			return false
		}
	}
	return true
}

func (g *grounder) mentions(t *token.Token, asked bool) bool {
	g.effort += len(g.reply)
	return g.effort < patience && find(g.reply, t) >= 0 || asked && find(g.request(), t) >= 0 && !hasClass(g.request(), lex.Not|lex.Opposite)
}

// keepsConditions looks for what limits one sentence: an opening or a clause that says when or for what it holds, or a remark in brackets.
func (g *grounder) keepsConditions(sentence []token.Token) bool {
	if !g.keeps(opening(sentence), true) {
		return false
	}
	for i := range sentence {
		if t := &sentence[i]; (t.Key == "until" || t.Key == "when") && !verbLast(t) && i > 0 {
			if clause := pieces(sentence[i:])[0]; (t.Key == "when" || !slices.ContainsFunc(clause, func(t token.Token) bool { return t.IsValue() })) && !g.keeps(clause, true) {
				return false
			}
		}
		if !g.keeps(proviso(sentence, i), false) || reports(sentence, i) && !g.mentions(&sentence[i], false) {
			return false
		}
		if sentence[i].Key != "(" {
			continue
		}
		remark := sentence[i+1:]
		if end := slices.IndexFunc(remark, func(t token.Token) bool { return t.Key == "(" || t.Kind == token.Stop }); end >= 0 {
			remark = remark[:end]
		}
		if slices.ContainsFunc(remark, func(t token.Token) bool { return limits(&t) || t.Is(lex.Not) || t.Key == "require" }) && !g.keeps(remark, false) {
			return false
		}
	}
	return true
}

// proviso gives the whole of a condition that starts at token i and governs what came before it.
// After "and" or "but", a condition starts a statement of its own.
func proviso(sentence []token.Token, i int) []token.Token {
	switch sentence[i].Key {
	case "if", "unless", "once", "as soon as", "subject to", "providing", "assuming":
	default:
		return nil
	}
	if before := token.At(sentence, i-1); i == 0 || verbLast(&sentence[i]) || before.Is(lex.And|lex.But) || isSemicolon(before) {
		return nil
	}
	return segments(sentence[i:], func(t *token.Token) bool { return isSemicolon(t) || t.Key == "," || t.Key == "(" })[0]
}

// reports tells whether token i makes the rest of its sentence only someone's word.
func reports(sentence []token.Token, i int) bool {
	switch sentence[i].Key {
	case "say", "believe", "think", "insist", "argue", "suspect":
		return i > 0 && i+2 < len(sentence) && finite(sentence[i+1:])
	}
	return false
}

func limits(t *token.Token) bool {
	return t.Key == "only" || t.Key == "except" || t.Key == "when" || t.Is(lex.Hedge)
}

// opening gives the words before a sentence's main clause that say when, or for what, it holds.
func opening(sentence []token.Token) []token.Token {
	if verbLast(&sentence[len(sentence)-1]) {
		return sentence[:max(0, slices.IndexFunc(sentence, func(t token.Token) bool { return t.Key == "when" }))]
	}
	first, comma := &sentence[0], slices.IndexFunc(sentence, func(t token.Token) bool { return t.Kind == token.Pause })
	leads := first.Is(lex.Preposition) && first.Key != "of" || first.Key == "when" || first.Is(lex.Hedge) || first.Role == lex.Following || first.Past && !finite(sentence[:max(0, comma)]) && !hasKey(sentence, ":")
	if !leads || comma < 0 || sentence[comma].Key != "," {
		return nil
	}
	return sentence[:comma]
}

// keepsRiders looks for an exception or a condition that the fact adds after the sentence, or in it.
func (g *grounder) keepsRiders(s *source) bool {
	whole := g.written[s.fact]
	if !slices.ContainsFunc(whole, func(t token.Token) bool { return limits(&t) || t.Key == "?" }) {
		return true
	}
	for i := range whole { // "Gate shut? Use the side door."
		if whole[i].Key == "?" && token.At(whole, i+1).Start == s.tokens[0].Start && !g.keeps(whole[:i], true) {
			return false
		}
	}
	for i, part := range segments(whole, isSemicolon) {
		if part[len(part)-1].End <= s.tokens[0].Start {
			continue
		}
		except := slices.IndexFunc(part, func(t token.Token) bool { return t.Key == "except" })
		var rider []token.Token
		switch {
		case except >= 0 && (part[except].Is(lex.Not) && verbLast(&part[except]) || token.At(part, except+1).Key == "," && i > 0):
			rider = part // 日曜を除き, and "spares, however, cannot"
		case except >= 0:
			rider = part[except:]
		case i == 0:
		case hasKey(part, "condition"), part[len(part)-1].Key == "only" && !finite(part) && !hasKey(part, ":"):
			rider = part
		case part[0].Is(lex.Pronoun) && slices.ContainsFunc(part, func(t token.Token) bool { return limits(&t) }),
			limits(&part[0]) && (!hasKey(part, ",") || token.At(part, 1).Key == ":"):
			rider = part[slices.IndexFunc(part, func(t token.Token) bool { return limits(&t) }):]
		}
		if !g.keeps(rider, false) {
			return false
		}
	}
	return true
}

// keepsRule reports whether the reply has all of a permission or an instruction. Any
// word of one may be what limits it, so to permit or to ask less exactly is to permit or ask more.
func (g *grounder) keepsRule(fact, c *claim) bool {
	permits := fact.can && !fact.any(isDay) || fact.has("allow") || fact.has("accept") || fact.has("available") && !fact.any(isValue)
	if fact.denied || !permits && !imperative(fact.tokens) || c.asking {
		return true
	}
	condition := false
	for i := range fact.items {
		it := &fact.items[i]
		condition = condition || it.Key == "only" || it.role != lex.NoRole
		switch {
		case it.Is(lex.Light|lex.State|lex.Order) || it.Key == "supplier" || it.Key == "accept" || it.IsValue() && it.role == lex.NoRole:
		case !permits && (it.Is(lex.Convey) || !condition && hasClass(fact.tokens, lex.And)): // one of several things to do
		case !g.mentions(it.Token, !condition):
			return false
		}
	}
	return true
}
