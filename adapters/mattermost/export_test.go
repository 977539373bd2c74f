package mattermost

import (
	"time"

	"github.com/parleydesk/parley/adapters"
)

// Hurry shortens an adapter's pings and back-off, and sets how long a socket may be silent.
func Hurry(a adapters.Adapter, silence time.Duration) {
	a.(*adapter).timing = timing{ping: 50 * time.Millisecond, silence: silence, firstRetry: 20 * time.Millisecond, latestRetry: 100 * time.Millisecond}
}
