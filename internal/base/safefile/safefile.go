// Package safefile writes files whole or not at all, and locks them between processes.
package safefile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Options say how a file is replaced. The zero value makes it private.
type Options struct {
	// Theirs is for a file that its user also edits: a link is written through,
	// and the mode and owner are kept.
	Theirs bool
	// Mode is the mode of a new file.
	Mode fs.FileMode
}

// Write replaces the file at path, making a private folder for it if need be.
// Readers in any process see the old content or the new.
func Write(path string, data []byte, opts Options) error {
	if target, err := filepath.EvalSymlinks(path); err == nil && opts.Theirs {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+strings.TrimPrefix(filepath.Base(path), ".")+".*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if old, statErr := os.Stat(path); statErr == nil && opts.Theirs {
		err = errors.Join(err, keepOwner(temp, old), temp.Chmod(old.Mode().Perm()))
	} else if opts.Mode != 0 {
		err = errors.Join(err, temp.Chmod(opts.Mode))
	}
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	// Windows cannot replace a file during the instant that another process reads it.
	for try := 0; ; try++ {
		err := os.Rename(temp.Name(), path)
		if err == nil || runtime.GOOS != "windows" || try == 20 {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// Locked runs do while no other process or goroutine holds the lock at path. It
// waits until ctx ends. The lock's file stays, since someone may be waiting on it.
func Locked(ctx context.Context, path string, do func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w", path, err)
	}
	defer lock.Close()
	return do()
}
