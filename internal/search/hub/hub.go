// Package hub owns finding and downloading models. It keeps them in the Hugging Face cache,
// so a model that another program has fetched is not fetched again.
package hub

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Client reads and fills one cache from one hub.
type Client struct {
	Cache    string // the folder that holds "models--OWNER--NAME"
	Endpoint string
	Token    string
	Offline  bool
	// Stall is how long a download may go without a byte before it is tried again.
	Stall time.Duration
	HTTP  *http.Client
}

const defaultStall = time.Minute

// FromEnv returns a client that is set up by the variables of Hugging Face's own.
func FromEnv() (*Client, error) {
	userHome, homeErr := os.UserHomeDir()
	folder := func(name string) string {
		dir := os.Getenv(name)
		if rest, ok := strings.CutPrefix(filepath.ToSlash(dir)+"/", "~/"); ok && homeErr == nil {
			return filepath.Join(userHome, rest)
		}
		return dir
	}
	home, cache := folder("HF_HOME"), cmp.Or(folder("HF_HUB_CACHE"), folder("HUGGINGFACE_HUB_CACHE"))
	if base := folder("XDG_CACHE_HOME"); home == "" && base != "" {
		home = filepath.Join(base, "huggingface")
	} else if home == "" && homeErr == nil {
		home = filepath.Join(userHome, ".cache", "huggingface")
	}
	if home == "" && cache == "" {
		return nil, fmt.Errorf("no folder to keep models in (%w); set HF_HOME", homeErr)
	}
	offline := strings.ToUpper(cmp.Or(os.Getenv("HF_HUB_OFFLINE"), os.Getenv("TRANSFORMERS_OFFLINE")))
	c := &Client{
		Cache:    cmp.Or(cache, filepath.Join(home, "hub")),
		Endpoint: strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"),
		Token:    strings.TrimSpace(os.Getenv("HF_TOKEN")),
		Offline:  slices.Contains([]string{"1", "ON", "YES", "TRUE"}, offline),
		Stall:    defaultStall,
		HTTP:     &http.Client{},
	}
	if seconds, err := strconv.ParseInt(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"), 10, 32); err == nil && seconds > 0 {
		c.Stall = time.Duration(seconds) * time.Second
	}
	return c, nil
}

// A Model says which files of a repository are wanted.
type Model struct {
	Repo string // "owner/name"
	// Commit, if set, pins the model: every file then has its Sum and Size.
	Commit string
	// Files are installed in order, and the last one completes the model.
	Files []File
}

// A File is one file of a model.
type File struct {
	Name     string
	Optional bool
	// Sum is the hub's name for the contents, in hex: their SHA-256 for a large file, and
	// their Git object id for a small one.
	Sum  string
	Size int64
}

// ValidRepo reports whether name has the form "owner/name".
func ValidRepo(name string) bool {
	valid := func(part string) bool {
		return part != "" && part[0] != '.' && !strings.Contains(part, "--") && !strings.Contains(part, "..") &&
			!strings.ContainsFunc(part, func(r rune) bool {
				return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789-_.", r) && (r < 'A' || r > 'Z')
			})
	}
	owner, rest, _ := strings.Cut(name, "/")
	return valid(owner) && valid(rest)
}

func repoFolder(repo string) string { return "models--" + strings.ReplaceAll(repo, "/", "--") }

func (c *Client) path(m Model, parts ...string) string {
	return filepath.Join(c.Cache, repoFolder(m.Repo), filepath.Join(parts...))
}

// Find returns the folder of m if it is in the cache. It only looks at names.
func (c *Client) Find(m Model) (dir string, ok bool) {
	main, _ := os.ReadFile(c.path(m, "refs", "main")) // without it there is only the pinned commit to try
	for _, commit := range []string{m.Commit, strings.TrimSpace(string(main))} {
		if dir := c.path(m, "snapshots", commit); isHex(commit, commitDigits) && Complete(dir, m) {
			return dir, true
		}
	}
	return "", false
}

// Complete reports whether dir has every file that m requires.
func Complete(dir string, m Model) bool {
	return !slices.ContainsFunc(m.Files, func(f File) bool {
		_, err := os.Stat(filepath.Join(dir, f.Name))
		return err != nil && !f.Optional
	})
}

// ExpectedSHA256 returns the checksum that a file in the cache should have, or "" if it is unknown.
func ExpectedSHA256(m Model, dir, name string) string {
	sum := ""
	if i := slices.IndexFunc(m.Files, func(f File) bool { return f.Name == name }); i >= 0 && filepath.Base(dir) == m.Commit {
		sum = m.Files[i].Sum
	} else if target, err := os.Readlink(filepath.Join(dir, name)); err == nil {
		sum = filepath.Base(target)
	}
	if !isHex(sum, sha256Digits) {
		return ""
	}
	return sum
}

const commitDigits, sha256Digits = 40, 64

func isHex(s string, digits int) bool {
	return len(s) == digits && strings.Trim(s, "0123456789abcdef") == ""
}

// ErrOffline means that a model is missing and HF_HUB_OFFLINE forbids fetching it.
var ErrOffline = errors.New("HF_HUB_OFFLINE is set; unset it to download the model")
