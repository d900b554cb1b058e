package extract

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
)

// completeCards keeps the prices and particulars that go with a kept name in a shop or a listing.
func (s *selection) completeCards() {
	const maxBlocks, maxWords = 16, 100 // of a card
	if s.Genre[classify.Collection]+s.Genre[classify.Listing] < 0.5 {
		return
	}
	for i := 1; i < len(s.Elements); i++ {
		r := s.Elements[i].Blocks
		if r.To-r.From > maxBlocks {
			continue
		}
		named := false
		for b := r.From; b < r.To; b++ {
			named = named || s.keep[b] && (s.Blocks[b].LinkWords > 0 || s.Blocks[b].Level > 0)
		}
		if all, _ := s.words(r); !named || all > maxWords {
			continue
		}
		for b := r.From; b < r.To; b++ {
			s.keep[b] = s.keep[b] || s.scores[b] >= doubtful || s.Blocks[b].IsPrice()
		}
	}
}

// markPosts sets the messages of a thread apart. They are the largest class of look-alike containers that holds most of the content.
func (s *selection) markPosts() {
	type class struct{ members, kept int32 }
	classes := map[uint32]class{}
	isPost := func(e *classify.Element) (kept int32, ok bool) {
		tag := s.Doc.Tag(e.Node)
		if tag != atom.Div && tag != atom.Article && tag != dom.Custom {
			return 0, false
		}
		if s.Genre[classify.Forum] < 0.5 && (!e.Named || !isPostClass(s.Doc.Attr(e.Node, "class"))) {
			return 0, false
		}
		all, kept := s.words(e.Blocks)
		return kept, kept > 0 && kept < all // a message has controls, a paragraph has none
	}
	for i := range s.Elements {
		if kept, ok := isPost(&s.Elements[i]); ok {
			c := classes[s.Elements[i].Path]
			classes[s.Elements[i].Path] = class{c.members + 1, c.kept + kept}
		}
	}
	_, total := s.words(s.Elements[0].Blocks)
	var best uint32 = 1
	for i := range s.Elements {
		if path := s.Elements[i].Path; 2*classes[path].kept > total && classes[path].members > max(classes[best].members, 1) {
			best = path
		}
	}
	for i := range s.Elements {
		if e := &s.Elements[i]; e.Path == best {
			s.Doc.MarkPost(e.Node)
			if _, ok := isPost(e); ok {
				s.keepAuthor(i)
			}
		}
	}
}

func isPostClass(class string) bool {
	first, _, _ := strings.Cut(class, " ")
	return first == "post" || first == "message" || first == "comment" || first == "answer" || first == "reply"
}

// keepAuthor keeps the first user name in a post, which is an index of the page's elements.
func (s *selection) keepAuthor(post int) {
	const longest = 8 // words
	for _, e := range s.Elements[post+1:] {
		if e.Blocks.From >= s.Elements[post].Blocks.To {
			return
		}
		if e.Named && s.Blocks[e.Blocks.From].Words <= longest && str.ContainsAny(s.Doc.Attr(e.Node, "class"), "author", "username", "user-name", "creator") {
			s.keep[e.Blocks.From] = true
			return
		}
	}
}
