package catalog

import (
	"bytes"
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

// A Snapshot is a set of tools at one moment. A role's view of the catalogue is
// a Snapshot of its own, so tools outside the role cannot sway its ranking.
type Snapshot struct {
	// Tools is sorted by name. A [rank.Hit] refers to a position in it.
	Tools []*Tool

	servers   map[string]*server
	names     func() *names
	spellings func() *spellings
	index     func() *rank.Index
	forModel  func() *Snapshot
}

type server struct {
	size  int
	tools func() *Snapshot
}

// New makes a snapshot. Of tools that share a name, the first is kept.
func New(tools []*Tool) *Snapshot {
	tools = slices.Clone(tools)
	slices.SortStableFunc(tools, func(a, b *Tool) int { return cmp.Compare(a.Name, b.Name) })
	s := &Snapshot{Tools: slices.CompactFunc(tools, func(a, b *Tool) bool { return a.Name == b.Name })}
	s.servers = map[string]*server{}
	for _, t := range s.Tools {
		if !s.HasServer(t.Server) {
			own := func(other *Tool) bool { return other.Server == t.Server }
			s.servers[t.Server] = &server{tools: sync.OnceValue(func() *Snapshot { return s.Filter(own) })}
		}
		s.servers[t.Server].size++
	}
	s.names = sync.OnceValue(func() *names { return newNames(s.Tools) })
	s.spellings = sync.OnceValue(func() *spellings { return newSpellings(s.Tools, s.names().listed) })
	s.index = sync.OnceValue(s.buildIndex)
	s.forModel = sync.OnceValue(func() *Snapshot { return s.Filter(func(t *Tool) bool { return !t.AppOnly }) })
	return s
}

// ForModel returns the snapshot without the tools that only an app's view may call.
func (s *Snapshot) ForModel() *Snapshot { return s.forModel() }

// Filter returns the snapshot of the tools that keep accepts: s itself if that is all.
func (s *Snapshot) Filter(keep func(*Tool) bool) *Snapshot {
	tools := slices.DeleteFunc(slices.Clone(s.Tools), func(t *Tool) bool { return !keep(t) })
	if len(tools) == len(s.Tools) {
		return s
	}
	return New(tools)
}

// Baseline is what a client would be sent without mcpack: the number of tools,
// and the length of a tools/list array that holds them whole.
func (s *Snapshot) Baseline() (tools, chars int) {
	for _, t := range s.Tools {
		if !t.Builtin {
			tools, chars = tools+1, chars+t.chars
		}
	}
	return tools, chars + len("[]") + max(tools-1, 0)
}

// HasServer reports whether any tool here is that server's.
func (s *Snapshot) HasServer(name string) bool { return s.servers[name] != nil }

// OfServer returns the snapshot of one server's tools.
func (s *Snapshot) OfServer(name string) *Snapshot {
	if !s.HasServer(name) {
		return New(nil)
	}
	return s.servers[name].tools()
}

// ServerSize returns how many tools a server has here, which must be some.
func (s *Snapshot) ServerSize(name string) int { return s.servers[name].size }

// Search ranks the tools by keyword and returns the best limit.
func (s *Snapshot) Search(query string, limit int) []rank.Hit {
	return s.index().Search(query, limit)
}

// Keywords returns the index behind [Snapshot.Search].
func (s *Snapshot) Keywords() *rank.Index { return s.index() }

// NameCoverage is the [rank.Field.Coverage] of a tool's name, which no other field has.
const NameCoverage = 0.3

// searchFields says what of a tool is indexed. A name says most about a tool;
// descriptions range from a line to pages, so their length is marked down most.
var searchFields = []struct {
	rank.Field
	text func(*Tool) string
}{
	{rank.Field{Weight: 3, LengthNorm: 0.3, Coverage: NameCoverage}, func(t *Tool) string { return t.Original }},
	{rank.Field{Weight: 2}, func(t *Tool) string { return t.Server }},
	{rank.Field{Weight: 1, LengthNorm: 0.5}, func(t *Tool) string { return t.Title }},
	{rank.Field{Weight: 0.5, LengthNorm: 0.5}, (*Tool).Summary},
	{rank.Field{Weight: 0.8, LengthNorm: 0.75}, func(t *Tool) string { return t.Description }},
	{rank.Field{Weight: 0.3, LengthNorm: 0.6}, func(t *Tool) string { return strings.Join(t.Params, " ") }},
	{rank.Field{Weight: 0.3, LengthNorm: 0.6}, (*Tool).paramText},
}

func (s *Snapshot) buildIndex() *rank.Index {
	fields := make([]rank.Field, len(searchFields))
	for i, f := range searchFields {
		fields[i] = f.Field
	}
	x := rank.New(fields, len(s.Tools), func(doc, field int) string { return searchFields[field].text(s.Tools[doc]) })
	x.Thesaurus = thesaurus
	return x
}

//go:embed lexicon.txt
var lexicon string

var thesaurus = sync.OnceValue(func() rank.Thesaurus { return rank.NewThesaurus(lexicon) })

// paramText is what the arguments say of themselves. Tools that take a "method"
// or an "action" name their abilities only here.
func (t *Tool) paramText() string {
	var few [1024]byte
	text := few[:0]
	for _, p := range t.properties {
		text = append(rawjson.AppendText(text, rawjson.Field(p.Value, "description")), ' ')
		if bytes.Contains(p.Value, []byte(`"enum"`)) {
			text = append(text, rawjson.Field(p.Value, "enum")...)
		}
	}
	return string(text)
}
