package discipline

import (
	"regexp"
	"strings"
	"unicode"
)

// Command is an instruction to the runtime, which no model sees.
type Command struct {
	Name string `json:"name"` // in lower case
	Args string `json:"args,omitempty"`
}

// A shape is the arguments that make a word a command, so that "send me the
// dates" and "why is it late?" stay questions.
type shape struct {
	args *regexp.Regexp
	// loose words are commands with any arguments when an operator says them in
	// an internal place, so that a slip gets the usage and not the model.
	loose bool
}

var (
	bare     = regexp.MustCompile(`^[.!?。]*$`)
	withCode = regexp.MustCompile("^[`*]?[A-Za-z][0-9][A-Za-z0-9]{4}(?:[^A-Za-z0-9-]|$)")
	oneWord  = regexp.MustCompile(`^\S*$`)
	headed   = regexp.MustCompile(`^$|^[^\s:：]+(?: [^\s:：]+){0,4}[:：]`)

	shapes = map[string]shape{
		"stop":        {args: regexp.MustCompile(`(?i)^(?:(?:please|now|it|that|this)\b\s*)*(?:$|[,.!;:、。–—-])`)},
		"help":        {args: bare},
		"drafts":      {args: bare, loose: true},
		"next":        {args: bare},
		"waiting":     {args: bare},
		"holds":       {args: bare},
		"show":        {args: withCode},
		"approve":     {args: withCode, loose: true},
		"reject":      {args: withCode, loose: true},
		"edit":        {args: withCode, loose: true},
		"redraft":     {args: withCode, loose: true},
		"coincidence": {args: withCode, loose: true},
		"resend":      {args: withCode, loose: true},
		"reply":       {args: withCode},
		"close":       {args: withCode},
		"hold":        {args: oneWord, loose: true},
		"release":     {args: oneWord, loose: true},
		"forget":      {args: oneWord, loose: true},
		"observed":    {args: oneWord},
		"remember":    {args: headed, loose: true},
		"send":        {args: headed},
		"why":         {args: regexp.MustCompile(`^(?:<?https?://\S+|[0-9a-f]{16})$`)},
	}

	stopWords = wordSet("停止 中止 ストップ やめて 止めて")
)

func parseCommand(m *Message, loose bool) Command {
	name, args := firstWord(m.Text)
	if own, _ := firstWord(m.Own); own != name { // the word is inside code or a quotation
		return Command{}
	}
	if name == "please" {
		if next, rest := firstWord(args); next == "stop" {
			name, args = next, rest
		}
	}
	if stopWords[name] {
		name = "stop"
	}
	s, known := shapes[name]
	if !known || !s.args.MatchString(args) && (!s.loose || !loose || strings.HasSuffix(args, "?")) {
		return Command{}
	}
	return Command{Name: name, Args: args}
}

func firstWord(text string) (word, rest string) {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",:、", r) })
	end := strings.IndexFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	if end < 0 {
		end = len(text)
	}
	if rest = text[end:]; strings.HasPrefix(rest, "-") { // a compound such as stop-valves
		return "", ""
	}
	return strings.ToLower(text[:end]), strings.TrimSpace(rest)
}
