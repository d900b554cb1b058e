package downstream

import (
	"context"
	"sync"
	"time"
)

const (
	// A legacy session lives this long without a request or an open stream.
	sessionIdle = 2 * time.Hour
	// Past maxOwnerSessions, an owner's longest unused session ends; its client opens another.
	maxOwnerSessions = 2000
)

// A session is a legacy client between its HTTP requests.
type session struct {
	*Client
	owner string

	// Guarded by the table's lock.
	open     int
	lastUsed time.Time
	expiry   *time.Timer
	hangUp   context.CancelFunc // ends its GET stream
}

// A sessionTable finds sessions by owner first, so that one caller's id means nothing from another.
type sessionTable struct {
	mu      sync.Mutex
	byOwner map[string]map[string]*session
}

func (t *sessionTable) add(c *Client, owner string) *session {
	s := &session{Client: c, owner: owner, open: 1, lastUsed: time.Now()}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byOwner == nil {
		t.byOwner = map[string]map[string]*session{}
	}
	if t.byOwner[owner] == nil {
		t.byOwner[owner] = map[string]*session{}
	}
	if own := t.byOwner[owner]; len(own) >= maxOwnerSessions {
		var oldest *session
		for _, other := range own {
			if oldest == nil || other.lastUsed.Before(oldest.lastUsed) {
				oldest = other
			}
		}
		t.drop(oldest)
	}
	t.byOwner[owner][c.ID] = s
	s.expiry = time.AfterFunc(sessionIdle, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if s.open == 0 {
			t.drop(s)
		}
	})
	return s
}

// use returns a session that must be released, or nil.
func (t *sessionTable) use(owner, id string) *session {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.byOwner[owner][id]
	if s != nil {
		s.open++
		s.lastUsed = time.Now()
	}
	return s
}

func (t *sessionTable) release(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s.open--; s.ctx.Err() == nil {
		s.expiry.Reset(sessionIdle)
	}
}

// listen makes hangUp the way to end the session's one GET stream, ending an
// earlier one, whose peer may have vanished without a word.
func (t *sessionTable) listen(s *session, hangUp context.CancelFunc) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s.hangUp != nil {
		s.hangUp()
	}
	s.hangUp = hangUp
}

func (t *sessionTable) end(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.drop(s)
}

func (t *sessionTable) drop(s *session) {
	s.close()
	s.expiry.Stop()
	if delete(t.byOwner[s.owner], s.ID); len(t.byOwner[s.owner]) == 0 {
		delete(t.byOwner, s.owner)
	}
}
