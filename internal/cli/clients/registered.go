package clients

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A registration is an entry that a client starts mcpack's gateway by.
type registration struct {
	entry
	place string
}

// registrations returns the entries in effect that run the gateway.
func (s *surroundings) registrations(d *document) []registration {
	var found []registration
	note := func(e entry, where string) {
		// A project's entry hides the user's of the same name.
		found = slices.DeleteFunc(found, func(r registration) bool { return r.name == e.name })
		if _, gateway := s.host.gatewayConfig(s.client, e.value); gateway && !turnedOff(e.value) && s.off[strings.ToLower(e.name)] == "" {
			found = append(found, registration{e, fmt.Sprintf("the entry %q in %s", e.name, where)})
		}
	}
	for _, e := range d.entries {
		note(e, s.host.Short(d.path))
	}
	for _, e := range s.scoped {
		if e.active {
			note(e.entry, e.scope)
		}
	}
	slices.SortFunc(found, func(a, b registration) int { return cmp.Compare(a.place, b.place) })
	return found
}

// registered yields every client with its registrations. It skips files that it cannot read.
func registered(h Host) iter.Seq2[*surroundings, []registration] {
	return func(yield func(*surroundings, []registration) bool) {
		for _, c := range All() {
			f, err := readFile(h.File(c), c.dialect().section)
			if err != nil {
				continue
			}
			if s := survey(h, c, f.document); !yield(s, s.registrations(f.document)) {
				return
			}
		}
	}
}

// A Duplicate is a client that runs mcpack more than once, and so lists its tools more than once.
type Duplicate struct {
	Client Client `json:"client"`
	// Places names each registration.
	Places []string `json:"places"`
	Remedy string   `json:"remedy"`
}

// Duplicates returns the clients in which mcpack is registered twice.
func Duplicates(h Host) []Duplicate {
	var found []Duplicate
	for s, entries := range registered(h) {
		d := Duplicate{Client: s.client, Remedy: "remove all but one of these entries"}
		for _, r := range entries {
			d.Places = append(d.Places, r.place)
		}
		for _, id := range s.plugins {
			d.Places, d.Remedy = append(d.Places, "the plugin "+id), "run: claude plugin disable "+id
		}
		if len(d.Places) > 1 {
			found = append(found, d)
		}
	}
	return found
}

// An Orphan is an entry that runs mcpack on a config that is missing, and so fails at start.
type Orphan struct {
	Client          Client
	Message, Remedy string
}

// Orphans returns the orphans of all clients.
func Orphans(h Host) []Orphan {
	var found []Orphan
	for s, entries := range registered(h) {
		for _, r := range entries {
			if o, ok := h.orphan(s.client, r.value, r.place); ok {
				found = append(found, o)
			}
		}
	}
	return found
}

// orphan reports whether an entry is one. subject names the entry in the message.
func (h Host) orphan(c Client, entry fields, subject string) (Orphan, bool) {
	path, gateway := h.gatewayConfig(c, entry)
	// What a variable, a relative path or --client comes to depends on how the client starts mcpack.
	spelled := slices.ContainsFunc(texts(entry["args"]), func(arg string) bool { return strings.HasSuffix(arg, path) })
	if !gateway || !spelled || !filepath.IsAbs(path) || strings.ContainsAny(path, "$%") {
		return Orphan{}, false
	}
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return Orphan{}, false
	}
	o := Orphan{c, fmt.Sprintf("%s runs mcpack on %s, which is missing, so it fails at start", subject, h.Short(path)),
		"restore that file, or correct or remove the entry"}
	if path == h.Dirs.ClientFile(string(c)) {
		o.Remedy = fmt.Sprintf("put the servers back with mcpack init --undo --client %s, then run init again", c)
	}
	return o, true
}
