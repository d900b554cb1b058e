package extract

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
	"github.com/mcpack-dev/mcpack/internal/document/markdown"
)

const (
	// sparsePage is the text, in bytes outside links and landmarks, under which a page's scripts are searched for more.
	sparsePage = 500
	// placeholder is the most text that a shell shows while it waits.
	placeholder = 200

	landmarks = classify.InNav | classify.InAside | classify.InHeader | classify.InFooter | classify.InDialog
)

// survey is a first look at what a page shows outside its landmarks. It stops once the page is not sparse.
type survey struct {
	size, linkSize int
	text           string
	images         bool
}

func (s survey) isSparse() bool { return s.size < sparsePage && s.linkSize < 4*sparsePage }

func isLandmark(doc *markdown.Document, n dom.ID) bool {
	return dom.IsBlock(doc.Tag(n)) && classify.ZoneOf(doc.Tag(n), doc.Attr(n, "role"))&landmarks != 0
}

func surveyContent(doc *markdown.Document) survey {
	var s survey
	for n := dom.Root; n < doc.Len() && s.isSparse(); n++ {
		switch {
		case doc.Role(n) == markdown.Omitted || isLandmark(doc, n) && doc.TextSize(n) < doc.TextSize(dom.Root)*9/10:
			n = doc.End(n) - 1
		case doc.Tag(n) == atom.Img:
			s.images = s.images || len(strings.Fields(doc.Attr(n, "alt"))) > 2
		case doc.Tag(n) == atom.A:
			s.linkSize += doc.TextSize(n)
			n = doc.End(n) - 1
		case doc.Tag(n) == dom.Text && doc.TextSize(n) > 0:
			if s.size += doc.TextSize(n); s.size <= placeholder {
				s.text += " " + strings.ToLower(strings.TrimSpace(doc.Source(n)))
			}
		}
	}
	return s
}

// isShell reports whether the page waits for a script to fill it. A page that is merely short is no shell.
func (s survey) isShell(doc *markdown.Document) bool {
	if s.size+s.linkSize > placeholder {
		return false
	}
	var scripts, mount, notice bool
	for n := range doc.Len() {
		switch tag := doc.Tag(n); {
		case tag == atom.Script:
			scripts = scripts || !strings.Contains(doc.Attr(n, "type"), "ld+json")
		case tag == atom.Noscript && doc.Role(n) == markdown.Omitted:
			notice = notice || strings.Contains(strings.ToLower(doc.Text(n)), "javascript")
		case (tag == atom.Div || tag == atom.Main || tag == dom.Custom) && doc.TextSize(n) == 0:
			mount = mount || isMountPoint(doc.Attr(n, "id")) || tag == dom.Custom && isMountPoint(doc.Name(n))
		}
	}
	const label = 40 // a name or a "Skip to content", and no sentence
	waiting := s.size+s.linkSize <= label && (mount || isWaiting(s.text))
	asks := strings.Contains(s.text, "javascript") && str.ContainsAny(s.text, "enable", "require", "turn on", "disabled")
	return mount && notice || scripts && (s.size+s.linkSize == 0 && !s.images || waiting || asks)
}

// isWaiting reports whether lower-case text is a "Loading…".
func isWaiting(text string) bool {
	bare := strings.TrimRight(text, ".… ")
	trails := strings.HasSuffix(text, "...") || strings.HasSuffix(text, "…")
	return strings.HasSuffix(bare, "loading") || strings.HasSuffix(bare, "please wait") || trails && strings.Contains(text, "loading")
}

func isMountPoint(name string) bool {
	switch name {
	case "root", "app", "__next", "__nuxt", "___gatsby", "app-root", "react-root", "svelte", "q-app", "swagger-ui", "redoc":
		return true
	}
	return false
}

// omitLandmarks drops navigation, sidebars, footers and dialogs, unless one holds most of the page.
func omitLandmarks(doc *markdown.Document) {
	for n := dom.Root; n < doc.Len(); n++ {
		if doc.Role(n) == markdown.Plain && isLandmark(doc, n) && 2*doc.TextSize(n) < doc.TextSize(dom.Root) {
			if doc.Find(n, atom.H1) == dom.Root {
				doc.Omit(n)
			}
			n = doc.End(n) - 1
		}
	}
}
