package office

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpack-dev/mcpack/internal/document/bundle"
	"github.com/mcpack-dev/mcpack/internal/testkit/ziptest"
)

type parts = map[string]string

// related writes relations from pairs of kind and target. Each has its target as its id.
func related(pairs ...string) string {
	xml := "<Relationships>"
	for i := 0; i < len(pairs); i += 2 {
		mode := ""
		if pairs[i] == "hyperlink" {
			mode = "External"
		}
		xml += fmt.Sprintf(`<Relationship Id="%s" Type="http://purl.oclc.org/ooxml/officeDocument/relationships/%s" Target="%[1]s" TargetMode="%[3]s"/>`, pairs[i+1], pairs[i], mode)
	}
	return xml + "</Relationships>"
}

func archive(t *testing.T, main string, usual, more parts) string {
	usual["_rels/.rels"] = related("officeDocument", main)
	maps.Copy(usual, more)
	return ziptest.Of(t, usual)
}

// check compares the Markdown, and expects a note that holds each of notes.
func check(t *testing.T, data string, opts Options, want string, notes ...string) {
	t.Helper()
	doc, err := Convert(t.Context(), data, opts)
	if diff := cmp.Diff(want, doc.Markdown); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
	if len(doc.Notes) != len(notes) {
		t.Fatalf("the notes are %q, want %q", doc.Notes, notes)
	}
	for i, note := range notes {
		if !strings.Contains(doc.Notes[i], note) {
			t.Errorf("the notes are %q, want %q", doc.Notes, notes)
		}
	}
}

func TestKindComesFromTheContent(t *testing.T) {
	template := archive(t, "/main.xml", parts{"[Content_Types].xml": `<Types><Override PartName="/main.xml" ContentType="application/vnd.ms-excel.template.macroEnabled.main+xml"/></Types>`}, nil)
	for data, want := range map[string]Kind{word(t, "", nil): Word, template: Excel, slides(t, nil): PowerPoint, ziptest.Of(t, parts{"a": "b"}): Other, "PK": Other} {
		if got := KindOf(data); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}

func TestBrokenFiles(t *testing.T) {
	whole := word(t, p("Text"), nil)
	for name, data := range map[string]string{
		"cut short":     whole[:len(whole)/2],
		"empty":         "",
		"unclosed":      word(t, "<w:p>", nil),
		"no main part":  archive(t, "word/document.xml", parts{}, nil),
		"missing slide": slides(t, parts{"ppt/presentation.xml": `<p><sldIdLst><sldId r:id="gone"/></sldIdLst></p>`}),
	} {
		if _, err := Convert(t.Context(), data, Options{}); !errors.Is(err, bundle.ErrBroken) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestRepeatedStringIsBounded(t *testing.T) {
	data := sheet(t, "<sheetData>"+strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 200)+"</sheetData>",
		parts{"xl/strings.xml": "<sst><si><t>" + strings.Repeat("a", 1<<20) + "</t></si></sst>"})
	if _, err := Convert(t.Context(), data, Options{}); !errors.Is(err, bundle.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
