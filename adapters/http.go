package adapters

import (
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/parleydesk/parley/internal/permit"
)

// NewHTTPClient returns a client to hand to a platform's SDK. It writes no
// request body after the context's deadline, follows no redirect, gives up after
// 30 s, and fails with an *Error that says whether the request can have arrived.
// Call its CloseIdleConnections when Listen returns.
func NewHTTPClient() *http.Client {
	base := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 128,
		IdleConnTimeout:     30 * time.Second,
		TLSHandshakeTimeout: 10 * time.Second,
	}
	return &http.Client{
		Transport:     guardedTransport{base},
		Timeout:       30 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type guardedTransport struct{ *http.Transport }

func (t guardedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	var connected atomic.Bool
	r = r.WithContext(httptrace.WithClientTrace(r.Context(), &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}))
	if deadline, ok := r.Context().Deadline(); ok && r.Body != nil && r.Body != http.NoBody {
		r.Body = &guardedBody{r.Body, deadline}
		if again := r.GetBody; again != nil { // net/http uses it only if nothing was written
			r.GetBody = func() (io.ReadCloser, error) {
				body, err := again()
				return &guardedBody{body, deadline}, err
			}
		}
	}
	response, err := t.Transport.RoundTrip(r)
	switch {
	case err == nil:
		return response, nil
	case !connected.Load():
		return nil, &Error{Kind: Retry, Code: "unreachable", Remedy: "check the network and the connection's URL"}
	}
	return nil, &Error{Kind: Unknown, Code: "connection_lost"}
}

// guardedBody reads the clock itself: when a paused process wakes, the goroutine
// that writes may run before the context's timer does.
type guardedBody struct {
	io.ReadCloser
	deadline time.Time
}

func (b *guardedBody) Read(p []byte) (int, error) {
	if permit.Passed(b.deadline) {
		return 0, permit.ErrExpired
	}
	return b.ReadCloser.Read(p)
}
