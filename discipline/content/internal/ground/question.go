package ground

import (
	"slices"

	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// strange is how many words that no language file lists a question may hold.
const strange = 3

// asks reports whether a piece has the form of a question or a request. Marked
// says that its sentence ends in a question mark, and stated that a statement came before it.
func asks(piece []token.Token, marked, stated bool) bool {
	piece = bare(piece)
	if len(piece) == 0 || piece[0].Is(lex.Because) {
		return false
	}
	if last := &piece[len(piece)-1]; verbLast(last) {
		return last.Is(lex.Query|lex.Request) || marked && hasClass(piece, lex.Wh)
	}
	if piece[len(piece)-1].Key == "please" && !hasClass(piece, lex.Verb) {
		return true
	}
	for i := range piece {
		t, next := &piece[i], token.At(piece, i+1)
		switch {
		case i == 0 && !stated && commands(piece), t.Is(lex.Request | lex.Offer), t.Is(lex.Query) && marked && !stated:
			return true
		case t.Is(lex.Wh):
			if stated && next.Is(lex.Verb|lex.We|lex.You|lex.Loose) && (t.Key == "which" || t.Key == "who" || !marked) {
				return false // a relative clause
			}
			verb := slices.IndexFunc(piece[i:], func(t token.Token) bool { return t.Is(lex.Verb | lex.Offer | lex.Request) })
			inverted := verb > 0 && !hasClass(piece[i:i+verb], lex.Article|lex.We|lex.Pronoun)
			fragment := !stated && verb < 0 && (piece[len(piece)-1].Is(lex.Generic|lex.Wh) || t.Key == "how many")
			return marked || inverted || fragment || next.Is(lex.You)
		case t.Is(lex.Verb) && !stated:
			return marked && !next.IsValue() || marked && t.Is(lex.Verb) || next.Is(lex.We|lex.You) || next.Key == "there"
		case t.Is(lex.Verb):
			return marked && next.Is(lex.We|lex.You|lex.Pronoun) || marked && next.Key == "there"
		case !t.Is(lex.Function|lex.Assent|lex.Courtesy|lex.Ordinal) || t.Is(lex.Article|lex.We|lex.You|lex.Pronoun) || t.Key == "there":
			// Without inversion, only a fragment or a question word makes a question: "Pickup date?", "You need it until when?"
			wh := slices.IndexFunc(piece, func(t token.Token) bool { return t.Is(lex.Wh) })
			if wh >= 0 {
				return marked && (!hasClass(piece[:wh], lex.Verb) || t.Is(lex.You) && wh == len(piece)-1)
			}
			return marked && !stated && !hasClass(piece, lex.Verb) && (hasClass(piece, lex.Generic|lex.Info|lex.Assist) || t.IsValue() || len(piece) == 2 && next.Is(lex.Preposition))
		}
	}
	return false
}

// topical reports whether a piece only names what the question after it is about: "For the customs form, …".
func topical(piece []token.Token) bool {
	first := token.At(bare(piece), 0)
	if first.Key == "if" { // "If you have the packing list, …"
		return len(piece) <= 8 && token.At(piece, 1).Is(lex.You) && token.At(piece, 2).Key == "have" && piece[len(piece)-1].Is(lex.Info)
	}
	return (first.Key == "for" || first.Key == "regarding") && len(piece) <= 6 &&
		all(piece, func(t *token.Token) bool { return !t.Past && !t.Is(lex.Verb|lex.We|lex.State) })
}

// commands reports whether a piece starts with a bare verb of telling or sending: "Specify the site."
func commands(piece []token.Token) bool {
	verb, next := token.At(piece, 0), token.At(piece, 1)
	return verb.Is(lex.Inform|lex.Convey) && !verb.Past && !verb.Is(lex.Request) && !verbLast(verb) && (next.Is(lex.Article|lex.Wh) || next.Key == "me" || next.Key == "us")
}

// continues reports whether a piece only adds to the question before it: "… and the tracking number?"
func continues(question, piece []token.Token) bool {
	opening := piece[:min(2, len(piece))]
	unfinished := hasClass(question, lex.Wh) && !hasClass(question, lex.Verb|lex.Request|lex.Offer|lex.You)
	if piece[0].Is(lex.And) && unfinished && !hasClass(opening, lex.Article|lex.We|lex.Pronoun) {
		return true // "which day and time do you need": the question has yet to reach its verb
	}
	if piece[0].Is(lex.And) && token.At(piece, 1).Is(lex.Wh) && hasClass(question, lex.Request) && !hasClass(piece, lex.Offer) {
		return true // "tell me when and where it is"
	}
	if piece[0].Is(lex.And) && hasClass(question, lex.Wh) && question[len(question)-1].Is(lex.Generic|lex.Info) && token.At(piece, 1).Is(lex.Generic|lex.Info) &&
		!hasClass(question[slices.IndexFunc(question, func(t token.Token) bool { return t.Is(lex.Wh) }):], lex.Verb) {
		return true // "tell me which part number and drawing you have"
	}
	if piece[0].Is(lex.And) && token.At(piece, 1).Is(lex.Generic) && question[len(question)-1].Is(lex.Generic) && !token.At(piece, 2).Is(lex.Verb) {
		return true // "the date and time that you prefer"
	}
	if hasClass(opening, lex.Because|lex.But) || hasClass(piece, lex.Verb|lex.We|lex.Wh|lex.Request|lex.Offer) {
		return false
	}
	listed := hasClass(opening, lex.And)
	piece = bare(piece)
	first := &piece[0]
	switch {
	case first.IsValue(), first.Capital && first.Unknown() && len(piece) <= 2:
		return true
	case first.Is(lex.Preposition | lex.Inform | lex.Generic | lex.Info | lex.Assist), token.At(piece, 1).Is(lex.Generic | lex.Info):
		return true
	case hasClass(question, lex.Request): // more to do, unless it is more to tell
		return first.Is(lex.Article) && (hasClass(piece, lex.Generic|lex.Info) || listed && hasClass(question, lex.Inform)) || first.Is(lex.Polite) && hasClass(piece, lex.Info)
	}
	return len(piece) <= 2 || first.Is(lex.Polite) || listed && first.Is(lex.Function) ||
		first.Is(lex.Article) && piece[len(piece)-1].Is(lex.Generic|lex.Info|lex.Thing)
}

// plain reports whether a question or request only seeks information, and so needs no fact.
func (g *grounder) plain(c *claim) bool {
	piece := c.tokens
	if hasClass(piece, lex.Not) || embeds(piece) || goesAhead(c) || hasKey(piece, "either") && hasClass(piece, lex.Convey) ||
		hasKey(piece, "only") && hasClass(piece, lex.Request) && !hasClass(piece, lex.Wh) || g.loosens(piece) { // it waives the rest
		return false
	}
	unknown, light, helping := 0, true, hasClass(piece, lex.Assist)
	for i := range c.items {
		switch it := &c.items[i]; {
		case it.IsValue():
			which := it.Is(lex.Ordinal) && it.Spelled && c.has("mean") // "do you mean the first or the second?"
			if !which && !g.echoes(it) && (!helping || !idleToday(it.Token)) {
				return false
			}
		case (it.role == lex.Before || it.role == lex.Following) && g.cites(it.Token) && !hasClass(piece, lex.Wh) && hasClass(piece, lex.Convey):
			return false // it repeats a fact's rule of when a paper is wanted, so it must agree with it
		case it.Key == "more" && (helping || hasClass(piece, lex.Inform)):
		case asksAfter(c, it):
		case it.Is(lex.Loaded), it.Is(lex.Yes|lex.Foreign) && !it.Is(lex.Polite):
			return false
		case g.named(it.Token):
		case it.Unknown():
			name := it.Capital && it.at > 0 && !token.At(piece, it.at+1).Is(lex.Info) // but not "the CAD file"
			if unknown, light = unknown+1, false; name || unknown > strange {
				return false
			}
		case !it.Is(conversational | lex.Info | lex.Convey | lex.Courtesy):
			light = false
		}
	}
	if frame := slices.IndexFunc(piece, func(t token.Token) bool { return t.Is(lex.Request | lex.Offer) }); frame >= 0 && piece[frame].Is(lex.Offer) {
		open := hasClass(piece[:frame], lex.Wh) || verbLast(&piece[frame]) && hasClass(piece, lex.Wh)
		// "When would you like …" asks for a choice. "Would you like …" offers something.
		passive := c.any(func(it *item) bool { return it.Past && it.at > frame && it.Is(lex.Event|lex.Convey) })
		aboutFact := g.supported && !hasClass(piece, lex.We)                                        // "would you like that one?"
		aboutDetail := hasClass(piece, lex.Generic) && (len(c.items) != 1 || frame+3 == len(piece)) // "what about the time?"
		return open && !passive || light && (aboutFact || aboutDetail || hasClass(piece, lex.Assist|lex.Info|lex.Help))
	}
	return !directs(piece)
}

// loosens reports whether a request leaves a choice between papers that a fact wants together.
func (g *grounder) loosens(piece []token.Token) bool {
	or := slices.IndexFunc(piece, func(t token.Token) bool { return t.Key == "or" })
	if or < 0 || !hasClass(piece, lex.Convey) || hasClass(piece, lex.Wh) {
		return false
	}
	return slices.ContainsFunc(g.written, func(fact []token.Token) bool {
		named := func(t token.Token) bool {
			return !t.Is(lex.Function|lex.Request|lex.Polite|lex.Convey) && find(fact, &t) >= 0
		}
		return !hasKey(fact, "or") && slices.ContainsFunc(piece[:or], named) && slices.ContainsFunc(piece[or+1:], named)
	})
}

// goesAhead reports whether a question takes it as settled that work is to be done: "when can you start?"
func goesAhead(c *claim) bool {
	if c.tokens[0].Is(lex.Wh) && token.At(c.tokens, 1).Is(lex.Request) && (token.At(c.tokens, 2).Key == "get" || token.At(c.tokens, 2).Key == "have") && !hasClass(c.tokens, lex.Info) {
		return true // when can you have it done?
	}
	return !c.done && c.any(func(it *item) bool {
		at := it.at - 1
		for token.At(c.tokens, at).Is(lex.Can) && !c.tokens[at].Is(lex.Request) || token.At(c.tokens, at).Key == "be" {
			at-- // will you be able to start
		}
		before := token.At(c.tokens, at)
		canYou := before.Is(lex.Request) && token.At(c.tokens, at-1).Is(lex.Wh)
		theirs := canYou || before.Is(lex.You) && token.At(c.tokens, at-1).Is(lex.Future|lex.Can)
		switch it.Key {
		case "start":
			return !it.Past && (theirs || c.has("produce") || c.has("work") || c.has("ready") || c.has("assemble") || verbLast(it.Token) && (c.can || hasClass(c.tokens, lex.Request)))
		case "produce", "make", "build":
			return theirs || verbLast(it.Token) && (token.At(c.tokens, it.at+1).Is(lex.Can|lex.Request) || c.has("enter"))
		case "sign":
			return !it.Past
		case "new":
			return token.At(c.tokens, it.at+1).Is(lex.Thing) && (hasClass(c.tokens, lex.Future|lex.Can) || hasClass(c.tokens, lex.Request) && !hasClass(c.tokens, lex.Info))
		}
		return canYou && at == it.at-1 && it.Unknown()
	})
}

// asksAfter reports whether a question only seeks the details of some trouble: "could you send a photo of the damage?"
func asksAfter(c *claim, trouble *item) bool {
	if trouble.Key == "wrong" { // what is going wrong?
		return hasClass(c.tokens[:trouble.at], lex.Wh) && trouble.at == len(c.tokens)-1 && !hasClass(c.tokens, lex.We|lex.Done) && !hasKey(c.tokens, "who") && !hasKey(c.tokens, "get")
	}
	if trouble.Key != "problem" && trouble.Key != "issue" && trouble.Key != "error" && trouble.Key != "damage" {
		return false
	}
	before := token.At(c.tokens, trouble.at-1)
	return (before.Is(lex.Article) && before.Key != "your" && before.Key != "our" || verbLast(trouble.Token)) &&
		(hasClass(c.tokens, lex.Inform|lex.Info) || hasKey(c.tokens, "what")) && !hasClass(c.tokens, lex.We|lex.Future) && !c.tokens[len(c.tokens)-1].Is(lex.You) &&
		!c.any(func(it *item) bool {
			return it != trouble && !it.Is(conversational|lex.Info|lex.Convey|lex.Thing) && it.Key != "more"
		})
}

// directs reports whether a request tells the reader to do something, which is as good as a statement.
func directs(piece []token.Token) bool {
	if rest := bare(piece); commands(rest) {
		return !seeksInformation(rest, 0)
	}
	for i := range piece {
		switch t := &piece[i]; {
		case t.Is(lex.Wh) && !verbLast(t), t.Is(lex.Offer):
			return false
		case t.Is(lex.Request):
			open := verbLast(t) && t.Is(lex.Query) && hasClass(piece, lex.Wh)
			return !open && !seeksInformation(piece, i)
		case t.Is(lex.Future) && token.At(piece, i+1).Is(lex.You) && token.At(piece, i+2).Is(lex.Event|lex.Convey):
			return !token.At(piece, i+2).Is(lex.Convey) || !object(piece, i+2, 1) // "will you start?"
		}
	}
	return false
}

// seeksInformation reports whether a request asks for words or papers, and not for goods or work.
func seeksInformation(piece []token.Token, frame int) bool {
	step, at := 1, frame
	if verbLast(&piece[frame]) {
		step = -1
	}
	// A closing "please" asks for what comes before it.
	if frame == len(piece)-1 && step > 0 && !piece[frame].Is(lex.Inform) {
		return hasClass(piece, lex.Generic|lex.Info|lex.Wh) && !piece[0].Is(lex.Event|lex.Convey) || piece[0].Is(lex.Inform)
	}
	for ; at >= 0 && at < len(piece); at += step {
		t := &piece[at]
		switch {
		case t.Key == "attach" && (hasKey(piece, "or") && hasClass(piece, lex.Event) || slices.ContainsFunc(piece, func(t token.Token) bool { return t.Is(lex.Thing) && !t.Is(lex.Tag) })):
			return false // to a box, and not to a message
		case t.Is(lex.Inform), t.Is(lex.Assist):
			return true
		case t.Key == "share" && !hasClass(piece[at:], lex.Event|lex.Thing|lex.Unit): // what is shared, and is not goods or work, is known
			return true
		case t.Is(lex.Convey):
			return object(piece, at, step)
		case step < 0 && t.Is(lex.Generic|lex.Info): // 注文番号をお願いします
			return true
		case t.Kind != token.Pause && !t.Is(lex.Function|lex.Request|lex.Polite):
			return false
		}
	}
	return false
}

// object reports whether what a verb acts on is information.
func object(piece []token.Token, verb, step int) bool {
	started := false
	for at := verb + step; at >= 0 && at < len(piece); at += step {
		switch t := &piece[at]; {
		case t.Is(lex.Info|lex.Generic|lex.Wh) || !started && t.Is(lex.Inform):
			return true
		case step > 0 && t.Key == "or": // the product or order number
		case step < 0 && !t.Is(lex.Function|lex.Polite), started && t.Is(lex.Function):
			return false
		case step > 0 && !t.Is(lex.Function) && t.Kind != token.Pause:
			started = true
		}
	}
	return false
}

// embeds reports whether a question carries a statement inside it: "Can you see that the dock is shut?"
func embeds(piece []token.Token) bool {
	inside := false
	for i := range piece {
		t, before := &piece[i], token.At(piece, i-1)
		switch {
		case verbLast(t):
			if t.Is(lex.Done) && i+1 < len(piece) && !piece[i+1].Is(lex.Query|lex.Verb) && !hasClass(piece, lex.Info) {
				return true
			}
		case t.Is(lex.Wh), t.Key == "if":
			inside = false
		case t.Is(lex.Verb):
			if inside && !before.Is(lex.You|lex.We) {
				return true
			}
		case inside && t.Is(lex.Event) && before.Is(lex.Thing) && !token.At(piece, i+1).Is(lex.Generic|lex.Info) && t.Past:
			return true
		case t.Is(lex.Inform|lex.Perceive) && !t.Is(lex.Generic|lex.Info), t.Is(lex.That) && i > 1 && !before.Is(lex.Verb|lex.Preposition|lex.Wh):
			inside = true
		}
	}
	return false
}
