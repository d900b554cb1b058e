package classify

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// Meta is what a page says about itself.
type Meta struct {
	// Title is the title element, and SocialTitle the one for sharing.
	Title, SocialTitle string
	Description        string
	// Base is the address in the base element, and Canonical the page's own.
	Base, Canonical string
	// LinkedData holds the JSON-LD scripts.
	LinkedData []string

	kind      string // og:type
	types     []string
	published bool
	bodyClass string
}

// ReadMeta gathers the metadata of t.
func ReadMeta(t *dom.Tree) Meta {
	var m Meta
	for n := dom.Root; n < t.Len(); n++ {
		switch t.Tag(n) {
		case atom.Svg:
			n = t.End(n) - 1
		case atom.Title:
			setOnce(&m.Title, t.Text(n))
		case atom.Base:
			setOnce(&m.Base, t.Attr(n, "href"))
		case atom.Body:
			setOnce(&m.bodyClass, t.Attr(n, "class"))
		case atom.Link:
			if strings.Contains(t.Source(n), "canonical") && t.Attr(n, "rel") == "canonical" {
				setOnce(&m.Canonical, t.Attr(n, "href"))
			}
		case atom.Script:
			if strings.Contains(t.Source(n), "ld+json") {
				m.LinkedData = append(m.LinkedData, t.Script(n))
				m.readTypes(t.Script(n))
			}
		case atom.Meta:
			m.readTag(t, n)
		}
	}
	return m
}

func (m *Meta) readTag(t *dom.Tree, n dom.ID) {
	name := t.Attr(n, "property")
	if name == "" {
		name = t.Attr(n, "name")
	}
	switch strings.ToLower(name) {
	case "og:title":
		setOnce(&m.SocialTitle, t.Attr(n, "content"))
	case "description", "og:description":
		setOnce(&m.Description, t.Attr(n, "content"))
	case "og:type":
		setOnce(&m.kind, t.Attr(n, "content"))
	case "article:published_time":
		m.published = true
	}
}

func setOnce(field *string, value string) {
	if *field == "" {
		*field = strings.TrimSpace(value)
	}
}

// readTypes notes the schema.org types that a JSON-LD script names.
func (m *Meta) readTypes(script string) {
	const most = 16
	for len(m.types) < most {
		var found bool
		if _, script, found = strings.Cut(script, `"@type"`); !found {
			return
		}
		_, script, _ = strings.Cut(script, `"`)
		if name, _, _ := strings.Cut(script, `"`); !slices.Contains(m.types, name) {
			m.types = append(m.types, name)
		}
	}
}

// declares reports whether the page's JSON-LD names a type that ends in one of the suffixes.
func (m *Meta) declares(suffixes ...string) bool {
	for _, name := range m.types {
		for _, suffix := range suffixes {
			if strings.HasSuffix(name, suffix) {
				return true
			}
		}
	}
	return false
}

// path returns the path of the canonical address.
func (m *Meta) path() string {
	_, rest, _ := strings.Cut(m.Canonical, "//")
	_, path, _ := strings.Cut(rest, "/")
	return path
}
