package gateway

import (
	"sync"
	"time"
)

// A taskTable has the tasks that hold their servers, by owner and id.
type taskTable struct {
	mu      sync.Mutex
	byOwner map[string]map[string]*task
}

// open takes over a task's lease, unless its owner has too many.
func (l *taskTable) open(owner, id string, t *task) bool {
	l.close(owner, id, l.find(owner, id)) // its server has given the id again
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.byOwner[owner]) >= maxOpenTasks || l.byOwner[owner][id] != nil {
		return false
	}
	if l.byOwner == nil {
		l.byOwner = map[string]map[string]*task{}
	}
	if l.byOwner[owner] == nil {
		l.byOwner[owner] = map[string]*task{}
	}
	l.byOwner[owner][id] = t
	t.expiry = time.AfterFunc(t.hold, func() { l.close(owner, id, t) })
	return true
}

func (l *taskTable) find(owner, id string) *task {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byOwner[owner][id]
}

// renew has an open task hold its server for d from now.
func (l *taskTable) renew(t *task, d time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t.expiry != nil {
		t.expiry.Reset(d)
	}
}

// close lets go of the server, if t is open.
func (l *taskTable) close(owner, id string, t *task) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t == nil || l.byOwner[owner][id] != t {
		return
	}
	t.expiry.Stop()
	t.expiry = nil
	t.lease.Release()
	delete(l.byOwner[owner], id)
	if len(l.byOwner[owner]) == 0 {
		delete(l.byOwner, owner)
	}
}
