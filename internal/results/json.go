package results

import (
	"encoding/json"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/results/notation"
)

// AsJSON returns a result's text as one JSON value, with every digit of its
// numbers, if all of the text is JSON or one Python list or dict of literals.
// Unlike a preview it allows no other text around the data, which would be lost.
func AsJSON(text string) (json.RawMessage, bool) {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if value := []byte(text); rawjson.Valid(value) {
		return value, true
	}
	if !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		return nil, false
	}
	data := notation.Python(text)
	if data == nil || data.Start > 0 || data.End < len(text) || strings.Contains(data.JSON, "\n") {
		return nil, false
	}
	return json.RawMessage(data.JSON), true
}
