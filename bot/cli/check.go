package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parleydesk/parley/bot"
	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/internal/config"
)

func init() { register((*app).checkCommand) }

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Check the configuration, offline",
		Long:  "Check the configuration and sum it up, with no network and no database.\nWarnings do not change the exit code.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.load()
			if err != nil {
				return err
			}
			text := a.configPath + " is valid.\n" + summarize(cfg)
			for _, warning := range a.warnings(cfg) {
				text += "warning: " + warning + "\n"
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		},
	}
}

// warnings adds to the file's own those that depend on this program's tools.
func (a *app) warnings(cfg *config.Config) []string {
	warnings := slices.Clone(cfg.Warnings)
	for _, id := range slices.Sorted(maps.Keys(cfg.Rules.Grants)) {
		grant := cfg.Rules.Grants[id]
		if grant.Kind == discipline.GrantTool && !slices.ContainsFunc(a.Tools, func(t bot.Tool) bool { return t.Spec().Name == grant.Holder }) {
			warnings = append(warnings, fmt.Sprintf("%s: grant %s: this program has no tool %s; correct the name, or remove the grant", a.configPath, id, grant.Holder))
		}
	}
	return warnings
}

func summarize(cfg *config.Config) string {
	rules := cfg.Rules
	either := func(condition bool, yes, no string) string {
		if condition {
			return yes
		}
		return no
	}
	var platforms []string
	for _, c := range cfg.Connections {
		platforms = append(platforms, c.Platform.Name)
	}
	reviewer := "no reviewer"
	if cfg.Model.Reviewer != nil {
		reviewer = "reviewed by " + cfg.Model.Reviewer.Name
	}
	audiences, tiers := map[discipline.Audience]int{}, map[discipline.Tier]int{}
	for _, c := range rules.Channels {
		audiences[c.Audience]++
	}
	for id := range rules.Counterparties {
		tiers[rules.TierOf(id)]++
	}

	var b strings.Builder
	row := func(label, format string, args ...any) {
		fmt.Fprintf(&b, "  %-15s %s\n", label, fmt.Sprintf(format, args...))
	}
	row("connections", "%s", strings.Join(platforms, ", "))
	row("model", "%s, %s", cfg.Model.Name, reviewer)
	row("database", "%s", either(cfg.Database.URL == "", "private, in "+cfg.Database.DataDir, "from database_url"))
	row("listen", "%s", cfg.Listen)
	row("operators", "%d", len(rules.Operators))
	row("approvals", "%s", either(rules.Approvals.Valid(), rules.Approvals.String(), "none"))
	row("counterparties", "%d auto, %d draft_only, %d frozen", tiers[discipline.TierAuto], tiers[discipline.TierDraftOnly], tiers[discipline.TierFrozen])
	row("channels", "%d external, %d internal, %d operator", audiences[discipline.External], audiences[discipline.Internal], audiences[discipline.OperatorDM])
	row("unlisted", "channels are %s, direct messages are %s", either(rules.OpenChannels, "open", "closed"), either(rules.OpenDirect, "open", "closed"))
	row("grants", "%d", len(rules.Grants))
	return b.String()
}
