package script

import (
	"context"
	"errors"
	"sync"
	"time"
)

// A Clock is a script's own time, which stands still while the user is asked.
// Its time limit and its timers go by it, and no call starts during a pause.
type Clock struct {
	turn chan struct{} // full during a pause
	over chan struct{} // closed when the script has ended

	mu      sync.Mutex
	spent   time.Duration // up to since
	since   time.Time
	resumed chan struct{} // nil while it runs
}

// NewClock returns a running clock.
func NewClock() *Clock {
	return &Clock{turn: make(chan struct{}, 1), over: make(chan struct{}), since: time.Now()}
}

var errOver = errors.New("the script has ended")

// Pause stops the clock until resume is called. Pauses take turns, so the user
// has one question at a time, and none that a script which has ended left behind.
func (c *Clock) Pause(ctx context.Context) (resume func(), err error) {
	select {
	case c.turn <- struct{}{}:
	case <-c.over:
		return nil, errOver
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if c.ended() {
		<-c.turn
		return nil, errOver
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.spent += time.Since(c.since)
	c.resumed = make(chan struct{})
	return c.resume, nil
}

func (c *Clock) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.resumed)
	c.since, c.resumed = time.Now(), nil
	<-c.turn
}

func (c *Clock) ended() bool {
	select {
	case <-c.over:
		return true
	default:
		return false
	}
}

// read returns the time spent and, during a pause, what tells of its end.
func (c *Clock) read() (time.Duration, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.resumed != nil {
		return c.spent, c.resumed
	}
	return c.spent + time.Since(c.since), nil
}

// sleep waits until d has passed and the clock runs. It reports false if ctx ended first.
func (c *Clock) sleep(ctx context.Context, d time.Duration) bool {
	start, _ := c.read()
	for ctx.Err() == nil {
		now, resumed := c.read()
		var due <-chan time.Time
		if resumed == nil {
			if now-start >= d {
				return true
			}
			due = time.After(d - (now - start))
		}
		select {
		case <-due:
		case <-resumed:
		case <-ctx.Done():
		}
	}
	return false
}
