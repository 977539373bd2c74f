package demo

import (
	"strings"
	"testing"

	"github.com/parleydesk/parley/internal/model"
)

func TestTheResponderQuotesTheBestFactOrHandsOff(t *testing.T) {
	t.Parallel()
	facts := []model.Fact{
		{ID: "due", Text: "Order PO-31 for 80 hinges is due on 4 May 2031."},
		{ID: "price", Text: "The price of hinges is EUR 2.15 each."},
		{ID: "address", Text: "納品先は第二倉庫です。"},
	}
	for request, want := range map[string]string{
		"When is ＰＯ３１ due?":                        "due",
		"what's the hinge price?":                  "price",
		"納品先はどこですか？":                               "address",
		"PO-31 slipped by two weeks after a flood": "",
		"PO-31 is late":                            "",
		"Can you?":                                 "",
		"":                                         "",
	} {
		p := propose(request, facts)
		if strings.Join(p.Facts, " ") != want || (p.Action == model.Handoff) != (want == "") || (p.Text == "") != (want == "") {
			t.Errorf("%q: %+v, want %q", request, p, want)
		}
	}
}
