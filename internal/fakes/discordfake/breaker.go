package discordfake

// Sockets counts the connections that have a session.
func (s *Server) Sockets() (n int) {
	defer s.lock()()
	for k := range s.gateway.sockets {
		if k.session != nil {
			n++
		}
	}
	return n
}

// Drop ends every session.
func (s *Server) Drop(silently bool) {
	defer s.lock()()
	clear(s.gateway.sessions)
	for k := range s.gateway.sockets {
		if k.session != nil {
			k.silent = silently
			k.close(4009)
		}
	}
}

// CloseSockets closes every connection with a code, and leaves its session to be resumed.
func (s *Server) CloseSockets(code int) {
	defer s.lock()()
	for k := range s.gateway.sockets {
		k.close(code)
	}
}

// SendFrame writes a raw frame, such as {"op":7}, to every connection.
func (s *Server) SendFrame(frame string) {
	defer s.lock()()
	for k := range s.gateway.sockets {
		k.send([]byte(frame))
	}
}

// RejectSessions answers every Identify and Resume with a close code, until it is given 0.
func (s *Server) RejectSessions(code int) {
	defer s.lock()()
	s.gateway.rejectWith = code
}

// Gateway counts what clients have done there.
func (s *Server) Gateway() GatewayCounts {
	defer s.lock()()
	return s.gateway.counts
}
