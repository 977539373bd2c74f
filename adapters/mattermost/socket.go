package mattermost

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/mattermost/mattermost/server/public/model"

	"github.com/parleydesk/parley/adapters"
)

// maxFrame is well above the largest post with the largest props.
const maxFrame = 16 << 20

type timing struct {
	ping, silence           time.Duration // how often to ask, and how long to go unanswered
	firstRetry, latestRetry time.Duration
}

var defaultTiming = timing{ping: 5 * time.Second, silence: 15 * time.Second, firstRetry: 250 * time.Millisecond, latestRetry: 15 * time.Second}

var errSocket = &adapters.Error{Kind: adapters.Retry, Code: "websocket_failed", Remedy: "let any proxy in front of the server upgrade /api/v4/websocket"}

// frame is an event or, with Status, the reply to a ping.
type frame struct {
	Event     model.WebsocketEventType `json:"event"`
	Seq       int64                    `json:"seq"`
	Status    string                   `json:"status"`
	Data      json.RawMessage          `json:"data"`
	Broadcast struct {
		ChannelID string `json:"channel_id"`
	} `json:"broadcast"`
}

// position is where a stream can be resumed.
type position struct {
	connection string
	next       int64
}

// socket is one websocket connection. The SDK's client is not used, because it
// logs, cannot be cancelled, and can panic when it is closed during a ping.
type socket struct {
	conn    *websocket.Conn
	silence time.Duration
	cancel  context.CancelFunc
	pinger  sync.WaitGroup
}

func (a *adapter) dial(ctx context.Context, from position) (*socket, error) {
	address := a.site.JoinPath(model.APIURLSuffix, "websocket")
	address.Scheme = "ws" + address.Scheme[len("http"):]
	if from.connection != "" {
		address.RawQuery = url.Values{"connection_id": {from.connection}, "sequence_number": {strconv.FormatInt(from.next, 10)}}.Encode()
	}
	ctx, cancel := context.WithCancel(ctx)
	dialer := websocket.Dialer{
		Proxy:            http.ProxyFromEnvironment,
		HandshakeTimeout: a.timing.silence,
		NetDialContext: func(dialing context.Context, network, host string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(dialing, network, host)
			if err == nil {
				context.AfterFunc(ctx, func() { conn.Close() }) // ends a handshake as well as a read
			}
			return conn, err
		},
	}
	// Only a connection that authenticates by header can be resumed.
	conn, response, err := dialer.DialContext(ctx, address.String(), http.Header{"Authorization": {"Bearer " + a.client.AuthToken}})
	if response != nil {
		response.Body.Close()
	}
	if err != nil {
		cancel()
		return nil, errSocket
	}
	conn.SetReadLimit(maxFrame)
	s := &socket{conn: conn, silence: a.timing.silence, cancel: cancel}
	s.pinger.Go(func() { s.ping(ctx, a.timing.ping) })
	return s, nil
}

// ping uses the API's action and not a control frame: the server goes on
// answering those after it has revoked the token and stopped sending events.
func (s *socket) ping(ctx context.Context, every time.Duration) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for seq := 1; ; seq++ {
		if s.conn.WriteMessage(websocket.TextMessage, []byte(`{"action":"ping","seq":`+strconv.Itoa(seq)+`}`)) != nil {
			return
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// read skips what it cannot decode; if that was an event, the next one shows the gap.
func (s *socket) read() (frame, error) {
	if s.conn.SetReadDeadline(time.Now().Add(s.silence)) != nil {
		return frame{}, errSocket
	}
	for {
		var f frame
		_, data, err := s.conn.ReadMessage()
		switch {
		case err != nil:
			return f, errSocket
		case json.Unmarshal(data, &f) != nil:
		case f.Event == "" && f.Status != model.StatusOk:
			return f, errSocket
		default:
			return f, nil
		}
	}
}

func (s *socket) close() {
	s.cancel()
	s.conn.Close()
	s.pinger.Wait()
}
