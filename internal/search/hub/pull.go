package hub

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/base/safefile"
)

// PullOptions are the hooks of [Client.Pull]. Either may be nil.
type PullOptions struct {
	// Progress is told how many of the model's bytes are on disk, while any are being fetched.
	Progress func(done, total int64)
	// Check sees the folder before the last file, the large one, is fetched, and may refuse it.
	Check func(dir string) error
}

// Pull makes sure that the cache holds m, verified, and returns its folder. It fetches only
// what is missing or damaged, and resumes a download that was cut off. The model appears to
// [Client.Find] only once it is whole. Several processes may pull at once.
func (c *Client) Pull(ctx context.Context, m Model, o PullOptions) (dir string, err error) {
	if !ValidRepo(m.Repo) {
		return "", fmt.Errorf("%q is not a model's name, such as OWNER/NAME", m.Repo)
	}
	if m.Commit == "" {
		if dir, ok := c.Find(m); ok && c.Offline {
			return dir, nil
		}
		if m, err = c.resolve(ctx, m); err != nil {
			return "", err
		}
		defer func() {
			if err == nil { // last of all, since it moves readers from an older commit to this one
				err = writeRef(c.path(m, "refs", "main"), m.Commit)
			}
		}()
	}
	dir = c.path(m, "snapshots", m.Commit)
	var done, total int64
	for _, f := range m.Files {
		total += f.Size
	}
	progress := func(n int64) {
		if o.Progress != nil {
			o.Progress(done+n, total)
		}
	}
	for i, f := range m.Files {
		if i == len(m.Files)-1 && o.Check != nil {
			if err := o.Check(dir); err != nil {
				return "", err
			}
		}
		if err := c.install(ctx, m, f, filepath.Join(dir, f.Name), progress); err != nil {
			return "", fmt.Errorf("%s: %w", f.Name, err)
		}
		done += f.Size
	}
	return dir, nil
}

// resolve pins m to what the hub has now.
func (c *Client) resolve(ctx context.Context, m Model) (Model, error) {
	if c.Offline {
		return m, ErrOffline
	}
	wanted, revision := m.Files, "main"
	m.Files = nil
	// Required files go first, so that a wrong name fails as such.
	for _, optional := range []bool{false, true} {
		for _, f := range wanted {
			if f.Optional != optional {
				continue
			}
			commit, err := c.describe(ctx, m.Repo, revision, &f)
			if optional && errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return m, fmt.Errorf("%s: %w", f.Name, err)
			}
			m.Commit, revision, m.Files = commit, commit, append(m.Files, f)
		}
	}
	order := func(f File) int { return slices.IndexFunc(wanted, func(w File) bool { return w.Name == f.Name }) }
	slices.SortFunc(m.Files, func(a, b File) int { return order(a) - order(b) })
	return m, nil
}

// install puts f at path, by way of the cache's blob for it.
func (c *Client) install(ctx context.Context, m Model, f File, path string, progress func(int64)) error {
	if verify(path, f) == nil {
		return nil
	}
	if c.Offline {
		return ErrOffline
	}
	blob := c.path(m, "blobs", f.Sum)
	lock := filepath.Join(c.Cache, ".locks", repoFolder(m.Repo), f.Sum+".lock") // the one that Python takes
	for _, file := range []string{blob, path, lock} {
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return fmt.Errorf("%w; set HF_HOME to a folder that can be written", err)
		}
	}
	return safefile.Locked(ctx, lock, func() error { return c.link(ctx, m, f, blob, path, progress) })
}

// link points path at blob, which it downloads if need be.
func (c *Client) link(ctx context.Context, m Model, f File, blob, path string, progress func(int64)) error {
	if verify(path, f) == nil { // another process has just done it
		return nil
	}
	if verify(blob, f) != nil {
		if err := c.download(ctx, m, f, blob, progress); err != nil {
			return err
		}
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if target, err := filepath.Rel(filepath.Dir(path), blob); err == nil && os.Symlink(target, path) == nil {
		return nil
	}
	return os.Rename(blob, path) // Windows seldom allows links
}

func writeRef(path, text string) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == text {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return safefile.Write(path, []byte(text), safefile.Options{Mode: 0o644})
}
