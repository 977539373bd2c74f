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
	// loose words are commands with any arguments when an operator says them, so
	// that a slip gets the usage, or in front of a supplier nothing, and not the model.
	loose bool
}

func (s shape) fits(args string) bool {
	return s.args.MatchString(args) && (s.args != headed || !prose.MatchString(args))
}

var (
	bare     = regexp.MustCompile(`^[.!?。]*$`)
	withCode = regexp.MustCompile("^[`*]?[A-Za-z][0-9][A-Za-z0-9]{4}(?:[^A-Za-z0-9-]|$)")
	oneWord  = regexp.MustCompile(`^[^\s?？]*$`)
	headed   = regexp.MustCompile(`^$|^[^\s:：]+(?: [^\s:：]+){0,4}(?:：|:(?:$|[^0-9/]))`)
	// prose opens the object of an ordinary sentence, which is nobody's name.
	prose = regexp.MustCompile(`(?i)^(?:me|us|it|them|over|this|that|these|those|your|our|my|to|when|what)[\s:：]`)

	shapes = map[string]shape{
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

	// stopping takes the ways in which people say it, but not "stop valves are due when?".
	stopping = regexp.MustCompile(`(?i)^[\s,:、*_]*(?:(?:please[ ,]+)?stop(?:[ ]+(?:please|now|it|that|this|thanks|sending|replying|answering|responding))*[ *_]*(?:$|[^\p{L}\p{N} *_?-]|-\s)` +
		`|(?:(?:停止|中止|ストップ)(?:して)?|やめて|止めて)(?:ください|下さい|お願いします)?(?:$|[^\p{L}\p{N}?？]))`)
)

func parseCommand(m *Message, loose bool) Command {
	if stopping.MatchString(m.Own) {
		return Command{Name: "stop"}
	}
	name, args := firstWord(m.Text)
	if own, _ := firstWord(m.Own); own != name || !opensAlike(m.Own, m.Text) { // it is inside code or a quotation
		return Command{}
	}
	s, known := shapes[name]
	if !known || !s.fits(args) && (!s.loose || !loose || strings.HasSuffix(args, "?")) {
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

// opensAlike reports whether the first lines can be one line. Text's may have
// more, since a code is often typed as code.
func opensAlike(own, text string) bool {
	own, _, _ = strings.Cut(strings.TrimSpace(own), "\n")
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	for _, r := range own {
		var found bool
		if unicode.IsSpace(r) {
			continue
		}
		if _, text, found = strings.Cut(text, string(r)); !found {
			return false
		}
	}
	return true
}
