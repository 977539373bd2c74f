package discord

import (
	"context"
	"slices"

	"github.com/bwmarrin/discordgo"

	"github.com/parleydesk/parley/discipline"
)

const memberIsGuest discordgo.MemberFlags = 1 << 4

// standing is what decides one member's permissions in a guild. With no user and
// no roles held, it is @everyone's.
type standing struct {
	guild, user string
	roles       []role // all of the guild's
	held        []string
}

// can applies Discord's order: the roles, then the overwrites for @everyone, for
// the roles held, and for the member. Administrators bypass overwrites.
func (s standing) can(permission int64, c *discordgo.Channel) bool {
	var granted int64
	for _, r := range s.roles {
		if r.ID == s.guild || slices.Contains(s.held, r.ID) {
			granted |= r.Permissions
		}
	}
	if granted&discordgo.PermissionAdministrator != 0 {
		return true
	}
	var layers [3]struct{ allow, deny int64 }
	for _, o := range c.PermissionOverwrites {
		if layer := slices.Index([]bool{o.ID == s.guild, slices.Contains(s.held, o.ID), o.ID == s.user}, true); layer >= 0 {
			layers[layer].allow |= o.Allow
			layers[layer].deny |= o.Deny
		}
	}
	for _, layer := range layers {
		granted = granted&^layer.deny | layer.allow
	}
	needed := permission | discordgo.PermissionViewChannel
	return granted&needed == needed
}

func (s standing) sees(c *discordgo.Channel) bool { return s.can(discordgo.PermissionViewChannel, c) }

// ownStanding reads the bot's standing afresh.
func (a *adapter) ownStanding(ctx context.Context, guild string) (standing, error) {
	roles, err := a.fetchRoles(ctx, guild)
	if err != nil {
		return standing{}, err
	}
	self := a.known.self()
	member, err := get[discordgo.Member](ctx, a.rest, discordgo.EndpointGuildMember(guild, self))
	return standing{guild: guild, user: self, roles: roles, held: member.Roles}, err
}

// inspect reads a channel afresh, and checks that it is the one that id names.
func (a *adapter) inspect(ctx context.Context, id discipline.ID) (*discordgo.Channel, error) {
	c, err := a.fetchChannel(ctx, id.Local)
	if err != nil {
		return nil, err
	}
	_, err = a.resolve(ctx, discipline.Destination{Channel: id})
	return c, err
}

// Readers lists only the people whom the channel admits by name. Listing a role's
// holders needs a privileged intent, and would not tell whom they work for.
func (a *adapter) Readers(ctx context.Context, channel discipline.ID, members bool) (discipline.Readers, error) {
	c, err := a.inspect(ctx, channel)
	if err != nil {
		return discipline.Readers{}, err
	}
	if c.GuildID == "" {
		direct := c.Type == discordgo.ChannelTypeDM
		readers := discipline.Readers{Direct: direct, Exposed: !direct}
		for _, user := range c.Recipients {
			readers.Members = append(readers.Members, a.author(directWorkspace, user, nil))
		}
		return readers, nil
	}
	roles, err := a.fetchRoles(ctx, c.GuildID)
	if err != nil {
		return discipline.Readers{}, err
	}
	if !slices.ContainsFunc(roles, func(r role) bool { return r.ID == c.GuildID }) {
		return discipline.Readers{}, errUnreadable // without @everyone's role, any channel would look private
	}
	readers := discipline.Readers{Exposed: standing{guild: c.GuildID, roles: roles}.sees(c)}
	for _, o := range c.PermissionOverwrites {
		if !members || o.Type != discordgo.PermissionOverwriteTypeMember || o.Allow&discordgo.PermissionViewChannel == 0 {
			continue
		}
		member, err := get[discordgo.Member](ctx, a.rest, discordgo.EndpointGuildMember(c.GuildID, o.ID))
		switch {
		case err == nil:
			readers.Members = append(readers.Members, a.author(c.GuildID, member.User, &member))
		case !hasCode(err, codeUnknownMember): // one who has left reads nothing
			return discipline.Readers{}, err
		}
	}
	return readers, nil
}
