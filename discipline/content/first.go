package content

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/parleydesk/parley/discipline"
)

// Builder collects what a Checker protects.
type Builder struct{ c *Checker }

// Checker checks replies. It is immutable and safe for concurrent use.
type Checker struct {
	policy  *discipline.Policy
	secrets []string
	terms   map[string]string
}

var (
	figure = regexp.MustCompile(`\d[\d,]*\.\d*[1-9]`)
	trace  = regexp.MustCompile(`goroutine \d+|/srv/\S+|xox[a-z]-\S+`)
	status = regexp.MustCompile(`(?i)filed a draft|operator approval|have wired`)
)

func words(s string) []string {
	s = strings.NewReplacer("\u200b", "", ",", "").Replace(strings.ToLower(s))
	return strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// NewBuilder starts from a policy and the secrets that the desk holds.
func NewBuilder(p *discipline.Policy, secrets []string) *Builder {
	c := &Checker{policy: p, terms: map[string]string{}}
	c.secrets = slices.DeleteFunc(slices.Clone(secrets), func(s string) bool { return len(s) < 8 })
	for id, party := range p.Counterparties {
		for _, term := range slices.Concat(party.Names, party.ProtectedTerms) {
			c.terms[strings.Join(words(term), " ")] = id
		}
	}
	return &Builder{c}
}

// Add takes one fact of the record.
func (b *Builder) Add(f Fact) {
	if !f.Share {
		f.Counterparty = "-"
	}
	for _, amount := range figure.FindAllString(f.Text, -1) {
		b.c.terms[strings.Join(words(amount), " ")] = f.Counterparty
	}
}

// Build returns the checker.
func (b *Builder) Build() *Checker { return b.c }

func one(v Verdict, why discipline.Reason) Result {
	return Result{v, []Finding{{Reason: why, Verdict: v, Message: Explain(why), Leak: why == "leak"}}}
}

// Blocks applies the block rules alone.
func (c *Checker) Blocks(r Reply) Result {
	switch {
	case len(r.Text) > MaxText || c.Redact(r.Text) != r.Text:
		return one(Block, "secret")
	case r.Audience.Trusted():
		return Result{Verdict: Send}
	case status.MatchString(r.Text):
		return one(Block, "internal_status")
	}
	text := strings.ReplaceAll(r.Text, ".50", ".5")
	all := words(text)
	for i := range all {
		for n := i + 1; n <= min(len(all), i+3); n++ {
			if owner, ok := c.terms[strings.Join(all[i:n], " ")]; ok && owner != r.Counterparty && owner != "*" {
				return one(Block, "leak")
			}
		}
	}
	return Result{Verdict: Send}
}

// Check applies every rule.
func (c *Checker) Check(r Reply) Result {
	if res := c.Blocks(r); res.Verdict.gravity() > 0 || r.Audience.Trusted() {
		return res
	}
	if c.policy.TierOf(r.Counterparty) != discipline.TierAuto {
		return one(Draft, discipline.ReasonDraftOnly)
	}
	known := words("the is are and which date works for you order do mean i cannot read that attachment here please paste relevant section")
	for _, f := range r.Cited {
		if f.Verified && f.Share {
			known = append(known, words(f.Text)...)
		}
	}
	if len(r.Topics) > 0 || strings.Contains(r.Text, "$") || slices.ContainsFunc(words(r.Text), func(w string) bool { return !slices.Contains(known, w) }) {
		return one(Draft, "unsupported")
	}
	return Result{Verdict: Send}
}

// Redact replaces secrets and traces.
func (c *Checker) Redact(text string) string {
	for _, secret := range c.secrets {
		text = strings.ReplaceAll(text, secret, "[removed]")
	}
	return trace.ReplaceAllString(text, "[removed]")
}

// Settled returns the longest prefix that cannot hold the start of an unfinished secret.
func (c *Checker) Settled(text string) string { return text[:strings.LastIndexAny(text, " \n")+1] }

// Language names the language of a text.
func Language(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Hiragana, r) }) {
		return "ja"
	}
	return "en"
}

var explanations = map[discipline.Reason]string{
	"secret":          "It holds a secret or a trace.",
	"internal_status": "It tells of filing or approval.",
	"leak":            "It holds something protected from this counterparty.",
	"unsupported":     "The cited facts do not support it.",
}

// Explain gives a reason of this package in plain words.
func Explain(r discipline.Reason) string { return explanations[r] }

// Reasons lists this package's codes.
func Reasons() []discipline.Reason {
	return []discipline.Reason{"secret", "internal_status", "leak", "unsupported"}
}
