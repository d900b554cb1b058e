package clients

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// recordVersion changes when an older mcpack would misread a record.
const recordVersion = 2

// A record is what undo needs to know of the runs of init for one place.
type record struct {
	Version int    `json:"version"`
	File    string `json:"file"`
	// Mode is empty in version 1, which had only search.
	Mode Mode `json:"mode,omitempty"`
	// Folder is the project, if the record is for one.
	Folder string `json:"folder,omitempty"`
	// Created is whether init made the client's file.
	Created bool `json:"created,omitempty"`
	// Skeleton is mcpack's config as init wrote it, less the servers. It is empty if the user had written one.
	Skeleton string `json:"skeleton,omitempty"`
	// Gateway is mcpack's entry in the client, as init left it.
	Gateway fields   `json:"gateway"`
	Moved   []moved  `json:"moved"`
	Edits   []splice `json:"edits"`
	// Wrapped is the entries that got a prefix, as they were before.
	Wrapped []moved `json:"wrapped,omitempty"`
	// Parked is the entries that were taken out to turn them off, where the client's file has no switch.
	Parked []moved `json:"parked,omitempty"`
	// Hook is the change to Claude Code's settings, if its hook was installed.
	Hook *record `json:"hook,omitempty"`
}

// A moved server is an entry that init took out of the client's file.
type moved struct {
	Name   string `json:"name"`
	Source string `json:"source"`
	Value  fields `json:"value"`
	// Imported is what it became in mcpack's config. It is nil for an entry of mcpack's own that init replaced.
	Imported fields `json:"imported,omitempty"`
}

func (m moved) entry() entry { return entry{name: m.Name, value: m.Value, source: m.Source} }

// named returns the one of that name, or the zero value.
func named(all []moved, name string) moved {
	if i := slices.IndexFunc(all, func(m moved) bool { return m.Name == name }); i >= 0 {
		return all[i]
	}
	return moved{}
}

func without(all []moved, name string) []moved {
	return slices.DeleteFunc(all, func(m moved) bool { return m.Name == name })
}

func replaced(all []moved, m moved) []moved { return append(without(all, m.Name), m) }

// A splice is a stretch of the client's file that init changed. While that
// stretch is intact, undo can give back the very bytes.
type splice struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

func spliceBetween(before, after string) splice {
	// The less of the text around it a splice holds, the more of that text the user can change.
	const context = 8
	head, tail, most := 0, 0, min(len(before), len(after))
	for head < most && before[head] == after[head] {
		head++
	}
	for head+tail < most && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	for more := context; ; more *= 2 {
		if head == 0 {
			tail = max(tail-more, 0)
		}
		for head = max(head-more, 0); head > 0 && !utf8.RuneStart(after[head]); {
			head--
		}
		for tail > 0 && !utf8.RuneStart(after[len(after)-tail]) {
			tail--
		}
		if e := (splice{before[head : len(before)-tail], after[head : len(after)-tail]}); occursOnce(after, e.After) {
			return e
		}
	}
}

func occursOnce(text, part string) bool {
	first := strings.Index(text, part)
	return first >= 0 && first == strings.LastIndex(text, part)
}

// reverse takes the edits out of text, as far as they are intact.
func (r *record) reverse(text string) string {
	for i := len(r.Edits) - 1; i >= 0; i-- {
		if e := r.Edits[i]; occursOnce(text, e.After) {
			text = strings.Replace(text, e.After, e.Before, 1)
		}
	}
	return text
}

func (h Host) recordFile(at Place) string {
	if at.Scope == User {
		return filepath.Join(h.Dirs.Data, "init", string(at.Client)+".json")
	}
	folder, _ := filepath.EvalSymlinks(h.WorkDir)
	return filepath.Join(h.projectRecords(), fmt.Sprintf("%s-%s-%.8x.json", at.Client, at.Scope, sha256.Sum256([]byte(folder))))
}

func (h Host) projectRecords() string { return filepath.Join(h.Dirs.Data, "init", "projects") }

// OtherProjects returns the folders, besides the working one, in which init has set up a client.
func (h Host) OtherProjects() []string {
	var folders []string
	for _, path := range children(h.projectRecords(), "*.json") {
		if folder := readIfValid[record](path).Folder; exists(folder) && !sameFile(folder, h.WorkDir) && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// Recorded reports whether init has set a place up on this machine.
func (h Host) Recorded(at Place) bool { return exists(h.recordFile(at)) }

// readRecord returns the place's record, or a new one if there is none.
func (h Host) readRecord(at Place) (*record, error) {
	path := h.recordFile(at)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		r := &record{File: h.FileOf(at)}
		if at.Scope != User {
			r.Folder = h.WorkDir
		}
		return r, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s: cannot be read: %w", path, cause(err))
	}
	var r record
	if err := decodeJSON(data, &r); r.Version > recordVersion {
		return nil, fmt.Errorf("%s: was written by a newer mcpack (format %d); upgrade mcpack", path, r.Version)
	} else if err != nil || r.Version < 1 || r.File == "" {
		return nil, fmt.Errorf("%s: is damaged; delete it, and undo will work from mcpack's config alone", path)
	}
	r.Mode = cmp.Or(r.Mode, Search)
	return &r, nil
}

func (r *record) save(path string) error {
	r.Version = recordVersion
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(path, append(data, '\n'))
}
