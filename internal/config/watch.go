package config

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"time"
)

// pollEvery is how often a watched file is looked at, unless the system can say
// that nothing has happened to it. Polling works on every
// file system, and through editors and symlinks that replace the file.
const pollEvery = 250 * time.Millisecond

// A Watcher notices when a config file changes.
type Watcher struct {
	path string
	seen os.FileInfo // nil while there is no file
	rest func(ctx context.Context, path string, unchanged func() bool)
}

// NewWatcher takes the file as it is now as already read. Call it before
// loading, so that no edit falls between.
func NewWatcher(path string) *Watcher {
	w := &Watcher{path: path, rest: restWhileQuiet}
	w.seen, _ = os.Stat(path)
	return w
}

// Run calls changed with each new version of the file, or with why it cannot be
// used, until ctx ends. A version counts once it has stood for one poll, so a
// half-written file does not. One that loses something of inForce by accident
// cannot be used.
func (w *Watcher) Run(ctx context.Context, inForce func() *Config, changed func(*Config, error)) {
	for previous := w.seen; ; {
		if sameVersion(previous, w.seen) {
			w.rest(ctx, w.path, w.unchanged)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollEvery):
		}
		now, _ := os.Stat(w.path)
		if sameVersion(now, previous) && !sameVersion(now, w.seen) {
			w.seen = now
			changed(w.load(inForce()))
		}
		previous = now
	}
}

func (w *Watcher) unchanged() bool {
	now, _ := os.Stat(w.path)
	return sameVersion(now, w.seen)
}

func (w *Watcher) load(old *Config) (*Config, error) {
	data, err := readConfig(w.path)
	if err != nil {
		return nil, err
	}
	if text := string(bytes.TrimSpace(data)); text == "" || text == "null" {
		return nil, fmt.Errorf("%s is empty or null; write the config again", w.path)
	}
	next, err := Parse(w.path, data)
	if err != nil {
		return nil, err
	}
	if err := checkSuccessor(old, next); err != nil {
		return nil, fmt.Errorf("%s: %w", w.path, err)
	}
	return next, nil
}

func sameVersion(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size() && os.SameFile(a, b)
}
