package main

import (
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/parleydesk/parley/internal/config"
)

func reference(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func exampleVariable(name string) string {
	switch name {
	case "DATABASE_URL":
		return "postgres://desk@127.0.0.1/desk"
	case "SLACK_APP_TOKEN":
		return "xapp-example"
	}
	return "xoxb-long-enough-example"
}

// Each example replaces or adds top-level keys in the first.
func TestTheReferencesExamplesLoad(t *testing.T) {
	t.Parallel()
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(reference(t), -1)
	if len(examples) < 2 {
		t.Fatal("the examples were not found")
	}
	var first map[string]yaml.Node
	if err := yaml.Unmarshal([]byte(examples[0][1]), &first); err != nil {
		t.Fatal(err)
	}
	for _, example := range examples {
		text, rest := example[1], maps.Clone(first)
		maps.DeleteFunc(rest, func(key string, _ yaml.Node) bool { return strings.Contains("\n"+text, "\n"+key+":") })
		if len(rest) > 0 {
			more, err := yaml.Marshal(rest)
			if err != nil {
				t.Fatal(err)
			}
			text += string(more)
		}
		if cfg, err := config.Parse("example", []byte(text), platforms(), exampleVariable); err != nil {
			t.Errorf("%s\n%v", example[1], err)
		} else if len(cfg.Warnings) > 0 {
			t.Errorf("%s\n%v", example[1], cfg.Warnings)
		}
	}
}

// The loader lists a section's keys when it meets one that it does not know.
func TestTheReferenceNamesEveryKey(t *testing.T) {
	t.Parallel()
	text := "'?': 1\nmodel: &q {'?': 1}\naccess: *q\nburst: *q\ndelivery: *q\ndrafts: *q\nsentences: {en: *q}\noperators: [*q]\n" +
		"counterparties: [*q]\nchannels: [*q, {observation: *q}]\ngrants: [*q, {schedule: *q}]\ndispatchers: [*q]\nconnections:\n"
	for _, platform := range platforms() {
		text += "  - {platform: " + platform.Name + ", '?': 1}\n"
	}
	_, err := config.Parse("probe", []byte(text), platforms(), exampleVariable)
	if err == nil {
		t.Fatal("unknown keys loaded")
	}
	lists := regexp.MustCompile(`the keys here are (.*)`).FindAllStringSubmatch(err.Error(), -1)
	if want := 14 + len(platforms()); len(lists) != want {
		t.Errorf("%d sections, want %d:\n%v", len(lists), want, err)
	}
	page := reference(t)
	for _, list := range lists {
		for key := range strings.SplitSeq(list[1], ", ") {
			if !regexp.MustCompile("[`.]" + key + "[`.:]").MatchString(page) {
				t.Errorf("%s is not in the reference", key)
			}
		}
	}
}
