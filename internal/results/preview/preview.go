// Package preview makes a short view of a long text, in the way that suits its
// kind. Every view marks the places where something was left out.
package preview

import (
	"fmt"

	"github.com/mcpack-dev/mcpack/internal/results/content"
)

// A Preview is a text that has been read once, and can be shown at any size.
type Preview struct {
	// About tells the model what the view holds, in a few words.
	About string
	// Render returns the view in about room bytes.
	Render func(room int) string
}

// New reads doc. HTML is shown as it is written, so convert it first.
func New(doc content.Doc) Preview {
	switch doc.Kind {
	case content.JSON:
		return newJSON(doc.Tree)
	case content.Table:
		return newTable(doc)
	case content.Log:
		return newLog(doc.Text, true)
	default:
		return newOutline(doc.Text)
	}
}

// count writes a number with its noun.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
