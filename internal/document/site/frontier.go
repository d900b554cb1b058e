package site

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpack-dev/mcpack/internal/search/passage"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

const (
	// maxMentions bounds the memory that links take, and the time to rank them.
	maxMentions = 150_000
	// What a link's promise is multiplied by if it leaves the folder of the first
	// page, as those to other versions and languages do, or leads to a side page.
	outsideShare, sideShare = 0.25, 0.4
	// sameShapeShare applies for each page read whose address differs only in numbers or its query, as a calendar's do.
	sameShapeShare = 0.8
)

// A target is a page that is known by its links.
type target struct {
	url      *url.URL
	mentions []passage.Text
	contents passage.Text // its own words, if the site publishes them
	depth    int
	hub      float64 // from 0 to 1: how much its name suggests a list of pages
	taken    bool

	promise, coverage float64
}

// A frontier holds a site's known pages, and says which to read next.
type frontier struct {
	query   string
	folder  string // the path that the first page is under
	targets []*target
	byKey   map[string]*target
	said    map[[3]string]bool
	shapes  map[string]int
	hubs    int // how many more may be read for their links alone
}

func newFrontier(query string, home *url.URL, hubs int) *frontier {
	return &frontier{
		query: query, folder: home.Path[:strings.LastIndex(home.Path, "/")+1], hubs: hubs,
		byKey: map[string]*target{}, said: map[[3]string]bool{}, shapes: map[string]int{},
	}
}

// keyOf is the same for the usual spellings of one page's address.
func keyOf(u *url.URL) string {
	key := strings.TrimSuffix(strings.TrimSuffix(u.Path, "index.html"), "/") + "?" + u.RawQuery
	if isRouted("#" + u.Fragment) {
		route, _, _ := strings.Cut(u.Fragment, "?")
		key += strings.Trim(route, "/!")
	}
	return key
}

func shapeOf(u *url.URL) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, u.Path)
}

func (f *frontier) target(u *url.URL, depth int) *target {
	t := f.byKey[keyOf(u)]
	if t == nil {
		t = &target{url: u, depth: depth, mentions: []passage.Text{{Title: f.pathWords(u)}}}
		f.byKey[keyOf(u)], f.targets = t, append(f.targets, t)
	}
	return t
}

func (f *frontier) pathWords(u *url.URL) string {
	return strings.TrimPrefix(strings.TrimSuffix(u.Path, path.Ext(u.Path)), f.folder)
}

// mention records a link that was found depth links away from the first page.
func (f *frontier) mention(l link, depth int) {
	key := [3]string{keyOf(l.to), l.text, l.around}
	if f.said[key] || len(f.said) >= maxMentions {
		return
	}
	f.said[key] = true
	t := f.target(l.to, depth)
	t.hub = max(t.hub, hubLikeness(l))
	t.mentions = append(t.mentions, passage.Text{Title: l.text, Context: f.pathWords(l.to) + " " + l.to.Fragment, Body: l.around})
}

// hubLikeness judges by its name whether a link leads to a list of the site's pages.
func hubLikeness(l link) float64 {
	const nameWords = 4
	words, file := rank.Words(l.text), strings.TrimSuffix(path.Base(l.to.Path), path.Ext(l.to.Path))
	named := func(names ...string) bool {
		return slices.Contains(names, file) || len(words) > 0 && len(words) <= nameWords && slices.Contains(names, words[len(words)-1])
	}
	switch {
	case l.to.Fragment != "" && !isRouted("#"+l.to.Fragment):
		return 0
	case named("contents", "toc", "sitemap", "genindex", "bookindex"), isIndex(words):
		return 1
	case named("documentation", "docs", "documents", "manual", "reference", "guide", "guides", "handbook", "api", "topics"):
		return 0.6
	}
	return 0
}

// isIndex tells the name of a book's index from that of a page about another kind, such as CREATE INDEX.
func isIndex(words []string) bool {
	const kinds = " index general keyword alphabetical concept subject topic full complete site module function command option api "
	return slices.Contains(words, "index") && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(kinds, " "+word+" ") })
}

// waiting returns the pages that have not been read, most promising first.
func (f *frontier) waiting() []*target {
	waiting := slices.DeleteFunc(slices.Clone(f.targets), func(t *target) bool { return t.taken })
	for _, t := range waiting {
		t.promise, t.coverage = 0, 0
	}
	f.weigh(func(t *target) []passage.Text { return t.mentions })
	f.weigh(func(t *target) []passage.Text {
		if t.contents.Body == "" {
			return nil
		}
		return []passage.Text{t.contents}
	})
	for _, t := range waiting {
		t.promise = (t.promise + 0.01/float64(1+t.depth)) * f.share(t)
	}
	slices.SortStableFunc(waiting, func(a, b *target) int { return cmp.Compare(b.promise, a.promise) })
	return waiting
}

// weigh adds to each page's promise up to 1, for the best of its texts.
func (f *frontier) weigh(textsOf func(*target) []passage.Text) {
	var texts []passage.Text
	ends := make([]passage.Page, len(f.targets))
	for i, t := range f.targets {
		texts = append(texts, textsOf(t)...)
		ends[i].End = len(texts)
	}
	if len(texts) == 0 {
		return
	}
	index := passage.NewIndex(passage.Words(len(texts), func(i int) passage.Text { return texts[i] }).Lookup(), ends)
	matches, weighed := index.Keywords(f.query), map[*target]bool{}
	for _, m := range matches {
		if t := f.targets[index.Page(m.Passage)]; !weighed[t] {
			weighed[t] = true
			t.promise, t.coverage = t.promise+m.Score/matches[0].Score, max(t.coverage, m.Coverage)
		}
	}
}

func (f *frontier) share(t *target) float64 {
	share := 1.0
	if !strings.HasPrefix(t.url.Path, f.folder) {
		share *= outsideShare
	}
	if isSide(strings.TrimPrefix(t.url.Path, f.folder)) {
		share *= sideShare
	}
	for range f.shapes[shapeOf(t.url)] {
		share *= sameShapeShare
	}
	return share
}

// take picks up to n of the waiting pages. Up to half are picked for their links, while those are still wanted.
func (f *frontier) take(waiting []*target, n int) (batch []*target) {
	worth := func(t *target) float64 { return t.hub * f.share(t) }
	hubs := slices.DeleteFunc(slices.Clone(waiting), func(t *target) bool { return worth(t) <= outsideShare })
	slices.SortStableFunc(hubs, func(a, b *target) int { return cmp.Or(cmp.Compare(worth(b), worth(a)), a.depth-b.depth) })
	hubs = hubs[:min(len(hubs), f.hubs, n/2)]
	f.hubs -= len(hubs)
	for _, t := range slices.Concat(hubs, waiting) {
		if !t.taken && len(batch) < n {
			t.taken, batch = true, append(batch, t)
			f.shapes[shapeOf(t.url)]++
		}
	}
	return batch
}
