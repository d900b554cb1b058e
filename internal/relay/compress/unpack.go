package compress

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tinylib/msgp/msgp"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// unpack appends the text of a frame's payload: binary values as they are, and
// other values as JSON.
func unpack(out, payload []byte) ([]byte, error) {
	u := unpacker{in: payload, out: out, limit: len(out) + maxFrameText}
	for len(u.in) > 0 {
		var err error
		if msgp.NextType(u.in) == msgp.BinType {
			var text []byte
			text, u.in, err = msgp.ReadBytesZC(u.in)
			u.out = append(u.out, text...)
		} else {
			err = u.value(0)
		}
		if err != nil {
			return out, err
		}
		if len(u.out) > u.limit {
			return out, errFrameSize
		}
	}
	return u.out, nil
}

// An unpacker turns MessagePack into JSON. It allocates nothing on the word of
// a length or a count.
type unpacker struct {
	in, out []byte
	limit   int
}

func (u *unpacker) value(depth int) (err error) {
	if len(u.out) > u.limit {
		return errFrameSize
	}
	if len(u.in) == 0 {
		return msgp.ErrShortBytes
	}
	// msgp.NextType takes an extension near the end of its input for an invalid type.
	if c := u.in[0]; ext8 <= c && c <= ext32 || fixExt1 <= c && c <= fixExt16 {
		return u.literal()
	}
	switch kind := msgp.NextType(u.in); kind {
	case msgp.MapType, msgp.ArrayType:
		return u.container(kind == msgp.MapType, depth+1)
	case msgp.StrType:
		var text []byte
		if text, u.in, err = msgp.ReadStringZC(u.in); !utf8.Valid(text) {
			return errors.New("a string is not UTF-8")
		}
		u.out = appendQuoted(u.out, text)
	case msgp.UintType:
		var n uint64
		n, u.in, err = msgp.ReadUint64Bytes(u.in)
		u.out = strconv.AppendUint(u.out, n, 10)
	case msgp.IntType:
		var n int64
		n, u.in, err = msgp.ReadInt64Bytes(u.in)
		u.out = strconv.AppendInt(u.out, n, 10)
	case msgp.BoolType:
		var b bool
		b, u.in, err = msgp.ReadBoolBytes(u.in)
		u.out = strconv.AppendBool(u.out, b)
	case msgp.NilType:
		u.in, u.out = u.in[1:], append(u.out, "null"...)
	default:
		return fmt.Errorf("the MessagePack type %v has no place here", kind)
	}
	return err
}

// appendQuoted is rawjson.AppendQuote for text that is known to be UTF-8 and is
// likely to be thick with quotes, for which a plain loop is the faster.
func appendQuoted(out, text []byte) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	for _, c := range text {
		if c >= ' ' && c != '"' && c != '\\' {
			out = append(out, c)
		} else if c >= ' ' {
			out = append(out, '\\', c)
		} else if short := strings.IndexByte("\n\t\r\b\f", c); short >= 0 {
			out = append(out, '\\', "ntrbf"[short])
		} else {
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xF])
		}
	}
	return append(out, '"')
}

func (u *unpacker) container(object bool, depth int) (err error) {
	if depth > maxDepth {
		return fmt.Errorf("values are nested more than %d deep", maxDepth)
	}
	readHeader, brackets := msgp.ReadArrayHeaderBytes, "[]"
	if object {
		readHeader, brackets = msgp.ReadMapHeaderBytes, "{}"
	}
	var count uint32
	if count, u.in, err = readHeader(u.in); err != nil {
		return err
	}
	u.out = append(u.out, brackets[0])
	for i := range count {
		if i > 0 {
			u.out = append(u.out, ',')
		}
		if object {
			key := len(u.out)
			if err := u.value(depth); err != nil {
				return err
			}
			if u.out[key] != '"' {
				return errors.New("a key is not a string")
			}
			u.out = append(u.out, ':')
		}
		if err := u.value(depth); err != nil {
			return err
		}
	}
	u.out = append(u.out, brackets[1])
	return nil
}

// The first bytes of MessagePack's shortest and longest extensions of fixed length.
const fixExt1, fixExt16 = 0xD4, 0xD8

func (u *unpacker) literal() (err error) {
	literal := msgp.RawExtension{Type: literalType}
	if u.in, err = msgp.ReadExtensionBytes(u.in, &literal); err != nil {
		return err
	}
	text := literal.Data
	if len(text) == 0 || text[0] != '"' && text[0] != '-' && (text[0] < '0' || text[0] > '9') || !rawjson.Valid(text) {
		return errors.New("a literal is not a JSON number or string")
	}
	u.out = append(u.out, text...)
	return nil
}
