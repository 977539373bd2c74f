package discord

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/parleydesk/parley/discipline"
)

var messageLink = regexp.MustCompile(`^https://(?:(?:www|ptb|canary)\.)?discord(?:app)?\.com/channels/(@me|\d+)/(\d+)/(\d+)/?(?:[?#].*)?$`)

func (a *adapter) Link(in discipline.Destination, message string) string {
	return "https://discord.com/channels/" + in.Channel.Workspace + "/" + cmp.Or(in.Thread, in.Channel.Local) + "/" + message
}

func (a *adapter) Locate(ctx context.Context, link string) (discipline.ID, string, error) {
	found := messageLink.FindStringSubmatch(strings.Trim(link, "<> "))
	if found == nil || !a.Serves(found[1]) {
		return discipline.ID{}, "", nil
	}
	p, err := a.lookUp(ctx, found[2]) // a link into a thread does not name the parent
	if err != nil || p.workspace != found[1] {
		return discipline.ID{}, "", err
	}
	return p.destination().Channel, found[3], nil
}
