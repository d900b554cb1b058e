package health

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/mcpack-dev/mcpack/internal/base/safefile"
)

// strayAge is when a lock with no report beside it is no longer about to get one.
const strayAge = 10 * time.Second

// A Folder holds this machine's reports: ID.json, beside the ID.lock that its
// gateway holds. They are not in the database, so that they can tell of its faults.
type Folder struct{ Dir string }

// FolderIn returns the folder within the data folder.
func FolderIn(dataDir string) Folder { return Folder{filepath.Join(dataDir, "health")} }

func (f Folder) path(id, ext string) string { return filepath.Join(f.Dir, id+ext) }

// claim takes a gateway's lock, and clears away what dead ones have left.
func (f Folder) claim(id string) (*flock.Flock, error) {
	if err := os.MkdirAll(f.Dir, 0o700); err != nil {
		return nil, err
	}
	_, _ = f.reports()
	lock := flock.New(f.path(id, ".lock"))
	if locked, err := lock.TryLock(); !locked {
		return nil, errors.Join(errors.New("cannot lock "+lock.Path()), err)
	}
	return lock, nil
}

func (f Folder) write(id string, report []byte) error {
	if safefile.Write(f.path(id, ".json"), report, safefile.Options{}) == nil {
		return nil
	}
	_ = os.Remove(f.path(id, ".json")) // it is no longer true, and on a full disk it makes the room
	return safefile.Write(f.path(id, ".json"), report, safefile.Options{})
}

func (f Folder) remove(id string) {
	_ = os.Remove(f.path(id, ".json")) // without its lock it counts for nothing
	_ = os.Remove(f.path(id, ".lock"))
}

// reports returns those of the gateways that live, and removes the others.
func (f Folder) reports() (all [][]byte, err error) {
	entries, err := os.ReadDir(f.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		id, isLock := strings.CutSuffix(e.Name(), ".lock")
		if !isLock {
			continue
		}
		report, readErr := os.ReadFile(f.path(id, ".json"))
		if info, err := e.Info(); readErr != nil && (err != nil || time.Since(info.ModTime()) < strayAge) {
			continue // trying the lock now could keep its gateway from taking it
		}
		lock := flock.New(f.path(id, ".lock"), flock.SetFlag(os.O_RDONLY))
		free, lockErr := lock.TryRLock()
		if lock.Close(); free {
			f.remove(id)
		} else if lockErr == nil && readErr == nil {
			all = append(all, report)
		} else if lockErr == nil {
			err = errors.New("a running gateway cannot write its report, so its servers may show as idle; free some space in " + f.Dir)
		}
	}
	return all, err
}
