package discipline

import (
	"flag"
	"os"
	"testing"
	"time"
)

// TestMain seeds the property tests; -rapid.seed picks another seed.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "20", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var noon = time.Date(2030, 5, 6, 12, 0, 0, 0, time.UTC)

func at(local string) ID { return ID{"chat", "hq", local} }

func top(channel string) Destination { return Destination{Channel: at(channel)} }

var (
	supplier  = Author{ID: at("sana"), Kind: AuthorPerson, Side: SideOutside}
	colleague = Author{ID: at("lev"), Kind: AuthorPerson}
	operator  = Author{ID: at("ines"), Kind: AuthorPerson}
	robot     = Author{ID: at("robot"), Kind: AuthorBot}
	agent     = Author{ID: at("desk"), Kind: AuthorAgent}
)

func testPolicy() *Policy {
	grant := func(id string, kind GrantKind, holder string, to Destination) Grant {
		return Grant{ID: id, Kind: kind, Holder: holder, Operator: operator.ID, To: to, Purpose: "orders", Expires: noon.Add(time.Hour)}
	}
	return &Policy{
		Operators: map[ID]bool{operator.ID: true},
		Channels: map[ID]Channel{
			at("shared"):  {Counterparty: "kestrel"},
			at("open"):    {Counterparty: "kestrel", OpenQuestions: true},
			at("muted"):   {Counterparty: "kestrel", Muted: true},
			at("careful"): {Counterparty: "osprey"},
			at("frozen"):  {Counterparty: "tern"},
			at("ops"):     {Audience: Internal},
			at("team"):    {Audience: Internal, OperatorRequests: true, NeverSilent: true, Progress: true},
			at("ines-dm"): {Audience: OperatorDM},
		},
		Counterparties: map[string]Counterparty{"kestrel": {DailyBudget: 50}, "osprey": {Tier: TierDraftOnly}, "tern": {Tier: TierFrozen}},
		Contacts:       map[ID]string{supplier.ID: "kestrel"},
		Grants: map[string]Grant{
			"weekly":   grant("weekly", GrantSchedule, "weekly", top("shared")),
			"unlisted": grant("unlisted", GrantTool, "notify", top("elsewhere")),
			"threaded": grant("threaded", GrantTool, "notify", Destination{at("shared"), "t1"}),
			"robot":    grant("robot", GrantBot, robot.ID.String(), top("open")),
		},
		BurstQuiet: 2 * time.Second,
		BurstMax:   10 * time.Second,
	}
}

// scene is a message with all that the gates see beside it.
type scene struct {
	Message
	Evidence
	policy *Policy
}

type change func(*scene)

// say is a supplier's unaddressed post in the shared channel, until changes say otherwise.
func say(text string, changes ...change) *scene {
	s := &scene{
		Message:  Message{In: top("shared"), ID: "m1", Time: noon, Kind: KindPost, Author: supplier, Text: text, Own: text},
		Evidence: Evidence{Now: noon},
		policy:   testPolicy(),
	}
	for _, apply := range changes {
		apply(s)
	}
	return s
}

func (s *scene) admit() Admission { return s.policy.Admit(&s.Message, s.Evidence) }

func in(channel string) change { return func(s *scene) { s.In = top(channel) } }
func by(a Author) change       { return func(s *scene) { s.Author = a } }
func own(text string) change   { return func(s *scene) { s.Own = text } }
func mention(s *scene)         { s.MentionsAgent = true }
func toOthers(s *scene)        { s.MentionsOthers = true }
func verified(s *scene)        { s.Verified = true }
func withFile(s *scene)        { s.Files = []File{{ID: "f1", Message: s.ID}} }
func direct(s *scene)          { s.In, s.Room = top("dm"), RoomDirect }
func openDirect(s *scene)      { s.policy.OpenDirect = true }
func openChannels(s *scene)    { s.policy.OpenChannels = true }

func replyTo(who ParentAuthor) change {
	return func(s *scene) { s.Parent = Parent{ID: "m0", Direct: true, By: who} }
}

func under(who ParentAuthor) change {
	return func(s *scene) { s.In.Thread, s.Parent = "m0", Parent{ID: "m0", By: who} }
}

func threadRead(allows bool) change {
	return func(s *scene) { s.ThreadRead, s.ThreadAllows = true, allows }
}

func same[T comparable](t *testing.T, name string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", name, got, want)
	}
}
