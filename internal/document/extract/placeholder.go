package extract

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// framedPage is the most Markdown that a page's menus and notices leave when its main part is missing.
const framedPage = 1500

// HasPlaceholder reports whether a page that is no bare shell still waits for a
// script to fill its main part. markdown is what was extracted from src.
func HasPlaceholder(src, markdown string) bool {
	if len(markdown) > framedPage || !strings.Contains(src, "<script") {
		return false
	}
	tree := placeStreamed(dom.Parse(src))
	for n := dom.Root + 1; n < tree.Len(); n++ {
		id := tree.Attr(n, "id")
		isMain := tree.Tag(n) == atom.Main || tree.Attr(n, "role") == "main"
		if tree.Tag(n) == dom.Text || !isMain && !isMountPoint(id) && id != "content" && id != "main" {
			continue
		}
		text, slot := ownText(tree, n)
		if len(text) <= placeholder/2 && isWaiting(text) {
			return true
		}
		// An empty part may be a widget beside the content, or one whose content was recovered from the page's data.
		if text == "" && (isMain && slot || isMountPoint(id)) && len(markdown) < placeholder {
			return true
		}
	}
	return false
}

// ownText returns the start of the text in n outside headings and menus, in lower case, and whether n is or holds a slot for a script to fill.
func ownText(tree *dom.Tree, n dom.ID) (text string, slot bool) {
	const looked = 2000 // nodes
	slot = tree.End(n) <= n+2
	for c := n; c < min(tree.End(n), n+looked) && len(text) <= placeholder; c++ {
		switch tag := tree.Tag(c); {
		case tag == dom.Text:
			text = strings.TrimSpace(text + " " + strings.ToLower(strings.TrimSpace(tree.Data(c))))
		case tag == atom.Img, tag == atom.Video, tag == atom.Form, tag == atom.Iframe:
			return "content", false
		case tag == atom.Nav, tag == atom.Header, tag == atom.Footer, tag == atom.Noscript, dom.HeadingLevel(tag) > 0:
			c = tree.End(c) - 1
		case tree.Attr(c, "aria-busy") == "true", dom.HasWord(tree.Attr(c, "class"), "skeleton", "spinner", "loader", "loading"):
			slot = true
		}
	}
	return text, slot
}
