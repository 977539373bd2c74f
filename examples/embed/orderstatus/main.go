// Orderstatus is the parley command line with a tool that looks up orders.
package main

import (
	"cmp"
	"os"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/adapters/slack"
	"github.com/parleydesk/parley/bot"
	"github.com/parleydesk/parley/bot/cli"
)

func main() {
	os.Exit(cli.Main(cli.Options{
		Platforms: []adapters.Platform{slack.Platform()},
		Tools:     []bot.Tool{orderStatus{file: cmp.Or(os.Getenv("ORDERS_FILE"), "orders.json")}},
	}))
}
