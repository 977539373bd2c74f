package ground

import (
	"slices"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
	lex "github.com/parleydesk/parley/discipline/content/internal/lexicon"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// weighty words are never mere talk.
const weighty = lex.Event | lex.Thing | lex.State | lex.Loaded

func all(tokens []token.Token, test func(*token.Token) bool) bool {
	for i := range tokens {
		if !test(&tokens[i]) {
			return false
		}
	}
	return true
}

// bare drops the commas and conjunctions that a piece starts with.
func bare(piece []token.Token) []token.Token {
	for len(piece) > 0 && (piece[0].Kind == token.Pause || piece[0].Is(lex.And|lex.But|lex.Particle) && !piece[0].Is(lex.Not)) {
		piece = piece[1:]
	}
	return piece
}

// named reports whether a token is part of the asker's name. The name is the
// asker's to choose, so a part that could carry a meaning does not count.
func (g *grounder) named(t *token.Token) bool {
	if t.Kind != token.Word || !t.Capital && !verbLast(t) || t.Is(weighty|lex.Assent|lex.Yes|lex.Not|lex.Hedge|lex.Loose) || t.Past && !t.Unknown() {
		return false
	}
	return slices.ContainsFunc(g.asker(), func(part token.Token) bool { return part.Key == t.Key })
}

// introduced gives the names by which the asker introduces themselves: "Ravi here", "this is Ravi", 早瀬です.
func introduced(request []token.Token) (names []token.Token) {
	for i := range request {
		t, before, next := &request[i], token.At(request, i-1), token.At(request, i+1)
		if !t.Unknown() || len(names) == 2 {
			continue
		}
		opens := before.Kind == token.Stop || before.Kind == token.Pause
		if verbLast(t) && (opens || before.Key == "of") && next.Is(lex.Verb) && token.At(request, i+2).Kind == token.Stop && token.At(request, i+2).Key != "?" ||
			t.Capital && (next.Key == "here" || i == len(request)-1 && i > 0 && (opens || before.Is(lex.Courtesy)) || opens && next.Role == lex.From || before.Key == "am" || before.Key == "is" && token.At(request, i-2).Is(lex.Pronoun)) {
			names = append(names, *t)
		}
	}
	return names
}

func idleToday(t *token.Token) bool { return t.Kind == token.Relative && t.Key == "today" }

// aside reports whether a piece only leads in to what follows: "also", "for reference".
func aside(piece []token.Token) bool {
	return all(bare(piece), func(t *token.Token) bool {
		return t.Is(lex.Function) && t.Is(lex.Plain) && !t.Is(lex.Verb) || t.Is(lex.Ordinal) && t.Kind == token.Word
	})
}

// courteous reports whether a piece is only a greeting, thanks, an apology, a good wish or an offer of help.
func (g *grounder) courteous(piece []token.Token) bool {
	piece = bare(piece)
	core := slices.IndexFunc(piece, func(t token.Token) bool { return t.Is(lex.Courtesy | lex.Wish | lex.Assist) })
	if core < 0 { // a name alone, or "if you need anything"
		address := func(t *token.Token) bool {
			return g.named(t) || t.Is(lex.Polite) && (verbLast(t) || t.Is(lex.Abbreviation))
		}
		return all(piece, address) && slices.ContainsFunc(piece, func(t token.Token) bool { return g.named(&t) }) ||
			token.At(piece, 0).Key == "if" && hasClass(piece, lex.Polite|lex.Info) && all(piece, func(t *token.Token) bool {
				return t.Key == "if" || t.Is(lex.Function|lex.Polite|lex.Info) && !t.Is(lex.We|lex.Not|weighty)
			})
	}
	if piece[core].Is(lex.Wish) {
		return g.wish(piece, core)
	}
	paper := hasClass(piece, lex.Info)
	for i := range piece {
		t := &piece[i]
		switch {
		case t.Is(lex.Courtesy | lex.Assist), g.named(t), idleToday(t), t.Kind == token.Pause, t.Key == "if":
		case t.Is(lex.Not), t.Is(lex.Loaded) && !t.Is(lex.Polite), t.IsValue():
			return false
		case t.Is(lex.Assent|lex.Yes) && token.At(piece, i+1).Is(lex.Info):
			return false // "thanks for the correct invoice" passes a judgement
		case t.Is(lex.Done) && !verbLast(t) && token.At(piece, i-1).Is(lex.You):
			return false // "it would help if you did" asks for it
		case t.Is(lex.Verb|lex.We) && !hasClass(piece, lex.Assist) && !verbLast(t):
			return false // "thanks, it is" goes on to say something
		case t.Is(lex.Event | lex.Thing):
			if !paper && !token.At(piece, i+1).Is(lex.Generic) && !t.Is(lex.Polite) {
				return false
			}
		case t.Key == "delay" && piece[core].Is(lex.Courtesy):
		case !t.Is(lex.Function|lex.Polite|lex.Info|lex.Generic|lex.Inform|lex.Convey|lex.Request|lex.Help) || t.Past && t.Is(lex.Convey|lex.Inform):
			return false
		}
	}
	return true
}

// wish accepts "have a good weekend" and "enjoy your trip".
func (g *grounder) wish(piece []token.Token, core int) bool {
	opening := piece[:core]
	if !all(opening, func(t *token.Token) bool {
		return t.Is(lex.We | lex.You | lex.Polite | lex.Courtesy | lex.Request | lex.And)
	}) ||
		hasClass(opening, lex.We) && !hasClass(opening, lex.Polite) && piece[core].Is(lex.Loose) {
		return false
	}
	unknown := 0
	if hasClass(opening, lex.You) && !hasClass(opening, lex.Polite) {
		unknown++ // "you have a good case" is no wish
	}
	return all(piece[core+1:], func(t *token.Token) bool {
		if t.Unknown() && !t.Capital || t.Is(lex.Loose) && !t.Is(weighty|lex.Polite) {
			unknown++
			return unknown == 1
		}
		return t.Kind == token.Relative || t.Key == "visit" || t.Key == "time" || g.named(t) || t.Is(lex.Polite|lex.Courtesy) || t.Is(lex.Function) && !t.Is(lex.Not|lex.Verb|lex.We)
	})
}

// limit reports whether a piece only says what the desk cannot read, find or tell.
func (g *grounder) limit(piece []token.Token) bool {
	denials, unknown := 0, 0
	if !hasClass(piece, lex.Not) {
		return false
	}
	if g.beyondTheChat(piece) {
		return true
	}
	paper := hasClass(piece, lex.Info|lex.Generic) || hasKey(piece, "on-record")
	for i := range piece {
		t := &piece[i]
		switch {
		case t.Is(lex.Not):
			denials++
		case t.Kind == token.Pause, idleToday(t), t.Is(lex.Perceive):
		case t.IsValue():
			if c := newClaim(piece); c.any(func(it *item) bool { return it.IsValue() && !g.echoes(it) }) {
				return false
			}
		case t.Is(lex.You) && (token.At(piece, i-1).Is(lex.Perceive|lex.Preposition|lex.Convey) || hasClass(piece[:i], lex.Wh)):
		case t.Key == "others" && hasClass(piece, lex.Can) && hasClass(piece, lex.Inform|lex.Convey): // declining to speak of them
		case t.Is(lex.Future|lex.Light) && !t.Is(lex.We) && t.Key != "require" && hasClass(piece[:i], lex.Wh): // which forklift will be used
		case t.Is(lex.Loaded | lex.State | lex.You | lex.Future), t.Key == "require", t.Past && t.Is(lex.Event|lex.Convey) && hasClass(piece[:i], lex.Wh):
			return false
		case t.Is(lex.Function | lex.Polite | lex.Info | lex.Generic | lex.Counter | lex.Inform | lex.Help | lex.Order | lex.Courtesy | lex.Convey | lex.Assist):
		case (paper || hasClass(piece[:i], lex.Wh) || verbLast(t)) && !t.Past && (t.Is(lex.Event|lex.Thing) || g.asked(t.Key)): // what it was asked about
		case !paper || t.Capital && i > 0 && !token.At(piece, i+1).Is(lex.Info):
			return false
		case !t.Is(lex.Event | lex.Thing):
			if unknown++; !specifies(piece, i) {
				return false
			}
		}
	}
	if denials != 1 || unknown > 2 {
		return false
	}
	if verbLast(&piece[len(piece)-1]) {
		verb := nearest(piece, len(piece), -1)
		return verb.Is(lex.Perceive) && (!verb.Is(lex.Inform) || hasClass(piece, lex.Can))
	}
	// The desk is the subject, and what it denies is perceiving: "I cannot read", "I have no", "that is not in my records".
	not := slices.IndexFunc(piece, func(t token.Token) bool { return t.Is(lex.Not) })
	for i := not + 1; i < len(piece) && (piece[i].Is(lex.Function) || piece[i].Is(lex.Perceive)); i++ {
		if t := &piece[i]; t.Is(lex.Perceive) && (hasClass(piece[:not], lex.We) || !t.Is(lex.Verb) && t.Key == "on-record") {
			if t.Is(lex.Verb) { // have
				return paper || hasClass(piece[i:], lex.Pronoun)
			}
			return t.Is(lex.Plain) || t.Key == "on-record" || hasClass(piece[:i], lex.Can)
		}
	}
	return paper && token.At(piece, not-1).Is(lex.Perceive) && hasClass(piece[:not], lex.We) && token.At(piece, not+1).Kind == token.Word && !piece[not+1].Past
}

// beyondTheChat reports whether the desk says only that it cannot do something itself, which decides nothing: "I cannot change dates from this chat".
func (g *grounder) beyondTheChat(piece []token.Token) bool {
	piece = bare(piece)
	at := slices.IndexFunc(piece, func(t token.Token) bool { return t.Key == "by-myself" })
	if at < 0 || len(piece) > 12 || !hasClass(piece, lex.Can) || piece[0].Key != "i" && !verbLast(&piece[at]) || hasClass(piece, lex.Wh|lex.You|lex.Future|lex.Done|lex.Hedge|lex.State|lex.But|lex.Because) {
		return false
	}
	denials, words := 0, 0
	for i := range piece {
		switch t := &piece[i]; {
		case t.IsValue(), t.Unknown() && t.Capital, t.Past, t.Is(lex.That) && !t.Is(lex.Pronoun), t.Is(lex.Loaded) && t.Key != "change" && t.Key != "cancel" && t.Key != "approve":
			return false
		case t.Is(lex.Not):
			denials++
		case meaningful(t) && i != at:
			words++
		}
	}
	return denials == 1 && words <= 3
}

// specifies reports whether word i only says which information is meant: "the customs form", "a date for the trial".
func specifies(piece []token.Token, i int) bool {
	before, next := token.At(piece, i-1), token.At(piece, i+1)
	if before.Is(lex.Article) {
		before = token.At(piece, i-2)
	}
	return next.Is(lex.Info|lex.Generic) || next.Is(lex.Plain|lex.Thing) && !next.Past || before.Is(lex.Preposition) || before.Is(lex.Plain) && !before.Is(lex.Function) && !piece[i].Past || verbLast(&piece[i]) && (next.Is(lex.Particle) && len(next.Key) > len("は") || next.Key == "of" || before.Key == "of")
}

// nearest gives the first word from token i, in one direction, that is not mere grammar.
func nearest(tokens []token.Token, i, step int) *token.Token {
	for i += step; i >= 0 && i < len(tokens); i += step {
		if t := &tokens[i]; t.Kind != token.Pause && (!t.Is(lex.Function|lex.Polite) || t.Is(lex.Inform|lex.Convey|lex.Help|lex.Perceive) && !t.Is(lex.Verb)) {
			return t
		}
	}
	return token.At(nil, 0)
}

// promise finds the desk undertaking, or offering, to do anything but help and ask.
func promise(piece []token.Token, asking bool) *token.Token {
	for i := range piece {
		t := &piece[i]
		if !t.Is(lex.We) || verbLast(t) && t.Script != fold.Hiragana {
			continue
		}
		step, next := 1, token.At(piece, i+1)
		if verbLast(t) {
			step = -1
		}
		switch verb := nearest(piece, i, step); {
		case asking && (verb.Is(lex.Help|lex.Assist) || verb.Kind == token.Stop && hasClass(piece, lex.Assist)):
		case asking, verbLast(t), (next.Is(lex.Future) || token.At(piece, i+2).Is(lex.Future)) && (!verb.Is(lex.Loose) || !verb.Is(lex.Help)):
			return t
		case next.Is(lex.Can) && token.At(piece, i+2).Is(lex.Not): // it still needs a fact
		case next.Is(lex.Can) && (verb.IsValue() || !verb.Is(lex.Loose|lex.Event)), t.Is(lex.Future):
			return t
		}
	}
	return nil
}
