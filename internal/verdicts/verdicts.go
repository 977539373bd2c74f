// Package verdicts takes a proposed text through the content check and the
// reviewer, and carries out the result: a send, a draft or a block.
package verdicts

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/discipline/content"
	"github.com/parleydesk/parley/drafts"
	"github.com/parleydesk/parley/internal/filing"
	"github.com/parleydesk/parley/internal/model"
	"github.com/parleydesk/parley/internal/operators"
	"github.com/parleydesk/parley/internal/outbox"
	"github.com/parleydesk/parley/internal/outcome"
	"github.com/parleydesk/parley/internal/policy"
	"github.com/parleydesk/parley/internal/record"
)

const translateLimit = 20 * time.Second

// Judge weighs proposals.
type Judge struct {
	Model    *model.Client
	Reviewer bool
	Box      *outbox.Box
	Drafts   *drafts.Queue
	Office   *operators.Office
	Outcomes *outcome.Recorder
}

// Proposal is a text that the model, a dispatcher or an operator would have sent.
type Proposal struct {
	filing.Subject
	Text   string
	Cited  []record.Fact
	Topics []string
	Seen   time.Time
	// Held makes an external text a draft at best, for this reason.
	Held discipline.Reason
}

// Verdict is a proposal with the decision on it.
type Verdict struct {
	Proposal
	content.Result
	rules       *policy.Snapshot
	handoff     bool
	translation filing.Translation
}

// Weigh may call the model, so keep it outside transactions.
func (j *Judge) Weigh(ctx context.Context, rules *policy.Snapshot, p Proposal) *Verdict {
	reply := content.Reply{Text: p.Text, Audience: p.Send.Audience, Counterparty: p.Send.Counterparty, Topics: p.Topics,
		Today: rules.Today(p.Send.Counterparty, time.Now())}
	if p.Send.Basis == discipline.ByRequest {
		reply.Asker, reply.Request = p.Asker, p.Question
	}
	for _, f := range p.Cited {
		reply.Cited = append(reply.Cited, policy.Evidence(f))
	}
	v := &Verdict{Proposal: p, Result: rules.Checker.Check(reply), rules: rules}
	if p.Send.Audience.Trusted() {
		return v
	}
	if v.Verdict == content.Send && p.Held != "" {
		v.hold(p.Held, "")
	}
	if v.Verdict == content.Send && j.Reviewer {
		switch objection, err := j.Model.Review(ctx, p.Text, Prompted(p.Cited, false)); {
		case err != nil:
			v.hold(discipline.ReasonReviewerFailed, "")
		case objection != "":
			v.hold(discipline.ReasonReviewer, operators.Line(rules, objection, 200))
		}
	}
	if v.Verdict == content.Draft {
		j.translate(ctx, v)
	}
	return v
}

// Handoff is the verdict on a request that needs a person.
func (j *Judge) Handoff(ctx context.Context, rules *policy.Snapshot, s filing.Subject, seen time.Time) *Verdict {
	v := &Verdict{Proposal: Proposal{Subject: s, Seen: seen}, rules: rules, handoff: true}
	v.hold(discipline.ReasonHandoff, "")
	j.translate(ctx, v)
	return v
}

func (v *Verdict) hold(why discipline.Reason, detail string) {
	finding := content.Finding{Reason: why, Verdict: content.Draft, Message: strings.TrimSpace(why.Explain() + " " + detail)}
	v.Verdict, v.Findings = content.Draft, slices.Insert(v.Findings, 0, finding)
}

func (j *Judge) translate(ctx context.Context, v *Verdict) {
	ctx, cancel := context.WithTimeout(ctx, translateLimit)
	defer cancel()
	ours, _, _ := strings.Cut(v.rules.Language, "-")
	into := func(text string) string {
		if language := content.Language(text); language == "" || language == ours {
			return ""
		}
		translated, err := j.Model.Translate(ctx, text, v.rules.Language)
		if err != nil {
			return "(The model gave no translation.)"
		}
		return operators.Clip(v.rules.Checker.Redact(translated), 4*len(text)+200)
	}
	v.translation = filing.Translation{Text: into(v.Text), Question: into(operators.Clip(v.Question, 1000))}
}

// Reason is the gravest finding's code, or the code for a text that may go.
func (v *Verdict) Reason() discipline.Reason {
	if v.Verdict == content.Send || len(v.Findings) == 0 {
		return discipline.ReasonAnswered
	}
	return v.Findings[0].Reason
}

// Why lists the findings in plain words: of a block, only those that block.
func (v *Verdict) Why() []string {
	var why []string
	for _, f := range v.Findings {
		if (v.Verdict != content.Block || f.Verdict == content.Block) && !slices.Contains(why, f.Message) {
			why = append(why, f.Message)
		}
	}
	return why
}

// Revision is the verdict as the approval queue keeps it.
func (v *Verdict) Revision() filing.Revision {
	r := filing.Revision{Kind: filing.ForApproval, Text: v.Text, Seen: v.Seen, Cited: v.Cited,
		Reason: v.Reason(), Why: v.Why(), Translation: v.translation}
	switch {
	case v.handoff:
		r.Kind, r.Why = filing.Handoff, nil
	case v.Verdict == content.Block:
		r.Kind, r.Figures = filing.Blocked, v.coincidences()
	}
	return r
}

// coincidences returns the amounts that block the text, if nothing else does.
func (v *Verdict) coincidences() []string {
	var figures []string
	for _, f := range v.Findings {
		switch {
		case f.Verdict != content.Block:
		case f.Figure == "" || v.Send.Counterparty == "":
			return nil
		case !slices.Contains(figures, f.Figure):
			figures = append(figures, f.Figure)
		}
	}
	return figures
}

// Prompted gives facts as a model sees them. Only an internal run learns whose they are.
func Prompted(facts []record.Fact, internal bool) []model.Fact {
	shown := make([]model.Fact, len(facts))
	for i, f := range facts {
		shown[i] = model.Fact{ID: f.ID, Kind: f.Kind, Text: f.Text, Verified: f.Verified}
		if internal {
			shown[i].Counterparty = f.Counterparty
		}
	}
	return shown
}

// Cite picks the facts that a model names from among those that it was given.
func Cite(ids []string, given []record.Fact) []record.Fact {
	var cited []record.Fact
	for _, f := range given {
		if slices.Contains(ids, f.ID) {
			cited = append(cited, f)
		}
	}
	return cited
}
