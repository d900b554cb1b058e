package excerpt

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
)

// splitHTML makes passages of all of a page's visible text, main content or
// not. Their offsets are those of the markup.
func splitHTML(src string) []piece {
	var s htmlSplitter
	tokens := html.NewTokenizer(strings.NewReader(src))
	for offset, hidden := 0, false; ; {
		kind := tokens.Next()
		size := len(tokens.Raw())
		switch kind {
		case html.ErrorToken:
			s.flush()
			return s.passages
		case html.TextToken:
			if !hidden {
				s.text(string(tokens.Text()), offset)
			}
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			name, _ := tokens.TagName()
			tag, opens := atom.Lookup(name), kind != html.EndTagToken
			hidden = opens && (tag == atom.Script || tag == atom.Style || tag == atom.Noscript || tag == atom.Iframe)
			s.tag(tag, opens)
		}
		offset += size
	}
}

type htmlSplitter struct {
	passages []piece
	body     []byte
	start    int
	title    string
	// heading says that body is a heading, and pre that white space matters.
	heading, pre bool
}

func (s *htmlSplitter) tag(tag atom.Atom, opens bool) {
	switch tag {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		if opens {
			s.flush()
		} else if s.heading {
			s.title = str.Clip(strings.TrimSpace(string(s.body)), 2*labelBytes)
			s.separate('\n')
		}
		s.heading = opens
	case atom.Td, atom.Th:
		s.separate('\t')
	case atom.P, atom.Div, atom.Li, atom.Tr, atom.Br, atom.Dt, atom.Dd, atom.Pre, atom.Section, atom.Article,
		atom.Blockquote, atom.Title, atom.Option, atom.Summary, atom.Figcaption:
		s.separate('\n')
		if tag == atom.Pre {
			s.pre = opens
		}
		if len(s.body) > passageBytes*2/3 && !s.heading {
			s.flush()
		}
	}
}

// separate ends the text so far with c, in place of any lesser separator.
func (s *htmlSplitter) separate(c byte) {
	const ranks = " \t\n"
	if n := len(s.body); n == 0 {
		return
	} else if last := strings.IndexByte(ranks, s.body[n-1]); last < 0 {
		s.body = append(s.body, c)
	} else if last < strings.IndexByte(ranks, c) {
		s.body[n-1] = c
	}
}

func (s *htmlSplitter) text(text string, offset int) {
	for i := range len(text) {
		c := text[i]
		space := c == ' ' || c == '\n' || c == '\t' || c == '\r'
		if len(s.body) >= 2*passageBytes && (space || len(s.body) >= 3*passageBytes && str.Start(text, i) == i) {
			s.flush()
		}
		if len(s.body) == 0 {
			// Entities shorten the text, so this is at or before the place in the markup.
			s.start = offset + i
		}
		if space && !s.pre {
			s.separate(' ')
		} else {
			s.body = append(s.body, c)
		}
	}
}

func (s *htmlSplitter) flush() {
	if len(s.body) > 0 {
		s.passages = append(s.passages, piece{offset: s.start, title: s.title, body: string(s.body), continues: true})
		s.body = s.body[:0]
	}
}
