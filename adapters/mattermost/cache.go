package mattermost

import (
	"sync"
	"time"
)

// cache is a bounded map whose entries expire. When full it drops an arbitrary one.
type cache[V any] struct {
	size     int
	lifetime time.Duration

	mu      sync.Mutex
	entries map[string]entry[V]
	forgot  time.Time
}

type entry[V any] struct {
	value V
	read  time.Time
}

func newCache[V any](size int, lifetime time.Duration) *cache[V] {
	return &cache[V]{size: size, lifetime: lifetime, entries: map[string]entry[V]{}}
}

func (c *cache[V]) get(key string) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e, ok := c.entries[key]; ok && time.Since(e.read) < c.lifetime {
		return e.value, true
	}
	return value, false
}

// put takes the time at which the look-up began, so that a slow one cannot bring
// back what an event has since made stale.
func (c *cache[V]) put(key string, value V, read time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !read.After(c.forgot) {
		return
	}
	delete(c.entries, key)
	for other := range c.entries {
		if len(c.entries) < c.size {
			break
		}
		delete(c.entries, other)
	}
	c.entries[key] = entry[V]{value, read}
}

func (c *cache[V]) forget(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.entries, key)
	c.forgot = time.Now()
}

func (c *cache[V]) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.entries)
	c.forgot = time.Now()
}
