package notation

import (
	"strconv"
	"strings"
)

// Python reads the lists, tuples and dicts that make up text, as repr prints
// them, apart from a short margin at either end. It returns nil if text is not that.
func Python(text string) *Data {
	// A try that gets far may have read the whole text, so those are few.
	farTries := 3
	for start := 0; start < min(len(text), maxMargin) && farTries > 0; start++ {
		p := python{text: text, pos: start}
		end, written := start, 0
		for n := 0; p.atOneOf("[({"); n++ {
			p.begin(n, "\n", p.pos)
			if !p.value(0) {
				break
			}
			end, written = p.pos, len(p.out)
			p.skipSpace()
		}
		if after := len(strings.TrimSpace(text[end:])); after <= maxMargin && start+after < end-start {
			p.cut(written)
			return p.data(start, end)
		}
		if p.pos > maxMargin {
			farTries--
		}
	}
	return nil
}

type python struct {
	writer
	text string
	pos  int
}

func (p *python) atOneOf(chars string) bool {
	return p.pos < len(p.text) && strings.IndexByte(chars, p.text[p.pos]) >= 0
}

func (p *python) skipSpace() {
	for p.atOneOf(" \t\r\n") {
		p.pos++
	}
}

// take passes over a mark, and the space on both sides of it.
func (p *python) take(mark string) bool {
	p.skipSpace()
	if !p.atOneOf(mark) {
		return false
	}
	p.pos++
	p.skipSpace()
	return true
}

func (p *python) value(depth int) bool {
	switch {
	case depth > maxDepth:
		return false
	case p.atOneOf("["):
		return p.sequence("]", depth+1)
	case p.atOneOf("("):
		return p.sequence(")", depth+1)
	case p.atOneOf("{"):
		return p.dict(depth + 1)
	case p.atOneOf(`'"`):
		return p.quoted()
	case p.atOneOf("<"):
		return p.opaque()
	}
	return p.named(depth)
}

// items calls item for each of those between the bracket at hand and closer.
func (p *python) items(closer string, item func() bool) bool {
	p.pos++
	p.skipSpace()
	for n := 0; !p.atOneOf(closer); n++ {
		p.begin(n, ",", p.pos)
		if !item() || !p.take(",") && !p.atOneOf(closer) {
			return false
		}
	}
	p.pos++
	return true
}

func (p *python) sequence(closer string, depth int) bool {
	p.write("[")
	defer p.write("]")
	return p.items(closer, func() bool { return p.value(depth) })
}

// dict reads a dict, or a set as an array.
func (p *python) dict(depth int) bool {
	opening, members, others := len(p.out), 0, 0
	p.write("{")
	ok := p.items("}", func() bool {
		key, source := len(p.out), p.pos
		if !p.value(depth) {
			return false
		}
		written := p.text[source:p.pos]
		if !p.take(":") {
			others++
			return true
		}
		if p.out[key] != '"' {
			p.cut(key)
			p.quote(written)
		}
		members++
		p.write(":")
		return p.value(depth)
	})
	if others == 0 {
		p.write("}")
		return ok
	}
	p.out[opening] = '['
	p.write("]")
	return ok && members == 0
}

// literal passes over a string, and returns what is between its quotes.
func (p *python) literal() (string, bool) {
	start := p.pos
	for p.pos++; p.pos < len(p.text) && p.text[p.pos] != '\n'; p.pos++ {
		switch p.text[p.pos] {
		case '\\':
			p.pos = min(p.pos+1, len(p.text)-1)
		case p.text[start]:
			p.pos++
			return p.text[start+1 : p.pos-1], true
		}
	}
	return "", false
}

func (p *python) quoted() bool {
	rest, ok := p.literal()
	var text strings.Builder
	for ok && strings.Contains(rest, `\`) {
		i := strings.IndexByte(rest, '\\')
		text.WriteString(rest[:i])
		// Go's escapes are Python's, but each kind of quote must be asked for.
		r, _, tail, err := strconv.UnquoteChar(rest[i:], rest[i+1])
		if err != nil {
			r, tail = '\\', rest[i+1:]
		}
		text.WriteRune(r)
		rest = tail
	}
	p.quote(text.String() + rest)
	return ok
}

// opaque keeps, as text, an object that prints as <memory at 0x7f>.
func (p *python) opaque() bool {
	start, open := p.pos, 0
	for ; p.pos < len(p.text) && p.text[p.pos] != '\n'; p.pos++ {
		switch p.text[p.pos] {
		case '<':
			open++
		case '>':
			open--
		}
		if open == 0 {
			p.pos++
			p.quote(p.text[start:p.pos])
			return true
		}
	}
	return false
}
