package extract

import (
	"html"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
	"github.com/mcpack-dev/mcpack/internal/document/markdown"
)

// fromData introduces what a page's scripts would have shown, so that a reader knows its source.
const fromData = "From the page's structured data:\n\n"

// withOffer adds to the Markdown of a shop's page what only its JSON-LD has: a product's description, or a collection's items.
func withOffer(text string, p *classify.Page, style markdown.Options) string {
	var missing string
	switch {
	case p.Genre[classify.Product] >= 0.5:
		missing = missingDescription(text, p.Meta.LinkedData, style)
	case p.Genre[classify.Collection]+p.Genre[classify.Listing] >= 0.5:
		missing = missingItems(text, p.Meta.LinkedData, style)
	}
	if missing == "" {
		return text
	}
	return strings.TrimLeft(text+"\n\n"+fromData+missing, "\n")
}

func missingDescription(text string, scripts []string, style markdown.Options) string {
	products := entities(scripts, "Product")
	if len(products) == 0 {
		return ""
	}
	description := convert(html.UnescapeString(products[0].Get("description").Str), style)
	if len(description) < minRecovered || newVocabulary(text).covers(description) {
		return ""
	}
	return description
}

func missingItems(text string, scripts []string, style markdown.Options) string {
	const minItems = 3
	lists := entities(scripts, "ItemList")
	if len(lists) == 0 {
		return ""
	}
	known := newVocabulary(text)
	var markup strings.Builder
	var items, shown int
	for _, item := range lists[0].Get("itemListElement").Array() {
		if inner := item.Get("item"); inner.IsObject() {
			item = inner
		}
		name := html.UnescapeString(item.Get("name").Str)
		if name == "" {
			continue
		}
		if items++; known.covers(name) {
			shown++
		}
		markup.WriteString(`<li><a href="` + html.EscapeString(item.Get("url").Str) + `">` + html.EscapeString(name) + "</a>")
		if offers := item.Get("offers").Array(); len(offers) == 1 && offers[0].Get("price").String() != "" {
			markup.WriteString(html.EscapeString(": " + offers[0].Get("price").String() + " " + offers[0].Get("priceCurrency").Str))
		}
	}
	if items < minItems || 4*shown > items {
		return ""
	}
	return convert("<ul>"+markup.String()+"</ul>", style)
}

// entities returns the things of a schema.org type that JSON-LD scripts are about.
func entities(scripts []string, kind string) []gjson.Result {
	var found []gjson.Result
	for _, script := range scripts {
		if !strings.Contains(script, kind) {
			continue
		}
		things := gjson.Parse(script).Array()
		for _, inner := range [...]string{"@graph", "mainEntity"} {
			for _, thing := range things {
				things = append(things, thing.Map()[inner].Array()...)
			}
		}
		for _, thing := range things {
			if strings.Contains(thing.Map()["@type"].Raw, kind) {
				found = append(found, thing)
			}
		}
	}
	return found
}

// vocabulary is the set of a text's words.
type vocabulary map[string]bool

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) }

func newVocabulary(text string) vocabulary {
	v := vocabulary{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isNoLetter) {
		v[word] = true
	}
	return v
}

// covers reports whether two thirds of the words of text are known.
func (v vocabulary) covers(text string) bool {
	var all, known int
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isNoLetter) {
		if all++; v[word] {
			known++
		}
	}
	return 3*known >= 2*all
}
