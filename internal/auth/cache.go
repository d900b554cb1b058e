package auth

import (
	"sync"
	"time"
)

// maxCached bounds the cache to a few megabytes. A token that is dropped is verified again.
const maxCached = 10_000

// A cache holds verified tokens by digest until they expire, since checking a
// signature costs about as much as a whole call.
type cache struct {
	mu      sync.RWMutex
	entries map[digest]cached
}

type cached struct {
	id     Identity
	expiry time.Time
}

func (c *cache) get(sum digest) (Identity, bool) {
	c.mu.RLock()
	entry, ok := c.entries[sum]
	c.mu.RUnlock()
	return entry.id, ok && time.Now().Before(entry.expiry)
}

func (c *cache) put(sum digest, id Identity, expiry time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[digest]cached{}
	}
	if len(c.entries) >= maxCached {
		c.evict()
	}
	c.entries[sum] = cached{id, expiry}
}

// evict drops the expired entries, and then any others until a tenth is free, so
// that this pass is rare.
func (c *cache) evict() {
	now := time.Now()
	for sum, entry := range c.entries {
		if !now.Before(entry.expiry) {
			delete(c.entries, sum)
		}
	}
	for sum := range c.entries {
		if len(c.entries) <= maxCached*9/10 {
			return
		}
		delete(c.entries, sum)
	}
}
