package slackfake

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
)

const (
	maxSockets = 10
	ackWithin  = 3 * time.Second
	maxRepeats = 3 // Slack spreads them over five minutes; here one follows each ackWithin
	pingEvery  = 5 * time.Second
)

// stream is the state of Socket Mode.
type stream struct {
	tickets map[string]bool
	open    map[*socket]bool
	flowing []*socket
	turn    int
	unacked map[string]bool
	waiting []delivery // oldest first
}

type delivery struct {
	id, kind string
	payload  []byte
	attempt  int
	sent     time.Time
}

type socket struct {
	conn   *websocket.Conn
	silent atomic.Bool
	queue  [][]byte // under the Server's lock, so that a slow reader blocks nobody
	wake   chan struct{}
}

func (k *socket) push(frame []byte) {
	k.queue = append(k.queue, frame)
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

func (s *Server) openConnection(*request) (object, string) {
	ticket := s.newID("K")
	s.stream.tickets[ticket] = true
	return object{"url": "ws" + strings.TrimPrefix(s.web.URL, "http") + "/link/?ticket=" + ticket}, ""
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	ticket := r.URL.Query().Get("ticket")
	admitted := s.stream.tickets[ticket] && len(s.stream.flowing) < maxSockets
	delete(s.stream.tickets, ticket)
	s.mu.Unlock()
	if !admitted {
		http.Error(w, "a spent ticket, or too many sockets", http.StatusForbidden)
		return
	}
	s.running.Add(1) // before the upgrade, while closing the web server still waits for this request
	defer s.running.Done()
	conn, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	k := &socket{conn: conn, wake: make(chan struct{}, 1)}
	pong := conn.PingHandler()
	conn.SetPingHandler(func(data string) error {
		if k.silent.Load() {
			return nil
		}
		return pong(data)
	})
	closed := make(chan struct{})
	defer close(closed)
	s.running.Go(func() { s.write(k, closed) })

	s.mu.Lock()
	s.stream.open[k], s.stream.flowing = true, append(s.stream.flowing, k)
	k.push(encode(object{"type": "hello", "num_connections": len(s.stream.flowing), "connection_info": object{"app_id": appID}}))
	s.mu.Unlock()
	s.readAcks(k)
	defer s.lock()()
	delete(s.stream.open, k)
	s.stream.flowing = slices.DeleteFunc(s.stream.flowing, func(other *socket) bool { return other == k })
}

func (s *Server) readAcks(k *socket) {
	for {
		var ack struct {
			ID string `json:"envelope_id"`
		}
		if k.conn.ReadJSON(&ack) != nil {
			return
		}
		if !k.silent.Load() {
			s.mu.Lock()
			delete(s.stream.unacked, ack.ID)
			s.mu.Unlock()
		}
	}
}

func (s *Server) write(k *socket, closed <-chan struct{}) {
	defer k.conn.Close()
	ping := time.NewTicker(pingEvery)
	defer ping.Stop()
	for {
		select {
		case <-closed:
			return
		case <-s.done:
			return
		case <-ping.C:
			if !k.silent.Load() {
				_ = k.conn.WriteMessage(websocket.PingMessage, nil)
			}
		case <-k.wake:
			s.mu.Lock()
			frames := k.queue
			k.queue = nil
			s.mu.Unlock()
			for _, frame := range frames {
				if !k.silent.Load() && k.conn.WriteMessage(websocket.TextMessage, frame) != nil {
					return
				}
			}
		}
	}
}

// deliver gives an envelope to one socket. With none open it is lost.
func (s *Server) deliver(kind string, payload []byte, attempt int) {
	st := &s.stream
	if len(st.flowing) == 0 && attempt == 0 {
		return
	}
	d := delivery{id: s.newID("envelope-"), kind: kind, payload: payload, attempt: attempt, sent: time.Now()}
	st.unacked[d.id], st.waiting = true, append(st.waiting, d)
	if len(st.flowing) > 0 {
		st.turn++
		st.flowing[st.turn%len(st.flowing)].push(fmt.Appendf(nil,
			`{"envelope_id":%q,"payload":%s,"type":%q,"accepts_response_payload":false,"retry_attempt":%d}`, d.id, payload, kind, attempt))
	}
}

// tick repeats the events that were not acknowledged in time. A click is never repeated.
func (s *Server) tick() {
	ticker := time.NewTicker(ackWithin / 12)
	defer ticker.Stop()
	for {
		select {
		case <-s.done:
			return
		case <-ticker.C:
		}
		s.mu.Lock()
		for st := &s.stream; len(st.waiting) > 0 && time.Since(st.waiting[0].sent) >= ackWithin; {
			d := st.waiting[0]
			st.waiting[0], st.waiting = delivery{}, st.waiting[1:]
			if st.unacked[d.id] && d.kind == "events_api" && d.attempt < maxRepeats {
				delete(st.unacked, d.id)
				s.deliver(d.kind, d.payload, d.attempt+1)
			}
		}
		s.mu.Unlock()
	}
}

// callback wraps an event. Team is the envelope's, which can be the author's.
func (s *Server) callback(c *channel, team string, event []byte) []byte {
	return fmt.Appendf(nil, `{"token":"legacy","team_id":%q,"context_team_id":%q,"api_app_id":%q,"event":%s,"type":"event_callback",`+
		`"event_id":%q,"event_time":%d,"authorizations":[{"enterprise_id":null,"team_id":%[2]q,"user_id":%[7]q,"is_bot":true}],"is_ext_shared_channel":%t}`,
		team, s.team, appID, event, s.newID("Ev"), time.Now().Unix(), s.agent.id, c.shared)
}

func (s *Server) emit(c *channel, event object) {
	event["event_ts"] = s.newTS()
	s.deliver("events_api", s.callback(c, s.team, encode(event)), 0)
}

// Deliver sends an envelope of this type with any JSON as its payload.
func (s *Server) Deliver(kind string, payload json.RawMessage) {
	defer s.lock()()
	s.deliver(kind, payload, 0)
}

// Unacknowledged counts the envelopes that were sent and have had no acknowledgement.
func (s *Server) Unacknowledged() int {
	defer s.lock()()
	return len(s.stream.unacked)
}

// Sockets implements [adaptertest.Breaker].
func (s *Server) Sockets() int {
	defer s.lock()()
	return len(s.stream.flowing)
}

// Drop implements [adaptertest.Breaker].
func (s *Server) Drop(silently bool) {
	defer s.lock()()
	for _, k := range s.stream.flowing {
		if k.silent.Store(true); !silently {
			_ = k.conn.Close()
		}
	}
	s.stream.flowing = nil
}

// Refresh warns each socket that it will soon be closed, as Slack does every few
// hours. Events flow on it until the desk closes it.
func (s *Server) Refresh() {
	defer s.lock()()
	for _, k := range s.stream.flowing {
		k.push(encode(object{"type": "disconnect", "reason": "warning"}))
	}
}
