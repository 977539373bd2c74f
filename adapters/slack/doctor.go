package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
)

// scopes are those of the manifest.
var scopes = []string{
	"chat:write", "files:read", "users:read",
	"channels:history", "groups:history", "im:history", "mpim:history",
	"channels:read", "groups:read", "im:read", "mpim:read",
}

func (a *adapter) Diagnose(ctx context.Context, channels, operators []discipline.ID) []adapters.Finding {
	_, botErr := a.Identify(ctx)
	// The address is not dialled: a socket would take events from a running desk.
	_, _, appErr := a.api.StartSocketModeContext(ctx)
	findings := []adapters.Finding{finding("bot_token", botErr), finding("app_token and Socket Mode", appErr)}
	if botErr != nil {
		return findings
	}
	if granted := a.self.Load().scopes; granted != "" {
		findings = append(findings, finding("scopes", checkScopes(granted)))
	}
	for _, channel := range channels {
		findings = append(findings, finding("channel "+channel.String(), a.checkChannel(ctx, channel)))
	}
	for _, operator := range operators {
		findings = append(findings, finding("operator "+operator.String(), a.checkOperator(ctx, operator)))
	}
	return findings
}

func finding(subject string, err error) adapters.Finding {
	if err == nil {
		return adapters.Finding{Subject: subject}
	}
	failure := classify(err)
	return adapters.Finding{Subject: subject, Problem: failure.Code, Remedy: cmp.Or(failure.Remedy, "try again shortly, and check Slack's status")}
}

func problem(what, remedy string) error {
	return &adapters.Error{Kind: adapters.Refused, Code: what, Remedy: remedy}
}

func checkScopes(granted string) error {
	have := strings.Split(strings.ReplaceAll(granted, " ", ""), ",")
	missing := slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool { return slices.Contains(have, scope) })
	if len(missing) == 0 {
		return nil
	}
	return problem("missing "+strings.Join(missing, ", "), "add them under OAuth & Permissions, and reinstall the app")
}

func (a *adapter) otherWorkspace() error {
	return problem("not in the bot's workspace", "write it with the bot's workspace, "+a.self.Load().team)
}

func (a *adapter) checkChannel(ctx context.Context, channel discipline.ID) error {
	if !a.owns(channel) {
		return a.otherWorkspace()
	}
	info, err := a.describe(ctx, channel.Local)
	switch {
	case err != nil:
		return err
	case info.IsArchived:
		return codeError("is_archived")
	case !info.IsMember && !info.IsIM:
		return codeError("not_in_channel")
	case info.IsReadOnly:
		return problem("read-only", askAdmin)
	}
	return nil
}

func (a *adapter) checkOperator(ctx context.Context, operator discipline.ID) error {
	const choose = "name a full member of the workspace, with Copy member ID in their profile"
	if !a.owns(operator) {
		return a.otherWorkspace()
	}
	user, err := a.api.GetUserInfoContext(ctx, operator.Local)
	switch {
	case err != nil && classify(err).Code == "user_not_found":
		return problem("no such member", choose)
	case err != nil:
		return err
	case user.Deleted:
		return problem("deactivated", choose)
	case user.IsBot:
		return problem("a bot", choose)
	case a.self.Load().isOutsider(user):
		return problem("a guest, or a member of another workspace", choose)
	}
	return nil
}
