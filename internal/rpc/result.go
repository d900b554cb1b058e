package rpc

import (
	"encoding/json"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// A Result is the result of a tool call.
type Result struct {
	// Text is the one block of content, unless there are Blocks.
	Text             string
	Blocks           []json.RawMessage
	Structured, Meta json.RawMessage
	IsError          bool
}

// JSON writes into one buffer, since the text may be many megabytes.
func (r Result) JSON() json.RawMessage {
	b := append(make([]byte, 0, len(r.Text)+len(r.Text)/8+len(r.Structured)+128), `{"content":`...)
	if r.Blocks != nil {
		b = append(b, rawjson.Array(r.Blocks)...)
	} else {
		b = append(rawjson.AppendQuote(append(b, `[{"type":"text","text":`...), r.Text), `}]`...)
	}
	if r.Structured != nil {
		b = append(append(b, `,"structuredContent":`...), r.Structured...)
	}
	if r.IsError {
		b = append(b, `,"isError":true`...)
	}
	if r.Meta != nil {
		b = append(append(b, `,"_meta":`...), r.Meta...)
	}
	return append(b, '}')
}

// ToolResult is the result of a tool call that holds one block of text.
func ToolResult(text string, isError bool) json.RawMessage {
	return Result{Text: text, IsError: isError}.JSON()
}

// TextBlock is a content block of text.
func TextBlock(text string) json.RawMessage {
	return append(rawjson.AppendQuote([]byte(`{"type":"text","text":`), text), '}')
}

// ResultText joins the text blocks of a tool's result.
func ResultText(result rawjson.Object) string {
	var text []byte
	for _, block := range result.Array("content") {
		if part := rawjson.ObjectOf(block).Text("text"); part != "" {
			if len(text) > 0 {
				text = append(text, '\n')
			}
			text = append(text, part...)
		}
	}
	return string(text)
}

// WithText returns a tool's result with one more block of text.
func WithText(result rawjson.Object, text string) rawjson.Object {
	return result.With("content", rawjson.Array(append(result.Array("content"), TextBlock(text))))
}
