package slack

import (
	"time"

	"github.com/parleydesk/parley/adapters"
)

// PingEvery lets a test find a dead socket sooner.
func PingEvery(a adapters.Adapter, interval time.Duration) { a.(*adapter).pingEvery = interval }
