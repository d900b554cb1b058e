package markdown

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// iconLabel returns what the nodes from one up to another say without text: the label of an icon, or else its shape.
func (d *Document) iconLabel(from, to dom.ID) string {
	var shape string
	for n := from; n < to; n++ {
		tag := d.Tag(n)
		if d.looks[n].has(hidden) || tag == atom.Button || tag == atom.Select || tag == atom.Template {
			n = d.End(n) - 1
			continue
		}
		if tag == atom.Input {
			return d.boxState(n)
		}
		if label := strings.TrimSpace(d.ownLabel(n)); label != "" && len(label) <= maxControl {
			return label
		}
		if shape == "" {
			shape = d.shapeOf(n)
		}
	}
	return shape
}

func (d *Document) ownLabel(n dom.ID) string {
	if d.Tag(n) == atom.Title || d.Tag(n) == atom.Desc || classHint(d.Attr(n, "class")) == hintScreenReader {
		return d.Text(n)
	}
	for _, name := range [...]string{"aria-label", "alt", "title", "data-tooltip", "data-original-title"} {
		if label := d.Attr(n, name); label != "" {
			return label
		}
	}
	return ""
}

// boxState returns a tick for a box that is checked. An empty one that can be clicked only selects its row.
func (d *Document) boxState(n dom.ID) string {
	_, checked := d.Lookup(n, "checked")
	_, fixed := d.Lookup(n, "disabled")
	switch kind := d.Attr(n, "type"); {
	case kind != "checkbox" && kind != "radio":
	case checked:
		return "✓"
	case fixed:
		return "✗"
	}
	return ""
}

// shapeOf knows the names that icon sets give to a tick and a cross.
func (d *Document) shapeOf(n dom.ID) string {
	for name, value := range d.Attrs(n) {
		switch name {
		case "src", "href", "xlink:href":
			if d.Tag(n) == atom.A || strings.HasPrefix(value, "data:") {
				continue
			}
			value = value[strings.LastIndexAny(value, "/#")+1:]
		case "class", "data-icon", "data-lucide", "data-feather", "data-testid", "name", "icon":
		default:
			continue
		}
		// Utility classes such as "no-wrap" and "translate-x-1" name no shape.
		for word := range strings.FieldsSeq(value) {
			icon := dom.HasWord(word, "icon", "fa", "bi", "lucide", "octicon", "svg", "png", "gif")
			switch {
			case dom.HasWord(word, "cross", "xmark", "times", "unsupported", "unavailable") || word == "no" || icon && dom.HasWord(word, "close", "no") ||
				icon && (strings.HasSuffix(word, "-x") || strings.Contains(word, "-x-")):
				return "✗"
			case dom.HasWord(word, "check", "checkmark", "tick", "yes") && !dom.HasWord(word, "no", "not", "form", "column", "box"):
				return "✓"
			}
		}
	}
	return ""
}

// verdict writes the label of an icon that opens list item n, if it denies the item: without it, a feature that a plan lacks reads as one that it has.
func (w *writer) verdict(n dom.ID) {
	const reach = 12 // nodes
	first := w.firstText(n)
	if first <= n+1 || first > n+reach {
		return
	}
	for c := n + 1; c < first; c++ {
		if w.Contains(c, first) {
			continue
		}
		switch label := w.iconLabel(c, w.End(c)); strings.ToLower(strings.TrimRight(label, ": ")) {
		case "✗", "no", "not included", "excluded", "not available", "unavailable", "not supported", "unsupported":
			if w.Tag(c) != atom.Input {
				w.text(strings.TrimRight(label, ": ") + ": ")
			}
			return
		}
	}
}
