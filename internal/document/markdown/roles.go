package markdown

import (
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

const (
	// maxControl is the most text that a button, a permalink or a hint for screen readers holds.
	maxControl = 80
	// maxNotice is the most text that a request to turn on JavaScript holds.
	// A longer noscript element is the page, written for crawlers.
	maxNotice = 500
)

type analyzer struct {
	*Document
	tabs       tabSets
	controlled map[string]bool // ids that a control seen so far shows and hides
	sheet      sheet
	marks      map[string]dom.ID // the marks of footnotes, by the id that each points to
	retagged   dom.ID            // the end of the last table that was made of ARIA roles
	spoken     dom.ID            // an element for screen readers that stands in for its twin
}

// attributes are those that decide a role, read in one pass.
type attributes struct {
	class, id, role, href, style string
	describedBy                  string // the id of what it reveals
	hidden, toggle, unspoken     bool
	// It has an attribute of a footnote, a formula, a diagram, or text that Cloudflare encodes.
	note, tex, diagram, protected bool
}

func (a *analyzer) attributes(n dom.ID) attributes {
	var at attributes
	for name, v := range a.Attrs(n) {
		switch name {
		case "class":
			at.class = v
		case "id":
			at.id = v
		case "role":
			at.role = v
		case "href":
			at.href = v
		case "hidden":
			at.hidden = at.hidden || v != "until-found"
		case "style":
			at.style = v
		case "aria-hidden":
			at.unspoken = v == "true"
		case "aria-controls":
			a.controlled[v] = true
			at.toggle, at.describedBy = true, v
		case "aria-describedby", "popovertarget":
			at.describedBy = v
		case "name":
			at.id = cmp.Or(at.id, v)
		case "rel", "epub:type", "data-type":
			at.note = at.note || name != "rel" && namesNote(v) || v == "footnote"
			at.diagram = at.diagram || v == "mermaid"
		case "data-mermaid":
			at.diagram = true
		case "data-footnote", "data-footnote-ref", "data-footnote-id", "data-footnotes", "data-note", "data-fn":
			at.note = true
		case "data-cfemail":
			at.protected = true
		case "aria-expanded":
			at.toggle = true
		case "data-toggle", "data-bs-toggle":
			if v == "tab" || v == "pill" {
				at.role = "tab"
			}
		default:
			at.tex = at.tex || mayHoldTeX(name)
		}
	}
	return at
}

func (a *analyzer) role(n dom.ID) Role {
	tag := a.Tag(n)
	if r, ok := a.roleByTag(n, tag); ok {
		return r
	}
	at := a.attributes(n)
	hint := classHint(at.class)
	a.looks[n] = a.sheet.lookOf(a.Tree, n, &at)
	if at.hidden {
		a.looks[n] |= hidden
	}
	a.findNote(n, &at)
	if at.role != "" && n >= a.retagged && tag != atom.Table {
		a.retagTable(n, at.role)
		tag = a.Tag(n)
	}
	switch {
	case n == a.spoken, at.protected:
		return Plain
	case at.unspoken && a.yieldsToTwin(n):
		return Omitted
	case at.role == "tabpanel" || hint == hintPanel || a.tabs.holdsPanels(a.Parent(n)) && tag == atom.Div:
		a.tabs.add(n, true)
		return Panel
	case at.role == "tab" || tag == atom.Label && a.tabs.holdsLabels(a.Parent(n)):
		if a.TextSize(n) <= maxControl {
			a.tabs.add(n, false)
		}
		return Plain
	case a.isMath(n, &at, hint):
		return Math
	case a.looks[n].has(hidden) && !a.canBeShown(n, at), a.isInterface(n, at, hint):
		return Omitted
	case tag == atom.Pre, tag == atom.Xmp, tag == atom.Listing, hint == hintCode, tag == atom.Code && a.isCodeBlock(n),
		a.looks[n].has(keepsSpaces|monospace) && a.isStyledCode(n), (at.diagram || tag == dom.Custom || strings.Contains(at.class, "ermaid")) && a.isDiagram(n):
		return Code
	case tag == atom.Table && a.isDataTable(n, at.role):
		return Table
	case hint == hintTabLabels || hint == hintTabPanels:
		a.tabs.addHolder(n, hint == hintTabPanels)
	case hint == hintCalloutTitle && a.TextSize(n) <= maxControl:
		return Label
	case (hint == hintCallout || at.role == "note" && tag == atom.Aside) && dom.IsBlock(tag) && a.isCallout(n):
		return Callout
	}
	return Plain
}

// yieldsToTwin reports whether a sibling says better what n shows, and makes sure that the sibling is written.
func (a *analyzer) yieldsToTwin(n dom.ID) bool {
	twin := a.spokenTwin(n)
	if twin == dom.Root {
		return false
	}
	a.spoken, a.roles[twin] = twin, Plain
	return true
}

// roleByTag settles the elements whose classes do not matter.
func (a *analyzer) roleByTag(n dom.ID, tag atom.Atom) (Role, bool) {
	if (tag == atom.Textarea || tag == atom.Input) && a.isSnippet(n) || (tag == atom.Svg || tag == atom.Script) && a.isDiagram(n) {
		return Code, true
	}
	omit := true
	switch tag {
	case atom.Script:
		if strings.HasPrefix(a.Attr(n, "type"), "math/tex") {
			return Math, true
		}
	case atom.Template:
		omit = a.Attr(n, "shadowrootmode") == ""
		if omit && a.TextSize(n) > 0 && (namesNote(a.Source(n)) || a.looks[a.Parent(n)].has(noted)) {
			a.looks[n], omit = noted, false
		}
	case atom.Noscript:
		size := a.TextSize(n)
		omit = size <= maxNotice && (2*size <= a.TextSize(dom.Root) || size <= maxControl || strings.Contains(strings.ToLower(a.Text(n)), "javascript"))
	case atom.Html, atom.Body, atom.Br:
		omit = false
	case dom.Marker, atom.Style, atom.Title, atom.Meta, atom.Link, atom.Svg, atom.Canvas, atom.Iframe, atom.Noembed,
		atom.Video, atom.Audio, atom.Source, atom.Select, atom.Datalist, atom.Textarea, atom.Rp, atom.Rt:
		// One of these that was never closed holds the page's paragraphs.
		omit = a.TextSize(n) <= maxNotice || a.Find(n, atom.P) == dom.Root
	default:
		return Plain, false
	}
	if omit {
		return Omitted, true
	}
	return Plain, true
}

// canBeShown reports whether a hidden element is content that a click or a script reveals.
func (a *analyzer) canBeShown(n dom.ID, at attributes) bool {
	size := a.TextSize(n)
	if a.isNoteText(n) || size > maxMark && namesNote(a.Attr(a.Parent(n), "class")) {
		return true
	}
	if at.id != "" && a.controlled[at.id] || at.role == "region" || size > maxNotice && 2*size > a.TextSize(dom.Root) {
		return true
	}
	names := strings.ToLower(at.class + " " + at.id)
	return str.ContainsAny(names, "tab-", "tabs", "tabcontent", "-tab", "_tab", "accordion", "collaps", "answer", "faq", "spoiler", "toggle", "more", "expand") ||
		dom.IsBlock(a.Tag(n)) && (a.Find(n, atom.Pre) != dom.Root || size > maxNotice && a.Find(n, atom.H1) != dom.Root)
}

// isInterface reports whether n is there to be operated rather than read.
func (a *analyzer) isInterface(n dom.ID, at attributes, h hint) bool {
	if h == hintInterface || h == hintGutter && a.isLineNumbers(n) {
		return true
	}
	if a.TextSize(n) > maxControl || h != hintScreenReader && a.isNoteText(n) {
		return false
	}
	switch {
	case h == hintScreenReader:
		// In a table it stands for an icon, such as a tick.
		return !a.within(n, 3, isCell) && a.Tag(n) != atom.H1 && !a.isDecimalPoint(n)
	case a.Tag(n) == atom.Button:
		// The button of an accordion is its heading, and one in a sentence is part of it.
		inText := func(t atom.Atom) bool {
			return dom.HeadingLevel(t) > 0 || t == atom.Dt || t == atom.P || t == atom.Summary || t == atom.Th
		}
		keep := (a.looks[n] | a.looks[a.Parent(n)]).has(noted) || a.within(n, 2, inText) || at.toggle && a.TextSize(n) > 16 || strings.HasSuffix(a.Text(n), "?")
		return !keep || str.ContainsAny(a.Source(n), "copy", "Copy")
	case a.Tag(n) == atom.A && strings.Contains(at.href, "#"):
		return a.isPermalink(n)
	}
	return at.role == "tooltip" || h == hintControl && a.TextSize(n) < a.TextSize(a.Parent(n))
}

func (a *analyzer) isPermalink(n dom.ID) bool {
	const longest = len("Permalink")
	if a.TextSize(n) > longest {
		return false
	}
	switch a.Text(n) {
	case "#", "¶", "§", "🔗", "\u200b", "\uf0c1", "↩", "↩\ufe0e", "Permalink":
		return true
	}
	return false
}

// hint is what the conventions of site generators say about an element with a certain class.
type hint uint8

const (
	noHint hint = iota
	hintCallout
	hintCalloutTitle
	hintScreenReader
	hintControl
	hintGutter
	hintCode
	hintMath
	hintPanel
	hintTabLabels
	hintTabPanels
	hintInterface
)

// classHint returns the strongest hint among an element's classes.
func classHint(class string) hint {
	best := noHint
	for class != "" {
		var name string
		name, class, _ = strings.Cut(class, " ")
		best = max(best, hintOf(name))
	}
	return best
}

func hintOf(class string) hint {
	switch class {
	case "admonition", "theme-admonition", "callout", "markdown-alert", "admonitionblock", "notecard", "custom-block",
		"starlight-aside", "alert", "note", "warning", "tip", "caution", "important", "danger", "hint", "notice":
		return hintCallout
	case "admonition-title", "markdown-alert-title", "callout-title", "custom-block-title", "starlight-aside__title", "alert-heading":
		return hintCalloutTitle
	case "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "screen-reader-only", "u-srOnly", "show-for-sr", "a-offscreen",
		"usa-sr-only", "u-sr-only", "u-visually-hidden", "u-hiddenVisually", "is-sr-only", "screenreader", "VisuallyHidden", "govuk-visually-hidden":
		return hintScreenReader
	case "headerlink", "hash-link", "header-anchor", "copy-button", "copybtn", "copy-code-button",
		"material-icons", "material-icons-outlined", "material-symbols-outlined", "language-name", "lang":
		return hintControl
	case "linenos", "lineno", "linenodiv", "gutter", "rouge-gutter", "line-numbers-rows", "line-numbers-wrapper", "line-number",
		"linenumber", "line-numbers", "lnt", "ln", "lntd", "blob-num", "hljs-ln-numbers", "cm-gutters", "crayon-nums", "LineNr":
		return hintGutter
	case "cm-content", "CodeMirror-code", "js-file-line-container", "syntaxhighlighter", "crayon-pre":
		return hintCode
	case "katex", "katex-display", "mwe-math-element", "math", "arithmatex", "latex", "math-container",
		"ql-formula", "math-inline", "math-display", "math-block", "math-tex", "wp-katex-eq", "katex-eq":
		return hintMath
	case "tab-pane", "tab-panel", "tabpanel", "tabbed-block", "sd-tab-content", "tabs-panel", "tabs__panel":
		return hintPanel
	case "tabbed-labels", "tabs", "sd-tab-set", "tab-set":
		return hintTabLabels
	case "blocks":
		return hintTabPanels
	case "mw-editsection", "mw-cite-backlink", "mw-jump-link", "MathJax_Preview", "MathJax", "MathJax_Display", "MathJax_SVG", "MathJax_CHTML":
		return hintInterface
	}
	if strings.HasPrefix(class, "admonitionHeading") {
		return hintCalloutTitle
	}
	return noHint
}

// isCallout tells an admonition from a larger part of the page, or a line of a list, that shares its class.
func (a *analyzer) isCallout(n dom.ID) bool {
	const maxCallout = 4000
	switch a.Tag(n) {
	case atom.Div, atom.Aside, atom.Section, atom.Blockquote, atom.P, atom.Details:
		return a.TextSize(n) <= maxCallout && a.Find(n, atom.H1) == dom.Root
	}
	return false
}

// calloutKind returns the kind of GitHub alert that is closest to callout n.
func (d *Document) calloutKind(n dom.ID) string {
	names := strings.ToLower(d.Attr(n, "class") + " " + d.Attr(n, "data-type") + " " + d.Attr(n, "data-callout"))
	switch {
	case str.ContainsAny(names, "danger", "caution", "error"):
		return "CAUTION"
	case str.ContainsAny(names, "warn", "attention", "deprecated"):
		return "WARNING"
	case str.ContainsAny(names, "important"):
		return "IMPORTANT"
	case str.ContainsAny(names, "tip", "hint"):
		return "TIP"
	}
	return "NOTE"
}
