// Package outline reads the structure of Markdown: its blocks, its passages,
// and the places that a URL's fragment can name.
package outline

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
	"github.com/mcpack-dev/mcpack/internal/document/pdf"
)

// A Place is a point in the Markdown that a fragment names.
type Place struct {
	Name   string
	Offset int
	// Minor is set for a place that is no heading, term or page.
	Minor bool
}

// Places lists the places of a converted document, in order, with the best name for an offset first.
// Beside these, "L12" names a line of a file that is passed through as it is.
func Places(doc document.Result) []Place {
	var places []Place
	switch doc.Format {
	case document.Text, document.JSON:
		return nil
	case document.HTML:
		places = anchors(dom.Parse(doc.Markup), doc.Markdown)
	}
	taken := map[string]int{}
	for _, p := range places {
		taken[p.Name]++
	}
	for b := range Blocks(doc.Markdown) {
		if page, isMarker := pageNumber(doc.Markdown[b.Start:b.End]); isMarker && doc.Format == document.PDF {
			places = append(places, Place{Name: "page=" + page, Offset: b.Start})
		} else if name := slug(b.Title); name != "" && doc.Format != document.PDF {
			taken[name]++
			if n := taken[name]; n > 1 {
				name += "-" + strconv.Itoa(n-1)
			}
			places = append(places, Place{Name: name, Offset: b.Start})
		}
	}
	slices.SortStableFunc(places, func(a, b Place) int { return cmp.Compare(a.Offset, b.Offset) })
	return places
}

// Find returns the offset in the Markdown that fragment names.
func Find(doc document.Result, fragment string) (offset int, found bool) {
	if decoded, err := url.PathUnescape(fragment); err == nil {
		fragment = decoded
	}
	if doc.Format == document.PDF {
		fragment, _, _ = strings.Cut(fragment, "&") // as in page=3&zoom=200
	}
	places := Places(doc)
	for _, name := range []string{fragment, "user-content-" + fragment, strings.ToLower(fragment)} {
		if i := slices.IndexFunc(places, func(p Place) bool { return p.Name == name }); i >= 0 {
			return places[i].Offset, true
		}
	}
	first, _, _ := strings.Cut(fragment, "-")
	digits, isLine := strings.CutPrefix(first, "L")
	number, err := strconv.Atoi(digits)
	if !isLine || err != nil || !hasLines(doc.Format) {
		return 0, false
	}
	for line := range strings.Lines(doc.Markdown) {
		number--
		if number == 0 {
			return offset, true
		}
		offset += len(line)
	}
	return 0, false
}

// hasLines reports whether the lines of the Markdown are those of the source.
func hasLines(f document.Format) bool {
	return f == document.Text || f == document.JSON || f == document.Markdown
}

func pageNumber(text string) (number string, isMarker bool) {
	rest, isMarker := strings.CutPrefix(text, pdf.MarkerPrefix)
	return rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))], isMarker
}

// slug names a heading as GitHub does, unless it names itself with {#name}.
func slug(title string) string {
	if _, own, found := strings.Cut(title, "{#"); found && strings.HasSuffix(own, "}") {
		return strings.TrimSpace(strings.TrimSuffix(own, "}"))
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', r == '_', unicode.IsLetter(r), unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, DropLinks(title))
}
