package mattermost_test

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/adapters/adaptertest"
	"github.com/parleydesk/parley/adapters/mattermost"
	"github.com/parleydesk/parley/discipline"
)

// gate holds websocket handshakes until it is given a token for each.
func (w *world) gate() (fullAdapter, chan<- struct{}) {
	pass := make(chan struct{}, 1)
	pass <- struct{}{}
	return w.connect(w.behind(func(_ http.ResponseWriter, r *http.Request) bool {
		if websocket.IsWebSocketUpgrade(r) {
			select {
			case <-pass:
			case <-r.Context().Done():
				return true
			}
		}
		return false
	})), pass
}

func TestResumesOnlyWhenNothingWasMissed(t *testing.T) {
	w := newWorld(t)
	a, pass := w.gate()
	r := w.listen(a)
	for _, c := range []struct {
		missed  int
		resumed bool
	}{{0, true}, {3, true}, {300, false}, {1, true}} {
		w.say("sync")
		r.message()
		w.Interrupt()
		expect(r, disconnected{})
		for i := range c.missed {
			w.say(strconv.Itoa(i))
		}
		pass <- struct{}{}
		expect(r, connected{c.resumed})
		for i := 0; c.resumed && i < c.missed; i++ {
			equal(t, "replayed", r.message().Text, strconv.Itoa(i))
		}
	}
	w.Drop(false)
	expect(r, disconnected{})
	pass <- struct{}{}
	expect(r, connected{false})
}

func TestNoticesASilentSocket(t *testing.T) {
	w := newWorld(t)
	mattermost.Hurry(w.adapter, 4*time.Second)
	r := w.listen(w.adapter)
	w.Drop(true)
	expect(r, disconnected{})
	expect(r, connected{false})
	id := w.say("still there?")
	equal(t, "message", r.message().ID, id)
}

func TestAFailedLookUpLosesNoMessage(t *testing.T) {
	w := newWorld(t)
	r := w.listen(w.adapter)
	w.FailReads(true)
	id := w.say("@desk when?")
	expect(r, disconnected{})
	w.FailReads(false)
	for {
		switch call := next[any](r).(type) {
		case disconnected:
		case connected:
			if !call.resumed { // the server had not yet seen the old socket close
				missed, _, err := w.adapter.History(t.Context(), top(w.shared), time.Time{}, 1)
				if err != nil || missed[0].ID != id {
					t.Fatal(missed, err)
				}
				return
			}
		default:
			r.calls <- call
			equal(t, "message", r.message().ID, id)
			return
		}
	}
}

func TestARefusedLookUpEarnsTheLeastAndStopsNothing(t *testing.T) {
	w := newWorld(t)
	r := w.listen(w.connect(w.behind(func(rw http.ResponseWriter, r *http.Request) bool {
		refuse := !websocket.IsWebSocketUpgrade(r) && !strings.HasSuffix(r.URL.Path, "/me")
		if refuse {
			rw.WriteHeader(http.StatusBadRequest)
		}
		return refuse
	})))
	w.Say(adaptertest.Utterance{From: w.buyer, In: w.private, Text: "@desk hold ~room-1"})
	if m := r.message(); m.Author.Side != discipline.SideOutside || !m.MentionsAgent || m.ChannelRefs != nil {
		t.Errorf("got %+v", m)
	}
}

func TestAGapInTheNumbersCallsForCatchingUp(t *testing.T) {
	w := newWorld(t)
	r := w.listen(w.connect(w.behind(func(rw http.ResponseWriter, r *http.Request) bool {
		if !websocket.IsWebSocketUpgrade(r) {
			return false
		}
		conn := must(new(websocket.Upgrader).Upgrade(rw, r, nil))
		defer conn.Close()
		for _, frame := range []string{
			`{"event":"hello","data":{"connection_id":"c"},"seq":0}`,
			`{"event":"posted","data":{"post":"{broken"},"seq":1}`,
			`{"event":"posted","data":{"post":"null"},"seq":2}`,
			`{"event":"typing","data":`,
			`{"event":"typing","data":{},"seq":4}`,
		} {
			_ = conn.WriteMessage(websocket.TextMessage, []byte(frame))
		}
		for {
			if _, _, err := conn.ReadMessage(); err != nil {
				return true
			}
		}
	})))
	expect(r, disconnected{})
	expect(r, connected{false})
}

func TestKeepsTryingARefusedSocket(t *testing.T) {
	w := newWorld(t)
	var tries atomic.Int32
	w.listen(w.connect(w.behind(func(rw http.ResponseWriter, r *http.Request) bool {
		refuse := websocket.IsWebSocketUpgrade(r) && tries.Add(1) <= 3
		if refuse {
			rw.WriteHeader(http.StatusServiceUnavailable)
		}
		return refuse
	})))
	equal(t, "tries", tries.Load(), 4)
}

func TestABadTokenIsFatal(t *testing.T) {
	w := newWorld(t)
	r := w.listen(w.adapter)
	w.RevokeToken()
	expect(r, disconnected{})
	for _, err := range []error{next[returned](r).err, next[returned](w.start(w.adapter)).err} {
		failsAs(t, err, adapters.Refused, "invalid_token")
		if !strings.Contains(err.Error(), "Bot Accounts") {
			t.Errorf("no remedy in %q", err)
		}
	}
	_, err := w.adapter.Identify(t.Context())
	failsAs(t, err, adapters.Refused, "invalid_token")
}

func TestListenEndsDuringAHandshake(t *testing.T) {
	w := newWorld(t)
	ctx, cancel := context.WithCancel(t.Context())
	a := w.connect(w.behind(func(_ http.ResponseWriter, r *http.Request) bool {
		if websocket.IsWebSocketUpgrade(r) {
			cancel()
			<-r.Context().Done()
		}
		return false
	}))
	mattermost.Hurry(a, time.Hour)
	equal(t, "error", a.Listen(ctx, recorder{}), nil)
}

func TestEveryReplicaGetsEveryMessageInOrder(t *testing.T) {
	w := newWorld(t)
	replicas := []recorder{w.listen(w.adapter), w.listen(w.connect(w.Settings())), w.listen(w.connect(w.Settings()))}
	equal(t, "sockets", w.Sockets(), 3)
	var ids []string
	for range 1000 {
		ids = append(ids, w.say("@desk when?"))
	}
	for _, r := range replicas {
		for i, id := range ids {
			if r.message().ID != id {
				t.Fatalf("message %d is out of place", i)
			}
		}
	}
}
