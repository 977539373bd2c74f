package slack

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/parleydesk/parley/adapters"
)

const (
	maxFrame       = 8 << 20
	maxTasks       = 256 // clicks and look-ups in progress
	connectTimeout = 15 * time.Second
	writeTimeout   = 5 * time.Second
	silentPings    = 3                // this many unanswered, and the socket is dead
	retireAfter    = 15 * time.Second // how long a replaced socket is still read
	steadyAfter    = 5 * time.Second  // a socket that lasted this long resets the back-off
	firstBackoff   = 100 * time.Millisecond
	maxBackoff     = 30 * time.Second
)

// listener is one call of Listen. The SDK opens the connection, but its Socket
// Mode client is not used: that closes a socket before it opens the next, which
// loses events at every routine refresh, and it is several times as costly.
type listener struct {
	*adapter
	sink    adapters.Sink
	running sync.WaitGroup
	tasks   chan struct{}

	mu   sync.Mutex // orders calls of the sink while two sockets overlap
	live int
}

func (a *adapter) Listen(ctx context.Context, sink adapters.Sink) error {
	ctx, cancel := context.WithCancel(ctx)
	l := &listener{adapter: a, sink: sink, tasks: make(chan struct{}, maxTasks)}
	defer a.http.CloseIdleConnections()
	defer l.running.Wait()
	defer cancel()

	var backoff, wait time.Duration
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
		lasted, err := l.serve(ctx)
		backoff = min(max(2*backoff, firstBackoff), maxBackoff)
		if lasted > steadyAfter {
			backoff = firstBackoff
		}
		wait = backoff/2 + rand.N(backoff/2)
		if err != nil {
			failure := classify(err)
			if failure.Kind == adapters.Refused && !strings.HasPrefix(failure.Code, "http_") {
				return failure
			}
			wait = max(wait, failure.RetryAfter)
		}
	}
}

// serve opens a socket, and returns when another is needed.
func (l *listener) serve(ctx context.Context) (lasted time.Duration, err error) {
	conn, err := l.dial(ctx)
	if err != nil {
		return 0, err
	}
	opened := time.Now()
	s := &socket{conn: conn}
	alive, ended := context.WithCancel(ctx)
	wanted, retire := context.WithCancel(alive)
	l.running.Go(func() { s.watch(alive, wanted, l.pingEvery) })
	l.running.Go(func() {
		defer ended()
		l.read(ctx, s, retire)
	})
	<-wanted.Done()
	return time.Since(opened), nil
}

func (l *listener) dial(ctx context.Context) (*websocket.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	_, address, err := l.api.StartSocketModeContext(ctx)
	if err != nil {
		return nil, err
	}
	// The handshake heeds only the context's deadline, which would hold up a shutdown.
	handshaken := func() bool { return true }
	defer func() { handshaken() }()
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, ReadBufferSize: 64 << 10}
	dialer.NetDialContext = func(dialling context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(dialling, network, address)
		if err == nil {
			handshaken = context.AfterFunc(ctx, func() { _ = conn.Close() })
		}
		return conn, err
	}
	conn, response, err := dialer.DialContext(ctx, address, http.Header{"Origin": {"https://api.slack.com"}})
	if err != nil {
		return nil, err
	}
	_ = response.Body.Close()
	conn.SetReadLimit(maxFrame)
	return conn, nil
}

func (l *listener) read(ctx context.Context, s *socket, retire func()) {
	s.conn.SetPongHandler(func(string) error { s.heard.Store(true); return nil })
	answer := s.conn.PingHandler()
	s.conn.SetPingHandler(func(data string) error { s.heard.Store(true); return answer(data) })

	var frame bytes.Buffer
	var e envelope
	for s.next(&frame) == nil {
		e = envelope{}
		if decode(frame.Bytes(), &e) != nil {
			continue // not JSON, so there is no ID to acknowledge
		}
		id := e.ID
		ack := func() { s.acknowledge(id) }
		switch e.Type {
		case "hello":
			if !s.greeted.Swap(true) {
				l.count(+1)
			}
		case "disconnect":
			retire()
		case "events_api":
			l.event(ctx, &e, frame.Bytes(), ack)
		case "interactive":
			l.interaction(frame.Bytes(), ack)
		default:
			ack()
		}
	}
	if s.greeted.Load() {
		l.count(-1)
	}
}

// count tells the sink of a gap only when no socket at all was open.
func (l *listener) count(change int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.live == 0 {
		l.sink.Connected(false)
	}
	if l.live += change; l.live == 0 {
		l.sink.Disconnected()
	}
}

// spawn drops a task when too many are in progress. Its event then goes
// unacknowledged, so Slack repeats it or shows the person that it failed.
func (l *listener) spawn(task func()) {
	select {
	case l.tasks <- struct{}{}:
		l.running.Go(func() {
			defer func() { <-l.tasks }()
			task()
		})
	default:
	}
}

type socket struct {
	conn           *websocket.Conn
	heard, greeted atomic.Bool

	writing sync.Mutex
	reply   []byte
}

func (s *socket) next(frame *bytes.Buffer) error {
	_, r, err := s.conn.NextReader()
	if err != nil {
		return err
	}
	s.heard.Store(true)
	frame.Reset()
	_, err = frame.ReadFrom(r)
	return err
}

func (s *socket) acknowledge(id string) {
	if id == "" {
		return
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	s.reply, _ = jsontext.AppendQuote(append(s.reply[:0], `{"envelope_id":`...), id) // decode has made it valid UTF-8
	s.reply = append(s.reply, '}')
	_ = s.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
	if s.conn.WriteMessage(websocket.TextMessage, s.reply) != nil {
		_ = s.conn.Close() // Slack repeats what was not acknowledged
	}
}

// watch closes the socket when it ends, falls silent, or has long been replaced.
func (s *socket) watch(alive, wanted context.Context, pingEvery time.Duration) {
	defer s.conn.Close()
	ticker := time.NewTicker(pingEvery)
	defer ticker.Stop()
	retired := wanted.Done()
	var expired <-chan time.Time
	for silent := 0; silent <= silentPings; {
		select {
		case <-alive.Done():
			return
		case <-expired:
			return
		case <-retired:
			retired, expired = nil, time.After(retireAfter)
		case <-ticker.C:
			if silent++; s.heard.Swap(false) && s.greeted.Load() {
				silent = 1
			}
			_ = s.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout))
		}
	}
}
