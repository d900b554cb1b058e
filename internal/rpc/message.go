// Package rpc is MCP's wire format, kept raw: JSON-RPC messages, their framing
// on pipes and event streams, and the protocol's names and headers. Both sides
// of the relay use it, because typed structs round large integers, reorder keys
// and drop what they do not know.
package rpc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// Error codes of JSON-RPC and MCP.
const (
	CodeParse              = -32700
	CodeInvalidRequest     = -32600
	CodeMethodNotFound     = -32601
	CodeInvalidParams      = -32602
	CodeInternal           = -32603
	CodeResourceNotFound   = -32002 // before 2026-07-28, which uses CodeInvalidParams
	CodeHeaderMismatch     = -32020
	CodeMissingCapability  = -32021
	CodeUnsupportedVersion = -32022
	CodeURLElicitation     = -32042 // 2025-11-25 only
)

// An Error is a JSON-RPC error object.
type Error struct {
	Code    int64           `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error without data.
func Errorf(code int64, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// A Message is a request (ID and Method), a notification (Method alone) or a
// response (ID, and Result or Error).
type Message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *Error
}

// IsRequest reports whether m expects a response.
func (m *Message) IsRequest() bool { return m.Method != "" && m.ID != nil }

// Parse reads one message, whose fields share b's memory. If b is not a valid
// message, the returned one still has the id, where there is one to answer to.
func Parse(b []byte) (*Message, *Error) {
	m := &Message{}
	if !rawjson.Valid(b) {
		return m, Errorf(CodeParse, "the message is not valid JSON")
	}
	var room [8]rawjson.Member
	o, err := rawjson.AppendMembers(room[:0], b)
	if err != nil {
		return m, Errorf(CodeInvalidRequest, "a message must be a JSON object")
	}
	if id := o.Get("id"); isID(id) {
		m.ID = id
	} else if !rawjson.IsNull(id) {
		return m, Errorf(CodeInvalidRequest, "an id must be a string or a number")
	}
	m.Method, m.Result = o.Text("method"), o.Get("result")
	if o.Has("params") {
		m.Params = o.Get("params")
	}
	if o.Has("error") {
		m.Error = parseError(o.Get("error"))
	}
	switch {
	case m.Method == "" && m.Error == nil && (m.Result == nil || m.ID == nil):
		return m, Errorf(CodeInvalidRequest, "a message needs a method, a result or an error")
	case m.Params != nil && !rawjson.IsObject(m.Params):
		return m, Errorf(CodeInvalidParams, "params must be an object")
	}
	return m, nil
}

func isID(b []byte) bool {
	return rawjson.IsString(b) || len(b) > 0 && (b[0] == '-' || '0' <= b[0] && b[0] <= '9')
}

func parseError(raw json.RawMessage) *Error {
	o := rawjson.ObjectOf(raw)
	code, err := strconv.ParseInt(string(o.Get("code")), 10, 64)
	if err != nil {
		return &Error{Code: CodeInternal, Message: "malformed error: " + string(raw)}
	}
	return &Error{Code: code, Message: o.Text("message"), Data: o.Get("data")}
}

// Key turns an id or a progress token into a map key. Equal strings give equal
// keys however they were escaped.
func Key(id json.RawMessage) string {
	if rawjson.IsString(id) {
		return `"` + rawjson.String(id)
	}
	return string(id)
}

// Line returns the message as one line, with its line break.
func (m *Message) Line() []byte {
	b := make([]byte, 0, 64+len(m.ID)+len(m.Method)+len(m.Params)+len(m.Result))
	b = append(b, `{"jsonrpc":"2.0"`...)
	if m.ID != nil {
		b = append(append(b, `,"id":`...), m.ID...)
	} else if m.Method == "" {
		b = append(b, `,"id":null`...)
	}
	switch {
	case m.Method != "":
		b = rawjson.AppendQuote(append(b, `,"method":`...), m.Method)
		if m.Params != nil {
			b = append(append(b, `,"params":`...), m.Params...)
		}
	case m.Error != nil:
		b = append(append(b, `,"error":`...), rawjson.Must(m.Error)...)
	default:
		b = append(append(b, `,"result":`...), m.Result...)
	}
	if bytes.IndexByte(b, '\n') >= 0 || bytes.IndexByte(b, '\r') >= 0 {
		b = rawjson.Compact(b)
	}
	return append(b, '}', '\n')
}
