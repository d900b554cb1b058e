// Package rawjson takes JSON apart and puts it together without decoding it, so
// that numbers, key order and unknown fields survive a relay exactly.
//
// The functions here find the bounds of values and do not check what is inside
// them. Check foreign input once, with [encoding/json.Valid] or [Valid].
package rawjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"unsafe"
)

var (
	errNotObject = errors.New("not a JSON object")
	errNotArray  = errors.New("not a JSON array")
)

func skipSpace(b []byte, i int) int {
	for i < len(b) && (b[i] == ' ' || b[i] == '\n' || b[i] == '\t' || b[i] == '\r') {
		i++
	}
	return i
}

// skipString returns the index after the string that opens at i, or -1.
func skipString(b []byte, i int) int {
	// Most strings are short, and end before a vectorised search has got going.
	for short := min(i+16, len(b)); i+1 < short && b[i+1] != '\\'; i++ {
		if b[i+1] == '"' {
			return i + 2
		}
	}
	for i++; ; i++ {
		n := bytes.IndexByte(b[i:], '"')
		if n < 0 {
			return -1
		}
		i += n
		slashes := 0
		for b[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i + 1
		}
	}
}

// skipValue returns the index after the value that starts at i, or -1.
func skipValue(b []byte, i int) int {
	if i >= len(b) {
		return -1
	}
	switch b[i] {
	case '"':
		return skipString(b, i)
	case '{', '[':
		return skipContainer(b, i)
	}
	start := i
	for i < len(b) && b[i] > ' ' && b[i] != ',' && b[i] != '}' && b[i] != ']' {
		i++
	}
	if i == start {
		return -1
	}
	return i
}

func skipContainer(b []byte, i int) int {
	for depth := 0; i >= 0 && i < len(b); {
		switch b[i] {
		case '"':
			i = skipString(b, i)
			continue
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
		i++
	}
	return -1
}

// items calls item at the start of each element of the container in b. item
// returns the index after the element, or -1.
func items(b []byte, open, end byte, item func(i int) int) bool {
	i := skipSpace(b, 0)
	if i == len(b) || b[i] != open {
		return false
	}
	if i = skipSpace(b, i+1); i < len(b) && b[i] == end {
		return skipSpace(b, i+1) == len(b)
	}
	for i < len(b) {
		if i = item(i); i < 0 {
			return false
		}
		if i = skipSpace(b, i); i == len(b) || b[i] != ',' {
			return i < len(b) && b[i] == end && skipSpace(b, i+1) == len(b)
		}
		i = skipSpace(b, i+1)
	}
	return false
}

// members calls visit with each member of the object in b, its key still quoted.
func members(b []byte, visit func(key, value []byte)) bool {
	return items(b, '{', '}', func(i int) int {
		if b[i] != '"' {
			return -1
		}
		end := skipString(b, i)
		if end < 0 {
			return -1
		}
		key := b[i:end]
		if i = skipSpace(b, end); i == len(b) || b[i] != ':' {
			return -1
		}
		i = skipSpace(b, i+1)
		if end = skipValue(b, i); end >= 0 {
			visit(key, b[i:end:end])
		}
		return end
	})
}

// keyText decodes a key. One without escapes shares quoted's memory.
func keyText(quoted []byte) string {
	if len(quoted) == len(`""`) || bytes.IndexByte(quoted, '\\') >= 0 {
		return String(quoted)
	}
	return unsafe.String(&quoted[1], len(quoted)-len(`""`))
}

// ParseObject splits an object into its members. Keys and values share b's
// memory, so b must not change afterwards.
func ParseObject(b []byte) (Object, error) {
	var few [8]Member
	o, err := AppendMembers(few[:0], b)
	if err != nil {
		return nil, err
	}
	return append(make(Object, 0, len(o)), o...), nil
}

// AppendMembers is [ParseObject] into room that the caller provides.
func AppendMembers(o Object, b []byte) (Object, error) {
	if !members(b, func(key, value []byte) { o = append(o, Member{keyText(key), value}) }) {
		return nil, errNotObject
	}
	return o, nil
}

// Field returns one member of the object in b, or nil. It allocates nothing.
func Field(b []byte, key string) (found json.RawMessage) {
	if !members(b, func(k, value []byte) {
		if keyText(k) == key {
			found = value
		}
	}) {
		return nil
	}
	return found
}

// ParseArray splits an array into its elements, which share b's memory.
func ParseArray(b []byte) ([]json.RawMessage, error) {
	var elems []json.RawMessage
	ok := items(b, '[', ']', func(i int) int {
		end := skipValue(b, i)
		if end >= 0 {
			elems = append(elems, b[i:end:end])
		}
		return end
	})
	if !ok {
		return nil, errNotArray
	}
	return elems, nil
}
