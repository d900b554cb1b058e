package rawjson

import (
	"encoding/json"
	"slices"
)

// A Member is one key of an object, with its value as written.
type Member struct {
	Key   string
	Value json.RawMessage
}

// An Object is a JSON object that keeps its order. Its methods never change
// the receiver, so it can be shared.
type Object []Member

// ObjectOf is [ParseObject] for callers to whom anything else is an empty object.
func ObjectOf(b []byte) Object {
	if len(b) == 0 {
		return nil
	}
	o, _ := ParseObject(b)
	return o
}

// ArrayOf is [ParseArray] for callers to whom anything else is an empty array.
func ArrayOf(b []byte) []json.RawMessage {
	a, _ := ParseArray(b)
	return a
}

// Get returns the value of key, or nil. Of repeated keys the last counts, as
// it does in most decoders.
func (o Object) Get(key string) json.RawMessage {
	for i := len(o) - 1; i >= 0; i-- {
		if o[i].Key == key {
			return o[i].Value
		}
	}
	return nil
}

// Has reports whether key is present and not null.
func (o Object) Has(key string) bool { return !IsNull(o.Get(key)) }

// Text returns the string at key, or "".
func (o Object) Text(key string) string { return String(o.Get(key)) }

// Bool reports whether key holds true.
func (o Object) Bool(key string) bool { return string(o.Get(key)) == "true" }

// Object returns the object at key, or an empty one.
func (o Object) Object(key string) Object { return ObjectOf(o.Get(key)) }

// Array returns the array at key, or an empty one.
func (o Object) Array(key string) []json.RawMessage { return ArrayOf(o.Get(key)) }

// With returns o with key set to value: in its old place, or else at the end.
// A nil value removes the key.
func (o Object) With(key string, value json.RawMessage) Object {
	if value == nil {
		return o.Without(key)
	}
	out := make(Object, 0, len(o)+1)
	for _, m := range o {
		if m.Key != key {
			out = append(out, m)
		} else if value != nil {
			out, value = append(out, Member{key, value}), nil
		}
	}
	if value != nil {
		out = append(out, Member{key, value})
	}
	return out
}

// Without returns o less the given keys.
func (o Object) Without(keys ...string) Object {
	unwanted := func(m Member) bool { return slices.Contains(keys, m.Key) }
	if !slices.ContainsFunc(o, unwanted) {
		return slices.Clip(o)
	}
	return slices.DeleteFunc(slices.Clone(o), unwanted)
}

// JSON writes the object out.
func (o Object) JSON() json.RawMessage {
	size := 2
	for _, m := range o {
		size += len(m.Key) + len(m.Value) + 4
	}
	b := append(make([]byte, 0, size), '{')
	for i, m := range o {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(append(AppendQuote(b, m.Key), ':'), m.Value...)
	}
	return append(b, '}')
}

// Array joins elems into a JSON array.
func Array(elems []json.RawMessage) json.RawMessage {
	size := 2
	for _, e := range elems {
		size += len(e) + 1
	}
	b := append(make([]byte, 0, size), '[')
	for i, e := range elems {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(b, e...)
	}
	return append(b, ']')
}
