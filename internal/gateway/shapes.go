package gateway

import (
	"encoding/json"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/results"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// noteShape lets a later search say what a script would get from the tool.
func noteShape(view *discovery.View, tool *catalog.Tool, raw json.RawMessage) {
	if !view.WantsShapeOf(tool) {
		return
	}
	result := rawjson.ObjectOf(raw)
	value, isJSON := result.Get("structuredContent"), result.Has("structuredContent")
	if !isJSON {
		value, isJSON = results.AsJSON(rpc.ResultText(result))
	}
	if !isJSON {
		value = json.RawMessage(`""`)
	}
	view.NoteShape(tool, value)
}
