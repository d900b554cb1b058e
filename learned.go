package mcpack

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/safefile"
)

const (
	learnedRetention = 90 * 24 * time.Hour
	learnedPattern   = "learned-%x.json"
	// maxLearners bounds the callers whose choices are kept in memory.
	maxLearners = 1000
)

// learnedRecords keeps each caller's choices: in a file of dir, or in memory if there is none.
type learnedRecords struct {
	dir string

	mu      sync.Mutex
	byOwner map[string][]byte
}

func (r *learnedRecords) path(owner string) string {
	return filepath.Join(r.dir, fmt.Sprintf(learnedPattern, sha256.Sum256([]byte(owner))))
}

func (r *learnedRecords) GetRecord(_ context.Context, owner, _ string) ([]byte, error) {
	if r.dir == "" {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.byOwner[owner], nil
	}
	value, err := os.ReadFile(r.path(owner))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return value, err
}

func (r *learnedRecords) PutRecord(_ context.Context, owner, _ string, value []byte, _ time.Duration) error {
	if r.dir != "" {
		return safefile.Write(r.path(owner), value, safefile.Options{})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byOwner == nil {
		r.byOwner = map[string][]byte{}
	}
	for other := range r.byOwner {
		if len(r.byOwner) < maxLearners {
			break
		}
		delete(r.byOwner, other)
	}
	r.byOwner[owner] = value
	return nil
}

// Forget erases what the ranking has learned from all callers.
func (h *Handle) Forget() error {
	r := h.learned
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.byOwner)
	if r.dir == "" {
		return nil
	}
	names, err := fs.Glob(os.DirFS(r.dir), "learned-*.json")
	for _, name := range names {
		err = errors.Join(err, os.Remove(filepath.Join(r.dir, name)))
	}
	return err
}
