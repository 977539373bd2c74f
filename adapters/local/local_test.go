package local_test

import (
	"slices"
	"testing"
	"time"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/adapters/adaptertest"
	"github.com/parleydesk/parley/discipline"
)

func open[Capability any](t *testing.T, d *driver) Capability {
	t.Helper()
	adapter, err := d.Platform().Open(nil)
	if err != nil {
		t.Fatal(err)
	}
	return adapter.(Capability)
}

func TestMentions(t *testing.T) {
	t.Parallel()
	d := newDriver(t)
	user := d.AddUser("Uma", adaptertest.Staff)
	in := discipline.Destination{Channel: d.AddChannel(adaptertest.Shared, user)}
	for _, c := range []struct {
		typed, text   string
		agent, others bool
		channels      int
	}{
		{typed: "@desk dates?", text: "dates?", agent: true},
		{typed: "Thanks, @Desk.", text: "Thanks, .", agent: true},
		{typed: "すみません@desk納期は？", text: "すみません納期は？", agent: true},
		{typed: "@desk ask @user1 `x` in #channel2", text: "ask @user1 `x` in #channel2", agent: true, others: true, channels: 1},
		{typed: "> earlier\n@desk and now?", text: "> earlier\n and now?", agent: true},
		{typed: "@desk-ops @desk.lee @desks sales@desk.example https://x.example/@desk/#channel2"},
		{typed: "`@desk` and ```\n@desk @user1"},
		{typed: "> @desk hello"},
		{typed: "@channel @here"},
	} {
		d.Say(adaptertest.Utterance{From: user, In: in.Channel, Text: c.typed})
		history, _, err := open[adapters.Historian](t, d).History(t.Context(), in, time.Time{}, 1)
		if err != nil {
			t.Fatal(err)
		}
		if c.text == "" {
			c.text = c.typed
		}
		if m := history[0]; m.Text != c.text || m.MentionsAgent != c.agent || m.MentionsOthers != c.others || len(m.ChannelRefs) != c.channels {
			t.Errorf("%q: %+v", c.typed, m)
		}
	}
}

func TestHistory(t *testing.T) {
	t.Parallel()
	d := newDriver(t)
	user := d.AddUser("Uma", adaptertest.Staff)
	channel, historian := d.AddChannel(adaptertest.Shared, user), open[adapters.Historian](t, d)
	say := func(under string) string {
		return d.Say(adaptertest.Utterance{From: user, In: channel, Text: "hello", Under: under})
	}
	root, other := say(""), say("")
	reply := say(root)
	nested := say(reply)
	expect := func(thread string, after time.Time, limit int, complete bool, want ...string) []discipline.Message {
		t.Helper()
		got, whole, err := historian.History(t.Context(), discipline.Destination{Channel: channel, Thread: thread}, after, limit)
		if err != nil || whole != complete || !slices.EqualFunc(got, want, func(m discipline.Message, id string) bool { return m.ID == id }) {
			t.Fatalf("got %+v, complete %t, %v; want %v", got, whole, err, want)
		}
		return got
	}
	all := expect("", time.Time{}, 4, true, root, other, reply, nested)
	expect(root, time.Time{}, 9, true, root, reply, nested)
	expect(root, time.Time{}, 2, false, reply, nested)
	expect("", all[2].Time, 9, true, nested)

	channel.Local = "absent"
	if _, _, err := historian.History(t.Context(), discipline.Destination{Channel: channel}, time.Time{}, 9); adapters.Classify(err).Kind != adapters.Refused {
		t.Errorf("an unknown channel gave %v", err)
	}
}
