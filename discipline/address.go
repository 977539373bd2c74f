package discipline

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var shortcode = regexp.MustCompile(`:[a-z0-9_+'-]+:`)

// substantive reports whether text is more than blanks, punctuation and emoji.
func substantive(text string) bool {
	if strings.Count(text, ":") > 1 {
		text = shortcode.ReplaceAllString(text, "")
	}
	for i, r := range text {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			// A variation selector or keycap after a letter or digit makes it an emoji.
			if next, _ := utf8.DecodeRuneInString(text[i+utf8.RuneLen(r):]); next != '\ufe0f' && next != '\u20e3' {
				return true
			}
		}
	}
	return false
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	greetings = wordSet(`hi hello hey dear thanks thank you good morning afternoon evening sorry ok okay yes no and also so`)
	// notNames may stand alone before a comma without addressing anyone.
	notNames = wordSet(`all everyone everybody team folks guys there anyone anybody desk parley bot
		well but then now next first second finally however anyway actually otherwise meanwhile again please btw fyi
		question quick update urgent note great sure right fine understood noted oh hmm yeah yep nope apologies
		unfortunately alternatively additionally lastly today tomorrow yesterday tonight instead too
		monday tuesday wednesday thursday friday saturday sunday january february march july september october
		november december i we it if for in on at as by to of about regarding re the a an our your this that one just
		what when where which who why how is are do does can could will would`)
	questionWords = wordSet(`what when where which who whose why how is are was were do does did can could will would should has have may`)

	opening   = regexp.MustCompile(`^\s*((?:[\p{L}\p{M}.'’-]+[ \t]*){1,4})(?:[,:，：!\n]|\s[-–—]\s)`)
	greeted   = regexp.MustCompile(`^\s*(?i:hi|hello|hey|dear)\s+(\p{Lu}[\p{L}'’-]+)`)
	closing   = regexp.MustCompile(`,\s*(\p{Lu}\p{Ll}+)\s*[?.!]*\s*$`)
	honorific = regexp.MustCompile(`^\s*([\p{L} 　]{1,12}?)(?:さん|さま|様|殿|くん|君|部長|課長|社長)(?:[、,，:：\s　]|へ)`)
	typedName = regexp.MustCompile(`^\s*@([\p{L}][\p{L}\p{N}._-]*)`)
)

// namesSomeone reports whether text opens, or closes, by calling on a person.
// It errs towards yes: the price of that is that the asker adds a mention.
func namesSomeone(text string) bool {
	if found := honorific.FindStringSubmatch(text); found != nil {
		return !strings.HasSuffix(found[1], "皆") && !strings.HasSuffix(found[1], "みな") && !strings.Contains(found[1], "疲れ")
	}
	if found := typedName.FindStringSubmatch(text); found != nil {
		name := strings.ToLower(found[1])
		return name != "channel" && name != "here" && name != "everyone" && name != "all"
	}
	for _, pattern := range []*regexp.Regexp{greeted, closing} {
		if found := pattern.FindStringSubmatch(text); found != nil && isName([]string{found[1]}) {
			return true
		}
	}
	// A greeting may have a comma of its own, as in "Thanks, Jordan, is it free?".
	for range 2 {
		found := opening.FindStringSubmatch(text)
		if found == nil {
			return false
		}
		words := strings.Fields(found[1])
		for len(words) > 0 && greetings[strings.ToLower(words[0])] {
			words = words[1:]
		}
		if len(words) > 0 {
			return isName(words)
		}
		text = text[len(found[0]):]
	}
	return false
}

// isName accepts one word in any case, or a few that are all capitalised.
func isName(words []string) bool {
	for _, word := range words {
		first, _ := utf8.DecodeRuneInString(word)
		lower := strings.ToLower(word)
		cased := unicode.IsUpper(first) || len(words) == 1 && unicode.IsLower(first)
		if !cased || notNames[lower] || greetings[lower] {
			return false
		}
	}
	return true
}

var questionMark = regexp.MustCompile(`[?？؟](?:[^\p{Latin}\p{N}]|$)|(?:です|ます|ません|でしょう|ました)か`)

// isQuestion ignores the question mark inside a link's query.
func isQuestion(text string) bool {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), " ")
	return questionMark.MatchString(text) ||
		questionWords[strings.ToLower(first)] && strings.Count(rest, " ") >= 2 && !strings.ContainsAny(rest, ".!,")
}
