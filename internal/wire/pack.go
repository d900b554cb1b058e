package wire

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tinylib/msgp/msgp"

	"github.com/mcpack-dev/mcpack/internal/rawjson"
)

const (
	// maxDepth bounds recursion in both directions. Deeper JSON travels as plain bytes.
	maxDepth = 100

	// literalType is the MessagePack extension for a JSON number or string just as
	// it was written, where MessagePack's own types would change it: 1.10, 1e400,
	// -0, an integer beyond 64 bits, half of a surrogate pair.
	literalType = 1
)

// appendValue appends the object or array in text as MessagePack. It reports
// false, and appends nothing, if text is anything else or is too deep.
func appendValue(out, text []byte) ([]byte, bool) {
	if len(text) == 0 || text[0] != '{' && text[0] != '[' || !rawjson.Valid(text) {
		return out, false
	}
	p := packer{text: text, out: out}
	if !p.value(0) {
		return out, false
	}
	return p.out, true
}

// A packer turns valid JSON into MessagePack.
type packer struct {
	text []byte
	pos  int
	out  []byte
}

// next passes over white space and separators, and returns the byte after them.
func (p *packer) next() byte {
	for {
		if c := p.text[p.pos]; c > ' ' && c != ',' && c != ':' {
			return c
		}
		p.pos++
	}
}

func (p *packer) value(depth int) bool {
	switch c := p.next(); c {
	case '{', '[':
		return depth < maxDepth && p.container(c == '{', depth+1)
	case '"':
		p.quoted()
	case 't':
		p.out, p.pos = msgp.AppendBool(p.out, true), p.pos+len("true")
	case 'f':
		p.out, p.pos = msgp.AppendBool(p.out, false), p.pos+len("false")
	case 'n':
		p.out, p.pos = msgp.AppendNil(p.out), p.pos+len("null")
	default:
		p.number()
	}
	return true
}

func (p *packer) container(object bool, depth int) bool {
	// The count comes first but is known last. One byte holds most counts.
	start, values := len(p.out), uint32(0)
	p.out = append(p.out, 0)
	for p.pos++; p.next() != '}' && p.next() != ']'; values++ {
		if !p.value(depth) {
			return false
		}
	}
	p.pos++
	var room [msgp.MapHeaderSize]byte
	header := msgp.AppendArrayHeader(room[:0], values)
	if object {
		header = msgp.AppendMapHeader(room[:0], values/2)
	}
	p.out = slices.Replace(p.out, start, start+1, header...)
	return true
}

func (p *packer) quoted() {
	start, escaped := p.pos, false
	for p.pos++; p.text[p.pos] != '"'; p.pos++ {
		if p.text[p.pos] == '\\' {
			escaped = true
			p.pos++
		}
	}
	p.pos++
	literal := p.text[start:p.pos]
	if !utf8.Valid(literal) {
		p.literal(literal)
	} else if !escaped {
		p.out = msgp.AppendStringFromBytes(p.out, literal[1:len(literal)-1])
	} else if text := rawjson.String(literal); text == "" || strings.Contains(text, "\uFFFD") {
		p.literal(literal) // Decoding may have replaced a lone surrogate.
	} else {
		p.out = msgp.AppendString(p.out, text)
	}
}

func (p *packer) number() {
	start := p.pos
	for strings.IndexByte("0123456789-+.eE", p.text[p.pos]) >= 0 {
		p.pos++
	}
	literal := p.text[start:p.pos]
	if bytes.ContainsAny(literal, ".eE") {
		p.literal(literal)
	} else if n, err := strconv.ParseUint(string(literal), 10, 64); err == nil {
		p.out = msgp.AppendUint64(p.out, n)
	} else if n, err := strconv.ParseInt(string(literal), 10, 64); err == nil && n != 0 {
		p.out = msgp.AppendInt64(p.out, n)
	} else {
		p.literal(literal)
	}
}

// The first bytes of MessagePack's extensions with an 8-bit and a 32-bit length.
const ext8, ext32 = 0xC7, 0xC9

func (p *packer) literal(text []byte) {
	if len(text) <= math.MaxUint8 {
		p.out = append(p.out, ext8, byte(len(text)))
	} else {
		p.out = binary.BigEndian.AppendUint32(append(p.out, ext32), uint32(len(text)))
	}
	p.out = append(append(p.out, literalType), text...)
}
