package discord

import (
	"context"
	"net/url"
	"time"

	"github.com/parleydesk/parley/adapters"
)

// SetPause replaces the wait between connections to the gateway.
func SetPause(a adapters.Adapter, pause func(context.Context, time.Duration)) {
	a.(*adapter).pause = pause
}

// MayDownload asks the guard about a URL, without fetching it.
func MayDownload(a adapters.Adapter, u *url.URL) bool { return a.(*adapter).rest.isOwnHost(u) }
