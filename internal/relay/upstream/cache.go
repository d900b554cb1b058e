package upstream

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/safefile"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/config/secrets"
)

const (
	// cacheVersion is the format of a cache file. Any other is ignored and replaced.
	cacheVersion = "1"
	// orphanAge is when a file that no config refreshes any more is removed.
	orphanAge = 60 * 24 * time.Hour
)

// A cache is the file that holds one server's listing. Its age is the file's.
// Writes are atomic, so any number of processes can share it.
type cache struct {
	path   string // empty for none
	masker *secrets.Masker
	mu     *sync.Mutex
}

func newCache(dir string, def config.Server, masker *secrets.Masker) cache {
	c := cache{masker: masker, mu: &sync.Mutex{}}
	if dir != "" {
		c.path = filepath.Join(dir, "catalogs", identity(def)+".json")
	}
	return c
}

// identity is a digest of what decides which server a definition reaches.
func identity(def config.Server) string {
	dir := ""
	if def.Type == config.Stdio {
		dir, _ = filepath.Abs(def.Cwd) // without a working directory, relative paths fail alike
	}
	sum := sha256.Sum256(rawjson.Must([]any{def.Type, def.Command, def.Args, def.Env, def.Withheld, dir, def.URL, def.Headers}))
	return hex.EncodeToString(sum[:16])
}

// load returns a nil listing if there is no usable file.
func (c cache) load() (*Listing, dialect, time.Duration) {
	info, err := os.Stat(c.path)
	if err != nil {
		return nil, "", 0
	}
	data, err := os.ReadFile(c.path)
	if data = c.masker.Unseal(data); err != nil || !rawjson.Valid(data) {
		return nil, "", 0
	}
	file := rawjson.ObjectOf(data)
	if string(file.Get("version")) != cacheVersion {
		return nil, "", 0
	}
	l := &Listing{Instructions: file.Text("instructions"), Capabilities: file.Object("capabilities"), Lists: map[string][]json.RawMessage{}}
	for _, kind := range listKinds() {
		l.Lists[kind.method] = file.Array(kind.field)
	}
	return l, dialect(file.Text("dialect")), time.Since(info.ModTime())
}

func (c cache) save(l *Listing, d dialect) error {
	if c.path == "" {
		return nil
	}
	file := rawjson.Object{
		{Key: "version", Value: json.RawMessage(cacheVersion)}, {Key: "dialect", Value: rawjson.Quote(string(d))},
		{Key: "instructions", Value: rawjson.Quote(l.Instructions)}, {Key: "capabilities", Value: l.Capabilities.JSON()},
	}
	for _, kind := range listKinds() {
		file = file.With(kind.field, rawjson.Array(l.Lists[kind.method]))
	}
	c.removeOrphans()
	return safefile.Write(c.path, c.masker.Seal(file.JSON()), safefile.Options{})
}

func (c cache) removeOrphans() {
	entries, _ := os.ReadDir(filepath.Dir(c.path)) // there may be no folder yet
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > orphanAge && strings.Contains(e.Name(), ".json") {
			_ = os.Remove(filepath.Join(filepath.Dir(c.path), e.Name())) // another process may have been first
		}
	}
}
