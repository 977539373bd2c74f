package mattermost

import (
	"context"
	"net/url"
	"regexp"
	"strings"

	"github.com/parleydesk/parley/discipline"
)

// Link leaves the team to the server, which would otherwise take a look-up.
func (a *adapter) Link(_ discipline.Destination, message string) string {
	return a.site.JoinPath("_redirect", "pl", message).String()
}

var permalinkPath = regexp.MustCompile(`^/[^/]+/(?:pl|threads)/([A-Za-z0-9]{26})/?$`)

func (a *adapter) Locate(ctx context.Context, link string) (channel discipline.ID, message string, err error) {
	if message = a.linkedPost(link); message == "" {
		return channel, "", nil
	}
	p, err := a.post(ctx, message)
	if err != nil {
		return channel, "", err
	}
	return a.id(p.ChannelId), p.Id, nil
}

func (a *adapter) linkedPost(link string) string {
	u, err := url.Parse(strings.Trim(link, "<> "))
	if err != nil || !strings.EqualFold(u.Host, a.site.Host) {
		return ""
	}
	path, ours := strings.CutPrefix(u.Path, a.site.Path)
	if found := permalinkPath.FindStringSubmatch(path); ours && found != nil {
		return found[1]
	}
	return ""
}
