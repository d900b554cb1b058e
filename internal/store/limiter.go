package store

import (
	"context"
	"maps"
	"sync"
	"time"
)

// A Limiter keeps rate limits within one process. An owner may spend a whole
// minute's allowance at once, and earns it back evenly. The zero value is ready.
type Limiter struct {
	mu     sync.Mutex
	full   map[string]time.Time // when each owner's allowance is whole again
	tidied time.Time
}

// Allow implements [Store]. A perMinute of 0 is no limit.
func (l *Limiter) Allow(_ context.Context, owner string, perMinute int) (wait time.Duration, err error) {
	if perMinute <= 0 {
		return 0, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if l.full == nil {
		l.full = map[string]time.Time{}
	}
	if now.Sub(l.tidied) > time.Minute {
		maps.DeleteFunc(l.full, func(_ string, full time.Time) bool { return full.Before(now) })
		l.tidied = now
	}
	debt := max(l.full[owner].Sub(now), 0) + time.Minute/time.Duration(perMinute)
	if debt > time.Minute {
		return debt - time.Minute, nil
	}
	l.full[owner] = now.Add(debt)
	return 0, nil
}
