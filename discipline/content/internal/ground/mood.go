package ground

import (
	"slices"

	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// imperative reports whether text tells its reader what to do.
func imperative(tokens []token.Token) bool {
	tokens = bare(tokens)
	if len(tokens) < 2 {
		return false
	}
	first, next, last := &tokens[0], &tokens[1], &tokens[len(tokens)-1]
	if verbLast(last) {
		return last.Is(lex.Request) || last.Key == "instruction"
	}
	return first.Is(lex.Request) || first.Key == "do" && next.Is(lex.Not) ||
		first.Kind == token.Word && !first.Past && (meaningful(first) || first.Is(lex.Convey)) && !first.Is(lex.Hedge|lex.Thing) &&
			(next.Is(lex.Article) && next.Key != "'s" || next.Key == "all" || first.Is(lex.Light) && next.Key != ":") && !finite(tokens[:min(len(tokens), 4)])
}

// changesMood reports whether a claim turns what may or will be into what is, or what is given into what is asked for.
func changesMood(fact, c *claim) bool {
	if c.asking {
		return false
	}
	if fact.has("allow") && !fact.denied && !c.has("allow") && !c.can || hasKey(c.tokens, "if possible") && !hasKey(fact.tokens, "if possible") {
		return true
	}
	if hasKey(fact.tokens, "plan") && c.tokens[len(c.tokens)-1].Key == "standing" && !hasKey(c.tokens, "plan") && fact.has("finish") {
		return true
	}
	if at := find(c.tokens, &fact.tokens[0]); fact.tokens[0].Key == "only" && at >= 0 && nearest(c.tokens, at, 1).Key != nearest(fact.tokens, 0, 1).Key {
		return true // "only welders may" is not "welders may only"
	}
	if c.can && !fact.can && !fact.denied && obliges(fact) && !c.has("require") && !c.any(func(it *item) bool { return it.role >= lex.AtMost }) {
		return true
	}
	for i := range c.items {
		said := &c.items[i]
		at := find(fact.tokens, said.Token)
		if said.Kind != token.Word || said.inherited || at < 0 || verbLast(said.Token) || verbLast(&fact.tokens[at]) {
			continue
		}
		if said.Past && !said.Is(lex.State|lex.Hedge) && pending(fact.tokens, at) && happened(c, said) {
			return true
		}
		if said.Key == "provide" && fact.tokens[at].Past && !fact.has("require") && (imperative(c.tokens) || c.has("require")) {
			return true
		}
	}
	return false
}

// obliges reports whether a fact says what is to be done without "must": "shall wear", "are to wear".
func obliges(fact *claim) bool {
	for i := range fact.tokens {
		t, verb := &fact.tokens[i], token.At(fact.tokens, i+2)
		if t.Key == "shall" || t.Is(lex.Verb) && token.At(fact.tokens, i+1).Key == "to" && verb.Kind == token.Word && !verb.Capital && !verb.Is(lex.Article|lex.Thing) {
			return true
		}
	}
	return false
}

// pending reports whether the verb at i is only planned, required or expected.
func pending(tokens []token.Token, i int) bool {
	t := token.At(tokens, i-1)
	if t.Key == "be" || t.Key == "been" || t.Key == "have" {
		return pending(tokens, i-1)
	}
	return tokens[i].Key == "be" && meaningful(t) || t.Is(lex.Future|lex.Can) || t.Key == "to" || t.Key == "require" || t.Key == "should" || t.Key == "being"
}

// happened reports whether a past form says that something has been done. With a day, "is shipped on 3 May" only gives a plan.
func happened(c *claim, verb *item) bool {
	if pending(c.tokens, verb.at) {
		return false
	}
	switch before := token.At(c.tokens, verb.at-1); {
	case before.Is(lex.Done), before.Is(lex.Verb) && before.Is(lex.Perceive), !finite(c.tokens) && !c.has("require") && !imperative(c.tokens):
		return true
	default:
		return before.Is(lex.Verb) && verb.at == len(c.tokens)-1
	}
}

// negationMoves reports whether a fact's denial has gone to another verb, as from a relative clause: "who do not have a pass must report".
func negationMoves(fact, c *claim) bool {
	not := slices.IndexFunc(fact.tokens, func(t token.Token) bool { return t.Is(lex.Not) })
	at := slices.IndexFunc(c.tokens, func(t token.Token) bool { return t.Is(lex.Not | lex.Opposite) })
	if not == 0 && at > 0 && fact.tokens[0].Key == "no" && c.tokens[at].Key == "no" { // no inspection for defects is not no defects
		denied := nearest(fact.tokens, 0, 1)
		return find(c.tokens[:at], denied) >= 0 && find(c.tokens[at:], denied) < 0
	}
	if not <= 0 || at < 0 || verbLast(&fact.tokens[not]) {
		return false
	}
	denied := nearest(fact.tokens, not, 1)
	if fact.tokens[not].Key == "not" && (denied.Past || denied.Is(lex.Loaded)) && find(c.tokens[:at], denied) >= 0 {
		return true // "not shown to be" is not "shown not to be"
	}
	return (hasClass(fact.tokens[:not], lex.Wh) || fact.tokens[not].Key == "without") && nearest(c.tokens, at, 1).Key != denied.Key
}

func isRate(it *item) bool { return it.role == lex.Per }

// addsRate reports whether a claim makes a rate of a fact's total: "48 racks on 2 pallets" as "48 racks per pallet".
func addsRate(fact, c *claim) bool {
	if !c.any(isAmount) || !c.any(isRate) || fact.any(isRate) {
		return false
	}
	limit := fact.any(func(it *item) bool { return it.role == lex.AtMost || it.role == lex.AtLeast }) // holds of each
	return !limit || c.any(func(it *item) bool { return isRate(it) && !it.subject })
}

// changesOwner reports whether what is "ours" in the fact is "yours" in the claim, or the reverse. An order is both sides'.
func changesOwner(fact, c *claim) bool {
	owner := func(in *claim, it *item) string {
		if key := token.At(in.tokens, it.at-1).Key; (key == "our" || key == "your") && !it.Is(lex.Order|lex.Event|lex.Info) {
			return key
		}
		return ""
	}
	return c.any(func(said *item) bool {
		whose := owner(c, said)
		return whose != "" && fact.any(func(known *item) bool { return known.Key == said.Key && owner(fact, known) != "" }) &&
			!fact.any(func(known *item) bool { return known.Key == said.Key && owner(fact, known) == whose })
	})
}

// addsOnly reports whether a claim says "just" of a part of what the fact names.
func addsOnly(fact, c *claim) bool {
	at := slices.IndexFunc(c.tokens, func(t token.Token) bool { return t.Key == "just" })
	return at >= 0 && !token.At(c.tokens, at+1).Past && (hasClass(fact.tokens, lex.And) || fact.has("all") || fact.has("whole") || fact.has("entire")) &&
		!hasKey(fact.tokens, "just") && !keepsWords(fact, c, "")
}

// movesEach reports whether "each" has gone to another of the fact's nouns: "one side of each carton" as "each side of the carton".
func movesEach(fact, c *claim) bool {
	each := func(it *item) bool { return it.Kind == token.Word && it.role == lex.Per }
	eachOf := func(in *claim, key string) bool {
		return in.any(func(it *item) bool { return each(it) && it.Key == key })
	}
	return c.any(func(it *item) bool { return each(it) && fact.has(it.Key) && !eachOf(fact, it.Key) }) &&
		fact.any(func(it *item) bool { return each(it) && !eachOf(c, it.Key) })
}

// takesSubjectsPlace reports whether a claim's subject is only an object of the same verb in its fact.
func takesSubjectsPlace(fact, c *claim) bool {
	if len(c.items) < 2 || len(fact.items) < 3 || c.asking {
		return false
	}
	subject, verb, doer := &c.items[0], &c.items[1], &fact.items[0]
	if !isParty(subject) || !isParty(doer) || c.has(doer.Key) || verb.at != subject.at+1 || verb.Past || verbLast(verb.Token) {
		return false
	}
	return fact.items[1].Key == verb.Key
}
