package rpc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// Arguments reads a tool's arguments as models send them, which is often as
// strings. A null or empty one counts as absent, since some clients fill in
// every property.
type Arguments struct {
	rawjson.Object
	// Bad is the last argument that had no sensible reading.
	Bad *BadArgument
}

// A BadArgument is one of the wrong type.
type BadArgument struct{ Name, Problem string }

// ReadArguments takes an object, or a string that holds one. ok is false for any other value but null.
func ReadArguments(raw json.RawMessage) (args *Arguments, ok bool) {
	if text := []byte(rawjson.String(raw)); rawjson.Valid(text) {
		raw = bytes.TrimSpace(text)
	}
	return &Arguments{Object: rawjson.ObjectOf(raw)}, rawjson.IsNull(raw) || rawjson.IsObject(raw)
}

// Given reports whether an argument has a value.
func (a *Arguments) Given(name string) bool { return a.Has(name) && string(a.Get(name)) != `""` }

// Verbatim returns a string as it is, and a number, such as an id to search for, as it is written.
func (a *Arguments) Verbatim(name string) string {
	switch raw := a.Get(name); {
	case rawjson.IsNull(raw) || rawjson.IsString(raw):
		return rawjson.String(raw)
	case raw[0] != '{' && raw[0] != '[':
		return string(raw)
	}
	a.Bad = &BadArgument{name, "must be a string"}
	return ""
}

// Text is Verbatim without the space around it.
func (a *Arguments) Text(name string) string { return strings.TrimSpace(a.Verbatim(name)) }

// Count returns a whole number that is not negative.
func (a *Arguments) Count(name string, fallback int) int {
	if n, err := strconv.ParseFloat(a.Text(name), 64); err == nil && n >= 0 && n == math.Trunc(n) {
		return int(min(n, math.MaxInt32))
	}
	a.refuse(name, "a whole number, 0 or more")
	return fallback
}

// Flag returns true or false.
func (a *Arguments) Flag(name string, fallback bool) bool {
	if value, err := strconv.ParseBool(a.Text(name)); err == nil {
		return value
	}
	a.refuse(name, "true or false")
	return fallback
}

func (a *Arguments) refuse(name, want string) {
	if got := strings.Trim(string(a.Get(name)), `" `); a.Has(name) && got != "" {
		a.Bad = &BadArgument{name, fmt.Sprintf("must be %s, not %.40s", want, got)}
	}
}
