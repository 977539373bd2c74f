package cli

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by -ldflags "-X github.com/parleydesk/parley/bot/cli.version=v1.2.3".
var version string

func init() {
	register(func(*app) *cobra.Command {
		return &cobra.Command{
			Use:   "version",
			Short: "Print the version",
			Args:  cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error {
				_, err := fmt.Fprintln(cmd.OutOrStdout(), "parley", buildVersion())
				return err
			},
		}
	})
}

// buildVersion is Parley's own version, also when another module's main embeds it.
func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/parleydesk/parley" && module.Version != "" && module.Replace == nil {
				return module.Version
			}
		}
	}
	return "(devel)"
}
