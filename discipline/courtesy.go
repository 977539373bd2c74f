package discipline

import (
	"regexp"
	"strings"
)

const (
	// courtesies cannot negate, quote or condition what follows, as "no", "then"
	// and a question mark can.
	courtesies = `(?:(?:please|pls|plz|kindly|ok|okay|yes|yep|yeah|sure|thanks|thank you|thx|sorry|oops|oh|hi|hey|hello|` +
		`good morning|good afternoon|looks good|all good|good|great|fine|perfect|right|alright|lgtm|go ahead|now)\b|` +
		`:(?:\+1|thumbsup|ok_hand|pray|white_check_mark):|[👍👌🙏✅]|さん|はい|了解です|了解|すみません|お願いします)`
	pauses  = `[\s\p{Zs},.!:;、。，！：—–-]*`
	request = `(?:can|could|would|will) you\b`
)

var (
	onlyCourtesy = regexp.MustCompile(`(?i)^[*_]*(?:` + pauses + courtesies + `){0,4}` + pauses + `[*_]*$`)
	openCourtesy = regexp.MustCompile(`(?i)^(?:` + pauses + `(?:` + courtesies + `|` + request + `)){1,4}` + pauses)
	asking       = regexp.MustCompile(`(?i)\b` + request + `(?:` + pauses + courtesies + `)*` + pauses + `$`)

	// clauseEnd passes over the marks inside a number, a time or a link.
	clauseEnd = regexp.MustCompile(`[!?]*[?？؟][!?]*(?:[^\p{Latin}\p{N}]|$)|[.,:](?:[^\p{N}/]|$)|[;!\n、。，！：—–…\p{So}]|\s-|--|-\s`)
)

// courteous reports whether text is at most a short courtesy or interjection.
func courteous(text string) bool { return onlyCourtesy.MatchString(text) }

// cutCourtesy drops the courtesies that open text. Asked says that they end in "can you" or its like.
func cutCourtesy(text string) (rest string, asked bool) {
	opening := openCourtesy.FindString(text)
	return text[len(opening):], asks(opening)
}

func asks(text string) bool { return asking.MatchString(text) }

// firstClause returns the opening clause of text, and the mark that ends it.
func firstClause(text string) (clause, end string) {
	at := clauseEnd.FindStringIndex(text)
	if at == nil {
		return text, ""
	}
	return text[:at[0]], text[at[0]:at[1]]
}

// lastClause returns what follows the last mark that ends a clause, near the end of text.
func lastClause(text string) string {
	text = text[max(0, len(text)-200):]
	ends := clauseEnd.FindAllStringIndex(text, -1)
	if len(ends) == 0 {
		return text
	}
	return text[ends[len(ends)-1][1]:]
}

func endsInQuestion(text string) bool {
	return strings.ContainsAny(text[len(strings.TrimRight(text, " \n!?？؟*_)")):], "?？؟")
}
