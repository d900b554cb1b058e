package packtools

import (
	"slices"
	"sync"
	"time"
)

const (
	// cacheTTL is how long a document waits for its next page to be asked for.
	cacheTTL = 5 * time.Minute

	// The cache holds this much, or else only the newest document.
	cacheBytes     = 64 << 20
	cacheDocuments = 256
)

// cacheKey is everything that decides a document's text, and who may see it.
type cacheKey struct {
	owner, source, query, pages string
	full, noLinks               bool
}

// cache holds documents that are being read page by page, so that their pages
// come from one fetch and fit together. The zero value is empty.
type cache struct {
	mu      sync.Mutex
	entries []*cacheEntry // least recently used first
}

type cacheEntry struct {
	key    cacheKey
	doc    pager
	size   int
	expiry *time.Timer // a timer, so that an idle server gives the memory back
}

func (c *cache) get(key cacheKey) pager {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.entries, func(e *cacheEntry) bool { return e.key == key })
	if i < 0 {
		return nil
	}
	e := c.entries[i]
	e.expiry.Reset(cacheTTL)
	c.entries = append(slices.Delete(c.entries, i, i+1), e)
	return e.doc
}

func (c *cache) put(key cacheKey, doc pager) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.removeLocked(key)
	own := doc.Size()
	size := own
	for _, e := range c.entries {
		size += e.size
	}
	for len(c.entries) >= cacheDocuments || size > cacheBytes && len(c.entries) > 0 {
		size -= c.entries[0].size
		c.removeLocked(c.entries[0].key)
	}
	c.entries = append(c.entries, &cacheEntry{key, doc, own, time.AfterFunc(cacheTTL, func() { c.remove(key) })})
}

func (c *cache) remove(key cacheKey) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.removeLocked(key)
}

func (c *cache) removeLocked(key cacheKey) {
	if i := slices.IndexFunc(c.entries, func(e *cacheEntry) bool { return e.key == key }); i >= 0 {
		c.entries[i].expiry.Stop()
		c.entries = slices.Delete(c.entries, i, i+1)
	}
}
