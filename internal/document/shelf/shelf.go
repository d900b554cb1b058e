// Package shelf is the cache of documents on disk: bounded, private to the user,
// and safe to share between processes or to delete at any time.
package shelf

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/safefile"
)

const (
	// DefaultLimit holds the indexes of some 50,000 pages.
	DefaultLimit = 512 << 20
	// maxIdle is how long an entry is kept unused, and maxEntries keeps a look at them all quick.
	maxIdle    = 30 * 24 * time.Hour
	maxEntries = 20_000
)

// A Shelf is one owner's view of the cache, for the length of a call. A nil Shelf keeps nothing.
type Shelf struct {
	dir, owner string
	limit      int64
	grown      atomic.Bool
}

// New returns the shelf in dir, or nil if dir is empty. Owners share its room, and nothing else.
func New(dir, owner string, limit int64) *Shelf {
	if dir == "" {
		return nil
	}
	return &Shelf{dir: filepath.Join(dir, "documents"), owner: owner, limit: limit}
}

func (s *Shelf) path(key []string) string {
	sum := sha256.Sum256([]byte(strings.Join(append([]string{s.owner}, key...), "\x00")))
	return filepath.Join(s.dir, hex.EncodeToString(sum[:]))
}

// Get returns an entry, or nil.
func (s *Shelf) Get(key ...string) []byte {
	if s == nil {
		return nil
	}
	data, _ := os.ReadFile(s.touch(key)) // what cannot be read is fetched again
	return data
}

// Open returns an entry to be read in parts, or nil.
func (s *Shelf) Open(key ...string) *os.File {
	if s == nil {
		return nil
	}
	f, _ := os.Open(s.touch(key))
	return f
}

func (s *Shelf) touch(key []string) string {
	path, now := s.path(key), time.Now()
	_ = os.Chtimes(path, now, now) // at worst it is dropped sooner
	return path
}

// Put replaces an entry. A full or read-only disk only makes the next call slower, so it reports nothing.
func (s *Shelf) Put(data []byte, key ...string) {
	if s == nil || int64(len(data)) > s.limit {
		s.Remove(key...)
		return
	}
	s.grown.Store(true)
	_ = safefile.Write(s.path(key), data, safefile.Options{})
}

// Remove drops an entry.
func (s *Shelf) Remove(key ...string) {
	if s != nil {
		_ = os.Remove(s.path(key))
	}
}

// Close drops the entries that were used longest ago, until the rest are within the limits.
func (s *Shelf) Close() {
	if s == nil || !s.grown.Load() {
		return
	}
	entries, _ := os.ReadDir(s.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for i, f := range files {
		size += f.Size()
		if size > s.limit || i >= maxEntries || time.Since(f.ModTime()) > maxIdle {
			_ = os.Remove(filepath.Join(s.dir, f.Name()))
		}
	}
}
