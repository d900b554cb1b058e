package rpc

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"math"
	"net/http"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// The headers of Streamable HTTP.
const (
	HeaderVersion = "Mcp-Protocol-Version"
	HeaderSession = "Mcp-Session-Id"
	HeaderMethod  = "Mcp-Method"
	HeaderName    = "Mcp-Name"
	headerParam   = "Mcp-Param-"
)

const base64Open, base64Close = "=?base64?", "?="

// A Mirror is a header that repeats part of a modern request's body, so that
// proxies can route by it.
type Mirror struct {
	Header string
	Value  string
	// Present is false for an argument that was not given, whose header must be absent.
	Present bool
}

// Mirrors returns the headers that repeat a request's method and name.
func Mirrors(method string, params rawjson.Object) []Mirror {
	mirrors := []Mirror{{HeaderMethod, method, true}}
	switch method {
	case CallTool, GetPrompt:
		return append(mirrors, Mirror{HeaderName, params.Text("name"), true})
	case ReadResource:
		return append(mirrors, Mirror{HeaderName, params.Text("uri"), true})
	case GetTask, UpdateTask, CancelTask:
		return append(mirrors, Mirror{HeaderName, params.Text("taskId"), true})
	}
	return mirrors
}

// ArgumentMirrors returns the headers for the arguments that schema marks with x-mcp-header.
func ArgumentMirrors(schema, arguments json.RawMessage) (mirrors []Mirror) {
	if !bytes.Contains(schema, []byte(`"x-mcp-header"`)) {
		return nil
	}
	args := rawjson.ObjectOf(arguments)
	for _, p := range rawjson.ObjectOf(schema).Object("properties") {
		if name := rawjson.ObjectOf(p.Value).Text("x-mcp-header"); httpguts.ValidHeaderFieldName(name) {
			value, ok := headerText(args.Get(p.Key))
			mirrors = append(mirrors, Mirror{headerParam + name, value, ok})
		}
		mirrors = append(mirrors, ArgumentMirrors(p.Value, args.Get(p.Key))...)
	}
	return mirrors
}

func headerText(value json.RawMessage) (string, bool) {
	switch {
	case rawjson.IsNull(value) || value[0] == '{' || value[0] == '[':
		return "", false
	case rawjson.IsString(value):
		return rawjson.String(value), true
	}
	if f, err := strconv.ParseFloat(string(value), 64); err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		return strconv.FormatInt(int64(f), 10), true
	}
	return string(value), true
}

// Set writes the header, in Base64 if the text could not travel as it is.
func (m Mirror) Set(h http.Header) {
	if !m.Present {
		return
	}
	value := m.Value
	if strings.TrimSpace(value) != value || !isASCII(value) || strings.HasPrefix(value, base64Open) {
		value = base64Open + base64.StdEncoding.EncodeToString([]byte(value)) + base64Close
	}
	h.Set(m.Header, value)
}

// CheckMirrors returns an error unless the headers agree with the body.
func CheckMirrors(h http.Header, mirrors []Mirror) *Error {
	for _, m := range mirrors {
		switch values := h.Values(m.Header); {
		case len(values) == 0 && m.Present:
			return Errorf(CodeHeaderMismatch, "the %s header is missing", m.Header)
		case len(values) > 1 || len(values) == 1 && (!m.Present || !headerSays(values[0], m.Value)):
			return Errorf(CodeHeaderMismatch, "the %s header does not match the body", m.Header)
		}
	}
	return nil
}

func headerSays(header, want string) bool {
	if inner, ok := strings.CutPrefix(header, base64Open); ok && strings.HasSuffix(inner, base64Close) {
		decoded, err := base64.StdEncoding.DecodeString(strings.TrimSuffix(inner, base64Close))
		return err == nil && string(decoded) == want
	}
	return header == want && isASCII(header)
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
}
