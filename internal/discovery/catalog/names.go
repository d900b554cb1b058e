package catalog

import (
	"slices"
	"strings"
)

const (
	// maxListedName leaves room for the prefix that clients add within their limit of 64.
	maxListedName = 50
	hashDigits    = 8
)

// names resolves the spellings of a snapshot's tools to positions.
type names struct {
	listed []string
	exact  map[string]int   // by Name and by listed name
	bare   map[string][]int // by Original
	folded map[string][]int // by all three, in lower case
}

func newNames(tools []*Tool) *names {
	n := &names{listed: make([]string, len(tools)), exact: make(map[string]int, len(tools)),
		bare: make(map[string][]int, len(tools)), folded: make(map[string][]int, 2*len(tools))}
	claims := make(map[string]int, len(tools))
	for i, t := range tools {
		n.exact[t.Name], n.listed[i] = i, sanitize(t.Name)
		claims[n.listed[i]]++
	}
	for i, t := range tools {
		if name := n.listed[i]; len(name) > maxListedName || name != t.Name && claims[name] > 1 {
			n.listed[i] = name[:min(len(name), maxListedName-hashDigits-1)] + "_" + Digest([]byte(t.Name))[:hashDigits]
		}
		if _, taken := n.exact[n.listed[i]]; !taken {
			n.exact[n.listed[i]] = i
		}
		n.bare[t.Original] = append(n.bare[t.Original], i)
		for _, name := range []string{t.Name, n.listed[i], t.Original} {
			if key := strings.ToLower(name); !slices.Contains(n.folded[key], i) {
				n.folded[key] = append(n.folded[key], i)
			}
		}
	}
	return n
}

func sanitize(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
}

// ListedName is the spelling of Tools[doc] that every client accepts in tools/list.
func (s *Snapshot) ListedName(doc int) string { return s.names().listed[doc] }

// Lookup finds the tool that a call names: by its name, its listed name, or its
// bare name if no other tool has that. It returns nil if there is none.
func (s *Snapshot) Lookup(name string) *Tool {
	n := s.names()
	if i, ok := n.exact[name]; ok {
		return s.Tools[i]
	}
	if docs := n.bare[name]; len(docs) == 1 {
		return s.Tools[docs[0]]
	}
	return nil
}

// Named returns the positions of the tools whose name a query spells out, in
// any letter case and with or without the server; a full match comes first.
func (s *Snapshot) Named(query string) []int {
	n := s.names()
	query = strings.Trim(query, " \t\r\n`'\"")
	docs := slices.Clone(n.folded[strings.ToLower(query)])
	if i, ok := n.exact[query]; ok {
		docs = slices.Insert(slices.DeleteFunc(docs, func(d int) bool { return d == i }), 0, i)
	}
	return docs
}
