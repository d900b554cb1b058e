package clients

import (
	"fmt"
	"path/filepath"
)

// A Mode is how a client's servers come to run behind mcpack.
type Mode string

// The modes.
const (
	// Search moves the servers into mcpack's config, behind one entry.
	Search Mode = "search"
	// Wrap leaves each entry where it is, and puts mcpack before its command.
	Wrap Mode = "wrap"
	// Auto moves the servers that can move, and wraps the others.
	Auto Mode = "auto"
	// Direct is no mode of a client, but that of a server which the client runs without mcpack.
	Direct Mode = "direct"
)

// ParseMode returns the mode of that name. The empty name is no choice.
func ParseMode(name string) (Mode, error) {
	switch m := Mode(name); m {
	case "", Search, Wrap, Auto:
		return m, nil
	}
	return "", fmt.Errorf("--mode is %q; use auto, wrap or search", name)
}

// in returns what the mode comes to in a client. One that defers schemas itself gains little from a move.
func (m Mode) in(c Client) Mode {
	if m == Auto && c.dialect().defers {
		return Wrap
	}
	return m
}

// A Scope is which of a client's lists of servers is meant.
type Scope string

// The scopes.
const (
	// User is the servers of every folder.
	User Scope = ""
	// Project is the working folder's file, which others may share through version control.
	Project Scope = "project"
	// Local is what Claude Code keeps for the working folder in the user's own file.
	Local Scope = "local"
)

// A Place is one list of servers of one client.
type Place struct {
	Client Client
	Scope  Scope
}

// ProjectPlaces returns the client's places that belong to the working folder.
func (h Host) ProjectPlaces(c Client) []Place {
	var places []Place
	// In the home folder the project's file is the user's own.
	if at := (Place{c, Project}); c.dialect().project != "" && !sameFile(h.FileOf(at), h.File(c)) {
		places = append(places, at)
	}
	if c == ClaudeCode {
		places = append(places, Place{c, Local})
	}
	return places
}

// FileOf returns the file that holds a place's servers. It may not exist.
func (h Host) FileOf(at Place) string {
	if at.Scope == Project {
		return filepath.Join(h.WorkDir, at.Client.dialect().project)
	}
	return h.File(at.Client)
}

// readPlace reads a place's servers from the file at path.
func (h Host) readPlace(at Place, path string) (*file, error) {
	f, err := readFile(path, at.Client.dialect().section)
	if err != nil || at.Scope != Local {
		return f, err
	}
	f.within = []string{"projects", h.claudeProject(object(f.root, "projects"))}
	f.document, err = f.withText(f.text)
	return f, err
}

// claudeProject returns the key of the working folder among Claude Code's projects. A repository goes by its root.
func (h Host) claudeProject(projects fields) string {
	for _, dir := range h.projectFolders() {
		for _, key := range sortedKeys(projects) {
			if len(object(projects, key, "mcpServers")) > 0 && sameFile(key, dir) {
				return key
			}
		}
	}
	return h.WorkDir
}

// projectFolders returns the working folder and those above it, up to the root of its repository if it is in one.
func (h Host) projectFolders() []string {
	var folders []string
	for dir := h.WorkDir; dir != filepath.Dir(dir) && dir != h.Home; dir = filepath.Dir(dir) {
		folders = append(folders, dir)
		if exists(filepath.Join(dir, ".git")) {
			return folders
		}
	}
	return []string{h.WorkDir}
}
