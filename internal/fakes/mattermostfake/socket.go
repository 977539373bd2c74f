package mattermostfake

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/gorilla/websocket"
)

const (
	keptSent   = 128 // events that a resumed stream can have again
	keptUnsent = 256 // events that wait for it to resume
	// maxBacklog stands in for keptUnsent on an open socket, since a test posts
	// far faster than a server's database would let it.
	maxBacklog = 1 << 16
)

// stream is the numbered events of one connection ID. It outlives its socket.
type stream struct {
	id     string
	seq    int
	sent   []string // the last frames, ending with seq-1
	unsent []string // events that lack their number and closing brace
	socket *socket
}

type socket struct {
	conn    *websocket.Conn
	stream  *stream  // nil if it has not authenticated
	replies []string // frames that take no new number
	silent  bool
	wake    chan struct{}
}

func (k *socket) signal() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

func event[T any](name, channel string, data T) string {
	return `{"event":"` + name + `","data":` + encode(data) +
		`,"broadcast":{"omit_users":null,"user_id":"","channel_id":"` + channel + `","team_id":""},"seq":`
}

// emit gives an event to every stream. It takes the data as it would be encoded.
func (s *Server) emit(name, channel string, data any) {
	if c := s.channels[channel]; s.revoked || c != nil && !s.joined(c) {
		return
	}
	text := event(name, channel, data)
	for id, st := range s.streams {
		st.unsent = append(st.unsent, text)
		switch {
		case st.socket == nil && len(st.unsent) > keptUnsent:
			delete(s.streams, id)
		case len(st.unsent) > maxBacklog:
			delete(s.streams, id)
			st.socket.conn.Close()
		case st.socket != nil:
			st.socket.signal()
		}
	}
}

func (s *Server) announce(c *channel, p *post) {
	data := fields{"channel_display_name": c.DisplayName, "channel_name": c.Name, "channel_type": c.Type, "team_id": c.TeamID, "post": encode(p)}
	// Like the server's, this is whoever is notified, and not whoever was addressed.
	notified := s.notified(p.Message)
	if p.UserID != s.agent.ID && (c.TeamID == "" || slices.Contains(notified, "*") || slices.Contains(notified, s.agent.ID)) {
		data["mentions"] = encode([]string{s.agent.ID})
	}
	s.emit("posted", c.ID, data)
}

func (s *Server) changed(name string, p *post) {
	p.UpdateAt = now()
	s.emit(name, p.ChannelID, fields{"post": encode(p)})
}

func (s *Server) reacted(p *post, r reaction) {
	s.emit("reaction_added", p.ChannelID, fields{"reaction": encode(r)})
}

// upgrade accepts a socket whatever its token, as the server does.
func (s *Server) upgrade(w http.ResponseWriter, r *http.Request) {
	s.pumps.Add(1) // before the connection is hijacked, while Close still waits for it
	defer s.pumps.Done()
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	k := &socket{conn: conn, wake: make(chan struct{}, 1)}
	if !s.attach(k, r) {
		return
	}
	defer s.detach(k)
	s.pumps.Go(func() { s.write(k) })
	conn.SetPingHandler(func(string) error { return nil }) // only the API's ping is answered
	for {
		var asked struct {
			Action string `json:"action"`
			Seq    int    `json:"seq"`
		}
		if conn.ReadJSON(&asked) != nil || k.stream == nil {
			return
		}
		s.mu.Lock()
		status := "OK"
		if s.revoked || asked.Action != "ping" || asked.Seq <= 0 {
			status = "FAIL"
		}
		k.replies = append(k.replies, `{"status":"`+status+`","seq_reply":`+strconv.Itoa(asked.Seq)+`}`)
		k.signal()
		s.mu.Unlock()
	}
}

// attach resumes a stream that has no socket and still holds the wanted event.
// Otherwise it begins a new one with hello.
func (s *Server) attach(k *socket, r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return false
	}
	s.sockets[k] = true
	if !s.authorised(r) {
		return true
	}
	st := s.streams[r.URL.Query().Get("connection_id")]
	wanted := request{Request: r}.number("sequence_number", -1)
	if st != nil && st.socket == nil && wanted <= st.seq && wanted >= st.seq-len(st.sent) {
		k.replies = slices.Clone(st.sent[len(st.sent)-(st.seq-wanted):])
	} else {
		st = &stream{id: newID()}
		st.unsent = []string{event("hello", "", fields{"connection_id": st.id}), event("status_change", "", fields{"status": "online", "user_id": s.agent.ID})}
		s.streams[st.id] = st
	}
	st.socket, k.stream = k, st
	k.signal()
	return true
}

func (s *Server) detach(k *socket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release(k)
	delete(s.sockets, k)
	close(k.wake)
}

func (s *Server) release(k *socket) {
	k.silent = true
	if k.stream != nil && k.stream.socket == k {
		k.stream.socket = nil
	}
}

func (s *Server) write(k *socket) {
	for range k.wake {
		for _, frame := range s.take(k) {
			if k.conn.WriteMessage(websocket.TextMessage, []byte(frame)) != nil {
				return
			}
		}
	}
}

// take numbers what is waiting. A hello goes first, and a replay before any new event.
func (s *Server) take(k *socket) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	st := k.stream
	if k.silent || st == nil {
		return nil
	}
	fresh := st.seq == 0
	events, replies := st.unsent, k.replies
	st.unsent, k.replies = nil, nil
	for i := range events {
		events[i] += strconv.Itoa(st.seq) + "}"
		st.seq++
	}
	st.sent = append(st.sent, events...)
	st.sent = st.sent[max(len(st.sent)-keptSent, 0):]
	if fresh {
		return append(events, replies...)
	}
	return append(replies, events...)
}

// Sockets implements adaptertest.Breaker.
func (s *Server) Sockets() (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for k := range s.sockets {
		if k.stream != nil && !k.silent {
			n++
		}
	}
	return n
}

// Drop implements adaptertest.Breaker.
func (s *Server) Drop(silently bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.streams)
	s.cut(silently)
}

// Interrupt closes the sockets and keeps their streams, so that they can be resumed.
func (s *Server) Interrupt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cut(false)
}

func (s *Server) cut(silently bool) {
	for k := range s.sockets {
		s.release(k)
		if !silently {
			k.conn.Close()
		}
	}
}
