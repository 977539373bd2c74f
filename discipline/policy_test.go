package discipline

import (
	"strings"
	"testing"
	"time"
)

func TestParseID(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"chat/hq/c", "discord/@me/1300000000000000123", "irc/net/#倉庫"} {
		var id ID
		same(t, text, id.UnmarshalText([]byte(text)), nil)
		same(t, text, id.String(), text)
	}
	for _, text := range []string{"", "c", "chat/c", "chat//c", "/hq/c", "chat/hq/", "chat/hq/c/t", "chat/hq/c ", "chat/hq/c\n",
		"chat/hq/c\u200b", "chat/hq/\u00a0c", "chat/hq/\xff", "chat/hq/" + strings.Repeat("c", maxIDPart+1)} {
		id, err := ParseID(text)
		same(t, text, err != nil && id == ID{}, true)
	}
}

func TestConfirms(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		channel string
		readers Readers
		want    bool
	}{
		"staff only":             {"ops", Readers{Members: []Author{agent, operator, colleague, robot}}, true},
		"flags only":             {"ops", Readers{}, true},
		"shared":                 {"ops", Readers{Exposed: true}, false},
		"a guest":                {"ops", Readers{Members: []Author{operator, supplier}}, false},
		"external, staff only":   {"shared", Readers{Members: []Author{operator}}, false},
		"unlisted":               {"elsewhere", Readers{Direct: true, Members: []Author{operator}}, false},
		"operator's DM":          {"ines-dm", Readers{Direct: true, Members: []Author{agent, operator}}, true},
		"colleague's DM":         {"ines-dm", Readers{Direct: true, Members: []Author{agent, colleague}}, false},
		"DM with a third reader": {"ines-dm", Readers{Direct: true, Members: []Author{operator, robot}}, false},
		"DM, members unknown":    {"ines-dm", Readers{Direct: true}, false},
		"not a DM":               {"ines-dm", Readers{Members: []Author{agent, operator}}, false},
		"a bot with her ID":      {"ines-dm", Readers{Direct: true, Members: []Author{{ID: operator.ID}}}, false},
	} {
		same(t, name, testPolicy().Confirms(at(c.channel), c.readers), c.want)
	}
}

func TestPlace(t *testing.T) {
	t.Parallel()
	p := testPolicy()
	same(t, "verified", p.Place(at("team"), RoomGroup, ID{}, true), Place{p.Channels[at("team")], true, true})
	same(t, "options lapse", p.Place(at("team"), RoomGroup, ID{}, false), Place{Channel{Audience: External}, true, true})
	same(t, "a contact's DM", p.Place(at("dm"), RoomDirect, supplier.ID, false).Counterparty, "kestrel")
	same(t, "a stranger's DM", p.Place(at("dm"), RoomDirect, colleague.ID, false).Counterparty, "")
	same(t, "a contact in a group", p.Place(at("trio"), RoomGroup, supplier.ID, false).Counterparty, "")
	same(t, "a contact in another's DM", p.Place(at("careful"), RoomDirect, supplier.ID, false).Counterparty, "osprey")

	malformed := ID{"chat", "", "ops"}
	p.Channels[malformed], p.OpenChannels = Channel{Audience: Internal}, true
	same(t, "a malformed key", p.Place(malformed, RoomGroup, ID{}, true), Place{Channel: Channel{Audience: External}})
	same(t, "a malformed key confirmed", p.Confirms(malformed, Readers{}), false)
}

func TestTheStricterTierHolds(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]Tier{
		{"", "", TierAuto}, {TierAuto, TierDraftOnly, TierDraftOnly}, {TierDraftOnly, TierAuto, TierDraftOnly},
		{TierDraftOnly, TierFrozen, TierFrozen}, {TierFrozen, "", TierFrozen}, {"", "from_a_later_version", TierFrozen},
	} {
		p := Policy{Tier: c[0], Counterparties: map[string]Counterparty{"a": {Tier: c[1]}}}
		same(t, string(c[0]+" over "+c[1]), p.TierOf("a"), c[2])
	}
}

func TestGrants(t *testing.T) {
	t.Parallel()
	thread := Destination{at("shared"), "t1"}
	for name, c := range map[string]struct {
		edit func(*Grant)
		to   Destination
		want Reason
	}{
		"covered":             {func(*Grant) {}, top("shared"), ""},
		"its thread":          {func(g *Grant) { g.To = thread }, thread, ""},
		"a dispatcher's":      {func(g *Grant) { g.Kind, g.Operator = GrantDispatcher, ID{} }, top("shared"), ""},
		"a bot's, any thread": {func(g *Grant) { g.Kind = GrantBot }, thread, ""},
		"another channel":     {func(*Grant) {}, top("open"), ReasonGrantMismatch},
		"a thread of it":      {func(*Grant) {}, thread, ReasonGrantMismatch},
		"above its thread":    {func(g *Grant) { g.To = thread }, top("shared"), ReasonGrantMismatch},
		"no target":           {func(g *Grant) { g.To = Destination{} }, Destination{}, ReasonMalformedTarget},
		"no purpose":          {func(g *Grant) { g.Purpose = "" }, top("shared"), ReasonNoGrant},
		"a former operator's": {func(g *Grant) { g.Operator = colleague.ID }, top("shared"), ReasonNoGrant},
		"ends this instant":   {func(g *Grant) { g.Expires = noon }, top("shared"), ReasonGrantExpired},
		"no expiry":           {func(g *Grant) { g.Expires = time.Time{} }, top("shared"), ReasonGrantExpired},
	} {
		p := testPolicy()
		g := p.Grants["weekly"]
		c.edit(&g)
		p.Grants["weekly"] = g
		same(t, name, p.CheckGrant("weekly", c.to, noon), c.want)
		found, why := p.FindGrant(g.Kind, "weekly", c.to, noon)
		same(t, name+", found", why, c.want)
		same(t, name+", returned", found == g, c.want == "")
	}

	p := testPolicy()
	same(t, "unknown", p.CheckGrant("monthly", top("shared"), noon), ReasonNoGrant)
	_, why := p.FindGrant(GrantTool, "weekly", top("shared"), noon)
	same(t, "a tool named like a schedule", why, ReasonNoGrant)
	found, _ := p.FindGrant(GrantTool, "notify", thread, noon)
	same(t, "one of a holder's several", found.ID, "threaded")
}
