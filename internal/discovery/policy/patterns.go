// Package policy decides which tools a role may use, and matches the patterns
// that roles, pinned, confirm and readOnly are written in.
package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
)

// The classes of tool that a pattern can name.
const (
	readOnlyClass    = "@readonly"
	destructiveClass = "@destructive"
)

// A Set is a list of patterns. It holds a tool that some pattern matches and no
// "!pattern" does, whatever their order. The zero Set is empty.
type Set struct {
	allow, deny []string
}

// NewSet reads entries: names, globs with * and ?, classes, and any of those after "!".
func NewSet(entries []string) (Set, error) {
	var s Set
	for _, entry := range entries {
		pattern, denied := strings.CutPrefix(entry, "!")
		switch {
		case pattern == "":
			return Set{}, fmt.Errorf("%q is an empty pattern; give a tool's name or a glob such as github__*", entry)
		case pattern[0] == '@' && pattern != readOnlyClass && pattern != destructiveClass:
			return Set{}, fmt.Errorf("%q is not a class of tools; use %s or %s", pattern, readOnlyClass, destructiveClass)
		case denied:
			s.deny = append(s.deny, pattern)
		default:
			s.allow = append(s.allow, pattern)
		}
	}
	return s, nil
}

// Has reports whether the set holds t.
func (s Set) Has(t *catalog.Tool) bool { return matchesAny(s.allow, t) && !s.Denies(t) }

// Denies reports whether a "!pattern" matches t.
func (s Set) Denies(t *catalog.Tool) bool { return matchesAny(s.deny, t) }

// Allowed returns the patterns that add tools to the set.
func (s Set) Allowed() []string { return s.allow }

// Unmatched returns the entries that match none of tools: likely typos.
func (s Set) Unmatched(tools []*catalog.Tool) (entries []string) {
	for i, pattern := range slices.Concat(s.allow, s.deny) {
		if pattern[0] == '@' || slices.ContainsFunc(tools, func(t *catalog.Tool) bool { return Glob(pattern, t.Name) }) {
			continue
		}
		if i >= len(s.allow) {
			pattern = "!" + pattern
		}
		entries = append(entries, pattern)
	}
	return entries
}

// A Reach is how a set relates to tools whose names are not known yet.
type Reach int

// The values of a Reach.
const (
	Never Reach = iota
	// Perhaps means that it depends on what the tools turn out to be.
	Perhaps
	// ByName means that the set names the prefix, or all tools.
	ByName
)

// Reaches says whether the set can hold tools whose names start with prefix.
func (s Set) Reaches(prefix string) Reach {
	covers := func(pattern string) bool { return strings.HasSuffix(pattern, "*") && Glob(pattern, prefix) }
	if slices.ContainsFunc(s.deny, covers) {
		return Never
	}
	reach := Never
	for _, pattern := range s.allow {
		wild := strings.IndexAny(pattern, "*?")
		switch {
		case strings.HasPrefix(pattern, prefix) || covers(pattern):
			return ByName
		case pattern[0] == '@' || wild >= 0 && strings.HasPrefix(prefix, pattern[:wild]):
			reach = Perhaps
		}
	}
	return reach
}

func matchesAny(patterns []string, t *catalog.Tool) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		switch pattern {
		case readOnlyClass:
			return t.ReadOnly
		case destructiveClass:
			return t.Destructive()
		}
		return Glob(pattern, t.Name)
	})
}

// Glob matches name against a pattern in which * is any text and ? any one
// character. Unlike path.Match it gives no meaning to / [ or \, which tools'
// names may hold.
func Glob(pattern, name string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		return pattern == name
	}
	p, n := []rune(pattern), []rune(name)
	pi, ni, star, resume := 0, 0, -1, 0
	for ni < len(n) {
		switch {
		case pi < len(p) && p[pi] == '*':
			star, resume, pi = pi, ni, pi+1
		case pi < len(p) && (p[pi] == '?' || p[pi] == n[ni]):
			pi, ni = pi+1, ni+1
		case star >= 0:
			resume++
			pi, ni = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(string(p[pi:]), "*") == ""
}
