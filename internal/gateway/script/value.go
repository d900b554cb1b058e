package script

import (
	"encoding/json"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/results"
)

// A Value is what a script gets of a result.
type Value struct {
	Text string
	// IsJSON says that the script gets Text parsed.
	IsJSON bool
}

// ValueOf returns a tool result's structured content, or else its text. A
// result with neither, such as an image, gives its content blocks.
func ValueOf(result rawjson.Object) Value {
	if result.Has("structuredContent") {
		return Value{string(result.Get("structuredContent")), true}
	}
	blocks := result.Array("content")
	texts := textsOf(blocks)
	if texts == nil && len(blocks) > 0 {
		return Value{string(result.Get("content")), true}
	}
	return valueOfText(strings.Join(texts, "\n"))
}

func textsOf(blocks []json.RawMessage) (texts []string) {
	for _, raw := range blocks {
		block := rawjson.ObjectOf(raw)
		if block.Text("type") == "resource" {
			block = block.Object("resource")
		}
		if rawjson.IsString(block.Get("text")) {
			texts = append(texts, block.Text("text"))
		}
	}
	return texts
}

func valueOfText(text string) Value {
	if data, ok := results.AsJSON(text); ok {
		return Value{string(data), true}
	}
	return Value{Text: text}
}

// safeDigits is the most digits that a JavaScript number always keeps.
const safeDigits = 15

// hasLongNumber reports whether JSON text may hold an integer that needs a BigInt,
// and with it the slower way to parse.
func hasLongNumber(text string) bool {
	digits, inString, fraction := 0, false, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case '0' <= c && c <= '9':
			digits++
			if digits > safeDigits && !fraction {
				return true
			}
		default:
			digits, fraction = 0, c == '.'
		}
	}
	return false
}
