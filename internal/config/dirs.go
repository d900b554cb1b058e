package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	homeVariable = "MCPACK_HOME"
	fileName     = "config.json"
)

// Dirs are the folders that mcpack keeps its files in. They may not exist yet.
type Dirs struct {
	Config string
	// Data holds what cannot be made again: history, stored results and logins.
	Data  string
	Cache string
}

// UserDirs returns MCPACK_HOME for everything if it is set, and otherwise the
// system's usual folders.
func UserDirs() (Dirs, error) {
	if home := os.Getenv(homeVariable); home != "" {
		home, err := filepath.Abs(expandHome(home))
		return Dirs{Config: home, Data: home, Cache: filepath.Join(home, "cache")}, err
	}
	config, configErr := os.UserConfigDir()
	cache, cacheErr := os.UserCacheDir()
	if err := errors.Join(configErr, cacheErr); err != nil {
		return Dirs{}, fmt.Errorf("cannot tell where to keep files; set %s to a folder: %w", homeVariable, err)
	}
	data := config
	if runtime.GOOS != "darwin" && runtime.GOOS != "windows" {
		if data = os.Getenv("XDG_DATA_HOME"); !filepath.IsAbs(data) {
			data = expandHome("~/.local/share")
		}
	}
	return Dirs{filepath.Join(config, "mcpack"), filepath.Join(data, "mcpack"), filepath.Join(cache, "mcpack")}, nil
}

// File is the config that is used when no other is named.
func (d Dirs) File() string { return filepath.Join(d.Config, fileName) }

// ClientFile is the config that mcpack init writes for one client.
func (d Dirs) ClientFile(client string) string {
	return filepath.Join(d.Config, "clients", client+".json")
}

// ErrSeveralClients means that a command must be told which client's config to use.
var ErrSeveralClients = errors.New("several clients have a config")

// Find returns the config of client or, if that is empty, config.json or else
// the only client's config. With none of those it returns the path that
// config.json would have. It never looks in the working directory.
func (d Dirs) Find(client string) (string, error) {
	if client != "" {
		if _, err := os.Stat(d.ClientFile(client)); err != nil {
			return "", fmt.Errorf("there is no config for the client %q; run: mcpack init --client %[1]s", client)
		}
		return d.ClientFile(client), nil
	}
	if _, err := os.Lstat(d.File()); !errors.Is(err, fs.ErrNotExist) {
		return d.File(), nil
	}
	entries, _ := os.ReadDir(filepath.Dir(d.ClientFile("")))
	var clients []string
	for _, e := range entries {
		if name, ok := strings.CutSuffix(e.Name(), ".json"); ok && !e.IsDir() {
			clients = append(clients, name)
		}
	}
	switch len(clients) {
	case 0:
		return d.File(), nil
	case 1:
		return d.ClientFile(clients[0]), nil
	}
	return "", fmt.Errorf("%w; choose one with --client %s", ErrSeveralClients, strings.Join(clients, "|"))
}
