// Package session remembers what one conversation has already been sent.
package session

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"
)

// DefaultTTL is how long an idle session lives.
const DefaultTTL = 2 * time.Hour

// A Store keeps small expiring records, each private to its owner. It may drop
// the least recently used ones to stay within a bound.
type Store interface {
	// LoadSession returns a record's fields, or none if it is unknown or has
	// expired, and makes it live for another ttl.
	LoadSession(ctx context.Context, owner, key string, ttl time.Duration) (map[string]string, error)
	// SaveSession merges fields into a record, making it if need be, and makes it live for ttl.
	SaveSession(ctx context.Context, owner, key string, fields map[string]string, ttl time.Duration) error
}

// idField holds a session's id, both in its own record and in an alias of it.
const idField = "id"

// maxIDLength keeps whatever a model makes up as an id out of the store's keys.
const maxIDLength = 64

// A Ref says how to find a session.
type Ref struct {
	Owner string
	// ID is the id that the caller passed, if any. It wins over Alias.
	ID string
	// Alias is a name that the session goes by without the model's help: a
	// conversation or a connection.
	Alias string
}

// A Session is one request's copy of a session.
type Session struct {
	ID string

	store   Store
	owner   string
	ttl     time.Duration
	alias   string // to be pointed at a new session on Save
	sent    map[string]string
	changes map[string]string
}

// Open finds the session that ref names, or starts a new one. It returns a
// usable, empty session even with an error, so that a store that is away costs
// repeated schemas and nothing else.
func Open(ctx context.Context, store Store, ref Ref, ttl time.Duration) (*Session, error) {
	s := &Session{ID: ref.ID, store: store, owner: ref.Owner, ttl: ttl, changes: map[string]string{}}
	var err error
	if ref.ID == "" && ref.Alias != "" {
		sum := sha256.Sum256([]byte(ref.Alias))
		s.alias = "alias_" + hex.EncodeToString(sum[:16])
		var fields map[string]string
		fields, err = store.LoadSession(ctx, ref.Owner, s.alias, ttl)
		s.ID = fields[idField]
	}
	if strings.HasPrefix(s.ID, "sess_") && len(s.ID) <= maxIDLength {
		if s.sent, err = store.LoadSession(ctx, ref.Owner, s.ID, ttl); len(s.sent) > 0 {
			s.alias = ""
			return s, nil
		}
	}
	// 80 random bits: the id is also bound to its owner, and the model pays for its length.
	s.ID = "sess_" + strings.ToLower(rand.Text()[:16])
	s.changes[idField] = s.ID
	return s, err
}

// Has reports whether the session was sent this version of item.
func (s *Session) Has(item, version string) bool {
	return s.sent[item] == version || s.changes[item] == version
}

// Mark notes that this version of item is being sent.
func (s *Session) Mark(item, version string) { s.changes[item] = version }

// Save stores the marks.
func (s *Session) Save(ctx context.Context) error {
	if len(s.changes) == 0 {
		return nil
	}
	if err := s.store.SaveSession(ctx, s.owner, s.ID, s.changes, s.ttl); err != nil || s.alias == "" {
		return err
	}
	return s.store.SaveSession(ctx, s.owner, s.alias, map[string]string{idField: s.ID}, s.ttl)
}
