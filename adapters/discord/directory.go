package discord

import (
	"cmp"
	"context"
	"sync"

	"github.com/bwmarrin/discordgo"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
)

const maxPlaces = 100_000

// place is one of Discord's channels, which may be a thread or a DM. Only its
// name can change, so it may be cached; permissions never are.
type place struct {
	id, workspace, name string
	parent              string // of a thread
	kind                discordgo.ChannelType
}

func placeOf(c *discordgo.Channel) place {
	p := place{id: c.ID, workspace: cmp.Or(c.GuildID, directWorkspace), name: c.Name, kind: c.Type}
	if c.IsThread() { // any other channel's parent is its category
		p.parent = c.ParentID
	}
	return p
}

func (p place) destination() discipline.Destination {
	if p.parent != "" {
		return discipline.Destination{Channel: identity(p.workspace, p.parent), Thread: p.id}
	}
	return discipline.Destination{Channel: identity(p.workspace, p.id)}
}

func (p place) room() discipline.Room {
	if p.kind == discordgo.ChannelTypeDM {
		return discipline.RoomDirect
	}
	return discipline.RoomGroup
}

// role adds the tags that discordgo.Role lacks.
type role struct {
	discordgo.Role
	Tags struct {
		BotID string `json:"bot_id"`
	} `json:"tags"`
}

// directory remembers what a message does not say of itself.
type directory struct {
	mu     sync.RWMutex
	selfID string
	roles  map[string][]role // by guild; nil until they are read
	places map[string]place
}

func (d *directory) self() string {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.selfID
}

func (d *directory) setSelf(id string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.selfID = id
}

func (d *directory) hasGuild(id string) bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	_, ok := d.roles[id]
	return ok
}

// addGuild keeps the roles, which must not change afterwards, unless they are nil.
func (d *directory) addGuild(id string, roles []role) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.roles == nil {
		d.roles = map[string][]role{}
	}
	if roles != nil || d.roles[id] == nil {
		d.roles[id] = roles
	}
}

func (d *directory) rolesOf(guild string) []role {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.roles[guild]
}

func (d *directory) place(id string) (place, bool) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	p, ok := d.places[id]
	return p, ok
}

func (d *directory) addPlace(p place) place {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.places == nil || len(d.places) >= maxPlaces { // what is dropped is looked up again
		d.places = map[string]place{}
	}
	d.places[p.id] = p
	return p
}

func (d *directory) directChannels() []adapters.Channel {
	d.mu.RLock()
	defer d.mu.RUnlock()
	var channels []adapters.Channel
	for _, p := range d.places {
		if p.workspace == directWorkspace {
			channels = append(channels, adapters.Channel{ID: p.destination().Channel, Room: p.room()})
		}
	}
	return channels
}

// fetchChannel reads a channel afresh.
func (a *adapter) fetchChannel(ctx context.Context, id string) (*discordgo.Channel, error) {
	if !isSnowflake(id) {
		return nil, errMalformedID
	}
	c, err := get[discordgo.Channel](ctx, a.rest, discordgo.EndpointChannel(id))
	if err != nil {
		return nil, err
	}
	if c.ID != id {
		return nil, errUnreadable
	}
	a.known.addPlace(placeOf(&c))
	return &c, nil
}

// fetchRoles reads a guild's roles afresh.
func (a *adapter) fetchRoles(ctx context.Context, guild string) ([]role, error) {
	roles, err := get[[]role](ctx, a.rest, discordgo.EndpointGuildRoles(guild))
	if err == nil {
		a.known.addGuild(guild, roles)
	}
	return roles, err
}

func (a *adapter) lookUp(ctx context.Context, id string) (place, error) {
	if p, ok := a.known.place(id); ok {
		return p, nil
	}
	c, err := a.fetchChannel(ctx, id)
	if err != nil {
		return place{}, err
	}
	return placeOf(c), nil
}

// resolve finds a destination's place. Discord's routes take only the last ID, so
// without this check a "thread" could be any channel of any guild.
func (a *adapter) resolve(ctx context.Context, d discipline.Destination) (place, error) {
	p, err := a.lookUp(ctx, cmp.Or(d.Thread, d.Channel.Local))
	switch {
	case err != nil:
		return place{}, err
	case p.destination() == d:
		return p, nil
	case p.parent != "" && d.Thread == "":
		return place{}, refusal("channel_is_a_thread", "name the thread's parent channel")
	}
	return place{}, refusal("wrong_destination", "the channel is not in that server, or the thread is not in that channel")
}
