package slack

import "strings"

const (
	fence     = "```"
	quoteMark = "&gt;"
)

var (
	escape   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	entities = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")
)

func unescape(s string) string {
	if !strings.Contains(s, "&") {
		return s
	}
	return entities.Replace(s)
}

// markup reads Slack's mrkdwn, which is all that a message without blocks has.
// An unclosed fence runs to the end, so that doubt gives no consent.
func (t *transcript) markup(s string, own bool) {
	for s != "" {
		if rest, all := strings.CutPrefix(strings.TrimLeft(s, " \t"), quoteMark+quoteMark+quoteMark); all {
			s, own = strings.TrimPrefix(rest, " "), false
		}
		rest, quoted := strings.CutPrefix(strings.TrimLeft(s, " \t"), quoteMark)
		if quoted {
			s = strings.TrimPrefix(rest, " ")
		}
		s = t.line(s, own && !quoted)
	}
}

// line reads to the first newline outside a fence, and returns what follows it.
func (t *transcript) line(s string, own bool) string {
	for {
		at := strings.IndexAny(s, "`\n")
		if at < 0 {
			t.tokens(s, own)
			return ""
		}
		t.tokens(s[:at], own)
		s = s[at:]
		if s[0] == '\n' {
			t.write("\n", own)
			return s[1:]
		}
		if inner, fenced := strings.CutPrefix(s, fence); fenced {
			inner, s, _ = strings.Cut(inner, fence)
			t.tokens(inner, false)
			continue
		}
		inner := strings.TrimLeft(s, "`")
		if end := strings.IndexAny(inner, "`\n"); end >= 0 && inner[end] == '`' {
			t.tokens(inner[:end], false)
			s = strings.TrimLeft(inner[end:], "`")
		} else {
			t.write(s[:len(s)-len(inner)], own)
			s = inner
		}
	}
}

// tokens resolves <target|label>. Angle brackets that a person typed arrive escaped.
func (t *transcript) tokens(s string, own bool) {
	for s != "" {
		before, rest, _ := strings.Cut(s, "<")
		token, after, closed := strings.Cut(rest, ">")
		if !closed || token == "" {
			t.write(unescape(s), own)
			return
		}
		t.write(unescape(before), own)
		target, label, _ := strings.Cut(unescape(token), "|")
		switch {
		case strings.HasPrefix(target, "@"):
			t.mention(target[1:], label, own)
		case strings.HasPrefix(target, "#"):
			t.channel(target[1:], label, own)
		case strings.HasPrefix(target, "!subteam^"):
			t.mention(strings.TrimPrefix(target, "!subteam^"), label, own)
		case strings.HasPrefix(target, "!date^"):
			t.write(label, own)
		case strings.HasPrefix(target, "!"):
			t.write("@"+target[1:], own)
		default:
			t.link(target, label, own)
		}
		s = after
	}
}
