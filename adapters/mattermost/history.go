package mattermost

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/mattermost/mattermost/server/public/model"

	"github.com/parleydesk/parley/discipline"
)

// firstPage is small because most reads are of a channel where little has happened.
const firstPage = 30

// scan gathers posts from the newest backwards.
type scan struct {
	channel string
	after   time.Time
	limit   int

	posts   map[string]*model.Post
	reached bool // it has met a post that is not later than after
	hidden  bool // the server's plan withholds posts that are
}

func (a *adapter) History(ctx context.Context, in discipline.Destination, after time.Time, limit int) ([]discipline.Message, bool, error) {
	id, err := a.local(in.Channel)
	if err != nil {
		return nil, false, err
	}
	c, err := a.channel(ctx, id)
	if err != nil {
		return nil, false, err
	}
	s := &scan{channel: id, after: after, limit: max(limit, 0), posts: map[string]*model.Post{}}
	if in.Thread == "" {
		err = a.scanChannel(ctx, s)
	} else {
		err = a.scanThread(ctx, s, in.Thread)
	}
	if err != nil {
		return nil, false, err
	}

	posts := slices.SortedFunc(maps.Values(s.posts), byAge)
	complete := len(posts) <= s.limit && !s.hidden
	posts = posts[max(len(posts)-s.limit, 0):]
	authors := make([]string, len(posts))
	for i, p := range posts {
		authors[i] = p.UserId
	}
	users, err := a.lookUpUsers(ctx, authors)
	if err != nil {
		return nil, false, err
	}
	messages := make([]discipline.Message, len(posts))
	for i, p := range posts {
		if messages[i], err = a.message(ctx, p, c, users[p.UserId]); err != nil {
			return nil, false, err
		}
	}
	return messages, complete, nil
}

func byAge(a, b *model.Post) int {
	return cmp.Or(cmp.Compare(a.CreateAt, b.CreateAt), cmp.Compare(a.Id, b.Id))
}

// take adds a page to the scan and returns its posts, oldest first. Root names a
// post that comes with every page, and so says nothing of how far this one reaches.
func (a *adapter) take(s *scan, list *model.PostList, root string) ([]*model.Post, error) {
	if list.Order == nil {
		return nil, errUnusable // and so no proof of an empty place
	}
	for _, p := range list.Posts { // these include the roots of the page's replies
		if p != nil {
			a.noteRoot(p)
		}
	}
	var page []*model.Post
	for _, id := range list.Order {
		p := list.Posts[id]
		if p == nil {
			return nil, errUnusable
		}
		if p.ChannelId != s.channel {
			return nil, errNotFound
		}
		late := time.UnixMilli(p.CreateAt).After(s.after)
		if late && p.DeleteAt == 0 && p.OriginalId == "" {
			s.posts[id] = p
		}
		if id != root {
			page = append(page, p)
			s.reached = s.reached || !late
		}
	}
	if newest := list.FirstInaccessiblePostTime; newest != 0 && time.UnixMilli(newest).After(s.after) {
		s.hidden = true
	}
	slices.SortFunc(page, byAge)
	return page, nil
}

func (s *scan) done() bool { return s.reached || len(s.posts) > s.limit }

// scanChannel pages by cursor, so that a post deleted meanwhile shifts nothing.
// GetPostsSince will not do: it selects by update time, and stops at 1,000.
func (a *adapter) scanChannel(ctx context.Context, s *scan) error {
	before, number, size := "", 0, firstPage
	for {
		var list *model.PostList
		var err error
		if before == "" {
			list, err = one(a.client.GetPostsForChannel(ctx, s.channel, number, size, "", false, false))
		} else {
			list, err = one(a.client.GetPostsBefore(ctx, s.channel, before, number, size, "", false, false))
		}
		if err != nil {
			return err
		}
		page, err := a.take(s, list, "")
		if err != nil || s.done() || len(page) == 0 || len(page) < size && list.PrevPostId == "" {
			return err
		}
		// The cursor compares times alone, so it stays behind the page's oldest
		// millisecond, which may hold more posts. If that fills the page, count pages.
		if i := slices.IndexFunc(page, func(p *model.Post) bool { return p.CreateAt > page[0].CreateAt }); i >= 0 {
			before, number = page[i].Id, 0
		} else if size == pageSize {
			number++
		}
		size = pageSize
	}
}

// scanThread gets the whole thread at once from a server that is too old to page it.
func (a *adapter) scanThread(ctx context.Context, s *scan, root string) error {
	if err := wellFormed(root); err != nil {
		return err
	}
	options := model.GetPostsOptions{Direction: "up", PerPage: pageSize}
	for {
		list, err := one(a.client.GetPostThreadWithOpts(ctx, root, "", options))
		if err != nil {
			return err
		}
		page, err := a.take(s, list, root)
		if err != nil || s.reached || len(page) == 0 || list.HasNext == nil || !*list.HasNext {
			return err
		}
		if len(s.posts) > s.limit+1 { // enough replies, even if the root is counted
			return nil
		}
		options.FromCreateAt, options.FromPost = page[0].CreateAt, page[0].Id
	}
}

func (a *adapter) Exists(ctx context.Context, in discipline.Destination, message string) (bool, error) {
	id, err := a.local(in.Channel)
	if err != nil {
		return false, err
	}
	p, err := a.post(ctx, message)
	if errors.Is(err, errNotFound) {
		return false, nil
	}
	return err == nil && p.ChannelId == id && p.DeleteAt == 0, err
}

func (a *adapter) post(ctx context.Context, id string) (*model.Post, error) {
	if err := wellFormed(id); err != nil {
		return nil, err
	}
	p, err := one(a.client.GetPost(ctx, id, ""))
	if err == nil && p.Id != id {
		return nil, errUnusable
	}
	return p, err
}
