package local

import (
	"regexp"
	"strings"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/internal/localchat"
)

var (
	// quoted is a code block, a code span, or a line that starts with >.
	quoted = regexp.MustCompile("(?s:```.*?(?:```|$))|`[^`]+`|(?m:^[ \t]*>.*$)")
	// reference is @person or #channel, with the character before it. It is not
	// one inside an address or a link.
	reference = regexp.MustCompile(`(^|[^\w/@#.-])([@#])(\w+(?:[.-]\w+)*)`)
)

func (a adapter) message(m localchat.Message) discipline.Message {
	channel, _ := a.chat.Channel(m.Channel)
	out := discipline.Message{In: discipline.Destination{Channel: localchat.Identity(m.Channel), Thread: m.Thread}, Room: room(channel),
		ID: m.ID, Time: m.Time, Kind: discipline.KindPost, Author: a.author(m.Author), Marker: m.Marker, Parent: discipline.Parent{ID: m.Thread}}
	if m.Edited {
		out.Kind = discipline.KindEdited
	}
	if root, found := a.chat.Message(m.Channel, m.Thread); found && root.Author == localchat.Agent {
		out.Parent.By = discipline.ParentAgent
	} else if found {
		out.Parent.By = discipline.ParentOther
	}
	if m.Author == localchat.Agent {
		out.Text, out.Own = m.Content.Plain(), m.Content.Text
	} else {
		a.read(m.Content.Text, &out)
	}
	return out
}

// read finds what a person's text says, and whom it mentions in their own words.
func (a adapter) read(typed string, m *discipline.Message) {
	var text, own strings.Builder
	from := 0
	for _, span := range append(quoted.FindAllStringIndex(typed, -1), []int{len(typed), len(typed)}) {
		words := reference.ReplaceAllStringFunc(typed[from:span[0]], func(match string) string { return a.resolve(match, m) })
		text.WriteString(words + typed[span[0]:span[1]])
		own.WriteString(words + " ")
		from = span[1]
	}
	m.Text, m.Own = strings.TrimSpace(text.String()), strings.TrimSpace(own.String())
}

// resolve notes a reference, and returns what stays of it in the text.
func (a adapter) resolve(match string, m *discipline.Message) string {
	parts := reference.FindStringSubmatch(match)
	before, mention, id := parts[1], parts[2] == "@", strings.ToLower(parts[3])
	if mention && id == localchat.Agent {
		m.MentionsAgent = true
		return before
	}
	if _, known := a.chat.Person(id); known && mention {
		m.MentionsOthers = true
	}
	if _, known := a.chat.Channel(id); known && !mention {
		m.ChannelRefs = append(m.ChannelRefs, localchat.Identity(id))
	}
	return match
}

func (a adapter) author(id string) discipline.Author {
	person, known := a.chat.Person(id)
	author := discipline.Author{ID: localchat.Identity(id), Name: person.Name, Side: discipline.SideOurs}
	if person.Outside || !known {
		author.Side = discipline.SideOutside
	}
	if id == localchat.Agent {
		author.Kind = discipline.AuthorAgent
	} else if known && !person.Bot {
		author.Kind = discipline.AuthorPerson
	}
	return author
}

func room(channel localchat.Channel) discipline.Room {
	if channel.Direct {
		return discipline.RoomDirect
	}
	return discipline.RoomGroup
}
