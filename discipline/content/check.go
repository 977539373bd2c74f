package content

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/discipline/content/internal/fold"
	"github.com/parleydesk/parley/discipline/content/internal/ground"
	"github.com/parleydesk/parley/discipline/content/internal/leak"
	"github.com/parleydesk/parley/discipline/content/internal/rules"
	"github.com/parleydesk/parley/discipline/content/internal/secret"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// Checker checks replies. It is immutable and safe for concurrent use.
type Checker struct {
	policy    *discipline.Policy
	secrets   *secret.Finder
	protected *leak.Index
}

// Check applies every rule. For a trusted audience only secrets and traces count.
func (c *Checker) Check(reply Reply) Result { return c.check(reply, true) }

// Blocks applies only the rules that no approval lifts, to the text alone. Its verdict is Send or Block.
func (c *Checker) Blocks(reply Reply) Result { return c.check(reply, false) }

func (c *Checker) check(reply Reply, drafts bool) Result {
	if len(reply.Text) > MaxText {
		return Result{Block, []Finding{{Reason: reasonOversize, Verdict: Block, Message: Explain(reasonOversize)}}}
	}
	r := newReading(reply.Text)
	trusted := reply.Audience.Trusted()
	for _, hit := range c.secrets.Find(&r.text, r.letters) {
		if !trusted || hit.Kind != secret.Setting {
			r.unquoted = true
			r.add(secretReasons[hit.Kind], hit.Start, hit.End)
		}
	}
	if trusted {
		return r.result()
	}
	r.tokens = token.Read(&r.text, r.tokens[:0])
	for _, hit := range c.protected.Find(reply.Counterparty, &r.text, r.letters, r.tokens) {
		if drafts || hit.Kind != leak.RoundAmount {
			if names := c.policy.Counterparties[hit.Owner].Names; len(names) > 0 {
				hit.Owner = names[0] // as operators know it
			}
			r.addLeak(hit)
		}
	}
	for _, hit := range rules.Find(&r.text, r.tokens) {
		if reason := discipline.Reason(hit.Rule); drafts || catalogue[rank(reason)].verdict == Block {
			r.add(reason, hit.Start, hit.End)
		}
	}
	if !drafts {
		return r.result()
	}
	r.addTopics(reply.Topics)
	if !r.blocked() {
		r.ground(reply, c.policy.Counterparties[reply.Counterparty].Names)
	}
	if c.policy.TierOf(reply.Counterparty) != discipline.TierAuto {
		// A frozen tier is the final check's to enforce; here it is no looser than draft_only.
		r.findings = append(r.findings, Finding{Reason: discipline.ReasonDraftOnly, Verdict: Draft, Message: discipline.ReasonDraftOnly.Explain()})
	}
	return r.result()
}

var secretReasons = [...]discipline.Reason{
	secret.Credential: reasonSecret,
	secret.Trace:      reasonTrace,
	secret.Path:       reasonHostPath,
	secret.Reasoning:  reasonReasoning,
	secret.Setting:    reasonConfiguration,
}

func (r *reading) addLeak(hit leak.Hit) {
	f := r.add([...]discipline.Reason{leak.Term: reasonLeakTerm, leak.Amount: reasonLeakAmount, leak.RoundAmount: reasonRoundAmount}[hit.Kind], hit.Start, hit.End)
	f.Leak = hit.Kind != leak.RoundAmount
	if r.unquoted {
		return
	}
	written, source := r.text.Source[f.Start:f.End], "a fact that is not shared"
	if hit.Owner != "" {
		source = "the terms of " + hit.Owner
	}
	switch hit.Kind {
	case leak.Term:
		f.Message = fmt.Sprintf("“%s” is a name or protected term of %s", excerpt(written), hit.Owner)
	case leak.Amount:
		f.Message, f.Figure = fmt.Sprintf("%s matches an amount in %s", excerpt(written), source), written
	case leak.RoundAmount:
		f.Message = fmt.Sprintf("%s is a round amount that is also in %s", excerpt(written), source)
	}
}

