// Package discord connects a desk to Discord as a bot: guild channels, their
// threads, and DMs. docs/discord.md describes the set-up.
//
// Requests and most types are discordgo's. The gateway client and the message
// type are this package's own, because discordgo's reconnect after fatal close
// codes, and cannot decode forwards or Components V2.
package discord

import (
	"context"
	"errors"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
)

const (
	platformName    = "discord"
	directWorkspace = "@me" // stands for the guild in a DM, as in Discord's own links
)

// Platform describes Discord to the configuration and the CLI.
func Platform() adapters.Platform {
	return adapters.Platform{
		Name: platformName,
		Settings: []adapters.Setting{
			{Key: "token", Help: "the bot's token, from the developer portal's Bot page", Env: "DISCORD_TOKEN", Required: true, Secret: true},
			{Key: "api_url", Help: "replaces https://discord.com for this connection"},
		},
		CheckID: checkID,
		Open:    open,
	}
}

type adapter struct {
	rest  *rest
	known directory
	// acting maps each interaction now inside Sink.Act to an *atomic.Bool that
	// says whether it has been answered.
	acting sync.Map
	// pause waits between connections to the gateway. Tests replace it.
	pause func(context.Context, time.Duration)
}

var _ interface {
	adapters.Adapter
	adapters.Editor
	adapters.Responder
	adapters.Historian
	adapters.Inspector
	adapters.Downloader
	adapters.Linker
	adapters.Lister
	adapters.Doctor
} = (*adapter)(nil)

func open(settings map[string]string) (adapters.Adapter, error) {
	token := strings.TrimPrefix(strings.TrimSpace(settings["token"]), "Bot ")
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("token: want the bot's token from the developer portal's Bot page, with no blanks")
	}
	base, err := apiBase(settings["api_url"])
	if err != nil {
		return nil, err
	}
	return &adapter{rest: newREST(token, base), pause: sleep}, nil
}

var apiVersion = regexp.MustCompile(`/api/v\d+$`)

// apiBase returns the URL, with its final slash, that replaces discordgo.EndpointAPI.
func apiBase(setting string) (*url.URL, error) {
	if setting = strings.TrimRight(strings.TrimSpace(setting), "/"); setting == "" {
		return url.Parse(discordgo.EndpointAPI)
	}
	if !apiVersion.MatchString(setting) {
		setting = strings.TrimSuffix(setting, "/api") + "/api/v" + discordgo.APIVersion
	}
	base, err := url.Parse(setting + "/")
	if err != nil || base.Scheme != "https" && base.Scheme != "http" || base.Host == "" || base.User != nil || base.RawQuery != "" || base.Fragment != "" {
		return nil, errors.New("api_url: want an http or https URL with no password or query, such as https://discord.com")
	}
	return base, nil
}

func checkID(id discipline.ID) error {
	const remedy = "turn on Developer Mode in Discord, use Copy ID, and keep every digit"
	switch {
	case id.Workspace != directWorkspace && !isSnowflake(id.Workspace):
		return errors.New("the workspace is neither a server's decimal ID nor @me: " + remedy)
	case !isSnowflake(id.Local):
		return errors.New("the last part is not a decimal Discord ID: " + remedy)
	}
	return nil
}

// isSnowflake accepts only the spelling that Discord itself uses, since
// identities are compared as text.
func isSnowflake(text string) bool {
	_, err := strconv.ParseUint(text, 10, 64)
	return err == nil && text[0] != '0'
}

func identity(workspace, local string) discipline.ID {
	return discipline.ID{Platform: platformName, Workspace: workspace, Local: local}
}

func (a *adapter) Capabilities() adapters.Capabilities {
	return adapters.Capabilities{
		TrueReplies:  true,
		Dedupe:       90 * time.Second, // Discord promises only "a few minutes"
		Buttons:      true,
		PostInterval: time.Second,
	}
}

func (a *adapter) Identify(ctx context.Context) (adapters.Self, error) {
	self, err := get[discordgo.User](ctx, a.rest, discordgo.EndpointUser("@me"))
	if err != nil {
		return adapters.Self{}, err
	}
	if !isSnowflake(self.ID) {
		return adapters.Self{}, errUnreadable
	}
	// Serves needs the guilds before the gateway has named them.
	if _, err := a.guilds(ctx); err != nil && !refused(err) {
		return adapters.Self{}, err
	}
	a.known.setSelf(self.ID)
	return adapters.Self{Account: self.ID, Mention: "@" + self.Username}, nil
}

func (a *adapter) Serves(workspace string) bool {
	return workspace == directWorkspace || a.known.hasGuild(workspace)
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
