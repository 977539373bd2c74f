package content_test

import (
	"testing"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/discipline/content"
)

func build(facts ...content.Fact) *content.Checker {
	policy := testPolicy()
	policy.Counterparties["pumps"] = discipline.Counterparty{Names: []string{"Kestrel", "Ion", "京都"}}
	builder := content.NewBuilder(policy, nil)
	for _, f := range facts {
		builder.Add(f)
	}
	return builder.Build()
}

func TestWhoMayReadWhat(t *testing.T) {
	t.Parallel()
	checker := build(
		content.Fact{Counterparty: "marlin", Kind: "price", Share: true, Text: "PO 6614 of 3 March 2031: $731.40 each, 1,275 units, tooling $8,450."},
		content.Fact{Counterparty: "marlin", Kind: "contract", Share: true, Text: "The ceiling is $4.62M, and the bond $3,175,000."},
		content.Fact{Counterparty: "marlin", Kind: "logistics", Share: true, Text: "The crate weighs 917 kg."},
		content.Fact{Counterparty: "kestrel", Kind: "fact", Share: false, Text: "Hoshino of ミナト holds 386 in reserve."},
		content.Fact{Counterparty: "kestrel", Kind: "logistics", Share: true, Text: "Orca hauls your 1275 pumps."},
		content.Fact{Counterparty: "*", Kind: "price", Share: true, Text: "Operation Bluefinch tooling is $8,450."},
	)
	for _, c := range []struct {
		reader, text string
		leak         bool
	}{
		{"kestrel", "731.4", true},
		{"marlin", "731.4", false},
		{"", "731.4", true},
		{"kestrel", "1731.40 or 731.45 or 73.14", false},
		{"kestrel", "https://a.example/?p=731.40", true},
		{"kestrel", "7*31*.40", true},
		{"kestrel", "٧٣١.٤٠", true},
		{"kestrel", "731 point 40", true},
		{"kestrel", "731 point 04", false},
		{"kestrel", "$4,620,000", true},
		{"kestrel", "4.62 million", true},
		{"kestrel", "$3.175M", true},
		{"kestrel", "3.175 mil", true},
		{"kestrel", "6614 of 2031", false}, // neither was an amount
		{"kestrel", "917", false},          // not commercial
		{"kestrel", "386", true},           // its own fact, but not shared
		{"kestrel", "ミナト", true},           // a fact that is not shared exempts nothing
		{"kestrel", "1,275 by Orca", false},
		{"hoshino", "1,275", true},
		{"hoshino", "Orca", true},
		{"hoshino", "8450 for Operation Bluefinch", false},
		{"kestrel", "Kestrel Pumps and Project Larch", false}, // its own name holds another's
		{"kestrel", "Kestrel", true},
		{"marlin", "project\nlarch's", true},
		{"marlin", "ourProjectLarch2", true},
		{"marlin", "Ｐｒｏｊｅｃｔ　Ｌáｒｃｈ", true},
		{"marlin", "ΡRΟJΕCΤ LΑRCΗ", true},
		{"marlin", "Project <b>Larch</b>", true},
		{"marlin", "https://a.example/Project%20Larch", true},
		{"marlin", "project larches", false},
		{"marlin", "Am I on the station's union list?", false},
		{"marlin", "ION", true},
		{"marlin", "東京都の倉庫", false},
		{"marlin", "京都の倉庫", true},
		{"marlin", "しらさぎ計画", true},
	} {
		got := checker.Blocks(content.Reply{Text: c.text, Counterparty: c.reader})
		if leak := got.Verdict == content.Block && got.Findings[0].Leak; leak != c.leak {
			t.Errorf("%q to %q: want leak %t, got %v", c.text, c.reader, c.leak, got)
		}
	}
}

func TestACoincidenceIsLiftedByAFactAlone(t *testing.T) {
	t.Parallel()
	theirs := content.Fact{Counterparty: "marlin", Kind: "price", Share: true, Text: "The rate is $5,293.60."}
	for _, figure := range []string{"5,293.60", "5.293,6", "5 293.60", "5293", "5.293", "五千二百九十三", "5293 dollars and 60", "five thousand two hundred ninety-three"} {
		reply := content.Reply{Text: "It is " + figure + " cents in all.", Counterparty: "kestrel", Cited: []content.Fact{{Counterparty: "kestrel", Share: true, Text: figure}}}
		got := build(theirs).Blocks(reply)
		if got.Verdict != content.Block || got.Findings[0].Figure == "" {
			t.Errorf("%q: %v", figure, got)
			continue
		}
		lifted := build(theirs, content.Fact{Counterparty: "kestrel", Kind: "fact", Share: true, Text: "The figure " + got.Findings[0].Figure + " may be quoted."})
		if got := lifted.Blocks(reply); got.Verdict != content.Send {
			t.Errorf("%q once on record: %v", figure, got)
		}
		if reply.Counterparty = "hoshino"; lifted.Blocks(reply).Verdict != content.Block {
			t.Errorf("%q is lifted for others too", figure)
		}
	}
}

func TestANameIsNoCoincidence(t *testing.T) {
	t.Parallel()
	got := build().Check(content.Reply{Text: "Is it for Marlin Drives?", Counterparty: "kestrel"})
	if f := got.Findings[0]; !f.Leak || f.Figure != "" || f.Message != "“Marlin Drives” is a name or protected term of Marlin Drives" {
		t.Errorf("%+v", f)
	}
}
