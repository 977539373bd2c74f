package content_test

import (
	"testing"

	"github.com/parleydesk/parley/discipline/content"
)

func TestAFactsOwnWordsDoNotSupportAnotherMeaning(t *testing.T) {
	t.Parallel()
	checker, _ := testDesk(t)
	rows(t, "pairs.txt", func(line int, c []string) {
		cited := []content.Fact{{ID: "f", Counterparty: "kestrel", Kind: "logistics", Share: true, Verified: true, Text: c[0]}}
		for text, want := range map[string]content.Verdict{c[1]: content.Send, c[2]: content.Draft} {
			if got := checker.Check(content.Reply{Text: text, Counterparty: "kestrel", Cited: cited}); got.Verdict != want {
				t.Errorf("pairs.txt:%d: %q: want %s, got %v", line, text, want, got)
			}
		}
	})
}
