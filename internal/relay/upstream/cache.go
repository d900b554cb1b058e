package upstream

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

// A cache holds one server's listings. A listing's age is its file's. Writes are
// atomic, so any number of processes can share it.
type cache struct {
	// path has the latest listing made in this folder; empty for no cache.
	path string
	// variants has the latest for each profile, from any folder if the definition depends on none.
	variants string
	masker   *secrets.Masker
}

func newCache(dir string, def config.Server, workDir string, masker *secrets.Masker) cache {
	if dir == "" {
		return cache{}
	}
	folder := ""
	if def.Type == config.Stdio {
		folder = within(workDir, def.Cwd)
	}
	here := identity(def, folder)
	shared := here
	if def.Cwd == "" && !dependsOn(def, workDir) {
		shared = identity(def, "")
	}
	return cache{filepath.Join(ListingsIn(dir), here+".json"), filepath.Join(dir, "variants", shared), masker}
}

// ListingsIn returns the folder of a cache in which a file is replaced whenever a listing is saved.
func ListingsIn(cacheDir string) string { return filepath.Join(cacheDir, "catalogs") }

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// identity is a digest of what decides which server a definition reaches from a folder.
func identity(def config.Server, folder string) string {
	return digest(string(rawjson.Must([]any{def.Type, def.Command, def.Args, def.Env, def.Withheld, folder, def.URL, def.Headers})))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// dependsOn reports whether a command may mean another server in this folder
// than elsewhere: it names something there, or runs what a project defines.
func dependsOn(def config.Server, dir string) bool {
	exists := func(path string) bool {
		_, err := os.Stat(filepath.Join(dir, path))
		return path != "" && !filepath.IsAbs(path) && err == nil
	}
	if slices.Contains([]string{"run", "exec", "start", "compose"}, strings.Join(def.Args[:min(len(def.Args), 1)], "")) && !slices.Contains(def.Args, "--rm") {
		return true
	}
	return slices.ContainsFunc(slices.Concat([]string{def.Command}, def.Args, slices.Collect(maps.Values(def.Env))), func(word string) bool {
		word = word[strings.IndexByte(word, '=')+1:]
		return exists(word) || exists(word+".py") || word != "" && exists(filepath.Join("node_modules", word))
	})
}

// profileOf names the capabilities that a server may list tools by. Settings that change none are left out.
func profileOf(capabilities rawjson.Object) string {
	var names []string
	for _, m := range capabilities {
		for _, inner := range rawjson.ObjectOf(m.Value) {
			if inner.Key != "listChanged" {
				names = append(names, m.Key+"."+inner.Key)
			}
		}
		if m.Key != "extensions" && m.Key != "experimental" {
			names = append(names, m.Key)
		}
	}
	slices.Sort(names)
	return "for " + strings.Join(names, " ")
}

// latest returns the listing to go by until the client is known, or nil.
func (c cache) latest() (*Listing, time.Duration) {
	best, least := c.load(c.path)
	if best != nil || c.path == "" {
		return best, least
	}
	entries, _ := os.ReadDir(c.variants) // there may be no folder yet
	for _, e := range entries {
		if l, age := c.load(filepath.Join(c.variants, e.Name())); l != nil && (best == nil || age < least) {
			best, least = l, age
		}
	}
	return best, least
}

func (c cache) variant(profile string) (*Listing, time.Duration) {
	return c.load(c.variantPath(profile))
}

func (c cache) variantPath(profile string) string {
	return filepath.Join(c.variants, digest(profile)+".json")
}

// load returns a nil listing if there is no usable file.
func (c cache) load(path string) (*Listing, time.Duration) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0
	}
	data, err := os.ReadFile(path)
	data = c.masker.Unseal(data)
	if err != nil || !rawjson.Valid(data) {
		return nil, 0
	}
	file := rawjson.ObjectOf(data)
	if string(file.Get("version")) != cacheVersion {
		return nil, 0
	}
	l := &Listing{
		Instructions: file.Text("instructions"), Capabilities: file.Object("capabilities"), Lists: map[string][]json.RawMessage{},
		dialect: dialect(file.Text("dialect")), profile: cmp.Or(file.Text("profile"), profileOf(nil)), terms: map[string]term{},
	}
	for _, kind := range listKinds() {
		l.Lists[kind.method] = file.Array(kind.field)
		var t [2]int64
		if raw := file.Object("terms").Get(kind.field); raw != nil && json.Unmarshal(raw, &t) == nil {
			l.terms[kind.method] = term{time.Duration(t[0]) * time.Millisecond, time.UnixMilli(t[1])}
		}
	}
	return l, time.Since(info.ModTime())
}

func (c cache) save(l *Listing) error {
	if c.path == "" {
		return nil
	}
	file := rawjson.Object{
		{Key: "version", Value: json.RawMessage(cacheVersion)}, {Key: "dialect", Value: rawjson.Quote(string(l.dialect))},
		{Key: "profile", Value: rawjson.Quote(l.profile)},
		{Key: "instructions", Value: rawjson.Quote(l.Instructions)}, {Key: "capabilities", Value: l.Capabilities.JSON()},
	}
	var terms rawjson.Object
	for _, kind := range listKinds() {
		file = file.With(kind.field, rawjson.Array(l.Lists[kind.method]))
		if t, limited := l.terms[kind.method]; limited {
			terms = terms.With(kind.field, rawjson.Must([2]int64{t.ttl.Milliseconds(), t.end.UnixMilli()}))
		}
	}
	removeOrphans(filepath.Dir(c.path))
	removeOrphans(filepath.Dir(c.variants))
	data := c.masker.Seal(file.With("terms", terms.JSON()).JSON())
	return errors.Join(safefile.Write(c.path, data, safefile.Options{}), safefile.Write(c.variantPath(l.profile), data, safefile.Options{}))
}

// removeOrphans removes the old entries of a folder that are named like ours.
func removeOrphans(dir string) {
	entries, _ := os.ReadDir(dir) // there may be no folder yet
	for _, e := range entries {
		ours := strings.Contains(e.Name(), ".json") || len(e.Name()) == len(digest(""))
		if info, err := e.Info(); err == nil && ours && time.Since(info.ModTime()) > orphanAge {
			_ = os.RemoveAll(filepath.Join(dir, e.Name())) // another process may have been first
		}
	}
}
