package model

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// stream assembles a streamed completion. One that ends early has no finish reason.
func (c *Client) stream(ctx context.Context, request openai.ChatCompletionRequest, progress func(string)) (choice openai.ChatCompletionChoice, err error) {
	stream, err := c.api.CreateChatCompletionStream(ctx, request)
	if err != nil {
		return choice, err
	}
	defer stream.Close()
	var (
		content, reasoning strings.Builder
		shown              string
		read               int // how much of content has been searched for text
	)
	message := &choice.Message
	for choice.FinishReason == "" {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			break
		}
		if err != nil {
			return choice, err
		}
		if len(chunk.Choices) == 0 {
			continue
		}
		delta := chunk.Choices[0].Delta
		choice.FinishReason = chunk.Choices[0].FinishReason
		message.Refusal = cmp.Or(message.Refusal, delta.Refusal)
		message.ToolCalls = mergeCalls(message.ToolCalls, delta.ToolCalls)
		reasoning.WriteString(delta.ReasoningContent)
		content.WriteString(delta.Content)
		if content.Len() > maxResponse {
			return choice, &http.MaxBytesError{Limit: maxResponse}
		}
		// Each search starts from the top, so long content is searched less often.
		if content.Len()-read > read/256 && message.Refusal == "" {
			read = content.Len()
			if text := textSoFar(content.String()); text != "" && text != shown {
				shown = text
				progress(text)
			}
		}
	}
	message.Content, message.ReasoningContent = content.String(), reasoning.String()
	return choice, nil
}

// mergeCalls adds fragments of tool calls. Servers send one call after another, and
// start each with its ID; some repeat the ID, and some leave out the index.
func mergeCalls(calls, fragments []openai.ToolCall) []openai.ToolCall {
	for _, f := range fragments {
		i := len(calls) - 1
		switch {
		case i < 0 || f.ID != "" && f.ID != calls[i].ID:
			calls = append(calls, openai.ToolCall{ID: f.ID, Type: openai.ToolTypeFunction})
			i++
		case f.Index != nil && *f.Index >= 0 && *f.Index < i && f.ID == "":
			i = *f.Index
		}
		call := &calls[i].Function
		call.Name = cmp.Or(call.Name, f.Function.Name)
		call.Arguments += f.Function.Arguments
	}
	return calls
}

// unfinishedTag matches an ending that more text could make a reasoning tag.
var unfinishedTag = regexp.MustCompile(`(?:<[/|]?[\w:|]*|<` + `(?i:` + tagNames + `)\s[^<>]*|[\[◁]/?[A-Za-z]*)$`)

// textSoFar returns the text of an unfinished answer, once its action is known to
// be one that speaks.
func textSoFar(content string) string {
	for range maxReasoningBlocks {
		if body := unfenced(content); strings.HasPrefix(body, "{") {
			text := partialText(body)
			if at := reasoningTag.FindStringIndex(text); at != nil {
				text = text[:at[0]]
			}
			return strings.TrimSpace(unfinishedTag.ReplaceAllString(text, ""))
		}
		content = afterReasoning(content)
	}
	return ""
}

func partialText(object string) string {
	var action, text string
	decoder := jsontext.NewDecoder(strings.NewReader(object))
	_, err := decoder.ReadToken()
	for err == nil {
		var key jsontext.Token
		if key, err = decoder.ReadToken(); err != nil || key.Kind() != '"' {
			break
		}
		name, rest := key.String(), strings.TrimLeft(object[decoder.InputOffset():], ": \t\r\n")
		var value jsontext.Value
		value, err = decoder.ReadValue()
		switch {
		case name == "action":
			action = unquote(value)
		case name == "text" && err == nil:
			text = unquote(value)
		case name == "text":
			text = unquoteUnfinished(rest)
		}
	}
	if !Action(action).speaks() {
		return ""
	}
	return text
}

func unquote(quoted []byte) string {
	text, err := jsontext.AppendUnquote(nil, quoted)
	if err != nil {
		return ""
	}
	return string(text)
}

// unquoteUnfinished closes a JSON string, less any half escape at its end. The
// longest is a surrogate pair.
func unquoteUnfinished(quoted string) string {
	for end := len(quoted); end > 0 && end > len(quoted)-len(`\ud83d\ude00`); end-- {
		if text := unquote([]byte(quoted[:end] + `"`)); text != "" {
			return text
		}
	}
	return ""
}
