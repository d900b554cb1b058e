package trust

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/safefile"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
)

// A Name says whose record it is.
type Name struct {
	// Client is empty for a config that belongs to none.
	Client, Server string
}

// variantMark sets off what tells apart servers whose names were guessed.
const variantMark = "~"

// Guessed names a server that has no name of its own by a label, and what it runs.
func Guessed(label string, command []string) Name {
	return Name{Server: label + variantMark + catalog.Digest(rawjson.Must(command))}
}

// Label is the server as the user knows it.
func (n Name) Label() string {
	if i := strings.LastIndex(n.Server, variantMark); i >= 0 && len(n.Server[i+1:]) == len(catalog.Digest(nil)) {
		return n.Server[:i]
	}
	return n.Server
}

const keyPrefix, keySuffix = "trusted/", ".json"

func (n Name) key() string {
	return keyPrefix + url.QueryEscape(n.Server) + "@" + url.QueryEscape(n.Client) + keySuffix
}

// Files keeps records in the data folder, a file each. They are not in the
// database, so that a start need not open it, and damage stays with one server.
type Files struct{ Dir string }

func (f Files) path(key string) string { return filepath.Join(f.Dir, filepath.FromSlash(key)) }

// GetRecord implements [Keeper].
func (f Files) GetRecord(_ context.Context, _, key string) ([]byte, error) {
	data, err := os.ReadFile(f.path(key))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	return data, err
}

// swapping lines up this process's own writers, which would otherwise poll the lock file against each other.
var swapping sync.Mutex

// SwapRecord implements [Keeper].
func (f Files) SwapRecord(ctx context.Context, owner, key string, old, value []byte) (swapped bool, err error) {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	swapping.Lock()
	defer swapping.Unlock()
	err = safefile.Locked(ctx, f.path(keyPrefix+".lock"), func() error {
		current, err := f.GetRecord(ctx, owner, key)
		if err != nil || !bytes.Equal(current, old) {
			return err
		}
		swapped = true
		return safefile.Write(f.path(key), value, safefile.Options{})
	})
	return swapped && err == nil, err
}

// Folder returns where the records are.
func (f Files) Folder() string { return f.path(keyPrefix) }

// Names returns the servers that have a record.
func (f Files) Names() (names []Name, err error) {
	entries, err := os.ReadDir(f.Folder())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		server, client, _ := strings.Cut(strings.TrimSuffix(e.Name(), keySuffix), "@")
		var n Name
		n.Server, _ = url.QueryUnescape(server) // a name that is not ours fails the test below
		n.Client, _ = url.QueryUnescape(client)
		if n.key() == keyPrefix+e.Name() {
			names = append(names, n)
		}
	}
	return names, err
}
