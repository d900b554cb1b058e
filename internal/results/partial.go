package results

import (
	"encoding/json"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/results/table"
)

// A script, which we cannot always tell from a model, reads no note and may take
// any block for the data. So no part of a result may look like all of it.
const (
	// previewMark starts a preview, which then parses neither as JSON nor as the table that it samples.
	previewMark = "[partial preview]"
	// pageMark is a block after a first page, which must itself stay verbatim.
	pageMark = "[partial: more follows]"
)

// endInsideRow shortens the first page of JSON Lines or CSV that ends between two rows,
// where it would parse as all of them, so that it ends just inside its last row.
func endInsideRow(page, text string) string {
	rows := strings.TrimRight(page, "\r\n")
	last := strings.LastIndexByte(rows, '\n') + 1
	if len(rows)-last > len(page)/4 {
		return page
	}
	if row := rows[last:]; (strings.HasPrefix(row, "{") || strings.HasPrefix(row, "[")) && json.Valid([]byte(row)) {
		return page[:last+1]
	}
	if comma := table.Separator(text); comma != 0 {
		return page[:last+max(strings.IndexRune(rows[last:], comma), 0)]
	}
	return page
}
