package discord

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/parleydesk/parley/adapters"
)

const (
	userAgent = "DiscordBot (https://github.com/parleydesk/parley, 1)"
	// A look-up waits out a few short rate limits, so that a long scan can finish.
	readAttempts = 3
	longestWait  = 5 * time.Second
)

// rest calls the HTTP API. Every error that it returns is an *adapters.Error.
type rest struct {
	token string
	base  *url.URL
	plain *http.Client // for the CDN: it knows nothing of the token
	api   *http.Client
	// limitedUntil is the end of a global rate limit, in Unix nanoseconds. Discord
	// bans an address that keeps calling through one.
	limitedUntil atomic.Int64
}

func newREST(token string, base *url.URL) *rest {
	r := &rest{token: token, base: base, plain: adapters.NewHTTPClient()}
	api := *r.plain
	api.Transport = r
	r.api = &api
	return r
}

// RoundTrip turns each unsuccessful status into an error before discordgo can
// see it, which would repeat the request, sleep or log.
func (r *rest) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.plain.Transport.RoundTrip(request)
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	defer response.Body.Close()
	failure, global := classify(response)
	if global {
		r.limitedUntil.Store(time.Now().Add(failure.RetryAfter).UnixNano())
	}
	return nil, failure
}

// do makes one request to one of discordgo's endpoints.
func (r *rest) do(ctx context.Context, method, endpoint string, body any) ([]byte, error) {
	path := strings.TrimPrefix(endpoint, discordgo.EndpointAPI)
	exempt := strings.HasPrefix(path, "interactions/") || strings.HasPrefix(path, "webhooks/")
	if wait := time.Until(time.Unix(0, r.limitedUntil.Load())); wait > 0 && !exempt {
		return nil, &adapters.Error{Kind: adapters.Retry, Code: codeRateLimited, RetryAfter: wait}
	}
	// A session for each request: a shared one's limiter sleeps without regard to
	// ctx, and keeps a bucket for every URL for ever.
	session := discordgo.Session{Token: "Bot " + r.token, Client: r.api, UserAgent: userAgent, Ratelimiter: discordgo.NewRatelimiter()}
	reply, err := session.Request(method, r.base.String()+path, body, discordgo.WithContext(ctx))
	if err != nil {
		return nil, adapters.Classify(err)
	}
	return reply, nil
}

func get[T any](ctx context.Context, r *rest, endpoint string) (T, error) {
	var value T
	for attempt := 1; ; attempt++ {
		reply, err := r.do(ctx, http.MethodGet, endpoint, nil)
		if err == nil {
			err = decode(reply, &value)
			return value, err
		}
		wait := adapters.Classify(err).RetryAfter
		if wait == 0 || wait > longestWait || attempt == readAttempts || ctx.Err() != nil {
			return value, err
		}
		sleep(ctx, wait)
	}
}

func decode[T any](data []byte, into *T) error {
	if json.Unmarshal(data, into) != nil {
		return errUnreadable
	}
	return nil
}

func hasCode(err error, code string) bool {
	failure, ok := errors.AsType[*adapters.Error](err)
	return ok && failure.Code == code
}

func refused(err error) bool {
	return err != nil && adapters.Classify(err).Kind == adapters.Refused
}
