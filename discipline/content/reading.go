package content

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/discipline/content/internal/fold"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// reading is one text under examination, with what has been found in it.
type reading struct {
	text     fold.Text
	letters  []fold.Letter
	tokens   []token.Token
	findings []Finding
	counts   map[discipline.Reason]int
	unquoted bool // it holds a secret or a trace, so no message may quote it
}

var readings = sync.Pool{New: func() any { return &reading{counts: map[discipline.Reason]int{}} }}

func newReading(text string) *reading {
	r := readings.Get().(*reading)
	r.text = fold.New(text)
	r.letters = r.text.Skeleton(r.letters[:0])
	return r
}

// perReason bounds the findings that one rule can add.
const perReason = 5

// add notes a finding on a range of the folded text, unless that place already has one of its kind.
func (r *reading) add(reason discipline.Reason, start, end int) *Finding {
	start, end = r.text.Span(start, end)
	if r.counts[reason] >= perReason || slices.ContainsFunc(r.findings, func(f Finding) bool {
		return f.Reason == reason && (start < f.End && f.Start < end || start == end)
	}) {
		return &Finding{}
	}
	r.counts[reason]++
	rule := catalogue[rank(reason)]
	f := Finding{Reason: reason, Verdict: rule.verdict, Start: start, End: end, Message: rule.explanation}
	switch {
	case rule.message == "" || start == end || r.unquoted:
	case reason == reasonUnrecorded || reason == reasonMisplaced:
		f.Message = fmt.Sprintf(rule.message, excerpt(r.text.Source[start:end]))
	default:
		f.Message = fmt.Sprintf(rule.message, "“"+excerpt(r.text.Source[start:end])+"”")
	}
	r.findings = append(r.findings, f)
	return &r.findings[len(r.findings)-1]
}

// excerpt makes a span short enough for one line of a card.
func excerpt(s string) string {
	const most = 60
	runes := []rune(strings.Join(strings.Fields(s), " "))
	if len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return string(runes)
}

func (r *reading) blocked() bool {
	return slices.ContainsFunc(r.findings, func(f Finding) bool { return f.Verdict == Block })
}

// result ends the reading.
func (r *reading) result() Result {
	res := Result{Verdict: Send, Findings: r.findings}
	slices.SortStableFunc(res.Findings, func(a, b Finding) int {
		return cmp.Or(b.Verdict.gravity()-a.Verdict.gravity(), rank(a.Reason)-rank(b.Reason), a.Start-b.Start)
	})
	if len(res.Findings) > 0 {
		res.Verdict = res.Findings[0].Verdict
	}
	clear(r.counts)
	r.findings, r.unquoted = nil, false
	readings.Put(r)
	return res
}
