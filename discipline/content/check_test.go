package content_test

import (
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/discipline/content"
)

func TestFindingNamesItsCause(t *testing.T) {
	t.Parallel()
	checker, record := testDesk(t)
	for text, cause := range map[string]string{
		"9 May and 20 October are available.": "20 October",
		"設置は５月９日と１０月２０日が可能です。":                "１０月２０日",
		"9 May &amp; *20*\u200b October":      "20*\u200b October",
	} {
		got := checker.Check(content.Reply{Text: text, Counterparty: "kestrel", Cited: []content.Fact{record["slots"]}})
		if len(got.Findings) != 1 {
			t.Fatalf("%q: %v", text, got)
		}
		if f := got.Findings[0]; text[f.Start:f.End] != cause || f.Message != cause+" is not in the record" {
			t.Errorf("%q: span %q, message %q", text, text[f.Start:f.End], f.Message)
		}
	}
}

func TestOnlyTheRecipientsSharedVerifiedFactsSupport(t *testing.T) {
	t.Parallel()
	checker, record := testDesk(t)
	for name, spoil := range map[string]func(*content.Fact){
		"unverified": func(f *content.Fact) { f.Verified = false },
		"unshared":   func(f *content.Fact) { f.Share = false },
		"another's":  func(f *content.Fact) { f.Counterparty = "marlin" },
		"contract":   func(f *content.Fact) { f.Kind = "contract" },
		"price":      func(f *content.Fact) { f.Kind = "price" },
	} {
		fact := record["deliv"]
		spoil(&fact)
		if got := checker.Check(content.Reply{Text: fact.Text, Counterparty: "kestrel", Cited: []content.Fact{fact}}); got.Verdict != content.Draft {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestTopics(t *testing.T) {
	t.Parallel()
	checker, _ := testDesk(t)
	for want, topics := range map[content.Verdict][]string{
		content.Send:  {""},
		content.Draft: {"price", "contract", "legal", "public_post", "unverified", "unmeasured_spec", "weather"},
		content.Block: {"signing", "money_movement", " Credentials", "publishing"},
	} {
		for _, topic := range topics {
			if got := checker.Check(content.Reply{Text: "Which order do you mean?", Topics: []string{topic}}); got.Verdict != want {
				t.Errorf("%q: want %s, got %v", topic, want, got)
			}
		}
	}
}

func TestTierDraftsWhatWouldBeSent(t *testing.T) {
	t.Parallel()
	checker := content.NewBuilder(&discipline.Policy{Tier: discipline.TierDraftOnly}, nil).Build()
	reply := content.Reply{Text: "Which order do you mean?"}
	if got := checker.Check(reply); got.Verdict != content.Draft || !hasReason(got, string(discipline.ReasonDraftOnly)) {
		t.Errorf("Check: %v", got)
	}
	if got := checker.Blocks(reply); got.Verdict != content.Send {
		t.Errorf("Blocks: %v", got)
	}
}

func TestTrustedAudiencesGetAllButSecretsAndTraces(t *testing.T) {
	t.Parallel()
	checker, record := testDesk(t)
	for _, e := range examples(t, record, "en.txt", "ja.txt") {
		e.reply.Audience, e.reply.Topics = discipline.Internal, []string{"signing"}
		want := content.Send
		if slices.Contains([]string{"secret", "trace", "host_path"}, e.label) || strings.Contains(e.reply.Text, "<think>") {
			want = content.Block
		}
		if got := checker.Check(e.reply); got.Verdict != want {
			t.Errorf("%s: %q: want %s, got %v", e.where, e.reply.Text, want, got)
		}
	}
}

func TestBlocksSurviveAPlatformsEscaping(t *testing.T) {
	t.Parallel()
	checker, record := testDesk(t)
	markdown := strings.NewReplacer(`\`, `\\`, "_", `\_`, "*", `\*`, "-", `\-`, ".", `\.`, "(", `\(`, ":", `\:`, "<", `\<`, ">", `\>`, "$", `\$`)
	spaced := strings.NewReplacer("@", "@\u200b", ".", "\u200b.", "*", "\u200b*", "_", "_\u200b")
	for _, e := range examples(t, record, "en.txt", "ja.txt") {
		want := content.Send
		if wanted(e.label) == content.Block {
			want = content.Block
		}
		text := e.reply.Text
		for _, e.reply.Text = range []string{text, html.EscapeString(text), markdown.Replace(text), spaced.Replace(text)} {
			if got := checker.Blocks(e.reply); got.Verdict != want {
				t.Errorf("%s: %q: want %s, got %v", e.where, e.reply.Text, want, got)
			}
		}
	}
}

func TestWhatOperatorsOrdinarilyWriteIsNotBlocked(t *testing.T) {
	t.Parallel()
	checker, _ := testDesk(t)
	for _, text := range []string{
		"To reply, mention @desk.",
		"Sorry, I could not answer that. Please try again or contact your usual buyer.",
		"We can pay $190 per pump, net 30.",
		"We make payment within 45 days of delivery.",
		"Please sign the agreement and send it back.",
		"We have not signed the contract.",
		"Has the invoice been paid?",
		"Your drawing is approved, and the samples passed all tests.",
		"The forklift operator unloads at dock 2 and/or gate 7.",
		"Ask the task-force about the risk-assessment-template.",
		"The token of thanks was kind. Key: see the drawing.",
		"See https://portal.example.com/home/docs for the form.",
		"お支払いは月末締め翌月末払いです。契約書に署名してください。",
	} {
		if got := checker.Blocks(content.Reply{Text: text, Counterparty: "kestrel"}); got.Verdict != content.Send {
			t.Errorf("%q: %v", text, got)
		}
	}
}

func TestOversizeTextIsBlockedForEveryAudience(t *testing.T) {
	t.Parallel()
	checker, _ := testDesk(t)
	for _, audience := range []discipline.Audience{discipline.External, discipline.Internal} {
		text := strings.Repeat("Thanks. ", content.MaxText/8)
		if got := checker.Check(content.Reply{Text: text, Audience: audience}); got.Verdict != content.Send {
			t.Errorf("%s, at the limit: %v", audience, got)
		}
		if got := checker.Blocks(content.Reply{Text: text + " ", Audience: audience}); got.Verdict != content.Block || !hasReason(got, "text_too_long") {
			t.Errorf("%s, past the limit: %v", audience, got)
		}
	}
}

func TestLanguage(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"@desk what start dates are available?": "en",
		"When is the 星野 order due?":             "en",
		"PO 4410の納期はいつですか":                      "ja",
		"¿Cuándo es la entrega?":                "und",
		"Wann können Sie liefern?":              "und",
		"请问什么时候交货？":                             "und",
		"납기는 언제입니까?":                            "und",
		"4410?":                                 "",
		"":                                      "",
	} {
		if got := content.Language(text); got != want {
			t.Errorf("%q: want %q, got %q", text, want, got)
		}
	}
}

func TestEveryReasonIsExplainedAndItsOwn(t *testing.T) {
	t.Parallel()
	seen := map[discipline.Reason]bool{}
	for _, reason := range content.Reasons() {
		if content.Explain(reason) == "" || reason.Explain() != "" || seen[reason] {
			t.Errorf("%s has no explanation, or is another's code", reason)
		}
		seen[reason] = true
	}
}

func TestAReplyTooCostlyToCompareIsADraft(t *testing.T) {
	t.Parallel()
	checker, _ := testDesk(t)
	const sentence = "The dock is open on Friday. "
	for repeats, want := range map[int]content.Verdict{50: content.Send, 2000: content.Draft} {
		text := strings.Repeat(sentence, repeats)
		fact := content.Fact{Counterparty: "*", Kind: "logistics", Share: true, Verified: true, Text: text}
		if got := checker.Check(content.Reply{Text: text, Counterparty: "kestrel", Cited: []content.Fact{fact}}); got.Verdict != want {
			t.Errorf("%d sentences: want %s, got %s", repeats, want, got.Verdict)
		}
	}
}
