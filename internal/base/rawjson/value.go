package rawjson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	fastjson "github.com/segmentio/encoding/json"
)

// Valid reports whether b is one well-formed JSON value.
func Valid(b []byte) bool {
	// The fast validator recurses without a bound, so it only gets input
	// that has too few brackets to nest deeply.
	const safeBrackets = 10_000
	if len(b) > safeBrackets && bytes.Count(b, []byte("["))+bytes.Count(b, []byte("{")) > safeBrackets {
		return json.Valid(b)
	}
	return fastjson.Valid(b)
}

// IsNull reports whether a value is absent or null.
func IsNull(b []byte) bool { return len(b) == 0 || string(b) == "null" }

// IsString reports whether b holds a string.
func IsString(b []byte) bool { return len(b) >= 2 && b[0] == '"' }

// IsObject reports whether b holds an object.
func IsObject(b []byte) bool { return len(b) >= 2 && b[0] == '{' }

// String decodes a JSON string. Any other value gives "".
func String(b []byte) string {
	if !IsString(b) {
		return ""
	}
	if inner := b[1 : len(b)-1]; bytes.IndexByte(inner, '\\') < 0 {
		return string(inner)
	}
	var s string
	if fastjson.Unmarshal(b, &s) != nil {
		return ""
	}
	return s
}

// AppendText appends what [String] returns for value.
func AppendText(b, value []byte) []byte {
	if IsString(value) && bytes.IndexByte(value, '\\') < 0 {
		return append(b, value[1:len(value)-1]...)
	}
	return append(b, String(value)...)
}

// Quote encodes s as a JSON string, with no more escapes than JSON needs.
func Quote(s string) json.RawMessage { return AppendQuote(make([]byte, 0, len(s)+2), s) }

// AppendQuote appends s to b as [Quote] encodes it. Invalid UTF-8 becomes U+FFFD.
func AppendQuote(b []byte, s string) []byte {
	b = append(b, '"')
	start := 0
	for i := 0; i < len(s); {
		c := s[i]
		if c >= utf8.RuneSelf {
			r, size := utf8.DecodeRuneInString(s[i:])
			if r == utf8.RuneError && size == 1 {
				b, start = append(append(b, s[start:i]...), "\uFFFD"...), i+1
			}
			i += size
			continue
		}
		if c < ' ' || c == '"' || c == '\\' {
			b, start = appendEscape(append(b, s[start:i]...), c), i+1
		}
		i++
	}
	return append(append(b, s[start:]...), '"')
}

func appendEscape(b []byte, c byte) []byte {
	switch c {
	case '"', '\\':
		return append(b, '\\', c)
	case '\n':
		return append(b, `\n`...)
	case '\r':
		return append(b, `\r`...)
	case '\t':
		return append(b, `\t`...)
	}
	return fmt.Appendf(b, `\u%04x`, c)
}

// Compact returns b without white space between tokens: b itself if it has none.
func Compact(b []byte) json.RawMessage {
	var out []byte
	start := 0
	for i := 0; i >= 0 && i < len(b); {
		switch {
		case b[i] == '"':
			i = skipString(b, i)
		case b[i] <= ' ':
			out = append(out, b[start:i]...)
			i++
			start = i
		default:
			i++
		}
	}
	if start == 0 {
		return b
	}
	return append(out, b[start:]...)
}

// MapStrings returns b with change applied to every string that is not a key.
// The strings that it leaves alone keep their spelling.
func MapStrings(b []byte, change func(string) string) json.RawMessage {
	var out []byte
	for {
		start := bytes.IndexByte(b, '"')
		end := -1
		if start >= 0 {
			end = skipString(b, start)
		}
		if end < 0 {
			return append(out, b...)
		}
		text, next := String(b[start:end]), skipSpace(b, end)
		if changed := change(text); changed != text && (next == len(b) || b[next] != ':') {
			out = AppendQuote(append(out, b[:start]...), changed)
		} else {
			out = append(out, b[:end]...)
		}
		b = b[end:]
	}
}

// Encode writes v as compact JSON and leaves <, > and & as they are, since
// their escapes cost a model tokens.
func Encode(v any) (json.RawMessage, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), nil
}

// Must is [Encode] for the program's own types, which always encode.
func Must(v any) json.RawMessage {
	b, err := Encode(v)
	if err != nil {
		panic(err)
	}
	return b
}
