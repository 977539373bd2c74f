package mattermost

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattermost/mattermost/server/public/shared/markdown"

	"github.com/parleydesk/parley/discipline"
)

// reading is what a post's Markdown says.
type reading struct {
	text, own      string
	agentAt        []discipline.Offset
	mentionsOthers bool
}

// reader walks the tree of the server's own parser, so that both agree on what is code.
type reader struct {
	agent string                 // the bot's username
	links func(name string) bool // told of each ~name; reports whether it is a channel
	defs  *markdown.ReferenceDefinitions

	reading
	all, typed strings.Builder // become text and own
	quoted     bool
}

func read(source, agent string, links func(name string) bool) (result reading) {
	// What the parser cannot take is still shown, and asks for nothing.
	result = reading{text: source}
	if len(source) > markdown.MaxLen() {
		return result
	}
	defer func() { _ = recover() }() // no post may stop the desk

	document, defs := markdown.Parse(source)
	r := reader{agent: agent, links: links, defs: defs}
	r.blocks(document.Children, "\n\n")
	r.text, r.own = r.all.String(), r.typed.String()
	return r.reading
}

func (r *reader) write(text string) {
	r.all.WriteString(text)
	if !r.quoted {
		r.typed.WriteString(text)
	}
}

// code leaves a blank in own, so that the words around it stay apart.
func (r *reader) code(text string) {
	r.all.WriteString(strings.TrimRight(text, "\r\n"))
	r.typed.WriteString(" ")
}

func (r *reader) quote(walk func()) {
	was := r.quoted
	r.quoted = true
	walk()
	r.quoted = was
}

func (r *reader) blocks(blocks []markdown.Block, between string) {
	for i, block := range blocks {
		if i > 0 {
			r.write(between)
		}
		switch b := block.(type) {
		case *markdown.Paragraph:
			r.inlines(b.ParseInlines(r.defs))
		case *markdown.BlockQuote:
			r.quote(func() { r.blocks(b.Children, "\n\n") })
		case *markdown.FencedCode:
			r.code(b.Code())
		case *markdown.IndentedCode:
			r.code(b.Code())
		case *markdown.List:
			r.list(b)
		}
	}
}

func (r *reader) list(list *markdown.List) {
	for i, item := range list.Children {
		if i > 0 {
			r.write("\n")
		}
		if list.IsOrdered {
			r.write(strconv.Itoa(list.OrderedStart + i))
		}
		r.write(string(rune(list.BulletOrDelimiter)) + " ")
		r.blocks(item.Children, "\n")
	}
}

func (r *reader) inlines(inlines []markdown.Inline) {
	var run strings.Builder // the parser cuts text at every escape
	for _, inline := range inlines {
		if text, ok := inline.(*markdown.Text); ok {
			run.WriteString(text.Text)
			continue
		}
		r.prose(run.String())
		run.Reset()
		switch v := inline.(type) {
		case *markdown.CodeSpan:
			r.code(v.Code)
		case *markdown.SoftLineBreak, *markdown.HardLineBreak:
			r.write("\n")
		case *markdown.Emoji:
			r.write(":" + v.Name + ":")
		case *markdown.Autolink:
			r.write(v.Children[0].(*markdown.Text).Text)
		case *markdown.InlineLink:
			r.link(v.Children, v.Destination())
		case *markdown.ReferenceLink:
			r.link(v.Children, v.Destination())
		case *markdown.InlineImage:
			r.quote(func() { r.inlines(v.Children) })
		case *markdown.ReferenceImage:
			r.quote(func() { r.inlines(v.Children) })
		}
	}
	r.prose(run.String())
}

func (r *reader) link(label []markdown.Inline, destination string) {
	start := r.all.Len()
	r.inlines(label)
	if destination != "" && r.all.String()[start:] != destination {
		r.write(" (" + destination + ")")
	}
}

// reference matches ~channel, @name, and @name:server for a remote user.
var reference = regexp.MustCompile(`~[\w-]+|@[A-Za-z][\w.-]*(?::[A-Za-z0-9][\w.-]*)?`)

// prose writes running text, in which mentions and channel links count.
func (r *reader) prose(text string) {
	done := 0
	flush := func(end int) { r.write(strings.ReplaceAll(text[done:end], inertAt, "@")) }
	for _, found := range reference.FindAllStringIndex(text, -1) {
		start, end := found[0], found[1]
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[end:])
		if inWord(before) || inWord(after) {
			continue
		}
		name := strings.ToLower(text[start+1 : end])
		rest, isAgent := strings.CutPrefix(name, r.agent)
		switch {
		case text[start] == '~':
			if r.links(name) {
				flush(start)
				r.write("#")
				done = start + 1
			}
		case r.quoted:
		case isAgent && r.agent != "" && strings.Trim(rest, "._-") == "":
			flush(start)
			r.agentAt = append(r.agentAt, discipline.Offset{Text: r.all.Len(), Own: r.typed.Len()})
			done = end - len(rest)
			if (start == 0 || before == ' ') && strings.HasPrefix(text[done:], " ") {
				done++
			}
		case !isBroadcast(strings.TrimRight(name, "._-")):
			r.mentionsOthers = true
		}
	}
	flush(len(text))
}

// inWord reports whether a neighbouring rune makes a reference part of a longer
// word. Scripts that put no blank next to a name do not, as in @deskさん.
func inWord(r rune) bool {
	return r == '@' || r == '~' || unicode.IsDigit(r) || unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Mn)
}

func isBroadcast(name string) bool { return name == "all" || name == "channel" || name == "here" }
