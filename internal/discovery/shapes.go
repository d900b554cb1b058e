package discovery

import (
	"encoding/json"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
)

// maxShapes bounds the shapes that are remembered, for all callers together.
const maxShapes = 10_000

// shapes holds, in memory, the type of the last result that each caller had of each tool.
type shapes struct {
	mu    sync.Mutex
	types map[shapeKey]string
}

type shapeKey struct{ owner, role, tool string }

// WantsShapeOf reports whether a search could tell of t's results only by having seen one.
func (v *View) WantsShapeOf(t *catalog.Tool) bool {
	return v.engine.cfg.Expose != All && !t.DeclaresOutput()
}

// NoteShape remembers the type of what t has returned, and nothing of its data.
func (v *View) NoteShape(t *catalog.Tool, value json.RawMessage) {
	shape, s := catalog.ShapeOf(value), &v.engine.shapes
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.types == nil || len(s.types) >= maxShapes {
		s.types = map[shapeKey]string{}
	}
	s.types[shapeKey{v.caller.Owner, v.caller.Role, t.Name}] = shape
}

// returns is the type of t's results as far as this caller can know it, or "".
func (v *View) returns(t *catalog.Tool) string {
	if t.DeclaresOutput() {
		return t.Returns()
	}
	s := &v.engine.shapes
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.types[shapeKey{v.caller.Owner, v.caller.Role, t.Name}]
}
