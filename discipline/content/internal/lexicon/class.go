package lexicon

// Class is a set of the parts that a word can play.
type Class uint64

// Has reports whether any of the given classes is in the set.
func (c Class) Has(of Class) bool { return c&of != 0 }

// The classes. docs/languages.md describes each under its name in the data files.
const (
	Function Class = 1 << iota
	Article
	Preposition
	Verb
	Can
	Future
	Done
	Not
	We
	You
	Pronoun
	Wh
	Query
	And
	But
	Because
	That
	Particle

	Generic
	Count
	Loose
	Event
	Thing
	Unit
	Counter
	Tag
	Order
	State
	Hedge
	Loaded
	Light

	Info
	Inform
	Convey
	Help
	Perceive
	Request
	Offer
	Courtesy
	Farewell
	Wish
	Polite
	Assent
	Yes

	Numeral
	Scale
	Ordinal
	Month
	Weekday
	Relative
	Clock
	Meridiem
	Mark
	After

	Currency
	MaybeCurrency
	CurrencyCode
	Cent
	Foreign
	Abbreviation
	Company
	Opposite // the negation of its concept: "closed" is "open", negated
	Assist
	Plain
)

var classNames = map[string]Class{
	"function": Function, "article": Article, "preposition": Preposition, "verb": Verb, "can": Can, "future": Future,
	"done": Done, "not": Not, "we": We, "you": You, "pronoun": Pronoun, "wh": Wh, "query": Query, "and": And, "but": But,
	"because": Because, "that": That, "particle": Particle,

	"generic": Generic, "count": Count, "loose": Loose, "event": Event, "thing": Thing, "unit": Unit, "counter": Counter,
	"tag": Tag, "order": Order, "state": State, "hedge": Hedge, "loaded": Loaded, "light": Light,

	"info": Info, "inform": Inform, "convey": Convey, "help": Help, "assist": Assist, "perceive": Perceive,
	"request": Request, "offer": Offer, "courtesy": Courtesy, "farewell": Farewell, "wish": Wish, "polite": Polite,
	"assent": Assent, "yes": Yes,

	"numeral": Numeral, "scale": Scale, "ordinal": Ordinal, "month": Month, "weekday": Weekday,
	"relative": Relative, "clock": Clock, "meridiem": Meridiem, "mark": Mark, "after": After,

	"currency": Currency, "maybe-currency": MaybeCurrency, "currency-code": CurrencyCode, "word": Plain, "cent": Cent, "foreign": Foreign,
	"abbreviation": Abbreviation, "company": Company,
}

// Role is how a value stands to its statement: "by 6 October" is not "on 6 October".
type Role uint8

// The roles.
const (
	NoRole Role = iota
	From
	To
	By
	Before
	Following
	AtMost
	AtLeast
	Under
	Over
	About
	Per
)

var roleNames = map[string]Role{
	"from": From, "to": To, "by": By, "before": Before, "after": Following, "at-most": AtMost,
	"at-least": AtLeast, "under": Under, "over": Over, "about": About, "per": Per,
}
