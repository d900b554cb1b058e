package session

import (
	"container/list"
	"context"
	"maps"
	"sync"
	"time"
)

// The bounds on records. Losing one only means that schemas are sent again.
const (
	// MaxPerOwner keeps one busy caller from pushing out everyone else's.
	MaxPerOwner = 10_000
	maxRecords  = 50_000
)

type recordKey struct{ owner, key string }

type record struct {
	recordKey
	fields       map[string]string
	expires      time.Time
	inAll, inOwn *list.Element
}

// Memory is a [Store] within one process. Its zero value is ready.
type Memory struct {
	mu      sync.Mutex
	records map[recordKey]*record
	all     list.List // most recently used first
	owners  map[string]*list.List
}

// LoadSession implements [Store].
func (m *Memory) LoadSession(_ context.Context, owner, key string, ttl time.Duration) (map[string]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r := m.renew(recordKey{owner, key}, ttl); r != nil {
		return maps.Clone(r.fields), nil
	}
	return nil, nil
}

// SaveSession implements [Store].
func (m *Memory) SaveSession(_ context.Context, owner, key string, fields map[string]string, ttl time.Duration) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.renew(recordKey{owner, key}, ttl)
	if r == nil {
		r = m.insert(recordKey{owner, key}, ttl)
	}
	maps.Copy(r.fields, fields)
	return nil
}

// Sessions returns the number of live sessions, not counting their aliases.
func (m *Memory) Sessions() (n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range m.records {
		if r.fields[idField] == r.key && time.Now().Before(r.expires) {
			n++
		}
	}
	return n
}

func (m *Memory) renew(key recordKey, ttl time.Duration) *record {
	r := m.records[key]
	if r == nil {
		return nil
	}
	if !time.Now().Before(r.expires) {
		m.remove(r)
		return nil
	}
	r.expires = time.Now().Add(ttl)
	m.all.MoveToFront(r.inAll)
	m.owners[key.owner].MoveToFront(r.inOwn)
	return r
}

func (m *Memory) insert(key recordKey, ttl time.Duration) *record {
	if m.records == nil {
		m.records, m.owners = map[recordKey]*record{}, map[string]*list.List{}
	}
	own := m.owners[key.owner]
	if own == nil {
		own = list.New()
		m.owners[key.owner] = own
	}
	r := &record{recordKey: key, fields: map[string]string{}, expires: time.Now().Add(ttl)}
	r.inAll, r.inOwn = m.all.PushFront(r), own.PushFront(r)
	m.records[key] = r
	if own.Len() > MaxPerOwner {
		m.remove(own.Back().Value.(*record))
	}
	m.evict()
	return r
}

func (m *Memory) evict() {
	for now := time.Now(); m.all.Len() > 0; {
		oldest := m.all.Back().Value.(*record)
		if m.all.Len() <= maxRecords && now.Before(oldest.expires) {
			return
		}
		m.remove(oldest)
	}
}

func (m *Memory) remove(r *record) {
	delete(m.records, r.recordKey)
	m.all.Remove(r.inAll)
	own := m.owners[r.owner]
	if own.Remove(r.inOwn); own.Len() == 0 {
		delete(m.owners, r.owner)
	}
}
