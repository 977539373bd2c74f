package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"maps"
	"net"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
)

func opened(t *testing.T, settings map[string]string) *adapter {
	t.Helper()
	all := map[string]string{"server": "127.0.0.1:0", "name": "test", "channels": "#dock", "password": password}
	maps.Copy(all, settings)
	a, err := open(all)
	must(t, err)
	return a
}

func TestBadSettingsAreRefused(t *testing.T) {
	t.Parallel()
	for key, value := range map[string]string{
		"server": "localhost", "channels": "#dock yard", "nick": "the desk", "name": "a/b", "password": "one\r\nQUIT", "tls": "maybe",
	} {
		settings := map[string]string{"server": "127.0.0.1:0", "channels": "#dock"}
		settings[key] = value
		if _, err := open(settings); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: %v", key, err)
		}
	}
	for name, valid := range map[string]bool{"#dock": true, "#Dock": false, "#a,#b": false, "noor": false} {
		if err := platform.CheckID(identity(name)); (err == nil) != valid {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWhatAsksTheDesk(t *testing.T) {
	t.Parallel()
	a := opened(t, nil)
	for text, asks := range map[string]bool{
		"desk: when?": true, "Desk, when?": true, "Thanks, @desk.": true, "\x02\x0304,01desk\x0f: when?": true, "@desk caf\xe9?": true,
		"the desk is closed": false, "@desk-ops when?": false, "sales@desk.example": false, "desk2: when?": false,
		"> @desk when?": false, "<noor> @desk when?": false, "type `@desk stop`": false, "`x`desk: when?": false,
		"\x01ACTION waves to @desk now\x01": false,
	} {
		m := a.message("Noor", "#Dock", text, false)
		if got := m.MentionsAgent && m.Kind == discipline.KindPost; got != asks || m.In.Channel != identity("#dock") || !utf8.ValidString(m.Text) {
			t.Errorf("%q: %+v", text, m)
		}
	}
}

func TestRenderedTextIsOnlyText(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("納期は未定です。", 60)
	var all string
	for _, part := range opened(t, nil).Render(adapters.Content{Text: "one\r\nQUIT\rJOIN 0\n\n\x01VERSION\x01\x00\n" + long}) {
		if len(part.Text) > maxText || !utf8.ValidString(part.Text) || strings.ContainsFunc(part.Text, unicode.IsControl) {
			t.Errorf("%q", part.Text)
		}
		all += part.Text
	}
	if want := "oneQUIT JOIN 0 VERSION  " + long; all != want {
		t.Errorf("got %q, want %q", all, want)
	}
}

func TestSigningIn(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	s.client(t, "taken")
	lender := httptest.NewTLSServer(nil) // its certificate is valid for 127.0.0.1
	lender.Close()
	secure := newRelay(t, tls.NewListener(listen(t), lender.TLS), s.address, func(string, net.Conn, net.Conn) bool { return true })
	for name, c := range map[string]struct {
		settings map[string]string
		trusted  bool
		want     *adapters.Error
	}{
		"over TLS":                 {settings: map[string]string{"server": secure.address}, trusted: true},
		"an untrusted certificate": {settings: map[string]string{"server": secure.address}, want: &adapters.Error{Kind: adapters.Retry, Code: "no_handshake"}},
		"a wrong password": {settings: map[string]string{"server": s.address, "tls": "no", "password": "wrong"},
			want: &adapters.Error{Kind: adapters.Refused, Code: "irc_464"}},
		"a nick in use": {settings: map[string]string{"server": s.address, "tls": "no", "nick": "taken"},
			want: &adapters.Error{Kind: adapters.Retry, Code: "irc_433"}},
	} {
		c.settings["nick"] = cmp.Or(c.settings["nick"], strings.ReplaceAll(name, " ", "-"))
		a := opened(t, c.settings)
		if c.trusted {
			a.tls.RootCAs = x509.NewCertPool()
			a.tls.RootCAs.AddCert(lender.Certificate())
		}
		_, err := a.Identify(t.Context())
		if got := adapters.Classify(err); (err == nil) != (c.want == nil) || err != nil && (got.Kind != c.want.Kind || got.Code != c.want.Code) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// deaf is a sink for tests of the connection alone.
type deaf struct{ adapters.Sink }

func (deaf) Connected(bool)                      {}
func (deaf) Disconnected()                       {}
func (deaf) Message(*discipline.Message, func()) {}

func TestAPostOnABrokenConnectionIsUnknown(t *testing.T) {
	t.Parallel()
	broken := newRelay(t, listen(t), newServer(t).address, func(line string, desk, _ net.Conn) bool {
		if strings.HasPrefix(line, "PRIVMSG") {
			desk.Close()
		}
		return true
	})
	a := opened(t, map[string]string{"server": broken.address, "tls": "false"})
	go func() { _ = a.Listen(t.Context(), deaf{}) }()
	eventually(t, "it has joined", func() bool { return a.live.Load() != nil })
	if id, err := a.live.Load().confirm(t.Context(), "PRIVMSG #dock :hello"); id != "" || err == nil || adapters.Classify(err).Kind != adapters.Unknown {
		t.Errorf("%q, %v", id, err)
	}
}

func TestModerationKicksAndBans(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	owner := s.client(t, "owner")
	owner.do("JOIN #dock")
	a := opened(t, map[string]string{"server": s.address, "tls": "false"})
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	stopped := make(chan error, 1)
	go func() { stopped <- a.Listen(ctx, deaf{}) }()
	eventually(t, "it has joined", func() bool { return a.live.Load() != nil })

	first := a.live.Load()
	owner.do("MODE #dock +m")
	if _, err := first.confirm(ctx, "PRIVMSG #dock :unheard"); err == nil || adapters.Classify(err).Kind != adapters.Refused {
		t.Errorf("in a moderated channel: %v", err)
	}
	owner.do("MODE #dock -m")
	_, err := first.confirm(ctx, "PRIVMSG #dock :heard")
	must(t, err)
	if owner.do(); len(owner.lines("heard")) != 1 {
		t.Errorf("the channel got %q", owner.lines("heard"))
	}

	owner.do("KICK #dock desk")
	eventually(t, "it is back", func() bool { now := a.live.Load(); return now != nil && now != first })
	owner.do("MODE #dock +b desk!*@*", "KICK #dock desk")
	if err := <-stopped; err == nil || adapters.Classify(err).Code != "irc_474" {
		t.Errorf("once banned: %v", err)
	}
}
