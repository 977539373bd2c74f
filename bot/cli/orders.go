package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/internal/auth"
	"github.com/parleydesk/parley/internal/commands"
	"github.com/parleydesk/parley/internal/config"
	"github.com/parleydesk/parley/internal/db"
	"github.com/parleydesk/parley/internal/outbox"
	"github.com/parleydesk/parley/internal/platforms"
	"github.com/parleydesk/parley/internal/policy"
)

// listLimit is how much of a list a terminal gets.
const listLimit = 1000

// An order is an operator's command, as the command line offers it.
type order struct {
	name, use, short string
	args             cobra.PositionalArgs
	changes          bool // it is audited, so it needs an operator
	links            bool // it needs to know the platforms' links
}

func init() {
	for _, o := range []order{
		{"hold", "hold COUNTERPARTY|CHANNEL|everything", "Pause what goes out, queued messages included", cobra.MinimumNArgs(1), true, false},
		{"release", "release COUNTERPARTY|CHANNEL|everything", "Lift a hold", cobra.MinimumNArgs(1), true, false},
		{"holds", "holds", "List the holds", cobra.NoArgs, false, false},
		{"remember", "remember COUNTERPARTY [KIND] [id=ID] [until=DATE] [private] [unverified] TEXT", "Add or replace a fact", cobra.MinimumNArgs(1), true, false},
		{"forget", "forget ID", "Remove a fact", cobra.ExactArgs(1), true, false},
		{"waiting", "waiting", "List where a counterparty spoke last, and the drafts that expired", cobra.NoArgs, false, true},
		{"why", "why LINK|CORRELATION", "Say which gate or rule decided a message", cobra.ExactArgs(1), false, true},
	} {
		register(func(a *app) *cobra.Command { return a.orderCommand(o) })
	}
	register(func(a *app) *cobra.Command {
		group := &cobra.Command{Use: "drafts", Short: "Look at the approval queue"}
		group.AddCommand(a.orderCommand(order{"drafts", "list", "List what waits for an operator", cobra.NoArgs, false, false}))
		return group
	})
}

func (a *app) orderCommand(o order) *cobra.Command {
	var operator string
	cmd := &cobra.Command{Use: o.use, Short: o.short, Args: o.args, RunE: func(cmd *cobra.Command, args []string) error {
		cfg, err := a.load()
		if err != nil {
			return err
		}
		given := &commands.Order{Command: discipline.Command{Name: o.name, Args: joinArguments(o.name, args)},
			Rules: &policy.Snapshot{Rules: cfg.Rules}, At: time.Now(), Limit: listLimit}
		if o.changes {
			if given.By, err = authenticate(cfg.Rules, cmp.Or(operator, os.Getenv("PARLEY_OPERATOR"))); err != nil {
				return err
			}
		}
		return usingDB(cmd, cfg.Database, func(database *db.DB) error { return obey(cmd, cfg, database, given, o.links) })
	}}
	if o.changes {
		cmd.Flags().StringVar(&operator, "operator", "", "who you are: a configured operator's `identity` or name (default $PARLEY_OPERATOR)")
	}
	return cmd
}

// joinArguments gives the arguments as they are typed in chat, where a colon comes before a fact's text.
func joinArguments(name string, args []string) string {
	if last := len(args) - 1; name == "remember" && last > 0 && !strings.Contains(strings.Join(args[:last], " "), ":") {
		return strings.Join(args[:last], " ") + ": " + args[last]
	}
	return strings.Join(args, " ")
}

func authenticate(rules *config.Rules, who string) (auth.Operator, error) {
	var matches []discipline.ID
	for id := range rules.Operators {
		if who != "" && (id.String() == who || strings.EqualFold(rules.OperatorNames[id], who)) {
			matches = append(matches, id)
		}
	}
	if len(matches) != 1 {
		return auth.Operator{}, errors.New("say who you are with --operator: the identity, or the name, of one entry under operators in the configuration")
	}
	by, _ := auth.Authenticate(&rules.Policy, discipline.Author{ID: matches[0], Kind: discipline.AuthorPerson})
	return by, nil
}

func obey(cmd *cobra.Command, cfg *config.Config, database *db.DB, o *commands.Order, links bool) error {
	ctx, keeper := cmd.Context(), policy.NewKeeper(database)
	if err := keeper.Adopt(ctx, cfg); err != nil {
		return err
	}
	o.Rules = keeper.Current()
	c := &commands.Commands{DB: database, Box: outbox.New(database)}
	if links && (o.Name != "why" || strings.Contains(o.Args, "/")) {
		c.Conns = identified(ctx, cfg)
	}
	var answer adapters.Content
	if err := c.Execute(ctx, o, func(_ db.Tx, c adapters.Content) error { answer = c; return nil }); err != nil {
		return err
	}
	// A counterparty's text must not drive the terminal.
	_, err := fmt.Fprintln(cmd.OutOrStdout(), strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, answer.Plain()))
	return err
}

// identified opens the connections for their links. One that does not answer soon has none.
func identified(ctx context.Context, cfg *config.Config) platforms.Set {
	conns, _ := platforms.Open(cfg.Connections) // loading the configuration has tried it
	for _, conn := range conns {
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
		_ = conn.Identify(ctx, slog.New(slog.DiscardHandler))
		cancel()
	}
	return conns
}
