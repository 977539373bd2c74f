package content

import (
	"maps"
	"slices"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/discipline/content/internal/leak"
	"github.com/parleydesk/parley/discipline/content/internal/secret"
)

// Builder collects what a Checker protects. It is for one goroutine and one Build.
type Builder struct{ checker *Checker }

// NewBuilder starts from a policy, which must not change afterwards, and the
// secrets that the desk holds. Secrets under four bytes are ignored.
func NewBuilder(p *discipline.Policy, secrets []string) *Builder {
	if p == nil {
		p = &discipline.Policy{}
	}
	terms := 0
	for _, party := range p.Counterparties {
		terms += len(party.Names) + len(party.ProtectedTerms)
	}
	index := leak.NewIndex(terms)
	for _, id := range slices.Sorted(maps.Keys(p.Counterparties)) { // so that every replica names the same owner
		party := p.Counterparties[id]
		for _, name := range party.Names {
			index.AddName(id, name)
		}
		for _, term := range party.ProtectedTerms {
			index.AddTerm(id, term)
		}
	}
	return &Builder{&Checker{policy: p, secrets: secret.NewFinder(secrets), protected: index}}
}

// Add takes one unexpired fact. Call it for the whole record; the text is not kept.
func (b *Builder) Add(f Fact) {
	b.checker.protected.AddFact(f.Counterparty, f.Text, f.Kind == "price" || f.Kind == "contract", f.Share)
}

// Build returns the checker. The builder cannot be used again.
func (b *Builder) Build() *Checker {
	c := b.checker
	c.protected.Seal()
	b.checker = nil
	return c
}
