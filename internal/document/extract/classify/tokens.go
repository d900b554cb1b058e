package classify

import (
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
	"github.com/mcpack-dev/mcpack/internal/document/markdown"
)

const (
	// Buckets is the number of hashed features. More means fewer collisions and a larger binary.
	Buckets = 1 << 17
	// maxWords is how many of a block's words become features, and maxNames how many of an element's.
	maxWords = 24
	maxNames = 16
)

// Salts keep the kinds of token apart.
const (
	saltWord uint32 = iota + 1
	saltPair
	saltWhole
	saltShape
	saltHeading
	saltLink
	saltTag
	saltName
	saltClass
	saltTitle
	saltFact
	saltPage
)

const hashStart = 2166136261

func mix(h, v uint32) uint32 { return (h ^ v) * 16777619 }

func (p *Page) token(salt, h uint32) {
	h = (h ^ salt*0x9e3779b9) * 0x85ebca6b
	p.Tokens = append(p.Tokens, (h^h>>15)%Buckets)
}

// wordSet is a Bloom filter of word hashes.
type wordSet [16]uint64

func newWordSet(text string) wordSet {
	s := segmenter{Page: &Page{}, sample: maxWords}
	s.count(text)
	var set wordSet
	for _, h := range s.words {
		set[h>>6&15] |= 1 << (h & 63)
	}
	return set
}

func (s *wordSet) count(h uint32) int32 { return int32(s[h>>6&15] >> (h & 63) & 1) }

// count adds undecoded text to the current block's counts and words.
func (s *segmenter) count(text string) {
	b := &s.block
	h, length := uint32(hashStart), 0
	for i := 0; i <= len(text); i++ {
		c := byte(' ')
		if i < len(text) {
			c = text[i]
		}
		switch {
		case c|0x20 >= 'a' && c|0x20 <= 'z':
			b.upper += int32(^c >> 5 & 1)
			h, length, b.last = mix(h, uint32(c|0x20)), length+1, 'a'
			continue
		case c >= '0' && c <= '9':
			b.digits++
			b.Hash = mix(b.Hash, uint32(c))
			h, length, b.last = mix(h, '0'), length+1, '0'
			continue
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(text[i:])
			i += size - 1
			if c = asciiKin(r); c == 'a' {
				h, length, b.last = mix(h, uint32(unicode.ToLower(r))), length+1, 'a'
				// Chinese, Japanese and Thai have no spaces: two characters count as a word.
				if spaced := r < 0x0e00 || r >= 0x0f00 && r < 0x3000; spaced || length < 2 {
					continue
				}
			}
		case c == '&':
			if end := strings.IndexByte(text[i:min(len(text), i+9)], ';'); end > 0 {
				i, c = i+end, ' '
			}
		}
		if length > 0 {
			s.addWord(h, length)
			h, length = hashStart, 0
		}
		if c > ' ' {
			b.addMark(c)
		}
	}
}

// asciiKin returns the ASCII character that plays the part of r.
func asciiKin(r rune) byte {
	switch {
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return 'a'
	case r == '。' || r == '！' || r == '？' || r == '।':
		return '.'
	case r == '，' || r == '、':
		return ','
	case r == '…':
		return '~'
	case r >= '‘' && r <= '„':
		return '"'
	case unicode.Is(unicode.Sc, r):
		return '$'
	case unicode.IsSpace(r):
		return ' '
	}
	return '|'
}

func (b *Block) addMark(c byte) {
	switch c {
	case '.', '!', '?':
		if c == '.' && (b.last == '.' || b.last == '~') {
			c = '~'
		} else {
			b.stops++
		}
	case ',', ';':
		b.commas++
	case '$':
		b.prices++
	case 'a', '"', '\'', '-':
	default:
		b.symbols++
	}
	b.last = c
}

func (s *segmenter) addWord(h uint32, length int) {
	b := &s.block
	b.Words++
	b.letters += int32(length)
	b.Hash = mix(b.Hash, h)
	if length <= 3 {
		b.common++
	}
	if len(s.words) < s.sample {
		s.words = append(s.words, h)
		b.inTitle += s.title.count(h)
		b.inSummary += s.summary.count(h)
	}
}

// describeBlock makes the tokens of the block that is ending.
func (s *segmenter) describeBlock() {
	const headingWords = 3
	b := &s.block
	for kind, size := range s.data.size {
		if size > 0 {
			b.inData[kind] = s.data.phrases[kind].share(s.words)
		}
	}
	b.Tokens.From = int32(len(s.Tokens))
	whole := uint32(hashStart)
	for i, h := range s.words {
		s.token(saltWord, h)
		if whole = mix(whole, h); i < 2 {
			s.token(saltPair, whole)
		}
	}
	if b.Words <= 6 {
		s.token(saltWhole, whole)
	}
	size := uint32(bits.Len32(uint32(b.Words)))
	s.token(saltShape, mix(mix(size, uint32(3*b.LinkWords/max(b.Words, 1))), uint32(b.Level)))
	s.token(saltShape, mix(mix(hashStart, size), uint32(b.last)))
	// The length check keeps one huge anchor around many blocks from being read again for each.
	if 2*b.LinkWords > b.Words && len(s.Doc.Source(b.link)) < 1<<13 {
		s.describeLink(s.Doc.Attr(b.link, "href"))
	}
	for _, h := range s.heading {
		s.token(saltHeading, h)
	}
	if b.Level > 0 {
		s.heading = append(s.heading[:0], s.words[:min(len(s.words), headingWords)]...)
	}
	b.Tokens.To = int32(len(s.Tokens))
}

