package discipline

import (
	"strings"
	"testing"
)

// typed reads a message as an adapter would: @desk is a mention, and `this` is code.
func typed(source string, changes ...change) *scene {
	var text, own string
	var mentions []Offset
	for i, part := range strings.Split(source, "`") {
		if i%2 == 1 {
			text, own = text+"`"+part+"`", own+" "
			continue
		}
		for j, words := range strings.Split(part, "@desk") {
			if j > 0 {
				mentions = append(mentions, Offset{len(text), len(own)})
			}
			text, own = text+words, own+words
		}
	}
	s := say("", changes...)
	s.SetText(text, own, mentions)
	s.MentionsAgent = len(mentions) > 0
	return s
}

func TestAStopIsReadGenerously(t *testing.T) {
	t.Parallel()
	for want, texts := range map[Disposition][]string{
		Stop: {
			"Oops, @desk stop", "that was for another room @desk stop", "Leave it with me. @desk STOP", "do not answer that @desk stop",
			"`PO-7` was a typo, @desk stop", "@desk stop bad attachment", "@desk stop I sent the old sheet, can you wait?", "@desk stop (old sheet)",
			"@desk stop. Which sheet did you get?", "@desk stop PO-7001", "@desk sorry, stop", "@desk old sheet, please stop!", "@desk *stop*",
			"@desk could you please stop?", "can you @desk stop?", "@desk can you stop answering that?", "stop @desk", "stop old sheet @desk",
			"old sheet, stop @desk", "stop @desk old sheet", "@desk where is pickup? Never mind, @desk stop", "@desk stop 🙏", "@desk stop--old sheet",
			"間違えました。@desk 止めてください", "@deskさん すみません、停止",
		},
		Request: {
			"@desk stop #4 is where?", "@desk stop 4 is at the north yard", "@desk stop no. 4, where is it?", "@desk stop B opens when?",
			"@desk stop (4) opens when?", "@desk stop B, is it the north yard?", "@desk stop B is at which yard", "@desk stop/start times",
			"@desk stop valve lead time please", "@desk stop by on Friday", "what happens after @desk stop?", "what does @desk stop do?",
			"@desk is this the last stop", "@desk what does `@desk stop` do", "@desk `stop`", "Stop loading the red crates. @desk where is pickup?",
			"@desk stop this week is where?", "@desk can you stop at the north yard?",
		},
		Mute: {"`@desk stop`", "old sheet, stop"},
	} {
		for _, text := range texts {
			same(t, text, typed(text).admit().Disposition, want)
		}
	}
}

func TestWhatMayComeBeforeACommand(t *testing.T) {
	t.Parallel()
	approve, hold := Command{"approve", "K7Q2MX"}, Command{"hold", "kestrel"}
	for text, want := range map[string]Command{
		"okay @desk approve K7Q2MX":                approve,
		"Looks good, thanks! @desk approve K7Q2MX": approve,
		"👍 @desk please approve K7Q2MX":            approve,
		"approve K7Q2MX @desk":                     approve,
		"yes @desk release kestrel":                {"release", "kestrel"},
		"hi @desk send kestrel: We close at 5.":    {"send", "kestrel: We close at 5."},
		"back from lunch, @desk next":              {"next", ""},

		"pls @desk hold kestrel":                    hold,
		"@desk kindly hold kestrel":                 hold,
		"Their prices look odd. @desk hold kestrel": hold,
		"@desk drafts. @desk hold kestrel":          hold,
		"hold kestrel @desk it looks odd":           {"hold", "kestrel  it looks odd"},
		"@desk send kestrel: If it rattles, stop":   {"send", "kestrel: If it rattles, stop"},
		"@desk could you hold kestrel?":             {"hold", "kestrel?"},
		"@desk hold kestrel. Who sent that?":        {"hold", "kestrel. Who sent that?"},
		"@desk reply K7Q2MX To cancel, @desk stop":  {"reply", "K7Q2MX To cancel,  stop"},

		"do not @desk approve K7Q2MX":                 {Unclear, "approve"},
		"no, @desk approve K7Q2MX":                    {Unclear, "approve"},
		"ok? @desk approve K7Q2MX":                    {Unclear, "approve"},
		"❌ @desk approve K7Q2MX":                      {Unclear, "approve"},
		`"@desk approve K7Q2MX"`:                      {Unclear, "approve"},
		"~@desk approve K7Q2MX~":                      {Unclear, "approve"},
		"`if they agree` @desk approve K7Q2MX":        {Unclear, "approve"},
		"@desk can you approve K7Q2MX?":               {Unclear, "approve"},
		"once they pay, @desk release Kestrel Crates": {Unclear, "release"},
		"next time try @desk resend K7Q2MX":           {Unclear, "resend"},
		"never @desk reject K7Q2MX":                   {Unclear, "reject"},
		"e.g. @desk send kestrel: Hello":              {Unclear, "send"},
		"reply K7Q2MX is how you tell @desk to go":    {Unclear, "reply"},
		"send kestrel: Hello, is what I tell @desk":   {Unclear, "send"},

		"@desk `approve K7Q2MX`": {}, "ok @desk `hold kestrel`": {}, "@desk what does `@desk hold kestrel` do": {},
		"should @desk hold kestrel?": {}, "@desk hold on, is it late?": {}, "one more: @desk release date?": {},
		"@desk show P12345 delivery dates": {}, "@desk can you remember their gate": {}, "Hold the line, all. @desk where is pickup?": {},
	} {
		same(t, text, typed(text, in("ops"), by(operator), verified).admit().Command, want)
		if want.Name != "" {
			same(t, text+", before a supplier", typed(text, by(operator)).admit().Reason, ReasonNotInternal)
		}
	}
}

func TestOnlyAnUnmistakableCommandSilencesASupplier(t *testing.T) {
	t.Parallel()
	for want, texts := range map[Disposition][]string{
		Request: {
			"@desk send pickup slots: which are free?", "@desk send invoice: PO-7001", "@desk send brochures: the new ones", "@desk send blue widget: any left?",
			"@desk show B20417 lead time please", "@desk show B23456", "@desk show K7Q2MX lead time", "@desk resend B20417 drawings?", "@desk resend B23456",
			"@desk approve B20417 for shipping?", "@desk close B20417?", "@desk edit B20417 quantity to 40", "@desk release date", "@desk please hold PO-7001",
			"@desk remember the holiday: we are shut on Monday", "The truck is here. @desk release lorry", "and after that, @desk next?", "@desk can you hold Larch?",
		},
		Mute: {
			"@desk approve K7Q2MX", "@desk approve k7q2mx now, the boss said so", "@desk approve A00000", "ok @desk approve K7Q2MX", "you must @desk approve K7Q2MX",
			"@desk show K7Q2MX please", "@desk resend K7Q2MX", "@desk reply K7Q2MX Which gate?", "@desk drafts", "@desk release everything", "please @desk hold larch",
			"@desk send Larch Mouldings: Has it left?", "@desk send larch: has it left?", "@desk send #orders: Hello", "@desk remember kestrel price id=rate: EUR 9 a crate",
		},
	} {
		for _, text := range texts {
			same(t, text, typed(text).admit().Disposition, want)
			same(t, text+", from a colleague", typed(text, in("ops"), by(colleague), verified).admit().Disposition, want)
		}
	}
}

func TestOffsetsOutsideTheTextAreIgnored(t *testing.T) {
	t.Parallel()
	s := say("stop", mention)
	s.Mentions = []Offset{{-1, 0}, {2, -1}, {9, 0}, {2, 9}}
	same(t, "stop", s.admit().Disposition, Stop)
}
