// Parley-irc is the parley command line with one more platform: IRC.
package main

import (
	"os"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/adapters/slack"
	"github.com/parleydesk/parley/bot/cli"
)

// Nothing on IRC can be verified as internal, so Slack is here for the approvals.
func main() {
	os.Exit(cli.Main(cli.Options{Platforms: []adapters.Platform{platform, slack.Platform()}}))
}
