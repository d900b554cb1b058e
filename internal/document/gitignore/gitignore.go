// Package gitignore tells which files of a folder git ignores. It never runs
// git, which may not be installed, and obeys commands in a repository's config.
package gitignore

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/fetch"
)

// Rules are the patterns in force in one folder of a walk. Names are relative to the walk's root, with slashes.
type Rules struct {
	patterns []pattern
	root     []string // the walk's root, within its repository
}

type pattern struct {
	segments          []string
	depth             int // of the folder whose file it is from
	negated, dirsOnly bool
}

// Above returns the rules that reach root from its repository and the user's own
// file. If root is itself ignored there are none, since it was asked for by name.
func Above(root string) Rules {
	top, below := root, []string(nil)
	for !exists(filepath.Join(top, ".git")) {
		if top == filepath.Dir(top) {
			return Rules{}
		}
		top, below = filepath.Dir(top), append([]string{filepath.Base(top)}, below...)
	}
	home, _ := os.UserHomeDir()
	settings := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	r := Rules{}.with(filepath.Join(settings, "git", "ignore"), 0).with(filepath.Join(top, ".git", "info", "exclude"), 0)
	for depth, name := range below {
		r = r.with(filepath.Join(top, ".gitignore"), depth)
		if r.Ignore(path.Join(below[:depth+1]...), true) {
			return Rules{}
		}
		top = filepath.Join(top, name)
	}
	r.root = below
	return r
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

// Within adds the rules of the folder dir, which has the given name in the walk.
func (r Rules) Within(dir, name string) Rules {
	return r.with(filepath.Join(dir, ".gitignore"), len(r.segments(name)))
}

func (r Rules) segments(name string) []string {
	if name == "" {
		return r.root
	}
	return slices.Concat(r.root, strings.Split(name, "/"))
}

func (r Rules) with(file string, depth int) Rules {
	if !exists(file) {
		return r
	}
	res, err := fetch.File(file, nil)
	if err != nil {
		return r
	}
	text, _ := res.Text() // what is not text has no patterns
	r.patterns = slices.Clip(r.patterns)
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \r\n")
		if strings.HasSuffix(line, `\`) {
			line += " "
		}
		if line == "" || line[0] == '#' {
			continue
		}
		p := pattern{depth: depth}
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.dirsOnly = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		p.segments = strings.Split(strings.ReplaceAll(strings.TrimPrefix(line, "/"), "[!", "[^"), "/")
		if p.segments[len(p.segments)-1] == "**" {
			p.segments = append(p.segments, "*") // it means what is inside, and not the folder
		}
		r.patterns = append(r.patterns, p)
	}
	return r
}

// Ignore reports whether git ignores an entry of the folder that r is for.
func (r Rules) Ignore(name string, isDir bool) bool {
	segments := r.segments(name)
	for _, p := range slices.Backward(r.patterns) {
		if (isDir || !p.dirsOnly) && matches(p.segments, segments[p.depth:]) {
			return !p.negated
		}
	}
	return false
}

// matches goes back only to the last "**", which is enough, and keeps the time quadratic.
func matches(pattern, name []string) bool {
	p, star, resume := 0, -1, 0
	for n := 0; n < len(name); {
		switch {
		case p < len(pattern) && pattern[p] == "**":
			star, resume, p = p, n, p+1
		case p < len(pattern) && matchesSegment(pattern[p], name[n]):
			p, n = p+1, n+1
		case star < 0:
			return false
		default:
			resume++
			p, n = star+1, resume
		}
	}
	return p == len(pattern)
}

func matchesSegment(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // git takes a malformed pattern to match nothing
	return matched
}
