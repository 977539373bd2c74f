package commands

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/drafts"
	"github.com/parleydesk/parley/internal/db"
	"github.com/parleydesk/parley/internal/filing"
	"github.com/parleydesk/parley/internal/outcome"
)

var correlationID = regexp.MustCompile(`^[0-9a-f]{16}$`)

func (c *Commands) why(ctx context.Context, o *Order) (step, error) {
	correlation, err := c.locate(ctx, strings.Trim(o.Args, "<>"))
	if err != nil {
		return nil, err
	}
	c.flush(ctx)
	trail, err := outcome.Trail(ctx, c.DB, correlation)
	if err == nil && len(trail) == 0 {
		err = filing.Refuse("Nothing is on record for %s. The desk did not receive that message, or its outcomes have been cleared.", correlation)
	}
	var lines []string
	told := map[string]bool{} // a repeated event or a replay says the same again
	for _, step := range trail {
		what := string(step.Kind)
		if step.Class != "" && step.Kind != outcome.Drafted && step.Kind != outcome.Blocked {
			what = fmt.Sprintf("%s %s", step.Class, step.Kind)
		}
		if line := fmt.Sprintf("%s (%s): %s", what, step.Reason, outcome.Explain(step.Reason)); !told[line] {
			told[line], lines = true, append(lines, step.At.In(o.Rules.Zone("")).Format("2 Jan 15:04 MST, ")+line)
		}
	}
	return func(tx db.Tx) (adapters.Content, error) {
		content := adapters.Content{Text: "Correlation ID " + correlation, Sections: []adapters.Section{{Label: "What happened", Text: strings.Join(lines, "\n")}}}
		filed, err := drafts.Following(ctx, tx, correlation)
		for _, d := range filed {
			if text := strings.TrimSpace(strings.Join(d.Why, "\n") + "\n" + d.Note); text != "" {
				content.Sections = append(content.Sections, adapters.Section{Label: fmt.Sprintf("%s, %s", d.Code, d.State), Text: text})
			}
		}
		return content, err
	}, err
}

// locate turns a message's link into a correlation ID.
func (c *Commands) locate(ctx context.Context, text string) (string, error) {
	if correlationID.MatchString(text) {
		return text, nil
	}
	for _, conn := range c.Conns {
		linker, can := conn.Adapter.(adapters.Linker)
		if !can || conn.Self() == (adapters.Self{}) {
			continue
		}
		channel, message, err := linker.Locate(ctx, text)
		if err != nil {
			return "", filing.Refuse("That link could not be looked up: %v", adapters.Classify(err))
		}
		if channel.Valid() {
			return c.behind(ctx, channel, message)
		}
	}
	return "", filing.Refuse("That is neither a correlation ID nor the link of a message that this desk can see.")
}

// behind follows one of the desk's own posts back to what caused it.
func (c *Commands) behind(ctx context.Context, channel discipline.ID, message string) (correlation string, err error) {
	err = c.DB.QueryRow(ctx, `
		SELECT coalesce((SELECT envelope->>'correlation' FROM outbox WHERE channel = $1 AND receipt = $2 ORDER BY id LIMIT 1), $3)`,
		channel.String(), db.Text(message), outcome.Correlate(channel, message)).Scan(&correlation)
	return correlation, err
}
