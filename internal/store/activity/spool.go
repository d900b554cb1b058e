package activity

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/mcpack-dev/mcpack/internal/base/safefile"
)

// maxSpooled bounds the files of a store that stays away for good.
const maxSpooled = 200

// spoolSuffix has the version of a file's format. Any other is left alone.
const spoolSuffix = ".v1.json"

// A Spool is a folder for the calls of processes that ended while their store
// was away. Each store has its own.
type Spool struct{ Dir string }

func (s Spool) files() (paths []string) {
	entries, _ := os.ReadDir(s.Dir) // mostly there is no folder
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), spoolSuffix) {
			paths = append(paths, filepath.Join(s.Dir, e.Name()))
		}
	}
	return paths
}

// Put leaves batches for a later process.
func (s Spool) Put(batches []Batch) error {
	if len(batches) == 0 {
		return nil
	}
	if len(s.files()) >= maxSpooled {
		return errors.New("too many wait already in " + s.Dir)
	}
	data, err := json.Marshal(batches)
	if err != nil {
		return err
	}
	return safefile.Write(filepath.Join(s.Dir, rand.Text()+spoolSuffix), data, safefile.Options{})
}

// Drain moves what waits into the store, unless another process is doing so.
func (s Spool) Drain(ctx context.Context, store Store) error {
	if s.files() == nil {
		return nil
	}
	lock := flock.New(filepath.Join(s.Dir, "lock"))
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	defer lock.Close()
	for _, path := range s.files() {
		var batches []Batch
		data, err := os.ReadFile(path)
		if err == nil && json.Unmarshal(data, &batches) == nil {
			err = store.AddCalls(ctx, batches)
		}
		if err == nil {
			err = os.Remove(path)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