var topicReasons = map[string]discipline.Reason{
	"price": reasonPrice, "contract": reasonLegal, "legal": reasonLegal, "public_post": reasonPublicPost,
	"unverified": reasonUnverified, "unmeasured_spec": reasonUnmeasured,
	"signing": reasonSigning, "money_movement": reasonMoneyMovement, "credentials": reasonCredentials, "publishing": reasonPublishing,
}

// addTopics lets the model's labels tighten the verdict. One that is not known still asks for approval.
func (r *reading) addTopics(topics []string) {
	for _, topic := range topics {
		topic = strings.ToLower(strings.TrimSpace(topic))
		if reason, known := topicReasons[topic]; known {
			r.add(reason, 0, 0).Message = "the model labelled it " + strings.ReplaceAll(topic, "_", " ")
		} else if topic != "" {
			r.add(reasonModelLabel, 0, 0)
		}
	}
}

var faultReasons = [...]discipline.Reason{
	ground.Unsupported:  reasonUnsupported,
	ground.Unrecorded:   reasonUnrecorded,
	ground.Misplaced:    reasonMisplaced,
	ground.Contradicted: reasonContradicted,
	ground.Altered:      reasonUnsupported,
	ground.Unqualified:  reasonUnqualified,
	ground.Promise:      reasonCommitment,
	ground.Assent:       reasonAssent,
	ground.Uncovered:    reasonLanguage,
}

// standing gives the reason why a fact cannot carry a reply unattended, or nothing if it can.
func standing(f Fact) discipline.Reason {
	switch {
	case f.Kind == "price":
		return reasonPrice
	case f.Kind == "contract", f.Kind == "legal":
		return reasonLegal
	case f.Verified:
		return ""
	case f.Kind == "spec":
		return reasonUnmeasured
	}
	return reasonUnverified
}

// ground requires evidence for everything that the reply says.
func (r *reading) ground(reply Reply, names []string) {
	if r.text.Hidden > 0 {
		r.add(reasonHidden, 0, 0)
	}
	if !slices.ContainsFunc(r.tokens, func(t token.Token) bool { return t.Kind == token.Word || t.IsValue() }) {
		r.add(reasonEmpty, 0, 0)
	}
	ctx := ground.Context{Asker: clip(reply.Asker, 128), Names: names, Request: clip(reply.Request, MaxText), Today: reply.Today}
	var weak []Fact
	room := MaxText
	for _, f := range reply.Cited {
		if !f.Share || f.Counterparty != "*" && f.Counterparty != reply.Counterparty || len(f.Text) > room {
			continue
		}
		if room -= len(f.Text); standing(f) == "" {
			ctx.Facts = append(ctx.Facts, f.Text)
		} else {
			weak = append(weak, f)
		}
	}
	misses := ground.Check(&r.text, r.tokens, ctx)

	// Where a fact that needs approval is what a statement rests on, say that, and not that it has no support.
	for _, f := range weak[:min(len(weak), 4)] {
		if len(misses) == 0 {
			break
		}
		ctx.Facts = append(ctx.Facts, f.Text)
		left := ground.Check(&r.text, token.Read(&r.text, r.tokens[:0]), ctx)
		for _, miss := range misses {
			if !slices.ContainsFunc(left, func(m ground.Miss) bool { return m.Start == miss.Start && m.Fault == miss.Fault }) {
				if reason := standing(f); reason == reasonUnmeasured || reason == reasonUnverified || r.counts[reason] == 0 {
					r.add(reason, miss.Start, miss.End)
				}
			}
		}
		misses = left
	}
	for _, miss := range misses {
		r.add(faultReasons[miss.Fault], miss.Start, miss.End)
	}
}

func clip(s string, most int) string { return s[:min(len(s), most)] }

// Language gives "en" or "ja", "und" for a text that is clearly in another
// language, and nothing when that is unclear. It reads the first 2 KB.
func Language(text string) string {
	folded := fold.New(clip(text, 2<<10))
	return ground.Language(&folded, token.Read(&folded, nil))
}
