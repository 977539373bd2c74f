package mattermost

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mattermost/mattermost/server/public/model"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
)

func (a *adapter) Diagnose(ctx context.Context, channels, operators []discipline.ID) []adapters.Finding {
	var findings []adapters.Finding
	report := func(subject string, err error) {
		finding := adapters.Finding{Subject: subject}
		if err != nil {
			failure := adapters.Classify(err)
			finding.Problem, finding.Remedy = failure.Code, failure.Remedy
			if finding.Remedy == "" {
				finding.Remedy = "check that the connection's url is the server's Site URL and that the server is well, then try again"
			}
		}
		findings = append(findings, finding)
	}

	connection := platformName + "/" + a.name
	me, err := a.whoAmI(ctx)
	if report(connection+" token", err); err != nil {
		return findings
	}
	report(connection+" account", checkAccount(me))
	report(connection+" websocket", a.checkSocket(ctx))
	for _, id := range channels {
		report("channel "+id.String(), a.checkChannel(ctx, me, id))
	}
	for _, id := range operators {
		report("operator "+id.String(), a.checkOperator(ctx, id))
	}
	return findings
}

func checkAccount(me *model.User) error {
	switch {
	case !me.IsBot:
		return refusal("the token is a person's, so what they type would count as the desk's",
			"create a bot under Integrations > Bot Accounts and use its token")
	case me.IsSystemAdmin():
		return refusal("the bot is a system admin, so its token can read every channel",
			"set its role to Member under Integrations > Bot Accounts")
	}
	return nil
}

func (a *adapter) checkSocket(ctx context.Context) error {
	s, err := a.dial(ctx, position{})
	if err != nil {
		return err
	}
	defer s.close()
	_, err = s.read()
	return err
}

func (a *adapter) checkChannel(ctx context.Context, me *model.User, id discipline.ID) error {
	local, err := a.local(id)
	if err != nil {
		return err
	}
	member, err := one(a.client.GetChannelMember(ctx, local, me.Id, ""))
	if errors.Is(err, errForbidden) || errors.Is(err, errNotFound) {
		return refusal("the bot is not in this channel, or there is no such channel",
			"check the ID, add the bot to the team, then type /invite @"+me.Username+" in the channel")
	}
	if err != nil {
		return err
	}
	c, err := one(a.client.GetChannel(ctx, local))
	if err != nil {
		return err
	}
	if c.DeleteAt != 0 {
		return refusal("the channel is archived", errArchived.Remedy)
	}
	roles, err := many(a.client.GetRolesByNames(ctx, strings.Fields(member.Roles+" "+me.Roles)))
	if err != nil {
		return err
	}
	for _, needed := range []*model.Permission{model.PermissionCreatePost, model.PermissionEditPost, model.PermissionAddReaction} {
		if !slices.ContainsFunc(roles, func(r *model.Role) bool { return slices.Contains(r.Permissions, needed.Id) }) {
			return refusal("the bot lacks the permission "+needed.Id,
				"allow it for members under System Console > Permissions, and in this channel's moderation settings")
		}
	}
	return nil
}

func (a *adapter) checkOperator(ctx context.Context, id discipline.ID) error {
	local, err := a.local(id)
	if err != nil {
		return err
	}
	u, err := one(a.client.GetUser(ctx, local, ""))
	switch {
	case errors.Is(err, errNotFound):
		return refusal("there is no such user", "copy the ID from System Console > Users")
	case err != nil:
		return err
	case u.DeleteAt != 0:
		return refusal("the account is deactivated", "activate it, or remove it from operators")
	case u.IsBot:
		return refusal("the account is a bot", "list a person")
	case userOf(u).outside:
		return refusal("the account is a guest or belongs to another server", "promote it to member, or remove it from operators")
	}
	return nil
}
