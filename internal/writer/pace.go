package writer

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/internal/pause"
)

// paceBurst is how many posts a quiet channel takes at once.
const paceBurst = 3

// pacer spaces the posts in each channel.
type pacer struct {
	mu   sync.Mutex
	free map[discipline.ID]time.Time // when the channel's whole allowance is back
}

// wait takes a turn, and reports false if ctx ended before it came.
func (p *pacer) wait(ctx context.Context, a *attempt) bool {
	interval := a.conn.Can.PostInterval
	if interval <= 0 || a.Op != adapters.OpPost && a.Part == 0 {
		return true
	}
	p.mu.Lock()
	if p.free == nil {
		p.free = map[discipline.ID]time.Time{}
	}
	now := time.Now()
	ahead := max(p.free[a.To.Channel].Sub(now), 0)
	p.free[a.To.Channel] = now.Add(ahead + interval)
	p.mu.Unlock()
	a.turn = interval
	wait := ahead - (paceBurst-1)*interval
	return wait <= 0 || pause.For(ctx, wait)
}

// refund gives back an unused turn, so that messages which only wait slow no others.
func (p *pacer) refund(a *attempt) {
	if a.turn == 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if free, busy := p.free[a.To.Channel]; busy {
		p.free[a.To.Channel] = free.Add(-a.turn)
	}
}

func (p *pacer) forgetIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(p.free, func(_ discipline.ID, free time.Time) bool { return free.Before(now) })
}
