package main

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/parleydesk/parley/adapters"
)

var (
	// A line is [:nick!user@host] COMMAND [first] [second] [others] [:text].
	wire    = regexp.MustCompile(`^(?::([^! ]*)\S* +)?(\w+)(?: +([^: ]\S*))?(?: +([^: ]\S*))?.*?(?: :(.*))?$`)
	failure = regexp.MustCompile(`^([45]\d\d|263|707|716)$`)
	passing = regexp.MustCompile(`^(263|43[3679]|707)$`) // too fast, or the nick is taken

	errLost = &adapters.Error{Kind: adapters.Unknown, Code: "connection_lost", Remedy: "check server and tls"}
)

type line struct{ from, command, first, second, text string }

// session is one connection to the server.
type session struct {
	net.Conn
	lines    *bufio.Scanner
	patience time.Duration // a socket that is silent for so long is dead
	writing  sync.Mutex
	waiting  sync.Map // a PING's token → chan error
	ended    chan struct{}
}

func (s *session) write(ctx context.Context, lines ...string) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	ctx, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	if deadline, _ := ctx.Deadline(); ctx.Err() != nil || s.SetWriteDeadline(deadline) != nil {
		return &adapters.Error{Kind: adapters.Retry, Code: "not_written"}
	}
	if _, err := s.Write([]byte(strings.Join(lines, "\r\n") + "\r\n")); err != nil {
		s.Close() // half a line must not run into the next
		return errLost
	}
	return nil
}

// read answers pings by itself.
func (s *session) read(ctx context.Context) (line, bool) {
	for s.SetReadDeadline(time.Now().Add(s.patience)) == nil && s.lines.Scan() {
		if p := wire.FindStringSubmatch(s.lines.Text()); p != nil {
			l := line{p[1], p[2], p[3], p[4], cmp.Or(p[5], p[4], p[3])}
			if l.command != "PING" {
				return l, true
			}
			_ = s.write(ctx, "PONG :"+l.text) // the next read shows a failure
		}
	}
	return line{}, false
}

// confirm writes a command and then a PING. A server works in order, so a PONG with
// no error before it is the receipt.
func (s *session) confirm(ctx context.Context, command string) (receipt string, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	token, verdict := rand.Text(), make(chan error, 1)
	s.waiting.Store(token, verdict)
	defer s.waiting.Delete(token)
	if err := s.write(ctx, command, "PING :"+token); err != nil {
		return "", err
	}
	select {
	case err = <-verdict:
	case <-s.ended:
		err = errLost
	case <-ctx.Done():
		err = errLost
	}
	if err != nil {
		return "", err
	}
	return token, nil
}

func refusal(numeric, remedy string) error {
	if passing.MatchString(numeric) {
		return &adapters.Error{Kind: adapters.Retry, Code: "irc_" + numeric, RetryAfter: 2 * time.Second}
	}
	return &adapters.Error{Kind: adapters.Refused, Code: "irc_" + numeric, Remedy: remedy}
}

// connect signs in. The session closes when ctx ends.
func (a *adapter) connect(ctx context.Context) (*session, error) {
	conn, err := (&net.Dialer{Timeout: 15 * time.Second}).DialContext(ctx, "tcp", a.server)
	if err != nil {
		return nil, &adapters.Error{Kind: adapters.Retry, Code: "unreachable", Remedy: "check server"}
	}
	socket := conn
	context.AfterFunc(ctx, func() { socket.Close() })
	if a.tls != nil {
		conn = tls.Client(conn, a.tls)
	}
	s := &session{Conn: conn, lines: bufio.NewScanner(conn), patience: 5 * a.heartbeat, ended: make(chan struct{})}
	hello := []string{"NICK " + a.nick, "USER parley 0 * :Parley"}
	if a.password != "" {
		hello = slices.Insert(hello, 0, "PASS :"+a.password)
	}
	_ = s.SetDeadline(time.Now().Add(s.patience)) // the first write reads the TLS handshake
	if s.write(ctx, hello...) != nil {
		return nil, &adapters.Error{Kind: adapters.Retry, Code: "no_handshake", Remedy: "check tls, and the server's certificate"}
	}
	for l, ok := s.read(ctx); ok; l, ok = s.read(ctx) {
		switch {
		case l.command == "376" || l.command == "422": // the greeting ends with the MOTD, or the lack of one
			return s, nil
		case failure.MatchString(l.command):
			return nil, refusal(l.command, "check nick and password")
		case l.command == "001" && fold(l.first) != fold(a.nick):
			return nil, refusal("432", "the server changed the nick; choose a shorter one")
		case l.command == "ERROR" && strings.Contains(fold(l.text), "password"):
			return nil, refusal("464", "check password")
		}
	}
	return nil, errLost
}

func (a *adapter) Identify(ctx context.Context) (adapters.Self, error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	s, err := a.connect(ctx)
	if err != nil {
		return adapters.Self{}, err
	}
	for more := s.write(ctx, "QUIT") == nil; more; { // the nick is free once the server hangs up
		_, more = s.read(ctx)
	}
	return adapters.Self{Account: a.network + "/" + fold(a.nick), Mention: "@" + a.nick}, nil
}

func (a *adapter) Listen(ctx context.Context, sink adapters.Sink) error {
	for wait := time.Second; ; wait = min(2*wait, time.Minute) {
		began := time.Now()
		if failed := adapters.Classify(a.serve(ctx, sink)); failed.Kind == adapters.Refused {
			return failed
		}
		if time.Since(began) > 4*a.heartbeat {
			wait = time.Second
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
	}
}

// serve runs one session to its end.
func (a *adapter) serve(ctx context.Context, sink adapters.Sink) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	s, err := a.connect(ctx)
	if err != nil {
		return err
	}
	go func() { a.receive(ctx, s, sink); close(s.ended) }()
	defer func() { hangUp(); <-s.ended }()
	for _, channel := range a.channels {
		if _, err := s.confirm(ctx, "JOIN "+channel); err != nil {
			return err
		}
	}
	a.live.Store(s)
	sink.Connected(false)
	defer func() { a.live.Store(nil); sink.Disconnected() }()
	for {
		select {
		case <-s.ended:
			return errLost
		case <-time.After(a.heartbeat):
			_ = s.write(ctx, "PING :alive") // receive notices the silence
		}
	}
}

// receive also ends after a kick or a forced change of nick, which a new session mends.
func (a *adapter) receive(ctx context.Context, s *session, sink adapters.Sink) {
	var refused error // since the last PONG
	for l, ok := s.read(ctx); ok; l, ok = s.read(ctx) {
		switch {
		case l.command == "PRIVMSG" || l.command == "NOTICE":
			sink.Message(a.message(l.from, l.first, l.text, l.command == "NOTICE"), nil)
		case failure.MatchString(l.command):
			refused = refusal(l.command, "let the desk join and speak in each of its channels")
		case l.command == "PONG":
			if verdict, waits := s.waiting.LoadAndDelete(l.text); waits {
				verdict.(chan error) <- refused
			}
			refused = nil
		case l.command == "KICK" && fold(l.second) == fold(a.nick), l.command == "NICK" && fold(l.from) == fold(a.nick):
			return
		}
	}
}
