package site

import (
	"encoding/json"
	"encoding/xml"
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
	"github.com/mcpack-dev/mcpack/internal/document/outline"
)

// aroundBytes is how much of the text around a link describes it.
const aroundBytes = 240

// A link is an address, with what a page says of it.
type link struct {
	to           *url.URL
	text, around string
}

// linksOf returns all the links of a page, its menus' too.
func linksOf(doc document.Result, base *url.URL) (links []link) {
	add := func(ref, text, around string) {
		if to, err := base.Parse(strings.TrimSpace(ref)); err == nil && ref != "" {
			links = append(links, link{to, str.Head(text, aroundBytes), around})
		}
	}
	if doc.Format != document.HTML {
		for line := range strings.Lines(doc.Markdown) {
			around := outline.DropLinks(str.Head(line, 2*aroundBytes))
			for text, target := range outline.Links(line) {
				add(target, text, around)
			}
		}
		return links
	}
	tree := dom.Parse(doc.Markup)
	for n := dom.Root + 1; n < tree.Len(); n++ {
		switch tree.Tag(n) {
		case atom.Base:
			if u, err := base.Parse(tree.Attr(n, "href")); err == nil {
				base = u
			}
		case atom.A, atom.Area:
			if ref := tree.Attr(n, "href"); (!strings.HasPrefix(ref, "#") || isRouted(ref)) && !dom.HasWord(tree.Attr(n, "rel"), "nofollow") {
				add(ref, textFrom(tree, n, tree.End(n))+" "+tree.Attr(n, "title"), describe(tree, n))
			}
		case atom.Link:
			if rel := tree.Attr(n, "rel"); slices.Contains([]string{"contents", "index", "next"}, rel) {
				add(tree.Attr(n, "href"), rel+" "+tree.Attr(n, "title"), "")
			}
		case atom.Frame, atom.Iframe:
			add(tree.Attr(n, "src"), "contents", "")
		}
	}
	return links
}

// isRouted reports whether an address has a fragment that a page's script takes for the name of a page.
func isRouted(address string) bool {
	return (strings.Contains(address, "://") || strings.HasPrefix(address, "#")) && str.ContainsAny(address, "#/", "#!")
}

// describe returns the text that goes with the link at n: its sentence or row, a term's meaning, or the entry that a subentry is under.
func describe(tree *dom.Tree, n dom.ID) string {
	const nearby, levels = 12, 8 // nodes before a link that may be its sentence, and ancestors looked at
	text, found := "", false
	for up, level := tree.Parent(n), 0; up != dom.Root && level < levels; up, level = tree.Parent(up), level+1 {
		switch tag := tree.Tag(up); {
		case found && tag == atom.Li:
			return text + " " + leadingText(tree, up)
		case found && tag == atom.Dd:
			for term := up - 1; term > max(up-2*nearby, dom.Root); term-- {
				if tree.Tag(term) == atom.Dt && tree.Parent(term) == tree.Parent(up) {
					return text + " " + leadingText(tree, term)
				}
			}
		case found:
		case tag == atom.Dt:
			text, found = leadingText(tree, up), true
			for next := tree.End(up); next < min(tree.End(up)+2, tree.Len()); next++ {
				if tree.Tag(next) == atom.Dd && tree.Find(next, atom.A) == dom.Root {
					text += " " + textFrom(tree, next, tree.End(next))
				}
			}
		case tag == atom.Li:
			text, found = leadingText(tree, up), true
		case tag == atom.Tr, dom.IsBlock(tag) && tag != atom.Td && tag != atom.Th:
			return textFrom(tree, max(up, n-nearby), min(tree.End(up), tree.End(n)+nearby))
		}
	}
	return text
}

// leadingText returns the text of an entry, up to its list of subentries.
func leadingText(tree *dom.Tree, entry dom.ID) string {
	const most = 40 // nodes
	end := entry + 1
	for end < min(tree.End(entry), entry+most) && !slices.Contains([]atom.Atom{atom.Ul, atom.Ol, atom.Dl}, tree.Tag(end)) {
		end++
	}
	return textFrom(tree, entry, end)
}

func textFrom(tree *dom.Tree, from, to dom.ID) string {
	var text strings.Builder
	for n := from; n < min(to, from+aroundBytes) && text.Len() < aroundBytes; n++ {
		if tree.Tag(n) == dom.Text {
			text.WriteString(str.Head(strings.TrimSpace(tree.Data(n)), aroundBytes) + " ")
		}
	}
	return text.String()
}

// parseSitemap returns the pages that a sitemap lists, and the further sitemaps.
func parseSitemap(text string) (pages, sitemaps []string) {
	var doc struct {
		Pages    []string `xml:"url>loc"`
		Sitemaps []string `xml:"sitemap>loc"`
	}
	_ = xml.Unmarshal([]byte(text), &doc) // what came before a fault still serves
	return doc.Pages, doc.Sitemaps
}

// sphinxIndex is the file in which a Sphinx manual lists the words of all its pages, for its own search box.
const sphinxIndex = "searchindex.js"

// sphinxSearchPage returns the address of a Sphinx manual's search page, beside which its index lies, or nil.
func sphinxSearchPage(doc document.Result, base *url.URL) *url.URL {
	if doc.Format != document.HTML || !str.ContainsAny(doc.Markup, "_static/documentation_options.js", "_static/doctools.js") {
		return nil
	}
	tree := dom.Parse(doc.Markup)
	for n := range tree.Len() {
		if tree.Tag(n) == atom.Link && tree.Attr(n, "rel") == "search" && tree.Attr(n, "type") == "" {
			u, _ := base.Parse(tree.Attr(n, "href"))
			return u
		}
	}
	return nil
}

// parseSphinx returns a link to each page, with the page's headings as its text and all its words around it.
func parseSphinx(script string, searchPage *url.URL) []link {
	var index struct {
		Docnames, Titles  []string
		Terms, Titleterms map[string]json.RawMessage
	}
	_, object, _ := strings.Cut(script, "(")
	if json.NewDecoder(strings.NewReader(object)).Decode(&index) != nil || len(index.Titles) != len(index.Docnames) {
		return nil
	}
	wordsByPage := func(terms map[string]json.RawMessage) [][]string {
		words := make([][]string, len(index.Docnames))
		for _, word := range slices.Sorted(maps.Keys(terms)) {
			var pages []uint
			_ = json.Unmarshal([]byte("["+strings.Trim(string(terms[word]), "[]")+"]"), &pages) // one page, or a list
			for _, page := range pages {
				if page < uint(len(words)) {
					words[page] = append(words[page], word)
				}
			}
		}
		return words
	}
	headings, words := wordsByPage(index.Titleterms), wordsByPage(index.Terms)
	links := make([]link, len(index.Docnames))
	for i, name := range index.Docnames {
		ref := name + ".html"
		if strings.HasSuffix(searchPage.Path, "/") {
			ref = "../" + strings.TrimSuffix(name+"/", "index/")
		}
		links[i] = link{searchPage.ResolveReference(&url.URL{Path: ref}), strings.Join(headings[i], " "), strings.Join(words[i], " ")}
	}
	return links
}