// describeLink makes a token of a link's first folder, such as "/tag", or of its kind.
func (s *segmenter) describeLink(href string) {
	if _, rest, ok := strings.Cut(href, "//"); ok {
		_, href, _ = strings.Cut(rest, "/")
	}
	href = strings.TrimPrefix(href, "/")
	if end := strings.IndexAny(href, "/#?:"); end >= 0 {
		s.token(saltLink, hashString(href[:end+1]))
	}
}

func hashString(s string) uint32 {
	h := uint32(hashStart)
	for i := range len(s) {
		h = mix(h, uint32(s[i]))
	}
	return h
}

// describeElement makes the element for node n, whose first block is the given one.
func (p *Page) describeElement(n dom.ID, parent, block int32) Element {
	d, up := p.Doc, &p.Elements[parent]
	tag := d.Tag(n)
	e := Element{Node: n, Parent: parent, Blocks: Range{block, block}, zone: up.zone, named: up.named, headed: up.headed, depth: up.depth + 1, style: uint32(tag)}
	e.Tokens.From = int32(len(p.Tokens))
	if tag != atom.Div {
		p.token(saltTag, uint32(tag))
	}
	// The classes of a wrapper around the whole page, such as "has-sidebar", describe other things.
	wrapper := 10*d.TextSize(n) > 8*d.TextSize(dom.Root)
	var role string
	for name, value := range d.Attrs(n) {
		switch name {
		case "role":
			role = value
		case "class":
			first, _, _ := strings.Cut(strings.TrimSpace(value), " ")
			if !strings.ContainsAny(first, "0123456789") {
				e.style = mix(e.style, hashString(first))
			}
			if !wrapper && hidesByClass(value) {
				e.named |= asHidden
			}
		case "aria-hidden", "hidden":
			if value != "false" {
				e.zone |= InHidden
			}
			continue
		case "id", "itemprop", "itemtype", "aria-label", "data-testid", "data-widget_type", "data-component", "rel":
		default:
			continue
		}
		e.Named = e.Named || name == "class" || name == "id"
		if !wrapper {
			p.describeNames(&e, value, e.Tokens.From+maxNames)
		}
	}
	if tag == dom.Custom {
		p.describeNames(&e, d.Name(n), e.Tokens.From+maxNames)
	}
	switch d.Role(n) {
	case markdown.Code:
		e.zone |= InCode
	case markdown.Table:
		e.zone |= InTable
	case markdown.Panel:
		e.zone |= InFolded
	}
	if d.Heading(n) > 0 {
		e.zone |= InHeading
	}
	// Some frameworks put the whole page in a form.
	if zone := ZoneOf(tag, role); !wrapper || zone != InForm {
		e.zone |= zone
	}
	e.Path = mix(up.Path, e.style)
	e.Tokens.To = int32(len(p.Tokens))
	return e
}

// isTitled reports whether block i, with which element n starts, is the title of a part of the page.
func (p *Page) isTitled(n dom.ID, i int) bool {
	const maxWords, minBlocks = 8, 2
	b, d := &p.Blocks[i], p.Doc
	return b.Words <= maxWords && (b.Level > 1 || b.Level == 0 && b.LinkWords == 0 && b.Words <= maxWords/2) &&
		i+minBlocks <= len(p.Blocks) && d.Contains(n, p.Blocks[i+minBlocks-1].From) && 10*d.TextSize(n) < 7*d.TextSize(dom.Root)
}

// describeTitle adds to e, the last element so far, the words of its title, such as "You may also like".
func (p *Page) describeTitle(e *Element, block int) {
	b := &p.Blocks[block]
	e.headed |= p.titleTopic(block)
	for i := b.Tokens.From; i < b.Tokens.From+b.Words+min(b.Words, 2) && b.Level > 0; i++ {
		p.token(saltTitle, p.Tokens[i])
	}
	e.Tokens.To = int32(len(p.Tokens))
}

// describeNames makes tokens of each name in an attribute of e and of the words in it, until the page has limit tokens.
func (p *Page) describeNames(e *Element, value string, limit int32) {
	value = strings.TrimPrefix(strings.TrimPrefix(value, "https://schema.org"), "http://schema.org")
	word, name, start, words := uint32(hashStart), uint32(hashStart), 0, 0
	for i := 0; i <= len(value) && int32(len(p.Tokens)) < limit; i++ {
		c := byte(' ')
		if i < len(value) {
			c = value[i]
		}
		letter := c|0x20 >= 'a' && c|0x20 <= 'z'
		if !letter || c < 'a' && i > 0 && value[i-1] >= 'a' {
			if i-start > 1 {
				p.token(saltName, word)
				name, words = mix(name, word), words+1
				if w := value[start+1 : i]; w == "omment" || w == "omments" {
					e.zone |= InComments
				}
				e.named |= topicOf(value[start:i])
			}
			if word, start = hashStart, i; !letter {
				start++
			}
		}
		if letter {
			word = mix(word, uint32(c|0x20))
		} else if c == ' ' {
			if words > 0 {
				p.token(saltClass, name)
			}
			name, words = hashStart, 0
		}
	}
	if str.ContainsAny(value, "-content", "ody") && str.ContainsAny(value, "entry-content", "post-content", "article-body", "articleBody", "article-content", "post-body", "article__body") {
		e.zone |= InBody
	}
}
