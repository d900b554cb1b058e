package jsontree

import "strings"

// A parser checks JSON text while it indexes it.
type parser struct {
	text   string
	pos    int
	spaces int32
	nodes  []node
}

// stream reads objects and arrays until something else comes.
func (p *parser) stream() *Tree {
	p.nodes = []node{{key: -1, start: narrow(p.pos)}}
	root, count, before := p.nodes[0], 0, p.spaces
	for c := p.peek(); (c == '{' || c == '[') && p.value(-1, 0); c = p.peek() {
		count++
		root.end, root.next, root.spaces = narrow(p.pos), narrow(len(p.nodes)), p.spaces-before
		p.skipSpace()
	}
	if count == 0 {
		return nil
	}
	p.nodes[0] = root
	return &Tree{text: p.text, nodes: p.nodes[:root.next], Stream: count > 1}
}

// narrow is safe because Find refuses text whose offsets would not fit.
func narrow(n int) int32 { return int32(n) }

func (p *parser) peek() byte {
	if p.pos < len(p.text) {
		return p.text[p.pos]
	}
	return 0
}

func (p *parser) take(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.pos++
	return true
}

func (p *parser) skipSpace() {
	for c := p.peek(); c == ' ' || c == '\n' || c == '\t' || c == '\r'; c = p.peek() {
		p.pos++
		p.spaces++
	}
}

func (p *parser) value(key int32, depth int) bool {
	index, spaces := len(p.nodes), p.spaces
	if index == cap(p.nodes) {
		// Doubling, where append would add a quarter, copies a large index far less.
		p.nodes = append(make([]node, 0, 2*index), p.nodes...)
	}
	p.nodes = append(p.nodes, node{key: key, start: narrow(p.pos)})
	var ok bool
	switch p.peek() {
	case '{':
		ok = p.container('}', depth+1)
	case '[':
		ok = p.container(']', depth+1)
	case '"':
		ok = p.quoted()
	default:
		ok = p.word("true") || p.word("false") || p.word("null") || p.number()
	}
	n := &p.nodes[index]
	n.end, n.next, n.spaces = narrow(p.pos), narrow(len(p.nodes)), p.spaces-spaces
	return ok
}

func (p *parser) container(closer byte, depth int) bool {
	if depth > maxDepth {
		return false
	}
	p.pos++
	if p.skipSpace(); p.take(closer) {
		return true
	}
	for {
		key := int32(-1)
		if closer == '}' {
			key = narrow(p.pos)
			if !p.quoted() {
				return false
			}
			if p.skipSpace(); !p.take(':') {
				return false
			}
			p.skipSpace()
		}
		if !p.value(key, depth) {
			return false
		}
		if p.skipSpace(); !p.take(',') {
			return p.take(closer)
		}
		p.skipSpace()
	}
}

func (p *parser) quoted() bool {
	if !p.take('"') {
		return false
	}
	for text := p.text; p.pos < len(text); {
		switch c := text[p.pos]; {
		case c == '"':
			p.pos++
			return true
		case c < ' ':
			return false
		case c == '\\':
			_, n := escape(text[p.pos:])
			if n == 0 {
				return false
			}
			p.pos += n
		default:
			p.pos++
		}
	}
	return false
}

func (p *parser) word(word string) bool {
	if !strings.HasPrefix(p.text[p.pos:], word) {
		return false
	}
	p.pos += len(word)
	return true
}

func (p *parser) number() bool {
	p.take('-')
	if !p.take('0') && !p.digits() {
		return false
	}
	if p.take('.') && !p.digits() {
		return false
	}
	if p.take('e') || p.take('E') {
		if !p.take('+') {
			p.take('-')
		}
		return p.digits()
	}
	return true
}

func (p *parser) digits() bool {
	start := p.pos
	for c := p.peek(); '0' <= c && c <= '9'; c = p.peek() {
		p.pos++
	}
	return p.pos > start
}
