package pack

import (
	"os"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/document/outline"
)

// splitFragment returns the fragment of a URL, or of a path that names no file
// as it stands. A path loses it; a URL keeps it, since its page's scripts may read it.
func splitFragment(source string) (rest, fragment string) {
	path, isFile, err := fetch.Locate(source)
	if err != nil || !strings.Contains(source, "#") {
		return source, ""
	}
	if !isFile || !strings.Contains(path, "#") {
		_, fragment, _ = strings.Cut(source, "#")
		return source, fragment
	}
	if _, err := os.Lstat(path); err == nil {
		return source, ""
	}
	at := strings.LastIndexByte(source, '#')
	if strings.ContainsAny(source[at:], `/\`) && !strings.Contains(source[:at], ".") {
		return source, ""
	}
	return source[:at], source[at+1:]
}

const unknownPlaceNote = "The address's fragment names no place in this text, so it starts at the top."

// placeOf returns where in the Markdown a fragment points. If that is nowhere, it adds a note to got.
func placeOf(got *document.Result, fragment string) int {
	// These name no place: a route for the page's scripts, a phrase to highlight, and the top.
	if fragment == "" || fragment == "top" || strings.ContainsAny(fragment[:1], "/!:") {
		return 0
	}
	offset, found := outline.Find(*got, fragment)
	if !found {
		got.Notes = append(got.Notes, unknownPlaceNote)
	}
	return offset
}

// startAt turns text round so that it starts at offset, and what came before is last. A query orders all but the first section.
func startAt(text string, offset int, query string, f document.Format) string {
	header, end := outline.FrontMatter(text), len(text)
	if offset <= len(header) {
		return reorder(text, query, f)
	}
	var last outline.Block
	for b := range outline.Blocks(text) {
		if f != document.Text && f != document.JSON && b.Start <= offset && offset < b.End {
			offset = b.Seam(text, offset)
		}
		if b.Level > 0 && b.Start > offset && last.Level == 0 {
			end = min(end, b.Start)
		}
		last = b
	}
	rest := text[end:] + closing(text[offset:], last.OpenFence) + text[len(header):offset]
	return header + text[offset:end] + reorder(rest, query, f)
}
