package slack

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
)

const (
	pageSize     = 200
	maxPageBytes = 32 << 20
)

type page struct {
	OK       bool      `json:"ok"`
	Error    string    `json:"error"`
	Messages []message `json:"messages"`
	More     bool      `json:"has_more"`
	Next     struct {
		Cursor string `json:"next_cursor"`
	} `json:"response_metadata"`
}

func (a *adapter) History(ctx context.Context, in discipline.Destination, after time.Time, limit int) ([]discipline.Message, bool, error) {
	if !a.owns(in.Channel) {
		return nil, false, codeError("channel_not_found")
	}
	found, complete, err := a.collect(ctx, in, after, max(limit, 0))
	if err != nil || len(found) == 0 {
		return nil, complete, err
	}
	r, err := a.room(ctx, in.Channel.Local)
	if err != nil {
		return nil, false, err
	}
	self := a.self.Load()
	messages := make([]discipline.Message, len(found))
	for i := range found {
		messages[i] = self.facts(&found[i], in.Channel.Local, r)
	}
	return messages, complete, nil
}

// collect pages through a place. A channel comes newest first, so it can stop at
// the limit; a thread comes oldest first, and must be read to its end.
func (a *adapter) collect(ctx context.Context, in discipline.Destination, after time.Time, limit int) (found []message, complete bool, err error) {
	method := "conversations.history"
	args := url.Values{"channel": {in.Channel.Local}, "limit": {strconv.Itoa(pageSize)}, "include_all_metadata": {"true"}}
	if in.Thread != "" {
		method = "conversations.replies"
		args.Set("ts", in.Thread)
	}
	if after.Unix() > 0 {
		// Given both bounds, Slack starts a channel from the later one.
		args.Set("oldest", timestamp(after))
		args.Set("latest", timestamp(time.Now().AddDate(10, 0, 0)))
	}
	for complete = true; ; {
		p, err := a.readPage(ctx, method, args)
		if err != nil {
			return nil, false, err
		}
		// A thread's root comes on every page, whatever the bounds.
		found = append(found, slices.DeleteFunc(p.Messages, func(m message) bool { return !timeOf(m.TS).After(after) })...)
		slices.SortFunc(found, func(x, y message) int { return timeOf(x.TS).Compare(timeOf(y.TS)) })
		found = slices.CompactFunc(found, func(x, y message) bool { return x.TS == y.TS })
		if len(found) > limit {
			found, complete = found[len(found)-limit:], false
		}
		switch cursor := p.Next.Cursor; {
		case cursor == "" || cursor == args.Get("cursor"):
			return found, complete && !p.More, nil
		case !complete && in.Thread == "":
			return found, false, nil
		default:
			args.Set("cursor", cursor)
		}
	}
}

func (a *adapter) Exists(ctx context.Context, in discipline.Destination, id string) (bool, error) {
	if !a.owns(in.Channel) {
		return false, codeError("channel_not_found")
	}
	// This method takes any message's timestamp, a reply's too.
	p, err := a.readPage(ctx, "conversations.replies", url.Values{
		"channel": {in.Channel.Local}, "ts": {id}, "oldest": {id}, "latest": {id}, "inclusive": {"true"}, "limit": {"2"},
	})
	if err != nil {
		if code := classify(err).Code; code == "thread_not_found" || code == "message_not_found" {
			return false, nil
		}
		return false, err
	}
	return slices.ContainsFunc(p.Messages, func(m message) bool { return m.TS == id && m.Subtype != tombstone }), nil
}

// readPage goes round the SDK so that history is decoded exactly as events are.
func (a *adapter) readPage(ctx context.Context, method string, args url.Values) (*page, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.endpoint.String()+method, strings.NewReader(args.Encode()))
	if err != nil {
		return nil, classify(err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "Bearer "+a.token)
	response, err := a.http.Do(request)
	if err != nil {
		return nil, classify(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxPageBytes))
	if response.StatusCode != http.StatusOK {
		failure := statusError(response.StatusCode)
		if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil && failure.Kind == adapters.Retry {
			failure.RetryAfter = time.Duration(seconds) * time.Second
		}
		return nil, failure
	}
	var p page
	switch {
	case err != nil || decode(body, &p) != nil || p.OK && p.Messages == nil:
		return nil, unreadable()
	case !p.OK:
		return nil, codeError(p.Error)
	case slices.ContainsFunc(p.Messages, func(m message) bool { return timeOf(m.TS).IsZero() }):
		return nil, unreadable() // it could be the post that is being looked for
	}
	return &p, nil
}
