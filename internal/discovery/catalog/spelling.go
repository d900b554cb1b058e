package catalog

import (
	"slices"
	"strings"
	"unicode"
)

// spellings finds tools by their names as clients rewrite them, each with a prefix and separators of its own.
type spellings struct {
	full map[string][]int // by server and name
	bare map[string][]int // by the name on the server
}

func newSpellings(tools []*Tool, listed []string) *spellings {
	s := &spellings{full: map[string][]int{}, bare: map[string][]int{}}
	add := func(to map[string][]int, name string, doc int) {
		if key := Fold(name); !slices.Contains(to[key], doc) {
			to[key] = append(to[key], doc)
		}
	}
	for doc, t := range tools {
		add(s.bare, t.Original, doc)
		if t.Server != "" {
			add(s.full, t.Server+"_"+t.Original, doc)
		}
		if t.Name == t.Original {
			add(s.bare, listed[doc], doc)
		} else {
			add(s.full, t.Name, doc)
			add(s.full, listed[doc], doc)
		}
	}
	return s
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// Fold writes a name in lower case, with one underscore for each run of separators.
func Fold(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "_")
}

// ownPrefixes end the prefixes that stand for the client or for mcpack, and not for a server.
var ownPrefixes = []string{"mcp", "mcpack", "functions", "tools", "api", "select"}

// Spelled is [Snapshot.Named] for one word, which may have any separators and a client's prefix, as
// mcp__github__get_me and github.get_me do. A prefix that names another server leads to no tool.
func (s *Snapshot) Spelled(word string) []int {
	if docs := s.Named(word); len(docs) > 0 || !strings.ContainsFunc(word, isSeparator) {
		return docs
	}
	names, rest := s.spellings(), Fold(word)
	fromClient := strings.HasPrefix(rest, "mcp_")
	for dropped := ""; rest != ""; dropped, rest, _ = strings.Cut(rest, "_") {
		if docs := names.full[rest]; len(docs) > 0 {
			return slices.Clone(docs)
		}
		docs := slices.Clone(names.bare[rest])
		if dropped != "" && !slices.Contains(ownPrefixes, dropped) {
			// Where tools go by their own names, the prefix is whatever the client calls this server.
			marked := Fold(lastPart(word)) == rest || fromClient && !strings.Contains(word, "__")
			docs = slices.DeleteFunc(docs, func(doc int) bool {
				t := s.Tools[doc]
				return t.Builtin && !fromClient || t.Name != t.Original || !marked
			})
		}
		if len(docs) > 0 {
			return docs
		}
	}
	return nil
}

// lastPart returns what follows the last mark that sets a prefix off.
func lastPart(word string) string {
	word = word[strings.LastIndexAny(word, "./:")+1:]
	if i := strings.LastIndex(word, "__"); i >= 0 {
		return word[i+len("__"):]
	}
	return word
}
