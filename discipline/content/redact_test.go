package content_test

import (
	"strings"
	"testing"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/discipline/content"
)

// sensitive are synthetic. Each holds zq, which must never be shown.
var sensitive = []string{
	"zq-knapsack zq 7781",
	"xox" + "b-zq12-000000-zq",
	"sk-" + "zq0000000000000000",
	"gh" + "p_zq000000000000000000",
	"AK" + "IAZQ00000000000000",
	"eyJzq0000000.eyJzq0000000.zq",
	strings.Repeat("zq", 12) + ".zq0000." + strings.Repeat("zq", 15),
	"Bearer zq0000000000000000",
	"password: zq41x",
	"api_key=zqzq",
	"postgres://app:zq@db.example/app",
	"-----BEGIN RSA PRIVATE" + " KEY-----\nzq00 zq11\nzq22\n-----END RSA PRIVATE KEY-----",
}

var traces = []string{"goroutine 7 [running]: zq", "main.zq(zq/terms.go:41)", "/srv/zq/terms.csv", `D:\zq\terms`, "<think>zq</think>"}

func internal(text string) content.Reply {
	return content.Reply{Text: text, Audience: discipline.Internal}
}

func secretive() *content.Checker {
	return content.NewBuilder(testPolicy(), []string{sensitive[0], "", "k9x2"}).Build()
}

func shows(text string) bool { return strings.Contains(strings.ToLower(text), "zq") }

func TestSecretsAreBlockedRedactedAndNeverQuoted(t *testing.T) {
	t.Parallel()
	checker := secretive()
	for _, secret := range append(traces, sensitive...) {
		text := "Before\nWe signed " + secret + " the contract for $4\nafter"
		got := checker.Check(content.Reply{Text: text})
		if got.Verdict != content.Block || checker.Blocks(internal(text)).Verdict != content.Block {
			t.Errorf("%q: %v", secret, got)
		}
		for _, f := range got.Findings {
			if shows(f.Message) {
				t.Errorf("%q is repeated in %q", secret, f.Message)
			}
		}
		if clean := checker.Redact(text); shows(clean) || !strings.HasPrefix(clean, "Before\n") || !strings.HasSuffix(clean, "\nafter") || checker.Blocks(internal(clean)).Verdict != content.Send {
			t.Errorf("%q is redacted as %q", secret, clean)
		}
	}
}

func TestAShortSecretIsOnlyFoundAsAWord(t *testing.T) {
	t.Parallel()
	if got := secretive().Redact("k9x2, but not part k9x20"); got != "[…], but not part k9x20" {
		t.Error(got)
	}
}

func TestAStreamNeverShowsAnyOfASecret(t *testing.T) {
	t.Parallel()
	checker := secretive()
	for _, secret := range sensitive {
		text := "The answer is 答え " + secret + " and that is all. "
		for end := range text {
			if shown := checker.Settled(text[:end]); shows(shown) && checker.Blocks(internal(shown)).Verdict == content.Send {
				t.Errorf("%q shows %q", secret, shown)
			}
		}
	}
}

func TestSettledHoldsBackLittle(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"":                "",
		"Three drafts wa": "Three drafts ",
		"Three drafts. ":  "Three drafts. ",
		"下書きは3件です。":       "下書きは3件です。",
	} {
		if got := secretive().Settled(text); got != want {
			t.Errorf("%q: want %q, got %q", text, want, got)
		}
	}
}
