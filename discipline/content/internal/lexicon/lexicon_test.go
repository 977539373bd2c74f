package lexicon_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parleydesk/parley/discipline/content/internal/lexicon"
)

func TestInflectionsAndTranslationsShareAConcept(t *testing.T) {
	t.Parallel()
	for concept, words := range map[string]string{
		"deliver": "deliver deliveries delivered arriving 納品",
		"ship":    "ships shipped shipping left 出荷",
		"open":    "open closed 休業",
	} {
		for _, word := range strings.Fields(words) {
			if _, got, _ := lexicon.Default().Find(word); got != concept {
				t.Errorf("%s: want %s, got %s", word, concept, got)
			}
		}
	}
}

func TestAFaultInAFileNamesItsLine(t *testing.T) {
	t.Parallel()
	for data, want := range map[string]string{
		"word":                           "xx.txt:1: start with a [section]",
		"[evnet]\nliefern":               `xx.txt:2: "evnet" is not a class`,
		"[role]\nnear: bei":              `xx.txt:2: "near" is not a role`,
		"[event]\na: gehen\nb: gehen":    `xx.txt:3: "gehen" means both a and b`,
		"[rule prices]\npreis":           "xx.txt:2: name one rule",
		"[rule price]\n\npreis $nothing": `xx.txt:3: "$nothing" is not a word`,
		"[rule price]\n0 euro":           "xx.txt:2: a pattern must start with words",
	} {
		if _, err := lexicon.Load(fstest.MapFS{"xx.txt": {Data: []byte(data)}}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: want %s, got %v", data, want, err)
		}
	}
}
