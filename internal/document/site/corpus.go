package site

import (
	"path"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/outline"
	"github.com/mcpack-dev/mcpack/internal/search/passage"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

const (
	// linkDiscount is for a passage that is all links: it points to an answer, and is none.
	linkDiscount = 0.75
	// sideDiscount is for what stands beside a manual and repeats its words: source code and lists of changes.
	sideDiscount = 0.35
	// sourceDiscount is for the text that a page was made from, when it is published beside it.
	sourceDiscount = 0.6
	titleBytes     = 80
)

// A page is one document of a corpus.
type page struct {
	// Name is a URL, or a path within the folder.
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
	// Stamp changes whenever the file does.
	Stamp string `json:"stamp,omitempty"`
	// Count is the number of its passages.
	Count int  `json:"count,omitempty"`
	Side  bool `json:"side,omitempty"`
	// Problem says why it could not be read, and Note what part of it was not.
	Problem string `json:"problem,omitempty"`
	Note    string `json:"note,omitempty"`

	passages []outline.Passage // unless they are on disk
}

func newPage(name string, doc document.Result) page {
	p := page{Name: name, Title: doc.Title, Note: strings.Join(doc.Notes, " "), passages: outline.Passages(doc)}
	if p.Title == "" && doc.Format == document.Markdown {
		p.Title = outline.Title(doc.Markdown)
	}
	p.Title, p.Count = strings.Clone(str.Clip(p.Title, titleBytes)), len(p.passages)
	isProse := slices.Contains([]string{"", ".txt", ".rst", ".adoc", ".asciidoc", ".org", ".tex", ".pod"}, path.Ext(name))
	p.Side = isSide(name) || doc.Format == document.JSON || doc.Format == document.Text && !isProse
	return p
}

// isSide tells by its address a list of changes, or source code that a generator has published.
func isSide(name string) bool {
	name = strings.NewReplacer("-", "", " ", "").Replace("/" + strings.ToLower(name))
	return str.ContainsAny(name, "/release", "relnotes", "changelog", "/changes.", "/whatsnew", "/news.", "/_modules/")
}

// A corpus is the documents that a question is put to.
type corpus struct {
	pages   []page
	ends    []int
	index   *passage.Index
	passage func(i int) outline.Passage
	// address returns where pack finds a page.
	address func(name string) string
	// notes say how much was searched, and what was not.
	notes []string

	close   func()
	damaged bool // set if a stored passage could not be read
}

// newCorpus indexes pages that hold their passages.
func newCorpus(pages []page) (*corpus, *rank.Index) {
	c := &corpus{pages: pages, ends: endsOf(pages), address: func(name string) string { return name }, close: func() {}}
	c.passage = func(i int) outline.Passage {
		n := c.pageOf(i)
		return pages[n].passages[i-c.ends[n]+pages[n].Count]
	}
	words := passage.Words(c.size(), c.text)
	c.index = c.indexOf(words.Lookup())
	return c, words
}

func (c *corpus) indexOf(words *rank.Lookup) *passage.Index {
	published := map[string]bool{}
	for _, p := range c.pages {
		if stem, isHTML := strings.CutSuffix(p.Name, ".html"); isHTML && p.Count > 0 {
			published[stem] = true
		}
	}
	pages := make([]passage.Page, len(c.pages))
	for i, p := range c.pages {
		pages[i].End = c.ends[i]
		if ext := path.Ext(p.Name); ext != ".html" && published[strings.TrimSuffix(p.Name, ext)] || strings.Contains(p.Name, "_sources/") {
			pages[i].Discount = sourceDiscount
		} else if p.Side {
			pages[i].Discount = sideDiscount
		}
	}
	return passage.NewIndex(words, pages)
}

func endsOf(pages []page) []int {
	ends, total := make([]int, len(pages)), 0
	for i, p := range pages {
		total += p.Count
		ends[i] = total
	}
	return ends
}

func (c *corpus) size() int {
	if len(c.ends) == 0 {
		return 0
	}
	return c.ends[len(c.ends)-1]
}

func (c *corpus) pageOf(i int) int {
	n, _ := slices.BinarySearch(c.ends, i+1)
	return n
}

// text returns a passage as the search sees it.
func (c *corpus) text(i int) passage.Text {
	p, on := c.passage(i), c.pages[c.pageOf(i)]
	trail := trailOf(on, p)
	t := passage.Text{Body: p.Lead + p.Body}
	if len(trail) > 0 {
		t.Title, t.Context = trail[len(trail)-1], strings.Join(trail[:len(trail)-1], "\n")
	}
	if on.Title == "" {
		t.Context += "\n" + strings.TrimSuffix(path.Base(on.Name), path.Ext(on.Name))
	}
	linked := min(1, float64(p.Linked)/float64(len(p.Body)+1)/mostlyLinks)
	t.Discount = linkDiscount * linked * linked
	return t
}

// mostlyLinks is the share of link text at which a passage is nothing but links, its markup aside.
const mostlyLinks = 0.75

// trailOf returns the title, headings and term that lead to a passage.
func trailOf(on page, p outline.Passage) (trail []string) {
	if on.Title != "" && (len(p.Headings) == 0 || !strings.Contains(on.Title, p.Headings[0])) {
		trail = append(trail, on.Title)
	}
	trail = append(trail, p.Headings...)
	if p.Term != "" {
		trail = append(trail, p.Term)
	}
	return trail
}

func (c *corpus) search(query string) passage.Found { return c.index.Search(query, c.text) }
