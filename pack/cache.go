package pack

import "github.com/mcpack-dev/mcpack/internal/document/shelf"

// A Cache keeps fetched pages, and the indexes of searched files, on disk. It
// follows HTTP's rules, holds at most 512 MB, and keeps nothing that was
// fetched with credentials. The zero value keeps nothing.
type Cache struct {
	// Dir is where its folder, "documents", is made.
	Dir string
	// Owner keeps callers apart: what one has fetched is never served to another.
	Owner string
}

func (c Cache) open() *shelf.Shelf { return shelf.New(c.Dir, c.Owner, shelf.DefaultLimit) }
