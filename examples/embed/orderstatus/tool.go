package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/parleydesk/parley/bot"
)

type order struct {
	Number       string `json:"number"`
	Counterparty string `json:"counterparty"` // its ID in the configuration
	Status       string `json:"status"`
}

// orderStatus reads a file on each call, where a real tool would query an ERP.
type orderStatus struct{ file string }

func (orderStatus) Spec() bot.ToolSpec {
	return bot.ToolSpec{
		Name:        "order_status",
		Description: "Look up the present status of a purchase order.",
		Parameters:  json.RawMessage(`{"type": "object", "properties": {"number": {"type": "string"}}, "required": ["number"]}`),
	}
}

func (t orderStatus) Call(_ context.Context, call bot.ToolCall) ([]bot.Fact, error) {
	var asked struct {
		Number string `json:"number"`
	}
	if err := json.Unmarshal(call.Arguments, &asked); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(t.file)
	if err != nil {
		return nil, err
	}
	var orders []order
	if err := json.Unmarshal(data, &orders); err != nil {
		return nil, err
	}
	for _, o := range orders {
		// The scope is the runtime's. A supplier can steer the arguments, but not this.
		visible := call.Internal || call.Counterparty != "" && o.Counterparty == call.Counterparty
		if visible && strings.EqualFold(o.Number, strings.TrimSpace(asked.Number)) {
			// A fact is vouched for, so it repeats nothing from the arguments.
			return []bot.Fact{{Kind: "logistics", Text: fmt.Sprintf("Order %s %s.", o.Number, o.Status)}}, nil
		}
	}
	return nil, nil // another supplier's order looks just like one that does not exist
}
