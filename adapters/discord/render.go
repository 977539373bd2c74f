package discord

import (
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/parleydesk/parley/adapters"
)

const (
	maxContent = 2000
	maxLabel   = 200
	// alwaysEscaped are the characters that can open markup anywhere in a line.
	alwaysEscaped = "\\*_~`|[]<"
)

var (
	// link is narrower than Discord's own pattern, and leaves out final punctuation.
	link = regexp.MustCompile("https?://(?:[\\p{L}\\p{M}\\p{N}!#$%&'*+,./:;=?@_~-]|\\([\\w%.,-]*\\))*" +
		`(?:[\p{L}\p{M}\p{N}#$%&+/=@_-]|\([\w%.,-]*\))`)
	// blockMark ends with the character that makes a line a quote, heading or list item.
	blockMark = regexp.MustCompile(`^\s*(?:[>#+-]|\d+\.\B)`)
	// colonMarkup opens an emoji's name or a link. No emoji is named as minutes are.
	colonMarkup = regexp.MustCompile(`^:(?://|[\pL\d_+-]+:)`)
	minutes     = regexp.MustCompile(`^:\d\d:`)
	lineBreaks  = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\v", "\n", "\f", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")
)

// Render puts everything but the ping into Text. A section is a bold label above
// a block quote, neither of which escaped text can imitate.
func (a *adapter) Render(c adapters.Content) []adapters.Content {
	if !isSnowflake(c.Ping) {
		c.Ping = ""
	}
	p := pager{limit: maxContent - length(pingPrefix(c.Ping))}
	p.flow("", c.Text, "")
	for _, s := range c.Sections {
		p.flow(heading(s), strings.TrimRight(lineBreaks.Replace(s.Text), " \t\n"), "> ")
	}
	if len(p.parts) == 0 {
		if len(c.Buttons) == 0 {
			return nil
		}
		p.parts = []adapters.Content{{}}
	}
	p.parts[0].Ping = c.Ping
	p.parts[len(p.parts)-1].Buttons = c.Buttons
	return p.parts
}

func pingPrefix(user string) string {
	if user == "" {
		return ""
	}
	return "<@" + user + ">\n"
}

func heading(s adapters.Section) string {
	label := clip(strings.Join(strings.Fields(s.Label), " "), maxLabel)
	return strings.TrimSpace("**" + escape(label, "") + ":** " + escape(clip(s.Link, maxLabel), ""))
}

func clip(text string, runes int) string {
	if all := []rune(text); len(all) > runes {
		return string(all[:runes-1]) + "…"
	}
	return text
}

// pager fills messages with blocks of Markdown.
type pager struct {
	limit int
	parts []adapters.Content
}

// flow adds text under a heading, which every part that it runs into repeats.
func (p *pager) flow(heading, text, linePrefix string) {
	if text == "" {
		p.add(heading)
	}
	if heading != "" {
		heading += "\n"
	}
	for text != "" {
		piece, escaped := fit(text, linePrefix, p.limit-length(heading))
		if text = text[len(piece):]; strings.TrimSpace(piece) != "" { // Discord refuses a blank message
			p.add(heading + escaped)
		}
	}
}

func (p *pager) add(block string) {
	last := len(p.parts) - 1
	switch {
	case block == "":
	case last >= 0 && length(p.parts[last].Text)+1+length(block) <= p.limit && block[0] == '*':
		// Only a heading, which alone starts with a bare star, may follow after a
		// line break that the text did not have.
		p.parts[last].Text += "\n" + block
	default:
		p.parts = append(p.parts, adapters.Content{Text: block})
	}
}

// fit takes from the start of text a piece that is within room once escaped. Some
// escapes depend on their neighbours, so it measures, and tries again with less.
func fit(text, linePrefix string, room int) (piece, escaped string) {
	text = text[:min(len(text), (room+2)*utf8.UTFMax)]
	for limit := room; ; {
		piece = adapters.Split(text, limit, utf16.RuneLen)[0]
		escaped = escape(strings.TrimRight(piece, " \t\r\n"), linePrefix)
		if length(escaped) <= room {
			return piece, escaped
		}
		limit = length(piece) * room / length(escaped)
	}
}

// length counts UTF-16 units, which is never less than Discord counts.
func length(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// escape makes text appear as written. Discord shows a backslash inside a link,
// so links go unescaped between angle brackets, which it hides.
func escape(text, linePrefix string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(linePrefix)
		if mark := blockMark.FindString(line); mark != "" {
			b.WriteString(mark[:len(mark)-1] + `\` + mark[len(mark)-1:])
			line = line[len(mark):]
		}
		done := 0
		for _, span := range link.FindAllStringIndex(line, -1) {
			escapeInline(&b, line[done:span[0]])
			b.WriteString("<" + line[span[0]:span[1]] + ">")
			done = span[1]
		}
		escapeInline(&b, line[done:])
	}
	return b.String()
}

func escapeInline(b *strings.Builder, text string) {
	for i, r := range text {
		if strings.ContainsRune(alwaysEscaped, r) || r == ':' && colonMarkup.MatchString(text[i:]) && !minutes.MatchString(text[i:]) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
}
