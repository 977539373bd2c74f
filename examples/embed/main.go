// Embed runs a desk inside a program of its own, from parley.yaml.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/adapters/slack"
	"github.com/parleydesk/parley/bot"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	desk, err := bot.Open(ctx, bot.Options{Config: "parley.yaml", Platforms: []adapters.Platform{slack.Platform()}})
	if err != nil {
		return err
	}
	return desk.Run(ctx) // returns once it has drained
}
