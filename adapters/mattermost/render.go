package mattermost

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattermost/mattermost/server/public/model"

	"github.com/parleydesk/parley/adapters"
)

const (
	// maxRunes fits the smallest limit that a server can have, with room for a ping.
	maxRunes = model.PostMessageMaxRunesV1 - len("@ ") - model.UserNameMaxLength

	// inertAt is an @ that mentions nobody. A backslash would not do, since the
	// server removes it before it looks for mentions.
	inertAt = "@\u200b"
)

// Render puts everything in Text: a section becomes a bold label over a block
// quote, neither of which escaped text can imitate. Buttons are dropped.
func (a *adapter) Render(c adapters.Content) []adapters.Content {
	posts := fit(c.Text, maxRunes, "")
	for _, s := range c.Sections {
		section := fit(strings.Join(strings.Fields(s.Label), " ")+":", maxRunes/4, "")
		for i := range section {
			section[i] = "**" + section[i] + "**"
		}
		section = join(section, " ", fit(s.Link, maxRunes, ""))
		section = join(section, "\n", fit(s.Text, maxRunes*9/10, "> ")) // with room for its label
		posts = join(posts, "\n\n", section)
	}
	var parts []adapters.Content
	for _, text := range posts {
		parts = append(parts, adapters.Content{Text: text, Ping: c.Ping})
		c.Ping = ""
	}
	return parts
}

// join appends more to posts. Its first block shares the last post if there is room.
func join(posts []string, between string, more []string) []string {
	if last := len(posts) - 1; last >= 0 && len(more) > 0 && utf8.RuneCountInString(posts[last]+between+more[0]) <= maxRunes {
		posts[last] += between + more[0]
		more = more[1:]
	}
	return append(posts, more...)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// fit escapes text into blocks of at most limit runes, with prefix before each line.
func fit(text string, limit int, prefix string) (blocks []string) {
	text = lineEnds.Replace(text)
	for budget := limit; text != ""; {
		window := text[:min(len(text), (budget+1)*utf8.UTFMax)]
		piece := adapters.Split(window, budget, func(rune) int { return 1 })[0]
		// What an escape costs depends on its neighbours, so measure, and cut again if need be.
		block := escape(piece, prefix)
		if size := utf8.RuneCountInString(block); size > limit {
			budget = utf8.RuneCountInString(piece) * limit / size * 19 / 20
			continue
		}
		if block != "" {
			blocks = append(blocks, block)
		}
		text, budget = text[len(piece):], limit
	}
	return blocks
}

func escape(text, prefix string) string {
	text = strings.TrimLeft(strings.TrimRightFunc(text, unicode.IsSpace), "\n")
	var b strings.Builder
	for line := range strings.Lines(text) {
		if b.Len() > 0 {
			b.WriteString("\n")
		}
		b.WriteString(prefix)
		escapeLine(&b, strings.TrimRightFunc(line, unicode.IsSpace))
	}
	return b.String()
}

var (
	// blockStart matches up to the rune that would make a line a list, a rule or an underline.
	blockStart = regexp.MustCompile(`^(?:[-+=]|[0-9]+[.)])`)
	// plainLink matches a word that every client takes whole as a link, with no markup in it.
	plainLink = regexp.MustCompile(`^(https?://[A-Za-z0-9][A-Za-z0-9.:-]*(?:/[\w./?=&%#+-]*)?[A-Za-z0-9/=])([.,?!]? ?)$`)
)

func escapeLine(b *strings.Builder, line string) {
	if first, size := utf8.DecodeRuneInString(line); unicode.IsSpace(first) { // an indent would make it code
		b.WriteString(entity(first))
		line = line[size:]
	} else if marker := blockStart.FindString(line); marker != "" {
		last := len(marker) - 1
		b.WriteString(marker[:last] + literal(rune(marker[last])))
		line = line[len(marker):]
	}
	for word := range strings.SplitAfterSeq(line, " ") {
		link := plainLink.FindStringSubmatch(word)
		switch {
		case link == nil:
			escapeWord(b, word)
		case strings.Contains(word, "/pl/"):
			// A bare permalink is previewed even under unsafe_links. A labelled one is not.
			b.WriteString("[")
			escapeWord(b, link[1])
			b.WriteString("](" + link[1] + ")" + link[2])
		default:
			b.WriteString(word)
		}
	}
}

// escapeWord also breaks whatever a client would take for a link, since inside one
// the escapes would show: scheme:x, www.x and name.tld/x.
func escapeWord(b *strings.Builder, word string) {
	var lettered, dotted bool // so far
	for i, r := range word {
		switch {
		case r == '@':
			b.WriteString(inertAt)
		case strings.ContainsRune("\\`*_[]#>|~<&$\u2028\u2029\u2424", r), // the web client ends a line at the last three
			r == ':' && opensMarkup(word, i, lettered),
			r == '/' && lettered && dotted,
			r == '.' && strings.HasSuffix(strings.TrimRight(word[:i], "0123456789"), "www"):
			b.WriteString(literal(r))
		default:
			b.WriteRune(r)
		}
		lettered, dotted = lettered || unicode.IsLetter(r), dotted || r == '.'
	}
}

// opensMarkup reports whether the colon at i may begin an emoji or follow a link's
// scheme. One that ends a word cannot, nor can that of a time.
func opensMarkup(word string, i int, lettered bool) bool {
	digit := func(i int) bool { return i >= 0 && word[i] >= '0' && word[i] <= '9' }
	return i+1 < len(word) && word[i+1] != ' ' && (lettered || !digit(i-1) || !digit(i+1))
}

// literal uses a backslash only where the web client honours one.
func literal(r rune) string {
	if strings.ContainsRune("`*_[]#>|~+-.)", r) {
		return `\` + string(r)
	}
	return entity(r)
}

func entity(r rune) string { return "&#" + strconv.Itoa(int(r)) + ";" }
