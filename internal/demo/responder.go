package demo

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"
	"golang.org/x/text/unicode/norm"

	"github.com/parleydesk/parley/internal/model"
)

// proposal is the responder's answer. It never asks for a draft and names no
// topic, so whatever is held back was caught by the content check.
type proposal struct {
	Action model.Action `json:"action"`
	Text   string       `json:"text"`
	Facts  []string     `json:"facts"`
	Topics []string     `json:"topics"`
}

// respond stands in for a model's server, so that the desk uses its real client.
func respond(w http.ResponseWriter, r *http.Request) {
	var call struct{ Messages []struct{ Content string } }
	var prompt struct {
		Request, Language string
		Facts             []model.Fact
	}
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 4<<20)).Decode(&call)
	if err != nil || len(call.Messages) == 0 || json.Unmarshal([]byte(call.Messages[len(call.Messages)-1].Content), &prompt) != nil {
		http.Error(w, "want a chat completion request from the desk", http.StatusBadRequest)
		return
	}
	content := []byte(`{"translation":"(The built-in responder does not translate.)"}`)
	if prompt.Language == "" {
		content, _ = json.Marshal(propose(prompt.Request, prompt.Facts)) // strings cannot fail
	}
	writeJSON(w, openai.ChatCompletionResponse{Object: "chat.completion", Choices: []openai.ChatCompletionChoice{{
		Message:      openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: string(content)},
		FinishReason: openai.FinishReasonStop,
	}}})
}

// propose quotes the fact that has the most of the request's keywords, if it has
// more than half of them, and otherwise hands off.
func propose(request string, facts []model.Fact) proposal {
	asked, best := keywords(request), 0
	p := proposal{Action: model.Handoff, Facts: []string{}, Topics: []string{}}
	for _, f := range facts {
		shared := 0
		for _, word := range keywords(f.Text) {
			if slices.Contains(asked, word) {
				shared++
			}
		}
		if shared > best && 2*shared > len(asked) {
			best, p.Action, p.Text, p.Facts = shared, model.Reply, f.Text, []string{f.ID}
		}
	}
	return p
}

var (
	// Japanese has no blanks, but its keywords are mostly runs of kanji or katakana.
	keyword = regexp.MustCompile(`\p{Han}+|[\p{Katakana}ー]+|[\p{Latin}\d]+(?:-\d+)*`)
	filler  = strings.Fields(`a about again an and any are at be can could did do does for from has have hello hi how i in is it
		know let many me much my of on or our please remind s should tell thanks that the there this to us was we what when where
		which who will with would you your`)
)

func keywords(text string) []string {
	var words []string
	for _, word := range keyword.FindAllString(strings.ToLower(norm.NFKC.String(text)), -1) {
		if !slices.Contains(filler, word) {
			words = append(words, strings.TrimSuffix(strings.ReplaceAll(word, "-", ""), "s"))
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}
