package discord

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/parleydesk/parley/discipline"
)

const (
	historyPage      = 100
	channelTypeMedia = discordgo.ChannelType(16)
)

// isForum reports whether all of a channel's messages are in its threads.
func (p place) isForum() bool {
	return p.kind == discordgo.ChannelTypeGuildForum || p.kind == channelTypeMedia
}

func (p place) hasThreads() bool {
	return p.isForum() || p.kind == discordgo.ChannelTypeGuildText || p.kind == discordgo.ChannelTypeGuildNews
}

// scan gathers the newest messages of several places.
type scan struct {
	*adapter
	after time.Time
	limit int
	found []discipline.Message // oldest first; one more than limit shows that there are more
}

func (a *adapter) History(ctx context.Context, in discipline.Destination, after time.Time, limit int) ([]discipline.Message, bool, error) {
	p, err := a.resolve(ctx, in)
	if err != nil {
		return nil, false, err
	}
	s := scan{adapter: a, after: after, limit: max(limit, 0)}
	if err := s.read(ctx, p); err != nil {
		return nil, false, err
	}
	if p.parent != "" {
		err = s.readRoot(ctx, p)
	} else if p.hasThreads() {
		err = s.readThreads(ctx, p)
	}
	if err != nil {
		return nil, false, err
	}
	if len(s.found) > s.limit {
		return s.found[1:], false, nil
	}
	return s.found, true, nil
}

// horizon is the time at or before which no message is wanted any more.
func (s *scan) horizon() time.Time {
	if len(s.found) > s.limit {
		return s.found[0].Time
	}
	return s.after
}

func (s *scan) add(ctx context.Context, p place, page []message) error {
	for i := range page {
		if !page[i].time().After(s.after) {
			continue
		}
		m, err := s.convert(ctx, &page[i], p)
		if err != nil {
			return err
		}
		s.found = append(s.found, m)
	}
	slices.SortFunc(s.found, func(a, b discipline.Message) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
	s.found = s.found[max(len(s.found)-1-s.limit, 0):]
	return nil
}

// read pages back from the newest message, so that an empty first page is rare
// enough to be worth checking.
func (s *scan) read(ctx context.Context, p place) error {
	if p.isForum() {
		return s.checkReadable(ctx, p)
	}
	size := min(s.limit, historyPage-1) + 1
	for before := ""; ; {
		page, err := get[[]message](ctx, s.rest, discordgo.EndpointChannelMessages(p.id)+"?limit="+strconv.Itoa(size)+before)
		if err != nil {
			return err
		}
		if len(page) == 0 && before == "" {
			return s.checkReadable(ctx, p)
		}
		if err := s.add(ctx, p, page); err != nil {
			return err
		}
		if len(page) < size || !page[len(page)-1].time().After(s.horizon()) {
			return nil
		}
		before = "&before=" + page[len(page)-1].ID
	}
}

// checkReadable tells an empty place from one where the bot lacks Read Message
// History, to which Discord gives the same answer.
func (a *adapter) checkReadable(ctx context.Context, p place) error {
	if p.workspace == directWorkspace {
		return nil
	}
	c, err := a.fetchChannel(ctx, cmp.Or(p.parent, p.id))
	if err != nil {
		return err
	}
	own, err := a.ownStanding(ctx, p.workspace)
	if err == nil && !own.can(discordgo.PermissionReadMessageHistory, c) {
		return errNoHistory
	}
	return err
}

// readRoot adds the message from which a thread was started. It has the thread's
// ID, and stands in the parent.
func (s *scan) readRoot(ctx context.Context, thread place) error {
	parent, err := s.lookUp(ctx, thread.parent)
	if err != nil || parent.isForum() {
		return err
	}
	root, err := s.fetchMessage(ctx, parent, thread.id)
	switch {
	case hasCode(err, codeUnknownMessage): // deleted, or the thread never had one
		return nil
	case err != nil:
		return err
	}
	return s.add(ctx, parent, []message{root})
}

func (s *scan) readThreads(ctx context.Context, parent place) error {
	threads, err := s.threads(ctx, parent)
	if err != nil {
		return err
	}
	slices.SortFunc(threads, func(a, b *discordgo.Channel) int {
		return cmp.Or(timeOf(b.LastMessageID).Compare(timeOf(a.LastMessageID)), cmp.Compare(a.ID, b.ID))
	})
	// One that was archived between two listings is in both.
	for _, thread := range slices.CompactFunc(threads, func(a, b *discordgo.Channel) bool { return a.ID == b.ID }) {
		if timeOf(thread.LastMessageID).Before(s.horizon().Truncate(time.Millisecond)) {
			break
		}
		thread.GuildID = parent.workspace
		if err := s.read(ctx, s.known.addPlace(placeOf(thread))); err != nil && !hasCode(err, codeUnknownChannel) {
			return err
		}
	}
	return nil
}

// threads lists a channel's active threads, and the public ones archived since the horizon.
func (s *scan) threads(ctx context.Context, parent place) ([]*discordgo.Channel, error) {
	active, err := get[discordgo.ThreadsList](ctx, s.rest, discordgo.EndpointGuildActiveThreads(parent.workspace))
	if err != nil {
		return nil, err
	}
	threads := slices.DeleteFunc(active.Threads, func(c *discordgo.Channel) bool { return c.ParentID != parent.id })
	for before := ""; ; {
		page, err := get[discordgo.ThreadsList](ctx, s.rest, discordgo.EndpointChannelPublicArchivedThreads(parent.id)+before)
		if err != nil {
			return nil, err
		}
		threads = append(threads, page.Threads...)
		if !page.HasMore || len(page.Threads) == 0 {
			return threads, nil
		}
		last := page.Threads[len(page.Threads)-1].ThreadMetadata
		if last == nil || last.ArchiveTimestamp.Before(s.horizon()) {
			return threads, nil
		}
		before = "?before=" + url.QueryEscape(last.ArchiveTimestamp.Format(time.RFC3339Nano))
	}
}

func (a *adapter) fetchMessage(ctx context.Context, p place, id string) (message, error) {
	if !isSnowflake(id) {
		return message{}, errMalformedID
	}
	return get[message](ctx, a.rest, discordgo.EndpointChannelMessage(p.id, id))
}

func (a *adapter) findMessage(ctx context.Context, in discipline.Destination, id string) (message, error) {
	p, err := a.resolve(ctx, in)
	if err != nil {
		return message{}, err
	}
	return a.fetchMessage(ctx, p, id)
}

func (a *adapter) Exists(ctx context.Context, in discipline.Destination, id string) (bool, error) {
	_, err := a.findMessage(ctx, in, id)
	if hasCode(err, codeUnknownMessage) || hasCode(err, codeUnknownChannel) {
		return false, nil
	}
	return err == nil, err
}
