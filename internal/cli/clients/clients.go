// Package clients puts the servers of MCP clients behind mcpack, and back. It
// knows where each client keeps its config and what an entry there means, and
// it edits those files without disturbing a byte that is not its business.
package clients

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/config"
)

// A Client is a program that runs MCP servers, by its name on the command line.
type Client string

// The clients that init knows.
const (
	ClaudeCode    Client = "claude-code"
	ClaudeDesktop Client = "claude-desktop"
	Codex         Client = "codex"
	Gemini        Client = "gemini"
	Cursor        Client = "cursor"
	VSCode        Client = "vscode"
)

// All returns every client.
func All() []Client { return []Client{ClaudeCode, ClaudeDesktop, Codex, Gemini, Cursor, VSCode} }

// Names returns the name of every client.
func Names() []string {
	var names []string
	for _, c := range All() {
		names = append(names, string(c))
	}
	return names
}

// Parse returns the client of that name.
func Parse(name string) (Client, error) {
	if !slices.Contains(Names(), name) {
		return "", fmt.Errorf("unknown client %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	return Client(name), nil
}

// Recognize returns the client that gives this name when it connects, or none.
func Recognize(greeting string) Client {
	for _, c := range All() {
		if strings.HasPrefix(strings.ToLower(greeting), c.dialect().greeting) {
			return c
		}
	}
	return ""
}

// Title is the client's name in prose.
func (c Client) Title() string { return c.dialect().title }

// A Host is the machine as one user sees it.
type Host struct {
	OS   string // as runtime.GOOS
	Home string
	// Root is put before the paths of settings that an administrator manages.
	Root string
	// WorkDir is the folder whose project files count.
	WorkDir string
	// Executable is the absolute path that clients start mcpack by.
	Executable string
	// OnPath is whether mcpack can also be started by its name alone.
	OnPath bool
	Dirs   config.Dirs
	// StoreKey puts a secret into the keychain. Only Options.Keychain needs it.
	StoreKey func(name, value string) error
	Getenv   func(name string) string
}

// LocalHost describes this process's user.
func LocalHost(dirs config.Dirs) (Host, error) {
	home, homeErr := os.UserHomeDir()
	self, selfErr := os.Executable()
	if err := errors.Join(homeErr, selfErr); err != nil {
		return Host{}, fmt.Errorf("cannot look for clients: %w", err)
	}
	// A package manager's link survives an upgrade; the file behind it does not.
	for _, name := range []string{"mcpack", os.Args[0]} {
		if path, err := exec.LookPath(name); err == nil && filepath.IsAbs(path) && sameFile(path, self) {
			self = path
			break
		}
	}
	workDir, _ := os.Getwd()
	_, notOnPath := exec.LookPath(gatewayName)
	return Host{OS: runtime.GOOS, Home: home, WorkDir: workDir, Executable: self, OnPath: notOnPath == nil, Dirs: dirs, Getenv: os.Getenv}, nil
}

// File returns the file that holds the client's user-wide servers. It may not exist.
func (h Host) File(c Client) string {
	switch c {
	case ClaudeCode:
		// Early versions kept it inside the folder, and that file still wins.
		return firstFile(filepath.Join(h.claudeDir(), ".config.json"), filepath.Join(h.dir("CLAUDE_CONFIG_DIR", h.Home), ".claude.json"))
	case ClaudeDesktop:
		const name = "claude_desktop_config.json"
		return firstFile(append(h.packagedClaude(name), filepath.Join(h.appData(), "Claude", name))...)
	case Codex:
		return filepath.Join(h.dir("CODEX_HOME", filepath.Join(h.Home, ".codex")), "config.toml")
	case Gemini:
		return filepath.Join(h.dir("GEMINI_CLI_HOME", h.Home), ".gemini", "settings.json")
	case Cursor:
		return filepath.Join(h.Home, ".cursor", "mcp.json")
	}
	if portable := h.dir("VSCODE_PORTABLE", ""); portable != "" {
		return filepath.Join(portable, "user-data", "User", "mcp.json")
	}
	edition := func(name string) string {
		return filepath.Join(h.dir("VSCODE_APPDATA", h.appData()), name, "User", "mcp.json")
	}
	return firstFile(edition("Code"), edition("Code - Insiders"), edition("VSCodium"), edition("Code"))
}

// packagedClaude lists where Windows redirects the files of Claude Desktop's
// MSIX package. The app then ignores the file of the same name in APPDATA.
func (h Host) packagedClaude(name string) []string {
	if h.OS != "windows" {
		return nil
	}
	var files []string
	for _, dir := range children(filepath.Join(h.dir("LOCALAPPDATA", filepath.Join(h.Home, "AppData", "Local")), "Packages"), "Claude_*") {
		files = append(files, filepath.Join(dir, "LocalCache", "Roaming", "Claude", name))
	}
	return files
}

func (h Host) claudeDir() string { return h.dir("CLAUDE_CONFIG_DIR", filepath.Join(h.Home, ".claude")) }

// appData is where desktop programs keep their settings.
func (h Host) appData() string {
	switch h.OS {
	case "windows":
		return h.dir("APPDATA", filepath.Join(h.Home, "AppData", "Roaming"))
	case "darwin":
		return filepath.Join(h.Home, "Library", "Application Support")
	}
	return h.dir("XDG_CONFIG_HOME", filepath.Join(h.Home, ".config"))
}

// dir returns the folder that a variable names, or else fallback.
func (h Host) dir(variable, fallback string) string {
	dir := h.Getenv(variable)
	if dir != "" && !filepath.IsAbs(dir) {
		dir = filepath.Join(h.WorkDir, dir)
	}
	return cmp.Or(dir, fallback)
}

// resolve reads a path from a client's settings: ~ is the home folder, and a relative one starts from dir.
func (h Host) resolve(dir, path string) string {
	if rest, ok := cutTilde(path); ok {
		return h.Home + rest
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func cutTilde(path string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(path, "~")
	return rest, ok && (rest == "" || rest[0] == '/' || rest[0] == '\\')
}

// Short writes a path under the home folder with a tilde, for messages.
func (h Host) Short(path string) string {
	if rest, ok := strings.CutPrefix(path, h.Home+string(filepath.Separator)); ok && h.OS != "windows" {
		return "~/" + rest
	}
	return path
}

// firstFile returns the first path that exists, or else the last.
func firstFile(paths ...string) string {
	if i := slices.IndexFunc(paths, exists); i >= 0 {
		return paths[i]
	}
	return paths[len(paths)-1]
}

// children lists what in dir matches pattern. Unlike filepath.Glob, it takes dir literally.
func children(dir, pattern string) []string {
	var paths []string
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if ok, _ := filepath.Match(pattern, e.Name()); ok {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
