package policy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
)

// Roles maps each role to its tools, with inheritance resolved. The zero value
// has no roles, and so permits everything.
type Roles struct {
	sets     map[string]Set
	inherits []string // the roles that another role names
}

// NewRoles resolves the definitions. An entry that names another role takes on
// all of its entries, denials too.
func NewRoles(definitions map[string][]string) (Roles, error) {
	r := Roles{sets: map[string]Set{}}
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		if name == "" {
			return Roles{}, errors.New("a role has an empty name; give it one")
		}
		if _, err := r.resolve(definitions, name, nil); err != nil {
			return Roles{}, err
		}
	}
	return r, nil
}

func (r *Roles) resolve(definitions map[string][]string, name string, path []string) (Set, error) {
	if set, done := r.sets[name]; done {
		return set, nil
	}
	if slices.Contains(path, name) {
		return Set{}, fmt.Errorf("roles inherit in a cycle (%s); remove one of these entries", strings.Join(append(path, name), " -> "))
	}
	var set Set
	for _, entry := range definitions[name] {
		var part Set
		var err error
		if _, isRole := definitions[entry]; isRole {
			r.inherits = append(r.inherits, entry)
			if part, err = r.resolve(definitions, entry, append(path, name)); err != nil {
				return Set{}, err
			}
		} else if _, isRole := definitions[strings.TrimPrefix(entry, "!")]; isRole {
			return Set{}, fmt.Errorf("role %q: %s is a role, which cannot be denied; deny its tools by pattern", name, entry[1:])
		} else if part, err = NewSet([]string{entry}); err != nil {
			return Set{}, fmt.Errorf("role %q: %w", name, err)
		}
		set.allow, set.deny = union(set.allow, part.allow), union(set.deny, part.deny)
	}
	r.sets[name] = set
	return set, nil
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Configured reports whether there are any roles.
func (r Roles) Configured() bool { return len(r.sets) > 0 }

// Names returns the roles, sorted.
func (r Roles) Names() []string { return slices.Sorted(maps.Keys(r.sets)) }

// Defined reports whether role is one of the roles.
func (r Roles) Defined(role string) bool {
	_, ok := r.sets[role]
	return ok
}

// Check returns an error that lists the roles, unless role is empty or defined.
func (r Roles) Check(role string) error {
	switch {
	case role == "" || r.Defined(role):
		return nil
	case !r.Configured():
		return fmt.Errorf("role %q is not defined; add it under roles", role)
	}
	return fmt.Errorf("role %q is not defined; the roles are %s", role, strings.Join(r.Names(), ", "))
}

// Set returns what role permits: everything when there are no roles, and
// nothing when there are and role is not among them.
func (r Roles) Set(role string) Set {
	if !r.Configured() {
		return Set{allow: []string{"*"}}
	}
	return r.sets[role]
}

// Shadowed returns the entries that name both a role and a tool. The role wins.
func (r Roles) Shadowed(tools []*catalog.Tool) (names []string) {
	for _, t := range tools {
		if slices.Contains(r.inherits, t.Name) {
			names = append(names, t.Name)
		}
	}
	return names
}
