package compress

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tinylib/msgp/msgp"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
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

// quoted decodes a string straight into the output. Much of MCP is JSON inside
// a string, so this is where the time goes.
func (p *packer) quoted() {
	start, end, escaped := p.pos, p.pos+1, false
	for text := p.text; text[end] != '"'; end++ {
		if text[end] == '\\' {
			escaped = true
			end++
		}
	}
	p.pos = end + 1
	literal, inner := p.text[start:p.pos], p.text[start+1:end]
	switch {
	case !utf8.Valid(inner):
		p.literal(literal)
	case !escaped:
		p.out = msgp.AppendStringFromBytes(p.out, inner)
	default:
		// The text is decoded past room for its header, then moved down to meet it.
		mark := len(p.out)
		out := slices.Grow(p.out, msgp.StringPrefixSize+len(inner))
		text := out[mark+msgp.StringPrefixSize : mark+msgp.StringPrefixSize+len(inner)]
		p.out = out
		if n, ok := unescape(text, inner); ok {
			p.out = msgp.AppendStringFromBytes(out, text[:n])
		} else {
			p.literal(literal)
		}
	}
}

// unescape decodes the inside of a valid JSON string into dst, which is as long.
// It reports false for half of a surrogate pair, which UTF-8 cannot hold.
func unescape(dst, src []byte) (n int, ok bool) {
	for i := 0; i < len(src); i++ {
		c := src[i]
		if c == '\\' {
			i++
			if c = src[i]; c == 'u' {
				r := hexRune(src[i+1:])
				if i += len("XXXX"); utf16.IsSurrogate(r) {
					if !bytes.HasPrefix(src[i+1:], []byte(`\u`)) {
						return 0, false
					}
					if r = utf16.DecodeRune(r, hexRune(src[i+3:])); r == utf8.RuneError {
						return 0, false
					}
					i += len(`\uXXXX`)
				}
				n += utf8.EncodeRune(dst[n:], r)
				continue
			} else if c >= 'b' {
				c = "\b\f\n\r\t"[strings.IndexByte("bfnrt", c)]
			}
		}
		dst[n] = c
		n++
	}
	return n, true
}

func hexRune(digits []byte) rune {
	code, _ := strconv.ParseUint(string(digits[:4]), 16, 16) // The text is valid JSON.
	return rune(code)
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
