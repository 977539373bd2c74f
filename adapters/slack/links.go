package slack

import (
	"context"
	"net/url"
	"regexp"
	"strings"

	"github.com/parleydesk/parley/discipline"
)

var permalink = regexp.MustCompile(`^/archives/([A-Z0-9]+)/p(\d+)(\d{6})/?$`)

func (a *adapter) Link(in discipline.Destination, message string) string {
	link := a.self.Load().site
	link.Path = "/archives/" + in.Channel.Local + "/p" + strings.ReplaceAll(message, ".", "")
	if in.Thread != "" && in.Thread != message {
		link.RawQuery = url.Values{"thread_ts": {in.Thread}, "cid": {in.Channel.Local}}.Encode()
	}
	return link.String()
}

func (a *adapter) Locate(_ context.Context, link string) (discipline.ID, string, error) {
	self := a.self.Load()
	if u, err := url.Parse(strings.Trim(link, "<> ")); err == nil && strings.EqualFold(u.Host, self.site.Host) {
		if found := permalink.FindStringSubmatch(u.Path); found != nil {
			return self.id(found[1]), found[2] + "." + found[3], nil
		}
	}
	return discipline.ID{}, "", nil
}
