package extract

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
	"github.com/mcpack-dev/mcpack/internal/document/markdown"
)

// maxByline is the most words in a line that names the author of a post.
const maxByline = 14

// markPosts sets the messages of a thread apart, and keeps the author of each.
func (s *selection) markPosts() {
	posts := s.findPosts()
	if len(posts) == 0 {
		return
	}
	if s.namedAuthor(posts[0].Blocks) >= 0 && s.namedAuthor(posts[len(posts)-1].Blocks) >= 0 {
		s.keepReplies(posts)
	}
	for _, post := range posts {
		s.Doc.MarkPost(post.Node)
		s.keepAuthor(post.Blocks)
	}
	// The message that opens a thread often has markup of its own.
	opening := classify.Range{From: int32(s.Headline + 1), To: posts[0].Blocks.From}
	if _, kept := s.words(opening); s.Headline >= 0 && kept >= minRepeat {
		if author := s.namedAuthor(opening); author >= 0 {
			s.keep[author] = true
		}
	}
}

// findPosts returns the largest class of look-alike containers that holds much of the content, on a page that is a thread.
func (s *selection) findPosts() []*classify.Element {
	type class struct{ members, kept, signed int32 }
	classes := map[uint32]class{}
	isForum := s.Genre[classify.Forum] >= 0.5
	for i := range s.Elements {
		e := &s.Elements[i]
		tag := s.Doc.Tag(e.Node)
		if e.Blocks.To-e.Blocks.From < 2 || tag != atom.Div && tag != atom.Article && tag != atom.Li && tag != atom.Section && tag != dom.Custom {
			continue
		}
		all, kept := s.words(e.Blocks)
		if kept == 0 || !isForum && !s.isNamedPost(e) {
			continue
		}
		// A message has controls or an author, and a passage has neither.
		signed := s.namedAuthor(e.Blocks) >= 0
		if c := classes[e.Path]; signed {
			classes[e.Path] = class{c.members + 1, c.kept + kept, c.signed + 1}
		} else if kept < all && tag != atom.Li && tag != atom.Section && (isForum || isPostClass(s.Doc.Attr(e.Node, "class"))) {
			classes[e.Path] = class{c.members + 1, c.kept + kept, c.signed}
		}
	}
	_, total := s.words(s.Elements[0].Blocks)
	var best class
	var path uint32
	for _, e := range s.Elements {
		c := classes[e.Path]
		holdsMuch := 2*c.kept > total || 5*c.kept > total && c.signed == c.members
		if holdsMuch && c.members > max(best.members, 1) && 2*c.signed >= best.signed {
			best, path = c, e.Path
		}
	}
	var posts []*classify.Element
	for i := range s.Elements {
		if best.members > 0 && s.Elements[i].Path == path {
			posts = append(posts, &s.Elements[i])
		}
	}
	return posts
}

func (s *selection) isNamedPost(e *classify.Element) bool {
	source := s.Doc.Source(e.Node)
	if !str.ContainsAny(source, "omment", "ost", "essage", "nswer", "eply", "imeline", "note") {
		return false
	}
	return isPostClass(s.Doc.Attr(e.Node, "class")) || dom.HasWord(source, "comment", "message", "answer", "reply", "timeline", "note")
}

func isPostClass(class string) bool {
	first, _, _ := strings.Cut(class, " ")
	return first == "post" || first == "message" || first == "comment" || first == "answer" || first == "reply"
}

// keepReplies keeps the text of a post that the classifier passed over, if it is set like that of most of the others.
func (s *selection) keepReplies(posts []*classify.Element) {
	type tally struct{ all, kept int32 }
	paths := map[uint32]tally{}
	for pass := range 2 {
		for _, post := range posts {
			for i := post.Blocks.From; i < post.Blocks.To; i++ {
				b := &s.Blocks[i]
				path := s.Elements[b.Element].Path
				t := paths[path]
				if pass == 1 {
					s.keep[i] = s.keep[i] || 2*t.kept > t.all && b.LinkWords < b.Words && s.Copies(int(i)) == 1
					continue
				}
				if t.all += b.Words; s.keep[i] {
					t.kept += b.Words
				}
				paths[path] = t
			}
		}
	}
}

// keepAuthor keeps the line that names the author of a post, if anything of the post is kept.
// Where no markup says which that is, it is the first link or bold line before the message.
func (s *selection) keepAuthor(post classify.Range) {
	if _, kept := s.words(post); kept == 0 {
		return
	}
	if author := s.namedAuthor(post); author >= 0 {
		s.keep[author] = true
		return
	}
	for i := post.From; i < post.To && !s.keep[i] && s.Blocks[i].Words <= maxByline; i++ {
		if b := &s.Blocks[i]; b.IsName() && b.Zone&classify.InForm == 0 {
			s.keep[i] = true
			return
		}
	}
}

// namedAuthor returns the first short block of a range whose markup says that it holds a user's name, or -1.
func (s *selection) namedAuthor(r classify.Range) int32 {
	const reach = 12 // blocks from each end of the range
	if s.bylines == nil {
		s.bylines = make([]byline, len(s.Blocks))
	}
	for i := r.From; i < r.To; i++ {
		if i == r.From+reach {
			i = max(i, r.To-reach)
		}
		if s.bylines[i] == unread {
			s.bylines[i] = s.readByline(&s.Blocks[i])
		}
		if s.bylines[i] == isByline {
			return i
		}
	}
	return -1
}

// byline records whether a block names an author, since each is asked for every container around it.
type byline uint8

const (
	unread byline = iota
	isByline
	noByline
)

func (s *selection) readByline(b *classify.Block) byline {
	const wrappers = 5
	if b.Words > maxByline || !b.HasLetters() {
		return noByline
	}
	d := s.Doc
	from := b.From
	for level := 0; level <= wrappers && d.TextSize(d.Parent(from)) <= 2*maxByline*len("word "); level++ {
		from = d.Parent(from)
		if namesUser(d, from) {
			return isByline
		}
	}
	for n := b.From; n < b.To; n++ {
		if d.Role(n) != markdown.Omitted && d.TextSize(n) > 0 && namesUser(d, n) {
			return isByline
		}
	}
	return noByline
}

func namesUser(d *markdown.Document, n dom.ID) bool {
	for name, value := range d.Attrs(n) {
		switch name {
		case "class", "itemprop", "rel", "data-testid", "data-hovercard-type", "slot":
			if dom.HasWord(value, "author", "username", "creator", "poster", "commenter", "byline", "nickname", "hnuser") ||
				value == "user" || dom.HasWord(value, "user", "member", "display") && dom.HasWord(value, "name", "link") {
				return !dom.HasWord(value, "badge", "avatar", "title", "rank") || dom.HasWord(value, "link", "name")
			}
		case "href":
			if str.ContainsAny(value, "/u/", "/user/", "/users/", "/member/", "/members/", "/profile/", "/people/", "/@", "user?", "member.php", "viewprofile") {
				return true
			}
		}
	}
	return false
}
