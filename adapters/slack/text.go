package slack

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/parleydesk/parley/discipline"
)

// transcript gathers what a reader sees. Its methods take own, which says that
// the words are the author's: outside code, quotations and forwards.
type transcript struct {
	self      *installation
	text, own []byte
	cut       bool // a mention of the agent was just removed

	agent    []discipline.Offset // its mentions in own
	others   bool
	channels []discipline.ID
}

func (in *installation) readText(m *message, out *discipline.Message) {
	size := len(m.Text)
	space := make([]byte, 2*size)
	t := transcript{self: in, text: space[:0:size], own: space[size:size]}
	t.nodes(m.Blocks, true)
	if len(t.text) == 0 && !t.cut {
		t.markup(m.Text, true)
	} else if len(t.agent) > 0 && in.mentionIsSetOff(m.Text) {
		t.agent = nil
	}
	for _, a := range m.Attachments {
		if a.Share || a.Unfurl || a.FromURL == "" { // a link's preview is nobody's words
			for _, part := range []string{a.Pretext, a.Title, a.Text} {
				t.endLine()
				t.markup(part, false)
			}
			t.nodes(a.Blocks, false)
		}
	}
	text := string(t.text)
	own := text
	if !bytes.Equal(t.text, t.own) {
		own = string(t.own)
	}
	out.SetText(text, own, t.agent)
	out.MentionsAgent, out.MentionsOthers, out.ChannelRefs = len(t.agent) > 0, t.others, t.channels
}

// mentionIsSetOff reports whether markup has the agent's mention only in code or
// quotations. A client can send blocks that disagree, and then neither is consent.
func (in *installation) mentionIsSetOff(markup string) bool {
	if !strings.Contains(markup, "`") && !strings.Contains(markup, quoteMark) || !strings.Contains(markup, "<@"+in.user) {
		return false
	}
	t := transcript{self: in}
	t.markup(markup, true)
	return len(t.agent) == 0
}

func (t *transcript) write(s string, own bool) {
	if s == "" {
		return
	}
	if n := len(t.text); t.cut && (n == 0 || t.text[n-1] == ' ' || t.text[n-1] == '\n') {
		s = strings.TrimPrefix(s, " ")
	}
	t.text, t.cut = append(t.text, s...), false
	if own {
		t.own = append(t.own, s...)
	}
}

func (t *transcript) endLine() {
	t.text, t.own = endLine(t.text), endLine(t.own)
}

func endLine(b []byte) []byte {
	if len(b) == 0 || b[len(b)-1] == '\n' {
		return b
	}
	return append(b, '\n')
}

func (t *transcript) mention(id, name string, own bool) {
	if id == t.self.user {
		if t.cut = true; own {
			t.agent = append(t.agent, discipline.Offset{Text: len(t.text), Own: len(t.own)})
		}
		return
	}
	t.others = t.others || own
	t.write("@"+cmp.Or(strings.TrimPrefix(name, "@"), id), own)
}

func (t *transcript) channel(id, name string, own bool) {
	t.channels = append(t.channels, t.self.id(id))
	t.write("#"+cmp.Or(name, id), own)
}

// link shows the address too, where the label hides it.
func (t *transcript) link(address, label string, own bool) {
	scheme, same := strings.CutSuffix(address, label)
	switch {
	case label == "":
		t.write(address, own)
	case address == "" || same && (scheme == "" || scheme == "http://" || scheme == "https://" || scheme == "mailto:" || scheme == "tel:"):
		t.write(label, own)
	default:
		t.write(label+" ("+address+")", own)
	}
}

func (t *transcript) nodes(nodes []node, own bool) {
	for i := range nodes {
		t.node(&nodes[i], own && !nodes[i].Style.Code)
	}
}

func (t *transcript) node(n *node, own bool) {
	switch n.Type {
	case "text", "raw_text":
		t.write(n.Text.Text, own)
	case "user":
		t.mention(n.User, "", own)
	case "usergroup":
		t.mention(n.Group, "", own)
	case "broadcast":
		t.write("@"+n.Range, own)
	case "channel":
		t.channel(n.Channel, "", own)
	case "emoji":
		t.write(":"+n.Name+":", own)
	case "date":
		t.write(n.Fallback, own)
	case "message_mention":
		t.write(cmp.Or(n.URL, n.Text.Text), own)
	case "rich_text", "rich_text_section", "rich_text_list":
		t.endLine()
		t.nodes(n.Elements, own)
	case "rich_text_quote", "rich_text_preformatted":
		t.endLine()
		t.nodes(n.Elements, false)
	case "section", "header", "context":
		t.textObject(n.Text.Type, n.Text.Text, own)
		t.nodes(n.Fields, own)
		t.nodes(n.Elements, own)
	case "mrkdwn", "plain_text":
		t.textObject(n.Type, n.Text.Text, own)
	case "table":
		t.table(n.Rows)
	default: // links, and the newer elements that stand for one
		t.link(n.URL, n.Text.Text, own)
	}
}

func (t *transcript) textObject(kind, text string, own bool) {
	t.endLine()
	if kind == "mrkdwn" {
		t.markup(text, own)
	} else {
		t.write(unescape(text), own)
	}
}

// table gives a row to a line. Like code, it is pasted data and asks for nothing.
func (t *transcript) table(rows [][]node) {
	for _, row := range rows {
		cells := make([]string, len(row))
		for i := range row {
			cell := transcript{self: t.self}
			cell.node(&row[i], false)
			cells[i] = string(cell.text)
		}
		t.endLine()
		t.write(strings.Join(cells, " | "), false)
	}
}
