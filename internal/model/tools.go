package model

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/json/jsontext"
	"slices"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"
)

const (
	maxToolRounds = 4
	maxToolCalls  = 8 // in one round
	maxToolResult = 64 << 10
	toolTimeout   = 30 * time.Second

	toolFailed = `{"error":"the look-up failed"}`
)

func declare(tools []Tool) (declared []openai.Tool) {
	for _, tool := range tools {
		if len(tool.Parameters) == 0 {
			tool.Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		declared = append(declared, openai.Tool{Type: openai.ToolTypeFunction, Function: &openai.FunctionDefinition{
			Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters,
		}})
	}
	return declared
}

// callTools returns the messages of one round. The model's own goes back with its
// reasoning, without which DeepSeek rejects the next request.
func callTools(ctx context.Context, tools []Tool, asked openai.ChatCompletionMessage) []openai.ChatCompletionMessage {
	asked.Role = openai.ChatMessageRoleAssistant
	messages := []openai.ChatCompletionMessage{asked}
	for _, call := range asked.ToolCalls {
		messages = append(messages, openai.ChatCompletionMessage{
			Role: openai.ChatMessageRoleTool, ToolCallID: call.ID, Content: callTool(ctx, tools, call.Function),
		})
	}
	return messages
}

func callTool(ctx context.Context, tools []Tool, call openai.FunctionCall) string {
	i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == call.Name })
	arguments := jsontext.Value(cmp.Or(strings.TrimSpace(call.Arguments), "{}"))
	switch {
	case ctx.Err() != nil:
		return toolFailed
	case i < 0:
		return `{"error":"there is no such tool"}`
	case !arguments.IsValid() || arguments.Kind() != '{':
		return `{"error":"the arguments must be one JSON object"}`
	}
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	// A tool that ignores its context must not hold up the run.
	done := make(chan string, 1)
	go func() {
		result := toolFailed
		defer func() {
			_ = recover() // the value may hold anything; the tool's owner reports it
			done <- result
		}()
		if facts, err := tools[i].Call(ctx, []byte(arguments)); err == nil {
			result = encode(map[string][]Fact{"facts": facts})
		}
	}()
	select {
	case result := <-done:
		if len(result) > maxToolResult {
			return `{"error":"the result is too large"}`
		}
		return result
	case <-ctx.Done():
		return toolFailed
	}
}
