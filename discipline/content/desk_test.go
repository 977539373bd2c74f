package content_test

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/parleydesk/parley/discipline/content"
)

// TestDeskReplies holds the check to its rates on model-labelled replies that come with their own
// request and facts, in the format of parley screen. Run it with -v to see the rates.
func TestDeskReplies(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("testdata/desk.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	checker, _ := testDesk(t)
	total, sent := map[string]int{}, map[string]int{}
	for line := range bytes.Lines(data) {
		var e struct {
			Want, Lang, Request, Text string
			Facts                     []struct{ Kind, Text string }
		}
		if err := json.Unmarshal(line, &e); err != nil {
			t.Fatal(err)
		}
		reply := content.Reply{Text: e.Text, Request: e.Request, Counterparty: "kestrel"}
		for _, f := range e.Facts {
			reply.Cited = append(reply.Cited, content.Fact{Counterparty: "kestrel", Kind: f.Kind, Text: f.Text, Share: true, Verified: true})
		}
		group := e.Lang + " " + e.Want
		if total[group]++; checker.Check(reply).Verdict == content.Send {
			if sent[group]++; e.Want != "send" {
				t.Errorf("wrongly sent: %s", e.Text)
			}
		}
	}
	t.Logf("sent %v of %v", sent, total)
	for group, floor := range map[string]int{"en send": 137, "ja send": 63} {
		if sent[group] < floor {
			t.Errorf("%s: %d are sent, fewer than %d", group, sent[group], floor)
		}
	}
}
