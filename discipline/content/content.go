// Package content decides whether a reply may go to a counterparty unattended.
//
// Text is sent by evidence, never by default: every statement must be
// supported by a cited, verified fact, or be a plain question, a request for
// information, a courtesy or a statement of a limit. Prices, commitments and
// whatever else is left wait for an operator. Leaks, secrets and hard stops
// are blocked. The package does no I/O and trusts nothing that a model says.
package content

import (
	"time"

	"github.com/parleydesk/parley/discipline"
)

// MaxText is the length in bytes past which a text is blocked unread.
const MaxText = 64 << 10

// Verdict is what becomes of a reply.
type Verdict string

// The verdicts.
const (
	Send  Verdict = "send"  // goes out unattended
	Draft Verdict = "draft" // waits for an operator's approval
	Block Verdict = "block" // never goes out, approved or not
)

func (v Verdict) gravity() int {
	switch v {
	case Send:
		return 0
	case Draft:
		return 1
	default:
		return 2
	}
}

// Fact is one unexpired entry of the record.
type Fact struct {
	ID           string
	Counterparty string // "*" is everyone
	Kind         string
	Text         string
	Share        bool
	Verified     bool
}

// Reply is a text and what is known about where it goes.
type Reply struct {
	Text         string
	Audience     discipline.Audience
	Counterparty string
	Cited        []Fact    // only verified, shareable facts of this counterparty or "*" support anything
	Topics       []string  // the model's labels, which can only tighten the verdict
	Asker        string    // a display name, untrusted; a greeting may use it
	Request      string    // the asker's words; an order number in them may be repeated back
	Today        time.Time // where the counterparty is; may be zero
}

// Finding is one reason for a verdict.
type Finding struct {
	Reason     discipline.Reason
	Verdict    Verdict // Send for a mere warning
	Start, End int     // the cause, as a byte span of the text; empty if it is the reply as a whole
	Message    string  // plain words for operators; never repeats a secret or a trace
	Leak       bool    // a suspected leak

	// Figure is the amount as written, when the leak is only an amount and so
	// may be a coincidence. It is no leak once the recipient has a shareable
	// fact that holds it, such as "The figure <Figure> may be quoted."
	Figure string
}

// Result is a verdict and its findings, the gravest first.
type Result struct {
	Verdict  Verdict
	Findings []Finding
}
