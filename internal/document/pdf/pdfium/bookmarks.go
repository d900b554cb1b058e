package pdfium

const (
	// maxBookmarks is more than an outline has room for. Finding each one's page is what costs.
	maxBookmarks = 200
	// maxSiblings ends a list of bookmarks that runs in a circle.
	maxSiblings = 20_000
	maxDepth    = 6
)

// Bookmark is an entry of the file's own table of contents.
type Bookmark struct {
	Title       string
	Level, Page int // both count from 1
}

type mark struct {
	handle uint32
	level  int
}

// Bookmarks returns the upper levels of the bookmarks that lead to a page, thinned out evenly if they are many.
func (d *Document) Bookmarks() []Bookmark {
	d.err = nil
	marks, seen := []mark{{}}, map[uint32]bool{}
	for level := 0; level < maxDepth && len(marks) < maxBookmarks/4; level++ {
		marks = d.withChildren(marks, level, seen)
	}
	marks = marks[1:]
	var found []Bookmark
	for i := 0; i < len(marks); i += 1 + len(marks)/maxBookmarks {
		m := marks[i]
		b := Bookmark{Title: oneLine(d.text("FPDFBookmark_GetTitle", m.handle)), Level: m.level}
		if place := d.call("FPDFBookmark_GetDest", d.handle, m.handle); place != 0 {
			b.Page = int(int32(d.call("FPDFDest_GetDestPageIndex", d.handle, place))) + 1
		}
		if b.Title != "" && b.Page > 0 && d.err == nil {
			found = append(found, b)
		}
	}
	return found
}

// withChildren puts the children of each mark at level after it.
func (d *Document) withChildren(marks []mark, level int, seen map[uint32]bool) []mark {
	var all []mark
	for _, m := range marks {
		all = append(all, m)
		if m.level != level {
			continue
		}
		child := d.call("FPDFBookmark_GetFirstChild", d.handle, m.handle)
		for child != 0 && !seen[child] && len(seen) < maxSiblings {
			seen[child] = true
			all = append(all, mark{child, level + 1})
			child = d.call("FPDFBookmark_GetNextSibling", d.handle, child)
		}
	}
	return all
}
